#include "wasm/encoder.h"

namespace reloop::wasm {

void Encoder::insert_length(std::size_t start) {
  Encoder length(layout_);
  length.u32(bytes.size() - start);
  bytes.insert(start, length.bytes);
}

void Encoder::words(const ir::Operation& operation, unsigned count) {
  for (unsigned i = 0; i < 4 * count; ++i) byte(operation.words[i / 4] >> (i % 4 * 8));
}

void Encoder::instruction(const ir::Operation& operation) {
  using ir::EntityKind;
  using ir::Immediate;
  const ir::OpInfo& row = ir::info(operation.op);
  const std::uint32_t index = operation.index();
  if (row.prefix == 0) {
    byte(row.code);
  } else {
    byte(row.prefix), u32(row.code);
  }
  switch (row.immediate) {
    case Immediate::None: break;
    case Immediate::I32: s64(static_cast<std::int32_t>(index)); break;
    case Immediate::I64: s64(static_cast<std::int64_t>(operation.bits())); break;
    case Immediate::F32: words(operation, 1); break;
    case Immediate::F64: words(operation, 2); break;
    case Immediate::V128:
    case Immediate::Shuffle: words(operation, 4); break;
    case Immediate::Lane: byte(operation.lane); break;
    case Immediate::MemArg: byte(operation.align), u32(index); break;
    case Immediate::MemArgLane: byte(operation.align), u32(index), byte(operation.lane); break;
    case Immediate::Memory:
    case Immediate::Fence: byte(0); break;
    case Immediate::TwoMemories: byte(0), byte(0); break;
    case Immediate::Function: entity(EntityKind::Function, index); break;
    case Immediate::Indirect:
      u32(layout_.types().number[index]), entity(EntityKind::Table, operation.second());
      break;
    case Immediate::Global: entity(EntityKind::Global, index); break;
    case Immediate::Table: entity(EntityKind::Table, index); break;
    case Immediate::TwoTables:
      entity(EntityKind::Table, index), entity(EntityKind::Table, operation.second());
      break;
    case Immediate::ElementTable: u32(index), entity(EntityKind::Table, operation.second()); break;
    case Immediate::DataMemory: u32(index), byte(0); break;
    case Immediate::Local:
    case Immediate::Element:
    case Immediate::Data:
    case Immediate::Depth: u32(index); break;
    case Immediate::SelectType: byte(1); [[fallthrough]];
    case Immediate::RefType:
    case Immediate::BlockType: type(static_cast<ir::Type>(index)); break;
    case Immediate::DepthTable: u32(operation.second() - 1); break;  // `body` has the depths
  }
}

void Encoder::expression(std::span<const ir::Operation> operations) {
  for (const ir::Operation& operation : operations) instruction(operation);
  instruction(ir::Operation::of(ir::Op::End));
}

[[gnu::flatten]] BranchHints Encoder::body(const Code& code, std::size_t params) {
  List<std::pair<std::uint32_t, ir::Type>, 16> runs;
  for (const Local& local : std::span(code.locals).subspan(params)) {
    if (runs.empty() || runs.back().second != local.type) runs.push_back({0, local.type});
    ++runs.back().first;
  }
  list(runs, [&](const auto& run) { u32(run.first), type(run.second); });

  bytes.reserve(bytes.size() + code.instructions.size() * 5 / 2);
  BranchHints hints;
  for (const Instruction& next : code.instructions) {
    if (next.is_taken) hints.push_back({size_of(bytes), *next.is_taken});
    instruction(next);
    if (next.op != ir::Op::BrTable) continue;
    for (const std::uint32_t depth : std::span(code.tables).subspan(next.index(), next.second())) u32(depth);
  }
  instruction(ir::Operation::of(ir::Op::End));
  return hints;
}

}  // namespace reloop::wasm
