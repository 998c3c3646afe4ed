#include "wasm/write/encoder.h"

namespace reloop::wasm {
namespace {

// An opcode with a prefix, and 16 bytes.
constexpr std::size_t kLongestInstruction = 19;

// Writes to memory that is known to have room, which is several times as fast as appending to a string.
struct Pen {
  char* at;

  void byte(unsigned value) { *at++ = static_cast<char>(value); }

  void u32(std::uint32_t value) {
    for (; value >= 0x80; value >>= 7) byte(value | 0x80);
    byte(value);
  }

  void s64(std::int64_t value) {
    for (; value < -0x40 || value >= 0x40; value >>= 7) byte(value | 0x80);
    byte(value & 0x7f);
  }

  void words(const ir::Operation& operation, unsigned count) {
    for (unsigned i = 0; i < 4 * count; ++i) byte(operation.words[i / 4] >> (i % 4 * 8));
  }

  void instruction(const ir::Operation& operation, const Layout& layout) {
    using ir::EntityKind;
    using ir::Immediate;
    const ir::OpInfo& row = ir::info(operation.op);
    const std::uint32_t index = operation.index();
    const auto entity = [&](EntityKind kind, std::uint32_t item) { u32(layout[kind].number[item]); };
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
        u32(layout.types().number[index]), entity(EntityKind::Table, operation.second());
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
      case Immediate::BlockType: byte(kTypeCodes[index]); break;
      case Immediate::DepthTable: u32(operation.second() - 1); break;  // `body` has the depths
    }
  }
};

}  // namespace

void Encoder::u32(std::size_t value) {
  std::array<char, 5> room{};
  Pen pen{room.data()};
  pen.u32(static_cast<std::uint32_t>(value));
  bytes.append(room.data(), pen.at - room.data());
}

void Encoder::insert_length(std::size_t start) {
  Encoder length(layout_);
  length.u32(bytes.size() - start);
  bytes.insert(start, length.bytes);
}

void Encoder::expression(std::span<const ir::Operation> operations) {
  for (const ir::Operation& operation : operations) {
    std::array<char, kLongestInstruction> room{};
    Pen pen{room.data()};
    pen.instruction(operation, layout_);
    bytes.append(room.data(), pen.at - room.data());
  }
  byte(ir::info(ir::Op::End).code);
}

RELOOP_FLATTEN BranchHints Encoder::body(const Code& code, std::size_t params) {
  List<std::pair<std::uint32_t, ir::Type>, 16> runs;
  for (const Local& local : std::span(code.locals).subspan(params)) {
    if (runs.empty() || runs.back().second != local.type) runs.push_back({0, local.type});
    ++runs.back().first;
  }
  list(runs, [&](const auto& run) { u32(run.first), type(run.second); });

  bytes.reserve(bytes.size() + code.instructions.size() * 5 / 2);
  std::array<char, 1024> room;
  Pen pen{room.data()};
  const auto written = [&] { return static_cast<std::uint32_t>(pen.at - room.data()); };
  const auto flush = [&] { bytes.append(room.data(), written()), pen.at = room.data(); };
  BranchHints hints;
  for (const Instruction& next : code.instructions) {
    if (written() + kLongestInstruction > room.size()) flush();
    if (next.is_taken) hints.push_back({size_of(bytes) + written(), *next.is_taken});
    pen.instruction(next, layout_);
    if (next.op != ir::Op::BrTable) continue;
    flush();
    for (const std::uint32_t depth : std::span(code.tables).subspan(next.index(), next.second())) u32(depth);
  }
  flush();
  byte(ir::info(ir::Op::End).code);
  return hints;
}

}  // namespace reloop::wasm
