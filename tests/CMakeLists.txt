find_package(doctest REQUIRED)

add_executable(unit_tests main.cpp)
reloop_add_folders(unit_tests tests/unit)
target_link_libraries(unit_tests PRIVATE reloop::reloop doctest::doctest)
add_test(NAME unit COMMAND unit_tests)

include(library.cmake)
if(RELOOP_BUILD_FUZZERS)
  include(fuzz.cmake)
endif()

if(TARGET reloop::libbinaryen)
  add_executable(relooper_peer bench/relooper_peer.cpp)
  target_compile_features(relooper_peer PRIVATE cxx_std_20)
  target_link_libraries(relooper_peer PRIVATE reloop::libbinaryen)
  reloop_add_warnings(relooper_peer)
endif()
