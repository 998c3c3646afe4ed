# The settings of the Emscripten build.

# Lends the host's nlohmann/json to an Emscripten build. The compiler must not see the host's other headers, so it
# gets a folder that holds a link to nlohmann/ alone.
find_path(RELOOP_HOST_INCLUDE_DIR nlohmann/json.hpp PATHS /usr/local/include /usr/include /opt/homebrew/include
          NO_CMAKE_FIND_ROOT_PATH REQUIRED)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/host-include)
file(CREATE_LINK ${RELOOP_HOST_INCLUDE_DIR}/nlohmann ${PROJECT_BINARY_DIR}/host-include/nlohmann SYMBOLIC)
add_library(nlohmann_json::nlohmann_json INTERFACE IMPORTED)
target_include_directories(nlohmann_json::nlohmann_json INTERFACE ${PROJECT_BINARY_DIR}/host-include)

# Debian's em++ turns inlining off, which makes the code several times slower. -flto is for compiling alone: the linker
# takes bitcode as it is, and with the flag em++ would look for system libraries that Debian does not ship.
add_compile_options(-finline-functions -flto -msign-ext -mnontrapping-fptoint)
# Its libc++ was built without inlining too, so std::string is compiled here instead.
add_compile_definitions(_LIBCPP_DISABLE_EXTERN_TEMPLATE)

# The code that runs destructors while an exception passes is a tenth of the package, and makes all of it a quarter
# slower. The package resets its heap after each call instead. The engine keeps that code, and support/failure.cpp
# in it does all the catching.
cmake_language(DEFER CALL target_compile_options reloop PRIVATE -fignore-exceptions)
cmake_language(DEFER CALL target_compile_options reloop_browser PRIVATE -fignore-exceptions)
