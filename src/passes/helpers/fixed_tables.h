// The tables whose contents are known for good: the host cannot reach them, no instruction writes them, and
// constant segments fill them.
#pragma once

#include <algorithm>

#include "passes/pass.h"

namespace reloop::passes {

struct TableEntry {
  std::uint32_t slot;
  std::uint32_t function;
};

class FixedTables {
 public:
  explicit FixedTables(const ModuleContext& context);

  [[nodiscard]] bool any() const {
    return std::find(is_fixed_.begin(), is_fixed_.end(), true) != is_fixed_.end();
  }
  [[nodiscard]] bool is_fixed(std::uint32_t table) const { return is_fixed_[table]; }

  // These take an indirect call through a fixed table, and know only the entries that it can call without a
  // trap.
  [[nodiscard]] std::optional<TableEntry> at_slot(const ir::Operation& call, std::uint32_t slot) const;
  // Up to `most` of them, from the first whose function is not before `function`. Those whose type is a
  // subtype of the call's are left out.
  [[nodiscard]] std::vector<TableEntry> from_function(const ir::Operation& call, std::uint32_t function,
                                                      std::size_t most) const;

 private:
  using Row = std::array<std::uint32_t, 4>;

  void rule_out_changing_tables(const ModuleContext& context);
  void read_segments();
  [[nodiscard]] std::uint32_t signature_of(std::uint32_t function) const {
    return module_.types.canonical(module_.functions[function].type);
  }

  const ir::Module& module_;
  std::vector<bool> is_fixed_;

  std::vector<Row> by_slot_;      // sorted: table, slot, later segments first, function or kNone
  std::vector<Row> by_function_;  // sorted: table, signature, function, slot
};

}  // namespace reloop::passes
