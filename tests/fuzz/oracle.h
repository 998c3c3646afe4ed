// wabt's assembler, validator and interpreter, which share no code with reloop.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace reloop::fuzz {

// Prints the finding and aborts, so that libFuzzer keeps the input.
[[noreturn]] void report(std::string_view finding);

// Reports a text that does not assemble.
std::string assemble(std::string_view text);

// Why a binary module is not valid, if it is not. wabt 1.0.32 knows little of WebAssembly 3.0, and has
// nothing to say of a module that uses the rest.
std::optional<std::string> find_invalidity(std::string_view binary);

// Calls each exported function of a valid module a few times, up to `most_calls` in all, and describes each
// call: the imports that it called, its results or trap, and the memory and globals after it. It stops before
// the first call that calls the import `step` too often.
std::vector<std::string> observe(std::string_view binary, std::size_t most_calls = SIZE_MAX);

}  // namespace reloop::fuzz
