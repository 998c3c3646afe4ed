// Reads the command line.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "service/service.h"

namespace reloop::cli {

struct Arguments {
  std::optional<std::string> text;  // if set, the call asks only to print this: help, the version, the manual
  const service::Command* command = nullptr;  // else null for `serve`
  std::string input;
  std::string output = "-";
  service::Options options;
  std::uint32_t max_request_bytes = 250'000'000;
};

// Throws a Failure for a wrong call.
Arguments parse_arguments(int count, const char* const* words);

}  // namespace reloop::cli
