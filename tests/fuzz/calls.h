// Calls of the service with random options, and what must hold of every response.
#pragma once

#include <utility>
#include <vector>

#include "choices.h"
#include "service/service.h"

namespace reloop::fuzz {

struct Call {
  std::string command = "compile";
  std::vector<std::pair<std::string, std::string>> options;

  [[nodiscard]] Call with(std::string option, std::string value) const;
  [[nodiscard]] service::Response run(std::string_view input) const;
  // As it would be typed.
  [[nodiscard]] std::string spelling() const;
};

// `compile` to a binary module, with any passes of the table in any order, and any strategy and budget.
Call random_compile(Choices& choices);
// Any command, with any choice for the options that have choices.
Call random_call(Choices& choices);

// Runs a call on input that may be wrong. A refusal must be the input's fault, and output must be well
// formed.
service::Response check_call(const Call& call, std::string_view input);

// Decisions that follow from an input, for the fuzzers whose bytes are all taken by the input itself.
inline std::string bytes_derived_from(std::string_view input) {
  return random_bytes(std::hash<std::string_view>()(input), 64);
}

}  // namespace reloop::fuzz
