# Part of ./dev: measures which lines of src/ the tests run, from the root.

measure_coverage() {
  local folder=build/coverage file tests=()
  need "${build_packages[@]}" doctest-dev binaryen clang-19 libclang-rt-19-dev llvm-19
  configure coverage
  build coverage all
  rm -rf $folder/profiles
  local -x LLVM_PROFILE_FILE=$root/$folder/profiles/%m.profraw
  quietly $folder/bin/unit_tests
  for file in tests/cli/*.test.mjs; do
    if [[ $file != */packages.test.mjs ]]; then tests+=("$file"); fi # far too slow without optimisation
  done
  quietly run_cli_tests coverage "${tests[@]}"

  llvm-profdata-19 merge $folder/profiles/*.profraw -o $folder/merged.profdata
  local counts=(-instr-profile=$folder/merged.profdata $folder/bin/reloop -object $folder/bin/unit_tests -sources src)
  llvm-cov-19 show -show-instantiations=false "${counts[@]}" >$folder/lines.txt
  llvm-cov-19 report -show-region-summary=false -show-branch-summary=false "${counts[@]}"
}
