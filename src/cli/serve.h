#pragma once

#include <cstdint>

#include "service/options.h"

namespace reloop::cli {

// Answers each line of standard input with a line, until the input ends. Throws a Failure if a stream fails.
void serve(const service::Options& defaults, std::uint32_t max_request_bytes);

}  // namespace reloop::cli
