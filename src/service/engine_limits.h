// Holds a module against what the engines that run it accept, before it is written.
#pragma once

#include <string>
#include <vector>

#include "ir/module.h"

namespace reloop::service {

// Throws a Failure for a function that is sure to be too long. The writer would find that out too, but only
// after taking several times the memory.
void check_bodies_can_fit(const ir::Module& module);

// Adds a warning for each of the JavaScript API's limits on a whole module that this one is past.
void warn_of_module_limits(const ir::Module& module, std::vector<std::string>& warnings);

}  // namespace reloop::service
