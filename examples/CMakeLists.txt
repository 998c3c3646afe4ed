# A project of its own, against an installed reloop:
#   cmake -S examples -B build/examples -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build/examples
cmake_minimum_required(VERSION 3.21)
project(reloop_examples LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(reloop 0.1 REQUIRED)
endif()

add_executable(emit_plan engine/emit_plan.cpp)
target_link_libraries(emit_plan PRIVATE reloop::engine)


if(TARGET reloop::binaryen)
  add_executable(binaryen_gcd binaryen/binaryen_gcd.c)
  target_link_libraries(binaryen_gcd PRIVATE reloop::binaryen)
endif()
