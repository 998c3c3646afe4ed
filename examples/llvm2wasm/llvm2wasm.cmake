# Left out unless LLVM 19's headers and libraries are there. -DLLVM_CONFIG=PATH chooses among installations.
# The search is not cached, since it may find another version before 19 is installed.
find_program(LLVM_CONFIG NAMES llvm-config-19 llvm-config NO_CACHE)
execute_process(COMMAND ${LLVM_CONFIG} --version --includedir OUTPUT_VARIABLE llvm ERROR_QUIET)
string(REGEX MATCH "^19\\.[^\n]*\n([^\n]*)" llvm "${llvm}")
set(llvm_headers ${CMAKE_MATCH_1})
if(NOT llvm OR NOT EXISTS ${llvm_headers}/llvm/IR/Module.h)
  message(STATUS "LLVM 19's headers were not found, so llvm2wasm is left out")
  return()
endif()

# Loading the whole shared library would take longer than translating a small program.
execute_process(COMMAND ${LLVM_CONFIG} --link-static --libfiles bitreader OUTPUT_VARIABLE llvm_libraries
                COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(llvm_libraries UNIX_COMMAND ${llvm_libraries})

file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
add_executable(llvm2wasm ${sources})
target_include_directories(llvm2wasm SYSTEM PRIVATE ${llvm_headers})
target_link_libraries(llvm2wasm PRIVATE reloop::reloop ${llvm_libraries})
# LLVM's headers take most of the time to compile, so they are read once.
set_target_properties(llvm2wasm PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
