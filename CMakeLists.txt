cmake_minimum_required(VERSION 3.21)
project(reloop VERSION 0.1.0 DESCRIPTION "Turns control-flow graphs into WebAssembly" LANGUAGES CXX)

option(RELOOP_ENGINE_ONLY "Build only reloop::engine, which needs nothing but the standard library" OFF)
option(RELOOP_BUILD_CLI "Build the reloop program" ${PROJECT_IS_TOP_LEVEL})
option(RELOOP_BUILD_TESTS "Build the tests and benchmarks" OFF)
option(RELOOP_STRICT "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()

include(GNUInstallDirs)
include(cmake/Targets.cmake)

add_library(reloop_engine)
add_library(reloop::engine ALIAS reloop_engine)
reloop_add_folders(reloop_engine src/support src/graph src/structure)
target_include_directories(reloop_engine PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

if(NOT RELOOP_ENGINE_ONLY)
  find_package(nlohmann_json 3.11 REQUIRED)
  find_package(Threads REQUIRED)

  add_library(reloop)
  add_library(reloop::reloop ALIAS reloop)
  reloop_add_folders(reloop src/ir src/dataflow src/passes src/wasm src/formats src/service)
  target_link_libraries(reloop PUBLIC reloop::engine
                               PRIVATE Threads::Threads $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

  if(RELOOP_BUILD_CLI AND EXISTS ${PROJECT_SOURCE_DIR}/src/cli)
    find_package(CLI11 2 REQUIRED)
    add_executable(reloop_cli)
    reloop_add_folders(reloop_cli src/cli)
    target_link_libraries(reloop_cli PRIVATE reloop::reloop CLI11::CLI11)
    set_target_properties(reloop_cli PROPERTIES OUTPUT_NAME reloop)
  endif()

  if(RELOOP_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()
