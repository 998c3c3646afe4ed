// Reading and writing the files that the command line names; `-` is standard input or output. All of it
// throws Failure.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace reloop::cli {

// Stops a little past `limit` bytes.
std::string read_file(const std::string& path, std::size_t limit);

// Replaces a regular file whole or not at all, through any links. Devices and pipes are written directly.
void write_file(const std::string& path, std::string_view bytes, bool is_binary);

void write_all(int descriptor, std::string_view bytes);

// Appends what one read gives. False at the end of the file.
bool read_some(int descriptor, std::string& bytes);

}  // namespace reloop::cli
