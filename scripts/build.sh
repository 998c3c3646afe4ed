# Part of ./dev: configures and builds the presets in CMakePresets.json, each in build/PRESET.

build_packages=(g++ cmake ninja-build nlohmann-json3-dev libcli11-dev)
cores=$(getconf _NPROCESSORS_ONLN)
if has_command nproc; then cores=$(nproc); fi

# configure PRESET [CMAKE OPTION...]
configure() {
  local launcher=
  if has_command ccache; then launcher=ccache; fi
  exclusively quietly cmake -S "$root" --preset "$@" -DCMAKE_CXX_COMPILER_LAUNCHER="$launcher"
}

# build PRESET TARGET...
build() {
  exclusively quietly ninja -C "$root/build/$1" -j "$cores" "${@:2}"
}

build_release() {
  need "${build_packages[@]}"
  if [[ ! -e $root/build/release/bin/reloop ]]; then echo "dev: building reloop for the first time" >&2; fi
  if [[ ! -e $root/build/release/build.ninja ]]; then configure release; fi
  build release "$@"
}

build_with_tests() {
  need "${build_packages[@]}" doctest-dev binaryen llvm-19-dev
  configure release -DRELOOP_BUILD_TESTS=ON -DRELOOP_STRICT=ON
  build release "$@"
}

build_debug() {
  need "${build_packages[@]}" doctest-dev binaryen clang-19 lld-19
  if [[ ! -e $root/build/debug/build.ninja ]]; then configure debug; fi
  build debug "$@"
}

configure_sanitize() {
  need "${build_packages[@]}" doctest-dev binaryen wabt clang-19 libclang-rt-19-dev llvm-19-dev
  configure sanitize
}

# Builds targets with Emscripten, in build/emscripten.
build_emscripten() {
  need "${build_packages[@]}" emscripten
  local -x NODE_PATH=${NODE_PATH:-/usr/share/nodejs} # where Debian's Emscripten finds its npm packages
  exclusively quietly emcmake cmake -S "$root" --preset emscripten
  build emscripten "$@"
}

# Builds the npm package in web/package, and the page in web/dist.
build_web() {
  need_recent_node
  build_emscripten reloop_browser
  need_node_modules "$root/web"
  mkdir -p "$root/web/package/dist"
  # In the order of their names, the instances of a template stand together, which saves 4% once gzipped.
  "$root/web/node_modules/.bin/wasm-opt" "$root/build/emscripten/bin/reloop.wasm" -o "$root/web/package/dist/reloop.wasm" \
    --enable-{exception-handling,sign-ext,nontrapping-float-to-int} --reorder-functions-by-name --strip-debug
  install -m 644 "$root/LICENSE" "$root/web/package/LICENSE"
  exclusively quietly npm --prefix "$root/web" run build
}
