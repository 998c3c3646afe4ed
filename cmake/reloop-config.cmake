# find_package(reloop) defines reloop::engine, and reloop::reloop unless only the engine was built. It defines
# reloop::binaryen if that was built and Binaryen is installed here too. Each is also a component to ask for.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/reloop-targets.cmake)

if(EXISTS ${CMAKE_CURRENT_LIST_DIR}/reloop-binaryen-targets.cmake)
  include(${CMAKE_CURRENT_LIST_DIR}/Binaryen.cmake)
  if(TARGET reloop::libbinaryen)
    include(${CMAKE_CURRENT_LIST_DIR}/reloop-binaryen-targets.cmake)
  endif()
endif()

foreach(reloop_component IN LISTS reloop_FIND_COMPONENTS)
  if(TARGET reloop::${reloop_component})
    set(reloop_${reloop_component}_FOUND TRUE)
  elseif(reloop_FIND_REQUIRED_${reloop_component})
    set(reloop_FOUND FALSE)
    set(reloop_NOT_FOUND_MESSAGE "reloop::${reloop_component} was not built, or what it needs is not installed")
  endif()
endforeach()
