# reloop_browser is the WebAssembly module inside the npm package. Without Emscripten it is only object files,
# built on request, so that the linter knows how to read them.
if(EMSCRIPTEN)
  add_executable(reloop_browser)
  set_target_properties(reloop_browser PROPERTIES OUTPUT_NAME reloop SUFFIX .wasm)
  # A standalone module has none of Emscripten's JavaScript: web/package/src/engine.ts gives it its few imports.
  # Linking at -Oz would bring a memcpy that copies byte by byte.
  target_link_options(reloop_browser PRIVATE -Os --no-entry -sSTANDALONE_WASM -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB
                      -sINITIAL_MEMORY=4MB -sTOTAL_STACK=1MB
                      -sEXPORTED_FUNCTIONS=_malloc,_reloop_answer,___data_end)
  # V8 optimises a whole function once any part of it is hot, in time that grows faster than its size. So a function
  # with one caller is merged into it only if it is small: LLVM credits such a call with 15,000, which leaves 500.
  target_link_options(reloop_browser PRIVATE -Wl,-mllvm,-inline-threshold=-14500
                      -sBINARYEN_EXTRA_PASSES=--one-caller-inline-max-function-size=100)
  # ./dev sorts the functions by these names, and then strips them.
  target_link_options(reloop_browser PRIVATE --profiling-funcs)
else()
  add_library(reloop_browser OBJECT EXCLUDE_FROM_ALL)
endif()
reloop_add_folders(reloop_browser src/browser)
target_link_libraries(reloop_browser PRIVATE reloop::reloop)
