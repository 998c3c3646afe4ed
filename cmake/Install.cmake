# Installs the libraries, their headers, a CMake package, pkg-config files and the program with its manual. The
# installed tree refers to itself by relative paths, so it may be moved or unpacked anywhere.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/reloop)

# Installs a library into the export set `exports`, with the pkg-config file `name`.pc. Further arguments are the
# linker's flags for what it needs.
function(reloop_install_library target exports name requires description)
  install(TARGETS ${target} EXPORT ${exports})
  if(BUILD_SHARED_LIBS)
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN)
  endif()
  list(JOIN ARGN " " libs)
  file(RELATIVE_PATH prefix_from_pc ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
  string(REGEX REPLACE "/$" "" prefix_from_pc ${prefix_from_pc})
  file(RELATIVE_PATH includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  file(RELATIVE_PATH libdir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
  configure_file(cmake/reloop.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

file(GLOB headers CONFIGURE_DEPENDS include/reloop/*.h)

if(NOT BUILD_SHARED_LIBS)
  list(TRANSFORM reloop_cxx_runtime PREPEND -l OUTPUT_VARIABLE runtime_flags)
endif()
reloop_install_library(reloop_engine reloop-targets reloop-engine ""
                       "Turns control-flow graphs into structured control flow" ${runtime_flags})

if(TARGET reloop)
  reloop_install_library(reloop reloop-targets reloop reloop-engine ${PROJECT_DESCRIPTION} -pthread)
else()
  list(FILTER headers INCLUDE REGEX "/(engine|error|binaryen[a-z_]*)\\.h$")
endif()
install(EXPORT reloop-targets NAMESPACE reloop:: DESTINATION ${package_dir})

if(TARGET reloop_binaryen)
  reloop_install_library(reloop_binaryen reloop-binaryen-targets reloop-binaryen reloop-engine
                         "A drop-in for Binaryen's Relooper" -lbinaryen)
  install(EXPORT reloop-binaryen-targets NAMESPACE reloop:: DESTINATION ${package_dir})
  install(FILES cmake/Binaryen.cmake DESTINATION ${package_dir})
else()
  list(FILTER headers EXCLUDE REGEX "/binaryen[a-z_]*\\.h$")
endif()

install(FILES ${headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/reloop)
# Debian looks for the licence under this name.
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
write_basic_package_version_file(reloop-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/reloop-config.cmake ${PROJECT_BINARY_DIR}/reloop-config-version.cmake
        DESTINATION ${package_dir})

if(TARGET reloop_cli)
  install(TARGETS reloop_cli)
  if(BUILD_SHARED_LIBS)
    file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_property(TARGET reloop_cli APPEND PROPERTY INSTALL_RPATH $ORIGIN/${libraries})
  endif()
  if(NOT CMAKE_CROSSCOMPILING)
    add_custom_command(OUTPUT reloop.1 reloop.bash DEPENDS reloop_cli
                       COMMAND reloop_cli man > reloop.1
                       COMMAND reloop_cli completion > reloop.bash)
    add_custom_target(reloop_manual ALL DEPENDS reloop.1 reloop.bash)
    install(FILES ${PROJECT_BINARY_DIR}/reloop.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
    install(FILES ${PROJECT_BINARY_DIR}/reloop.bash RENAME reloop
            DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  endif()
  install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} FILES_MATCHING PATTERN *.md PATTERN *.json)
  install(DIRECTORY examples DESTINATION ${CMAKE_INSTALL_DOCDIR} USE_SOURCE_PERMISSIONS PATTERN build EXCLUDE)
endif()
