// Reading and writing the files that the command line names; `-` is standard input or output. All of it
// throws Failure.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace reloop::cli {

// Stops a little past `limit` bytes.
std::string read_file(const std::string& path, std::size_t limit);

// Replaces a regular file whole or not at all, through any links. Descriptors, devices and pipes are written
// directly.
void write_file(const std::string& path, std::string_view bytes, bool is_binary);

// Whether both lead to one regular file, by whatever names, links or descriptors.
bool is_same_file(const std::string& input, const std::string& output);

// The same for two outputs, which need not exist yet.
bool is_same_output(const std::string& one, const std::string& other);

// Whether it names an open descriptor, as `-` and /dev/fd/3 do.
bool is_descriptor(const std::string& output);

// This and `read_some` wait for a non-blocking descriptor, as for any other.
void write_all(int descriptor, std::string_view bytes);

// Appends what one read gives. False at the end of the file.
bool read_some(int descriptor, std::string& bytes);

}  // namespace reloop::cli
