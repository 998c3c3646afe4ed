#include "wasm/write/type_order.h"

#include <algorithm>
#include <utility>

namespace reloop::wasm {
namespace {

// Groups go by their first type. The most used come first, since the first indices take one byte.
std::vector<std::uint32_t> used_groups(const ir::TypeStore& types, const std::vector<std::uint32_t>& uses) {
  std::vector<std::uint64_t> total(uses.size());
  for (std::uint32_t type = 0; type < uses.size(); ++type)
    total[types.group_of(types.canonical(type)).first] += uses[type];
  std::vector<std::uint32_t> groups;
  for (std::uint32_t first = 0; first < total.size(); ++first) {
    if (total[first] != 0) groups.push_back(first);
  }
  std::sort(groups.begin(), groups.end(), [&](std::uint32_t a, std::uint32_t b) {
    return std::pair(total[b] * types.group_of(a).size(), a) <
           std::pair(total[a] * types.group_of(b).size(), b);
  });
  return groups;
}

}  // namespace

std::vector<std::uint32_t> order_types(const ir::TypeStore& types, const std::vector<std::uint32_t>& uses) {
  std::vector<std::uint32_t> order;
  std::vector<bool> is_taken(types.size());
  std::vector<std::uint32_t> needed;
  const auto need = [&](std::uint32_t type) {
    const std::uint32_t first = types.group_of(type).first;
    if (!is_taken[first]) needed.push_back(first);
    is_taken[first] = true;
  };
  for (const std::uint32_t used : used_groups(types, uses)) {
    needed.clear();
    need(used);
    for (std::size_t next = 0; next < needed.size(); ++next) {
      const ir::TypeGroup group = types.group_of(needed[next]);
      for (std::uint32_t type = group.first; type < group.end; ++type) types[type].for_each_mention(need);
    }
    // In the store, a group already follows all that it mentions.
    std::sort(needed.begin(), needed.end());
    for (const std::uint32_t first : needed) {
      for (std::uint32_t type = first; type < types.group_of(first).end; ++type) order.push_back(type);
    }
  }
  return order;
}

}  // namespace reloop::wasm
