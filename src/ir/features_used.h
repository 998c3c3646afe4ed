// Which features a module needs, and which its output may use.
#pragma once

#include "ir/module.h"

namespace reloop::ir {

struct FeatureChoice {
  Features given;     // what the output may use whatever the input needs: see docs/modules.md
  Features enabled;   // by the user
  Features disabled;  // by the user
};

// Those that one function needs as it stands.
Features features_of(const Module& module, std::uint32_t function);

// Sets Module::features, and makes a section `target_features` agree with the user's choice. Without `gc`,
// the result of each ref.func becomes a funcref. Throws a Failure that names the feature and the place if the
// module needs one that is disabled. `in_functions` has the `features_of` each function.
void choose_features(Module& module, const FeatureChoice& choice, std::span<const Features> in_functions);

// Those that the module needs as it stands.
Features features_used(const Module& module, unsigned jobs);

// Throws such a Failure if a function needs a feature that is not among Module::features.
void verify_features(const Module& module, std::uint32_t function);

}  // namespace reloop::ir
