# Part of ./dev: finds out what is missing, and installs it.

has_command() { command -v "$1" >/dev/null; }

has_header() {
  printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" | "${CXX:-c++}" -E -x c++ - &>/dev/null
}

# Whether what a Debian package provides is here, from wherever it came.
is_present() {
  case $1 in
    g++) has_command "${CXX:-c++}" ;;
    ninja-build) has_command ninja ;;
    nodejs) has_command node ;;
    graphviz) has_command dot ;;
    wabt) has_command wat2wasm ;;
    dpkg-dev) has_command dpkg-shlibdeps ;;
    emscripten) has_command em++ ;;
    lld-19) has_command wasm-ld-19 ;;
    llvm-19) has_command llvm-cov-19 ;;
    llvm-19-dev) [[ -e $(llvm-config-19 --includedir 2>/dev/null)/llvm/IR/Module.h ]] ;;
    chromium) has_command "${CHROMIUM:-chromium}" ;;
    firefox-esr) has_command "${FIREFOX:-firefox-esr}" ;;
    time) [[ -x /usr/bin/time ]] ;;
    binaryen) has_command wasm-opt && has_header binaryen-c.h ;;
    nlohmann-json3-dev) has_header nlohmann/json.hpp ;;
    libcli11-dev) has_header CLI/CLI.hpp ;;
    doctest-dev) has_header doctest/doctest.h ;;
    libclang-rt-19-dev) compgen -G "$(clang-19 -print-resource-dir 2>/dev/null)/lib/*/libclang_rt.asan*" >/dev/null ;;
    wasi-libc) [[ -e /usr/lib/wasm32-wasi/libc.a ]] ;;
    libclang-rt-19-dev-wasm32) [[ -e $(clang-19 --target=wasm32-wasi -print-libgcc-file-name 2>/dev/null) ]] ;;
    *) has_command "$1" ;;
  esac
}

# Runs a command, and shows its output only if it fails. It leaves standard input and output to the caller.
quietly() {
  local output
  output=$("$@" 2>&1 </dev/null) || {
    printf '%s\ndev: failed: %s\n' "$output" "$*" >&2
    return 1
  }
}

# Runs a command while no other ./dev in this checkout does, as when two stand in one pipeline.
exclusively() {
  mkdir -p "$root/build"
  (
    if has_command flock; then flock 9; fi
    "$@"
  ) 9>"$root/build/lock"
}

install_missing() {
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300)
  for package in "$@"; do is_present "$package" || missing+=("$package"); done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then apt=(sudo "${apt[@]}"); fi
  if ! has_command apt-get || ! has_command "${apt[0]}"; then
    echo "dev: install these Debian packages, or your system's equivalents: ${missing[*]}" >&2
    return 1
  fi
  echo "dev: installing ${missing[*]}" >&2
  quietly "${apt[@]}" update || true # one broken source need not stop the install
  quietly "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
}

need() { exclusively install_missing "$@"; }

# is_node_at_least PROGRAM VERSION
is_node_at_least() {
  has_command "$1" && printf '%s\n' "v$2" "$("$1" --version)" | sort --version-sort --check=quiet
}

# The tests run WebAssembly 3.0, which needs a later Node than Debian 12's. With micromamba, conda-forge's goes into build/.
need_recent_node() {
  local least=24 folder=$root/build/node
  need nodejs
  is_node_at_least node "$least" && return
  if ! is_node_at_least "$folder/bin/node" "$least"; then
    if ! has_command micromamba; then
      echo "dev: the tests, the npm package and the page need Node $least or later, and this is $(node --version);" \
        "put one from https://nodejs.org on the PATH, or install micromamba" >&2
      return 1
    fi
    echo "dev: installing Node" >&2
    exclusively quietly micromamba create -y -p "$folder" -c conda-forge nodejs=26
  fi
  export PATH=$folder/bin:$PATH
}

# The benchmarks' peer should be recent, and Debian 12's is not. With micromamba, conda-forge's goes into build/.
prefer_recent_binaryen() {
  local folder=$root/build/binaryen
  if [[ ! -x $folder/bin/wasm-opt ]] && has_command micromamba; then
    echo "dev: installing Binaryen" >&2
    exclusively quietly micromamba create -y -p "$folder" -c conda-forge binaryen
  fi
  # It stays off the PATH, where Debian's Emscripten looks for the Binaryen that it was made for.
  if [[ -x $folder/bin/wasm-opt ]]; then export WASM_OPT=${WASM_OPT:-$folder/bin/wasm-opt}; fi
}

# Installs the pinned npm packages of a folder: by default, the checkout's root.
need_node_modules() {
  local folder=${1:-$root}
  need nodejs
  need npm # after nodejs, which outside Debian's own builds brings npm with it
  if [[ ! -e $folder/node_modules/.package-lock.json ||
    $folder/package-lock.json -nt $folder/node_modules/.package-lock.json ]]; then
    echo "dev: installing npm packages" >&2
    (cd "$folder" && exclusively quietly npm ci --no-audit --no-fund)
  fi
}
