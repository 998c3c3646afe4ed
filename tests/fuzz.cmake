# The fuzzers, as one program. The `sanitize` preset compiles the library with the counters that guide libFuzzer.
find_package(wabt REQUIRED)

add_library(request_loop OBJECT ../src/cli/serve.cpp ../src/cli/files.cpp)
reloop_add_folders(request_loop)
target_link_libraries(request_loop PRIVATE reloop::reloop)

add_executable(fuzz)
reloop_add_folders(fuzz tests/fuzz)
target_link_libraries(fuzz PRIVATE request_loop reloop::reloop wabt::wabt)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
# The fuzzers' own code should not steer the search, and compiles faster without checks.
target_compile_options(fuzz PRIVATE -fno-sanitize=all -fno-sanitize-coverage=inline-8bit-counters,pc-table)
