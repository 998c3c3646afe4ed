# Defines reloop::libbinaryen if Binaryen's C library is installed; it has no CMake package of its own. To use
# another copy, add its prefix to CMAKE_PREFIX_PATH or set these two variables.
find_path(BINARYEN_INCLUDE_DIR binaryen-c.h)
find_library(BINARYEN_LIBRARY binaryen)

if(BINARYEN_INCLUDE_DIR AND BINARYEN_LIBRARY AND NOT TARGET reloop::libbinaryen)
  add_library(reloop::libbinaryen UNKNOWN IMPORTED)
  set_target_properties(reloop::libbinaryen PROPERTIES IMPORTED_LOCATION ${BINARYEN_LIBRARY}
                                                       INTERFACE_INCLUDE_DIRECTORIES ${BINARYEN_INCLUDE_DIR})
endif()
