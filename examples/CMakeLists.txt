# A project of its own, against an installed reloop:
#   cmake -S examples -B build/examples -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build/examples
cmake_minimum_required(VERSION 3.21)
project(reloop_examples LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(reloop 0.1 REQUIRED)
endif()

option(RELOOP_BUILD_LLVM2WASM "Among the examples, build llvm2wasm, if LLVM 19's headers are installed" ON)

add_executable(emit_plan engine/emit_plan.cpp)
target_link_libraries(emit_plan PRIVATE reloop::engine)

add_executable(emit_handlers engine/emit_handlers.cpp)
target_link_libraries(emit_handlers PRIVATE reloop::engine)

if(TARGET reloop::reloop)
  add_executable(build_gcd builder/build_gcd.cpp)
  target_link_libraries(build_gcd PRIVATE reloop::reloop)

  add_executable(build_lists builder/build_lists.cpp)
  target_link_libraries(build_lists PRIVATE reloop::reloop)

  add_executable(tally tally/tally.cpp)
  target_link_libraries(tally PRIVATE reloop::reloop)

  add_executable(build_gcd_c c/build_gcd_c.c)
  target_link_libraries(build_gcd_c PRIVATE reloop::reloop)

  add_executable(build_catch_c c/build_catch_c.c)
  target_link_libraries(build_catch_c PRIVATE reloop::reloop)

  # Bril programs are JSON. Without nlohmann/json, CMake warns and the other examples still build.
  find_package(nlohmann_json 3.11)
  if(nlohmann_json_FOUND)
    add_executable(bril2wasm bril2wasm/main.cpp bril2wasm/translate.cpp)
    target_link_libraries(bril2wasm PRIVATE reloop::reloop nlohmann_json::nlohmann_json)
  endif()

  if(RELOOP_BUILD_LLVM2WASM)
    include(llvm2wasm/llvm2wasm.cmake)
  endif()
endif()

if(TARGET reloop::binaryen)
  add_executable(binaryen_gcd binaryen/binaryen_gcd.c)
  target_link_libraries(binaryen_gcd PRIVATE reloop::binaryen)
endif()
