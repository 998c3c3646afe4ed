# Gives `target` the sources in the listed folders, and the project's own compiler settings. The settings are
# private, so a project that includes ours keeps its own.
function(reloop_add_folders target)
  foreach(folder IN LISTS ARGN)
    file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
    target_sources(${target} PRIVATE ${sources})
    # With CMAKE_UNITY_BUILD each folder is one translation unit, which makes a first build, and lint, quick.
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP CXX_EXTENSIONS OFF)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(${target} PRIVATE RELOOP_VERSION="${PROJECT_VERSION}")
  reloop_add_warnings(${target})
  if(RELOOP_PRECOMPILE)
    target_precompile_headers(${target} PRIVATE <algorithm> <chrono> <functional> <map> <memory> <mutex> <optional>
                              <span> <string> <thread> <unordered_map> <vector>)
  endif()
endfunction()

function(reloop_add_warnings)
  if(NOT RELOOP_STRICT)
    return()
  endif()
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Werror -Wno-missing-field-initializers)
    if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
      # g++ 12 raises these falsely inside std::string and std::vector.
      target_compile_options(${target} PRIVATE -Wno-restrict -Wno-maybe-uninitialized)
    else()
      # clang raises this inside the std::stable_sort of libstdc++ 12.
      target_compile_options(${target} PRIVATE -Wno-deprecated-declarations)
    endif()
  endforeach()
endfunction()

# What a C compiler must be told to link, besides its own libraries, to use a static C++ library.
set(reloop_cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER reloop_cxx_runtime INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|m)$")

# Adds the library that clients know as reloop::`name`, from the listed folders.
function(reloop_add_library target name)
  add_library(${target})
  add_library(reloop::${name} ALIAS ${target})
  reloop_add_folders(${target} ${ARGN})
  # Source stays compatible from release to release. Before 1.0, binaries do so only within a minor version.
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} VERSION ${PROJECT_VERSION}
                                             SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  if(NOT BUILD_SHARED_LIBS)
    list(TRANSFORM reloop_cxx_runtime REPLACE ".+" "$<$<LINK_LANGUAGE:C>:\\0>" OUTPUT_VARIABLE runtime)
    target_link_libraries(${target} INTERFACE ${runtime})
  endif()
endfunction()
