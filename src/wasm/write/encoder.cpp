#include "wasm/write/encoder.h"

namespace reloop::wasm {
namespace {

// An opcode with a prefix, an alignment, a memory, a 64-bit offset and a lane.
constexpr std::size_t kLongestInstruction = 3 + 1 + 5 + 10 + 1;

// Writes to memory that is known to have room, which is several times as fast as appending to a string.
struct Pen {
  char* at;

  void byte(unsigned value) { *at++ = static_cast<char>(value); }

  void u32(std::uint32_t value) { u64(value); }

  void u64(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) byte(value | 0x80);
    byte(value);
  }

  void s64(std::int64_t value) {
    for (; value < -0x40 || value >= 0x40; value >>= 7) byte(value | 0x80);
    byte(value & 0x7f);
  }

  void little_endian(std::uint64_t bits, unsigned bytes) {
    for (unsigned i = 0; i < bytes; ++i) byte(bits >> 8 * i);
  }

  void memarg(ir::MemArg memarg, const Layout& layout) {
    const std::uint32_t memory = layout[ir::EntityKind::Memory].number[memarg.memory];
    byte(memarg.align | (memory == 0 ? 0 : kNamesMemory));
    if (memory != 0) u32(memory);
    u64(memarg.offset);
  }

  void heap_type(ir::Type reference, const Layout& layout) {
    if (ir::is_defined(reference)) return s64(layout.types().number[ir::defined_index(reference)]);
    byte(kTypeCodes[index_of(ir::nullable(reference))]);
  }

  void type(ir::Type type, const Layout& layout) {
    if (index_of(type) < kTypeCodes.size()) return byte(kTypeCodes[index_of(type)]);
    byte(ir::is_non_null(type) ? kNonNullCode : kNullableCode);
    heap_type(type, layout);
  }

  void block_type(const ir::Operation& scope, const Layout& layout) {
    if (const std::optional<std::uint32_t> type = scope.block_type_index())
      return s64(layout.types().number[*type]);
    type(scope.named_type(), layout);
  }

  void instruction(const ir::Operation& operation, const Layout& layout) {
    using ir::Immediate;
    const ir::OpInfo& row = ir::info(operation.op);
    if (row.prefix == 0) {
      byte(row.code);
    } else {
      byte(row.prefix);
      // The code of a cast to a nullable type is the next.
      const bool allows_null =
          row.immediate == Immediate::CastType && !ir::is_non_null(operation.named_type());
      u32(row.code + (allows_null ? 1 : 0));
    }
    switch (row.immediate) {
      case Immediate::None: break;
      case Immediate::I32: s64(static_cast<std::int32_t>(operation.bits())); break;
      case Immediate::I64: s64(static_cast<std::int64_t>(operation.bits())); break;
      case Immediate::F32: little_endian(operation.bits(), 4); break;
      case Immediate::F64: little_endian(operation.bits(), 8); break;
      case Immediate::V128:
      case Immediate::Shuffle:
        for (const std::uint8_t lane : operation.vector()) byte(lane);
        break;
      case Immediate::MemArg: memarg(operation.memarg(), layout); break;
      case Immediate::MemArgLane: memarg(operation.memarg(), layout); [[fallthrough]];
      case Immediate::Lane: byte(operation.lane()); break;
      case Immediate::Fence: byte(0); break;
      case Immediate::Local: u32(operation.local()); break;
      case Immediate::Depth: u32(operation.depth()); break;
      case Immediate::Field:
      case Immediate::TypeLength:
        u32(layout.types().number[operation.type_index()]);
        u32(row.immediate == Immediate::Field ? operation.field() : operation.length());
        break;
      case Immediate::RefType:
      case Immediate::CastType: heap_type(operation.named_type(), layout); break;
      case Immediate::SelectType: byte(1); [[fallthrough]];
      case Immediate::TryTable: type(operation.named_type(), layout); break;  // `body` has the clauses.
      case Immediate::BlockType: block_type(operation, layout); break;
      case Immediate::DepthTable: u32(operation.depths().count - 1); break;  // `body` has the depths.
      default:
        operation.for_each_reference([&](ir::Reference reference) {
          if (!reference.is_hint) u32(layout.number(reference));
        });
    }
  }
};

// What only nests the code stays with the position before it. The first position starts with the body, where
// an engine places an overflow of the stack.
void mark_position(std::vector<ir::Mark>& marks, const Instruction& next, std::uint32_t offset) {
  const ir::Position position = next.origin.position();
  if (!marks.empty() && marks.back().position == position) return;
  if (!only_nests(next.op)) marks.push_back({marks.empty() ? 0 : offset, position});
}

}  // namespace

void Encoder::u64(std::uint64_t value) {
  std::array<char, 10> room{};
  Pen pen{room.data()};
  pen.u64(value);
  bytes.append(room.data(), pen.at - room.data());
}

void Encoder::type(ir::Type type) {
  std::array<char, 6> room{};
  Pen pen{room.data()};
  pen.type(type, layout_);
  bytes.append(room.data(), pen.at - room.data());
}

void Encoder::s32(std::int32_t value) {
  std::array<char, 5> room{};
  Pen pen{room.data()};
  pen.s64(value);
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

void Encoder::clause(const Clause& clause) {
  byte((clause.tag == ir::kAnyTag ? kClauseCatchesAll : 0) | (clause.has_ref ? kClauseHasRef : 0));
  if (clause.tag != ir::kAnyTag)
    relocations != nullptr ? relocated({ir::Space::Tag, clause.tag})
                           : entity(ir::EntityKind::Tag, clause.tag);
  u32(clause.depth);
}

RELOOP_FLATTEN BranchHints Encoder::body(const Code& code, std::size_t params, std::vector<ir::Mark>* marks) {
  List<std::pair<std::uint32_t, ir::Type>, 16> runs;
  for (const Local& local : std::span(code.locals).subspan(params)) {
    if (runs.empty() || runs.back().second != local.type) runs.push_back({0, local.type});
    ++runs.back().first;
  }
  list(runs, [&](const auto& run) {
    u32(run.first);
    type(run.second);
  });

  bytes.reserve(bytes.size() + code.instructions.size() * 5 / 2);
  std::array<char, 1024> room;
  Pen pen{room.data()};
  const auto written = [&] { return static_cast<std::uint32_t>(pen.at - room.data()); };
  const auto flush = [&] {
    bytes.append(room.data(), written());
    pen.at = room.data();
  };
  BranchHints hints;
  for (const Instruction& next : code.instructions) {
    if (written() + kLongestInstruction > room.size()) flush();
    if (next.is_taken) hints.push_back({size_of(bytes) + written(), *next.is_taken});
    if (marks != nullptr) mark_position(*marks, next, size_of(bytes) + written());
    if (relocations != nullptr && names_symbol(next)) {
      flush();
      relocated_instruction(next);
      continue;
    }
    pen.instruction(next, layout_);
    if (next.op == ir::Op::BrTable) {
      flush();
      for (const std::uint32_t depth : code.depths_of(next)) u32(depth);
    } else if (next.op == ir::Op::TryTable) {
      flush();
      list(code.clauses_of(next), [&](const Clause& one) { clause(one); });
    }
  }
  flush();
  byte(ir::info(ir::Op::End).code);
  return hints;
}

}  // namespace reloop::wasm
