#include "passes/helpers/fixed_tables.h"

namespace reloop::passes {

FixedTables::FixedTables(const ModuleContext& context) : module_(context.module) {
  rule_out_changing_tables(context);
  if (!any()) return;
  read_segments();
}

void FixedTables::rule_out_changing_tables(const ModuleContext& context) {
  for (const ir::TableDecl& table : module_.tables)
    is_fixed_.push_back(!table.import && !table.limits.is_64 &&
                        module_.types.top_of(table.type) == Type::FuncRef);
  for (const ir::Export& entry : module_.exports) {
    if (entry.kind == ir::EntityKind::Table) is_fixed_[entry.index] = false;
  }
  if (!any()) return;
  for (std::uint32_t function = 0; function < module_.functions.size(); ++function) {
    for (const ir::Mention& mention : context.survey(function).mentions) {
      const bool writes = ir::info(mention.op).family != ir::Family::Call &&
                          ir::info(mention.op).effects.writes.has(ir::State::Tables);
      if (writes && mention.space == ir::Space::Table)
        is_fixed_[context.body(function)[mention.inst].table()] = false;
    }
  }
}

void FixedTables::read_segments() {
  // Once the host holds one of our functions, it can call that even if a later segment traps.
  bool may_run = false;
  for (const ir::ElementSegment& segment : module_.elements) {
    if (segment.mode != ir::SegmentMode::Active) continue;
    const ir::TableDecl& table = module_.tables[segment.table];
    may_run |= table.import.has_value();
    const bool is_placed = segment.offset.size() == 1 && segment.offset[0].op == Op::I32Const;
    auto slot = static_cast<std::uint32_t>(is_placed ? segment.offset[0].bits() : 0);
    if (may_run || !is_placed || std::uint64_t{slot} + segment.items.size() > table.limits.min) {
      is_fixed_[segment.table] = false;
    }
    for (const ir::Operation& item : segment.items) {
      if (item.op == Op::GlobalGet) is_fixed_[segment.table] = false;
      by_slot_.push_back(
          {segment.table, slot++, ~size_of(by_slot_), item.op == Op::RefFunc ? item.function() : kNone});
    }
  }
  std::sort(by_slot_.begin(), by_slot_.end());
  const auto same_slot = [](const Row& a, const Row& b) { return a[0] == b[0] && a[1] == b[1]; };
  by_slot_.erase(std::unique(by_slot_.begin(), by_slot_.end(), same_slot), by_slot_.end());
  for (const auto& [table, slot, age, function] : by_slot_) {
    if (function != kNone) by_function_.push_back({table, signature_of(function), function, slot});
  }
  std::sort(by_function_.begin(), by_function_.end());
}

std::optional<TableEntry> FixedTables::at_slot(const ir::Operation& call, std::uint32_t slot) const {
  const auto found = std::lower_bound(by_slot_.begin(), by_slot_.end(), Row{call.table(), slot});
  if (found == by_slot_.end()) return std::nullopt;
  const auto& [table, its_slot, age, function] = *found;
  if (table != call.table() || its_slot != slot || function == kNone ||
      !module_.types.is_subtype(ir::defined_type(signature_of(function)),
                                module_.types.reference_to(call.type_index())))
    return std::nullopt;
  return TableEntry{slot, function};
}

std::vector<TableEntry> FixedTables::from_function(const ir::Operation& call, std::uint32_t function,
                                                   std::size_t most) const {
  const Row key{call.table(), module_.types.canonical(call.type_index()), function};
  std::vector<TableEntry> entries;
  for (auto row = std::lower_bound(by_function_.begin(), by_function_.end(), key);
       row != by_function_.end() && (*row)[0] == key[0] && (*row)[1] == key[1] && entries.size() < most;
       ++row) {
    entries.push_back({(*row)[3], (*row)[2]});
  }
  return entries;
}

}  // namespace reloop::passes
