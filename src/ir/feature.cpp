#include "ir/feature.h"

#include <algorithm>
#include <array>

#include "support/table.h"

namespace reloop::ir {
namespace {

constexpr std::array<std::string_view, index_of(Feature::Count)> kFeatureNames = {"core",
                                                                                  "atomics",
                                                                                  "bulk-memory",
                                                                                  "bulk-memory-opt",
                                                                                  "call-indirect-overlong",
                                                                                  "exception-handling",
                                                                                  "exnref",
                                                                                  "extended-const",
                                                                                  "gc",
                                                                                  "memory64",
                                                                                  "multimemory",
                                                                                  "multivalue",
                                                                                  "mutable-globals",
                                                                                  "nontrapping-fptoint",
                                                                                  "reference-types",
                                                                                  "relaxed-simd",
                                                                                  "sign-ext",
                                                                                  "simd128",
                                                                                  "tail-call"};
static_assert(!kFeatureNames.back().empty(), "a feature lacks its name");

}  // namespace

std::string_view name_of(Feature feature) { return kFeatureNames[index_of(feature)]; }

std::optional<Feature> find_feature(std::string_view name) {
  const auto found = std::find(kFeatureNames.begin() + 1, kFeatureNames.end(), name);
  if (found == kFeatureNames.end()) return std::nullopt;
  return static_cast<Feature>(found - kFeatureNames.begin());
}

std::vector<std::string_view> feature_names() { return {kFeatureNames.begin() + 1, kFeatureNames.end()}; }

Features with_parts(Features features) {
  if (features.has(Feature::BulkMemory)) features.add(Feature::BulkMemoryOpt);
  if (features.has(Feature::ReferenceTypes)) features.add(Feature::CallIndirectOverlong);
  return features;
}

}  // namespace reloop::ir
