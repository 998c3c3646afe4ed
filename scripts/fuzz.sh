# Part of ./dev: runs the fuzzers in tests/fuzz/, from the root.

fuzz=build/sanitize/bin/fuzz
fuzz_options=(-max_len=16000 -timeout=60 -print_funcs=0 -artifact_prefix=build/fuzz/)

build_fuzzers() {
  configure_sanitize
  build sanitize fuzz
  mkdir -p build/fuzz
}

# for_each_fuzzer LIBFUZZER OPTION...
for_each_fuzzer() {
  "$fuzz" | xargs -P "$cores" -I NAME "$fuzz" --target=NAME "${fuzz_options[@]}" -verbosity=0 "$@"
}

# run_fuzzers [NAME] [SECONDS]
run_fuzzers() {
  local word name names seconds=60
  build_fuzzers
  names=$("$fuzz")
  for word in "$@"; do
    if [[ $word =~ ^[1-9][0-9]*$ ]]; then
      seconds=$word
    elif grep -qxF -- "$word" <<<"$names"; then
      names=$word
    else
      echo "dev: '$word' is neither a number of seconds nor a fuzzer: ${names//$'\n'/, }" >&2
      exit 2
    fi
  done
  for name in $names; do
    echo "== $name"
    mkdir -p "build/fuzz/$name"
    "$fuzz" --target="$name" "${fuzz_options[@]}" -max_total_time="$seconds" "build/fuzz/$name"
  done
}
