// The fuzzers. Each has a function that checks one input, and one that makes a plausible input from random
// decisions, so that none needs a stored corpus to get past the first mistake.
#pragma once

#include <string>
#include <string_view>

#include "choices.h"

namespace reloop::fuzz {

void check_program(std::string_view input);
void check_c_calls(std::string_view input);

void check_document(std::string_view input);
std::string make_document(Choices& choices);

void check_lines(std::string_view input);
std::string make_lines(Choices& choices);

void check_requests(std::string_view input);
std::string make_requests(Choices& choices);

void check_module(std::string_view input);
std::string make_module(Choices& choices);

}  // namespace reloop::fuzz
