# Part of ./dev: the stages of `./dev test`, in order. Each is a function stage_NAME, run from the root.

stages=(format layers unit cli package sanitize fuzz web lint)

# The tests of the command line that also run under the sanitizers. The others would take too long there.
sanitized_cli_tests=(tests/cli/modules.test.mjs tests/cli/malformed.test.mjs
  tests/cli/{cfg-json,structure,serve,passes,analyze}.test.mjs)

format_sources() {
  need clang-format-19
  find include src tests examples -name '*.cpp' -print0 -o -name '*.[ch]' -print0 |
    xargs -0 -n 40 -P "$cores" clang-format-19 "$@"
}

# run_cli_tests PRESET FILE...
run_cli_tests() {
  need wabt binaryen graphviz clang-19 lld-19 llvm-19 wasi-libc libclang-rt-19-dev-wasm32
  need_recent_node
  need_node_modules
  RELOOP=$root/build/$1/bin/reloop node --test --test-concurrency="$cores" --test-reporter=spec "${@:2}"
}

# Writes what the passes do into the expectations of tests/cli/passes/*.txt.
update_expectations() {
  build_debug reloop_cli
  UPDATE=1 run_cli_tests debug tests/cli/passes.test.mjs
}

stage_format() { format_sources --dry-run --Werror; }

stage_layers() {
  need nodejs
  node scripts/check-layers.mjs
}

stage_unit() {
  build_with_tests all
  ctest --test-dir build/release -j "$cores" --output-on-failure --no-tests=error
}

stage_cli() {
  build_with_tests all
  run_cli_tests release tests/cli/*.test.mjs
}

stage_package() {
  need pkg-config make git file dpkg-dev clang-19 libclang-rt-19-dev
  build_with_tests all
  run_cli_tests release tests/package/*.test.mjs
}

stage_sanitize() {
  configure_sanitize
  build sanitize unit_tests reloop_cli
  # A report must not pass for the status 1 that a test expects.
  local -x ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1
  build/sanitize/bin/unit_tests &
  local unit=$! status=0
  run_cli_tests sanitize "${sanitized_cli_tests[@]}" || status=$?
  wait "$unit"
  return "$status"
}

# The same inputs each time.
stage_fuzz() {
  build_fuzzers
  for_each_fuzzer -seed=1 -runs=600
}

# Also shows that the whole library compiles with Emscripten.
stage_web() {
  need_recent_node
  need chromium firefox-esr
  build_with_tests reloop_cli
  build_web
  npm --prefix web --silent run check
  run_cli_tests release web/tests/*.test.mjs
}

# clang-tidy reads the sanitizer build's commands, where each folder is one translation unit.
stage_lint() {
  need_node_modules
  npx eslint --max-warnings 0 .
  need clang-tidy-19
  configure_sanitize
  node -p 'require("./build/sanitize/compile_commands.json").map(({ file }) => file).join("\n")' | tr '\n' '\0' |
    xargs -0 -n 1 -P "$cores" clang-tidy-19 -p build/sanitize --config-file .clang-tidy --quiet \
      --extra-arg=-fno-caret-diagnostics
}

# The browsers often leave the cores idle, so lint runs beside them, at the lowest priority.
run_all_stages() {
  local stage lint status=0
  for stage in "${stages[@]}"; do
    [[ $stage == web || $stage == lint ]] || run_stages "$stage"
  done
  nice -n 19 "$root/dev" test lint >build/lint.log 2>&1 &
  lint=$!
  "$root/dev" test web || status=$?
  wait "$lint" || status=$?
  cat build/lint.log
  return "$status"
}

run_stages() {
  local stage start
  for stage in "$@"; do
    if ! declare -F "stage_$stage" >/dev/null; then
      echo "dev: unknown stage '$stage'; the stages are: ${stages[*]}" >&2
      exit 2
    fi
  done
  for stage in "$@"; do
    echo "== $stage"
    start=$SECONDS
    "stage_$stage"
    echo "== $stage passed in $((SECONDS - start)) s"
  done
}
