#pragma once

#include <string_view>

#include "passes/profile.h"

namespace reloop::formats {

// Throws a Failure that says where in the profile the mistake is.
passes::Profile read_profile(std::string_view text);

}  // namespace reloop::formats
