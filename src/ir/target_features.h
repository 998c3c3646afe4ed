// The custom section `target_features` of the tool conventions: a list of features, each with a sign.
#pragma once

#include "ir/module.h"

namespace reloop::ir {

inline constexpr std::string_view kTargetFeatures = "target_features";

// Those that the module's section says it uses. A section that is malformed lists none.
Features listed_features(const Module& module);

// Makes the module's section, if it has one, list `added` and not `removed`. Names that reloop does not know
// stay.
void amend_listed_features(Module& module, Features added, Features removed);

}  // namespace reloop::ir
