#include "passes/helpers/declarations.h"

#include <algorithm>

#include "support/parallel.h"
#include "support/wasm_limits.h"

namespace reloop::passes {
namespace {

std::optional<std::uint64_t> offset_within(const ir::Initializer& offset, std::uint64_t length,
                                           std::uint64_t room) {
  if (offset.size() != 1 || !ir::is_constant(offset[0].op)) return std::nullopt;
  const std::uint64_t start = offset[0].bits();
  return start <= room && length <= room - start ? std::optional(start) : std::nullopt;
}

template <class Item>
void keep_items(std::vector<Item>& items, const std::vector<bool>& stays) {
  std::vector<Item> kept;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (stays[i]) kept.push_back(std::move(items[i]));
  }
  items = std::move(kept);
}

void renumber(const ModuleContext& context, ir::Space space, const std::vector<std::uint32_t>& numbers) {
  ir::Module& module = context.module;
  const auto renamed = [&](ir::Reference reference) {
    return reference.space == space ? numbers[reference.index] : reference.index;
  };
  for (ir::Export& entry : module.exports) entry.index = renamed({ir::space_of(entry.kind), entry.index});
  for (ir::ElementSegment& segment : module.elements) {
    if (segment.mode == ir::SegmentMode::Active) segment.table = renamed({ir::Space::Table, segment.table});
  }
  for (const ir::Space owners : kRemovableSpaces) {
    for (std::uint32_t i = 0; i < module.size(owners); ++i)
      for_each_operation_of(module, {owners, i},
                            [&](ir::Operation& operation) { operation.rename_references(renamed); });
  }
  parallel_for(module.functions.size(), context.jobs, [&](std::size_t function) {
    ir::Body& body = module.functions[function].body;
    Value last = Value::None;
    for (ir::Mention& mention : context.memos[function].survey_of(body).mentions) {
      if (mention.space != space) continue;
      if (std::exchange(last, mention.inst) != mention.inst) body[mention.inst].rename_references(renamed);
      mention.index = renamed(mention);
    }
  });
}

}  // namespace

std::optional<std::uint64_t> fixed_offset(const ir::Module& module, const ir::ElementSegment& segment) {
  return offset_within(segment.offset, segment.items.size(), module.tables[segment.table].limits.min);
}

std::optional<std::uint64_t> fixed_offset(const ir::Module& module, const ir::DataSegment& segment) {
  const std::uint64_t pages =
      std::min<std::uint64_t>(module.memories[segment.memory].limits.min, UINT64_MAX / kPageBytes);
  return offset_within(segment.offset, segment.bytes.size(), pages * kPageBytes);
}

std::vector<bool> find_seen_memories(const ir::Module& module) {
  std::vector<bool> is_seen;
  is_seen.reserve(module.memories.size());
  for (const ir::Memory& memory : module.memories) is_seen.push_back(memory.import.has_value());
  for (const ir::Export& entry : module.exports) {
    if (entry.kind == ir::EntityKind::Memory) is_seen[entry.index] = true;
  }
  const auto note = [&](ir::Reference reference) {
    if (reference.space == ir::Space::Memory) is_seen[reference.index] = true;
  };
  for (const ir::Function& function : module.functions) {
    if (std::find(is_seen.begin(), is_seen.end(), false) == is_seen.end()) break;
    for (const ir::Block& block : function.body.blocks) {
      for (const Value inst : block.code) function.body[inst].for_each_reference(note);
    }
  }
  return is_seen;
}

void remove_declarations(const ModuleContext& context, ir::Space space, const std::vector<bool>& stays) {
  if (std::find(stays.begin(), stays.end(), false) == stays.end()) return;
  ir::Module& module = context.module;
  if (space == ir::Space::Data) keep_items(module.data, stays);
  if (space == ir::Space::Element) keep_items(module.elements, stays);
  if (space == ir::Space::Table) keep_items(module.tables, stays);
  if (space == ir::Space::Global) keep_items(module.globals, stays);
  std::vector<std::uint32_t> numbers(stays.size(), kNone);
  std::uint32_t count = 0;
  for (std::size_t i = 0; i < stays.size(); ++i) {
    if (stays[i]) numbers[i] = count++;
  }
  renumber(context, space, numbers);
}

}  // namespace reloop::passes
