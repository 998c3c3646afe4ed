#include "ir/function_lists.h"

namespace reloop::ir {
namespace {

constexpr std::size_t kListedFunctionBytes = 4;

}  // namespace

std::vector<std::uint32_t> listed_functions(const CustomSection& section) {
  const std::string& bytes = section.bytes;
  if (!section.name.starts_with("llvm.func_attr.annotate.") || bytes.size() % kListedFunctionBytes != 0)
    return {};
  std::vector<std::uint32_t> ids(bytes.size() / kListedFunctionBytes);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const std::uint32_t byte = static_cast<unsigned char>(bytes[i]);
    ids[i / kListedFunctionBytes] |= byte << (i % kListedFunctionBytes * 8);
  }
  return ids;
}

SectionRenumbering::SectionRenumbering(const Module& module, std::span<const std::uint32_t> numbers) {
  for (std::uint32_t i = 0; i < module.functions.size(); ++i) {
    const std::uint32_t id = module.functions[i].id;
    if (id == kNone) continue;
    if (id >= by_id_.size()) by_id_.resize(id + 1, kNone);
    by_id_[id] = numbers.empty() ? i : numbers[i];
  }
}

std::string SectionRenumbering::bytes_of(const CustomSection& section) const {
  const std::vector<std::uint32_t> ids = listed_functions(section);
  if (ids.empty()) return section.bytes;
  std::string bytes;
  for (const std::uint32_t id : ids) {
    if (!has_function(id)) continue;
    for (std::size_t i = 0; i < kListedFunctionBytes; ++i) bytes += static_cast<char>(by_id_[id] >> (i * 8));
  }
  return bytes;
}

}  // namespace reloop::ir
