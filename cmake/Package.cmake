# `cpack`, in the build folder, makes a tarball and a Debian package of what Install.cmake installs.
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_VENDOR ${PROJECT_NAME})
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
string(TOLOWER ${PROJECT_NAME}-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}
       CPACK_PACKAGE_FILE_NAME)
set(CPACK_PACKAGE_DESCRIPTION "A program and libraries for C and C++ that take any control-flow graph,
irreducible or not, and give structured control flow or a WebAssembly module.")

# A Debian package must name its maintainer: whoever makes it, as git knows them.
if(NOT CPACK_PACKAGE_CONTACT)
  execute_process(COMMAND git var GIT_COMMITTER_IDENT WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                  OUTPUT_VARIABLE identity ERROR_QUIET)
  set(CPACK_PACKAGE_CONTACT ${PROJECT_NAME})
  if(identity MATCHES "^.*>")
    set(CPACK_PACKAGE_CONTACT ${CMAKE_MATCH_0})
  endif()
endif()
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS binaryen)

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES /\\.git/ /build/ /node_modules/)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
