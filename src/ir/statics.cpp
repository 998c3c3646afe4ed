#include "ir/statics.h"

#include <algorithm>
#include <bit>

#include "ir/typing.h"
#include "support/failure.h"
#include "support/utf8.h"

namespace reloop::ir {

std::optional<std::string> check_alignment(std::uint32_t bytes) {
  if (std::popcount(bytes) == 1 && bytes <= kMostAlignment) return std::nullopt;
  return "an alignment is a power of two up to 65536, not " + std::to_string(bytes);
}

void add_default_memory(Module& module) {
  if (!module.memories.empty()) return;
  module.memories.emplace_back();
  module.exports.push_back({"memory", EntityKind::Memory, 0});
}

void verify_static(const Module& module, const Static& item) {
  if (!is_utf8(item.name)) fail("its name is not valid UTF-8");
  if (auto cause = check_alignment(item.align)) fail(std::move(*cause));
  if (item.import && (item.size != 0 || !item.pointers.empty() || !item.exports.empty()))
    fail("an imported static has no contents, and is not exported");
  if (item.bytes.size() > item.size) {
    fail("its contents take " + std::to_string(item.bytes.size()) + " bytes, and its size is " +
         std::to_string(item.size));
  }
  std::vector<std::uint32_t> offsets;
  for (const Pointer& pointer : item.pointers) {
    if (auto cause = check_immediates(module, pointer.address)) fail(std::move(*cause));
    if (std::uint64_t{pointer.offset} + kPointerBytes > item.size) {
      fail("the pointer at offset " + std::to_string(pointer.offset) + " lies outside the static's " +
           std::to_string(item.size) + " bytes");
    }
    offsets.push_back(pointer.offset);
  }
  std::sort(offsets.begin(), offsets.end());
  const auto overlap = std::adjacent_find(
      offsets.begin(), offsets.end(), [](std::uint32_t a, std::uint32_t b) { return b - a < kPointerBytes; });
  if (overlap != offsets.end()) {
    fail("the pointers at offsets " + std::to_string(overlap[0]) + " and " + std::to_string(overlap[1]) +
         " overlap");
  }
}

void verify_constructor(const Module& module, Constructor constructor) {
  if (module.signature(constructor.function) == Signature{}) return;
  fail("the constructor " + quote(module.function_label(constructor.function)) +
       " has parameters or results");
}

std::string_view trimmed_bytes(const Static& item) {
  return std::string_view(item.bytes).substr(0, item.bytes.find_last_not_of('\0') + 1);
}

}  // namespace reloop::ir
