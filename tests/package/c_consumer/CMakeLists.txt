# A project in C alone, against the installed package.
cmake_minimum_required(VERSION 3.21)
project(c_consumer LANGUAGES C)

find_package(reloop 0.1 REQUIRED COMPONENTS reloop binaryen)

add_executable(build_gcd_c ${EXAMPLES}/c/build_gcd_c.c)
target_link_libraries(build_gcd_c PRIVATE reloop::reloop)
