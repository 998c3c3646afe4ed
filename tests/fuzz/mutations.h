// Changes to an input that are likelier to keep it readable than libFuzzer's own.
#pragma once

#include "choices.h"

namespace reloop::fuzz {

// libFuzzer's own.
std::string mutate_bytes(std::string_view input, Choices& choices);
// Replaces a word or a JSON value by another of the input's, or by one at the edge of what is allowed.
std::string mutate_words(std::string_view input, Choices& choices);
// Changes one section or function body, and corrects the sizes around it.
std::string mutate_module(std::string_view input, Choices& choices);

}  // namespace reloop::fuzz
