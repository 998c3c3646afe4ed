cmake_minimum_required(VERSION 3.21)
project(reloop VERSION 0.1.0 DESCRIPTION "Turns control-flow graphs into WebAssembly" LANGUAGES CXX)

option(RELOOP_ENGINE_ONLY "Build only reloop::engine, which needs nothing but the standard library" OFF)
option(RELOOP_BUILD_CLI "Build the reloop program" ${PROJECT_IS_TOP_LEVEL})
option(RELOOP_BUILD_EXAMPLES "Build the programs in examples/" ${PROJECT_IS_TOP_LEVEL})
option(RELOOP_BUILD_BINARYEN "Build reloop::binaryen, if Binaryen is installed" ${PROJECT_IS_TOP_LEVEL})
option(RELOOP_INSTALL "Add the rules that install and package reloop" ${PROJECT_IS_TOP_LEVEL})
option(RELOOP_BUILD_TESTS "Build the tests and benchmarks" OFF)
option(RELOOP_BUILD_FUZZERS "With the tests, build the fuzzers, which need clang and wabt" OFF)
option(RELOOP_PRECOMPILE "Precompile the standard headers, for quick rebuilds" OFF)
option(RELOOP_STRICT "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()

include(GNUInstallDirs)
include(cmake/Targets.cmake)

reloop_add_library(reloop_engine engine src/support src/graph src/structure)
target_include_directories(reloop_engine PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

if(RELOOP_BUILD_BINARYEN)
  include(cmake/Binaryen.cmake)
  if(TARGET reloop::libbinaryen)
    reloop_add_library(reloop_binaryen binaryen src/binaryen)
    target_link_libraries(reloop_binaryen PUBLIC reloop::engine reloop::libbinaryen)
  else()
    message(STATUS "Binaryen was not found, so reloop::binaryen is left out")
  endif()
endif()

if(NOT RELOOP_ENGINE_ONLY)
  if(NOT TARGET nlohmann_json::nlohmann_json)
    find_package(nlohmann_json 3.11 REQUIRED)
  endif()
  find_package(Threads REQUIRED)

  reloop_add_library(reloop reloop src/ir src/dataflow src/passes/helpers src/passes/memory src/passes
                     src/wasm/read src/wasm/codegen src/wasm/write src/formats src/formats/read src/formats/write src/service
                     src/builder src/capi)
  target_link_libraries(reloop PUBLIC reloop::engine
                               PRIVATE Threads::Threads $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # Inlining nlohmann's lexer makes the whole command about 7% quicker on CFG JSON.
    set_source_files_properties(src/formats/read/json_parser.cpp PROPERTIES COMPILE_OPTIONS
      "$<$<CONFIG:Release>:-O3;-finline-limit=1200;--param=inline-unit-growth=200;--param=large-function-growth=400>")
  endif()

  if(RELOOP_BUILD_CLI AND EXISTS ${PROJECT_SOURCE_DIR}/src/cli)
    find_package(CLI11 2 REQUIRED)
    add_executable(reloop_cli)
    reloop_add_folders(reloop_cli src/cli)
    target_link_libraries(reloop_cli PRIVATE reloop::reloop CLI11::CLI11)
    set_target_properties(reloop_cli PROPERTIES OUTPUT_NAME reloop)
  endif()

  if(PROJECT_IS_TOP_LEVEL)
    include(cmake/Browser.cmake)
  endif()

  if(RELOOP_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()

if(RELOOP_BUILD_EXAMPLES AND NOT EMSCRIPTEN)
  add_subdirectory(examples)
  get_directory_property(examples DIRECTORY examples BUILDSYSTEM_TARGETS)
  reloop_add_warnings(${examples})
endif()

if(RELOOP_INSTALL)
  include(cmake/Install.cmake)
  if(PROJECT_IS_TOP_LEVEL)
    include(cmake/Package.cmake)
  endif()
endif()
