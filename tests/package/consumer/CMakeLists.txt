# A project that builds reloop as a part of itself: from the git repository RELOOP_URL, or the folder RELOOP_DIR.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

if(RELOOP_URL)
  include(FetchContent)
  FetchContent_Declare(reloop GIT_REPOSITORY ${RELOOP_URL} GIT_TAG main)
  FetchContent_MakeAvailable(reloop)
else()
  add_subdirectory(${RELOOP_DIR} reloop)
endif()

add_executable(consumer ${CONSUMER_SOURCE})
target_link_libraries(consumer PRIVATE reloop::$<IF:$<BOOL:${RELOOP_ENGINE_ONLY}>,engine,reloop>)
