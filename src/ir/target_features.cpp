#include "ir/target_features.h"

namespace reloop::ir {
namespace {

constexpr char kForbids = '-';

struct ListedFeature {
  char sign;
  std::string name;
};

// A list of features and each name in it are shorter than 128, so every length is one byte.
constexpr std::size_t kLongestListed = 127;

std::optional<std::vector<ListedFeature>> read_listed(std::string_view bytes) {
  const auto length_at = [&](std::size_t at) -> std::size_t {
    return at < bytes.size() ? static_cast<std::uint8_t>(bytes[at]) : SIZE_MAX;
  };
  if (length_at(0) > kLongestListed) return std::nullopt;
  std::vector<ListedFeature> listed(length_at(0));
  std::size_t at = 1;
  for (ListedFeature& entry : listed) {
    const std::size_t length = length_at(at + 1);
    if (length > kLongestListed || at + 2 + length > bytes.size()) return std::nullopt;
    entry = {bytes[at], std::string(bytes.substr(at + 2, length))};
    at += 2 + length;
  }
  return listed;
}

}  // namespace

Features listed_features(const Module& module) {
  Features features;
  for (const CustomSection& section : module.custom_sections) {
    if (section.name != kTargetFeatures) continue;
    for (const ListedFeature& entry : read_listed(section.bytes).value_or(std::vector<ListedFeature>())) {
      const std::optional<Feature> feature = find_feature(entry.name);
      if (feature && entry.sign != kForbids) features.add(*feature);
    }
  }
  return features;
}

void amend_listed_features(Module& module, Features added, Features removed) {
  // No other tool knows our name for the standard encoding of exceptions.
  added = added - listed_features(module) - Features{Feature::Exnref};
  if (added.empty() && removed.empty()) return;
  for (CustomSection& section : module.custom_sections) {
    auto listed = section.name == kTargetFeatures ? read_listed(section.bytes) : std::nullopt;
    if (!listed) continue;
    std::erase_if(*listed, [&](const ListedFeature& entry) {
      const std::optional<Feature> feature = find_feature(entry.name);
      return feature && (entry.sign == kForbids ? added : removed).has(*feature);
    });
    added.for_each([&](Feature feature) { listed->push_back({'+', std::string(name_of(feature))}); });
    if (listed->size() > kLongestListed) continue;
    section.bytes.assign(1, static_cast<char>(listed->size()));
    for (const auto& [sign, name] : *listed)
      section.bytes.append({sign, static_cast<char>(name.size())}).append(name);
  }
}

}  // namespace reloop::ir
