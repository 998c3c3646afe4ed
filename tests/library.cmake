# The clients of the library that tests/cli/ runs.
enable_language(C)

file(GLOB clients CONFIGURE_DEPENDS compat/*.c compat/*.cpp)
foreach(client IN LISTS clients)
  cmake_path(GET client STEM name)
  add_executable(compat_${name} ${client})
  target_link_libraries(compat_${name} PRIVATE reloop::reloop)
  reloop_add_warnings(compat_${name})
endforeach()

if(TARGET reloop::binaryen)
  add_executable(relooper_original binaryen/client.cpp)
  target_link_libraries(relooper_original PRIVATE reloop::libbinaryen)

  add_executable(relooper_drop_in binaryen/client.cpp)
  target_link_libraries(relooper_drop_in PRIVATE reloop::binaryen)
  target_compile_options(relooper_drop_in PRIVATE "SHELL:-include reloop/binaryen_compat.h")
  reloop_add_warnings(relooper_original relooper_drop_in)

  target_sources(unit_tests PRIVATE binaryen/calls_test.cpp)
  target_link_libraries(unit_tests PRIVATE reloop::binaryen)
endif()
