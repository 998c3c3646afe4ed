find_package(doctest REQUIRED)

add_executable(unit_tests main.cpp)
reloop_add_folders(unit_tests tests/unit)
target_link_libraries(unit_tests PRIVATE reloop::reloop doctest::doctest)
add_test(NAME unit COMMAND unit_tests)

include(library.cmake)
