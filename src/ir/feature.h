// The parts of WebAssembly that an engine may lack.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "support/enum_set.h"

namespace reloop::ir {

enum class Feature : std::uint8_t {
  Core,  // WebAssembly 1.0, which every engine has
  Atomics,
  BulkMemory,
  BulkMemoryOpt,  // memory.copy and memory.fill alone
  CallIndirectOverlong,
  Exceptions,
  Exnref,  // the standard encoding of exceptions
  ExtendedConst,
  Gc,
  Memory64,
  MultiMemory,
  Multivalue,
  MutableGlobals,
  SaturatingTruncation,
  ReferenceTypes,
  RelaxedSimd,
  SignExt,
  Simd,
  TailCall,
  Count,
};

using Features = EnumSet<Feature>;

inline constexpr Features kWasm2{Feature::Core,
                                 Feature::BulkMemory,
                                 Feature::BulkMemoryOpt,
                                 Feature::CallIndirectOverlong,
                                 Feature::Multivalue,
                                 Feature::MutableGlobals,
                                 Feature::SaturatingTruncation,
                                 Feature::ReferenceTypes,
                                 Feature::SignExt,
                                 Feature::Simd};

// As the section `target_features` of the tool conventions spells it.
std::string_view name_of(Feature feature);
std::optional<Feature> find_feature(std::string_view name);
// Without that of Core, which nobody can choose.
std::vector<std::string_view> feature_names();

// Adds the features that are a part of one of these, as `bulk-memory-opt` is of `bulk-memory`.
Features with_parts(Features features);

}  // namespace reloop::ir
