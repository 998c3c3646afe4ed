#include "wasm/read/decoder.h"

#include "support/table.h"

namespace reloop::wasm {
namespace {

constexpr unsigned kFirstPrefix = 0xfc;
constexpr unsigned kLastPrefix = 0xfe;
constexpr ir::Op kNoOpcode = ir::Op::Param;

// By prefix, where 0 is none, and by code.
constexpr auto kOpcodes = [] {
  std::array<std::array<ir::Op, 256>, kLastPrefix - kFirstPrefix + 2> opcodes{};
  for (auto& page : opcodes) page.fill(kNoOpcode);
  const auto add = [&](ir::Op op, unsigned prefix, unsigned code) {
    if (prefix <= kLastPrefix) opcodes[prefix == 0 ? 0 : prefix - kFirstPrefix + 1][code] = op;
  };
#define RELOOP_OP(id, name, prefix, code, ...) add(ir::Op::id, prefix, code);
#include "ir/opcodes.def"
#undef RELOOP_OP
  return opcodes;
}();

struct Proposal {
  std::uint8_t prefix;
  std::uint32_t first;
  std::uint32_t last;
  std::string_view name;
};

constexpr Proposal kProposals[] = {
    {0, 0x14, 0x15, kFunctionReferences}, {0, 0xd3, 0xd3, kGarbageCollection},
    {0, 0xd4, 0xd6, kFunctionReferences}, {0, 0xe0, 0xe6, "stack switching"},
    {0, 0xfb, 0xfb, kGarbageCollection},  {0xfc, 0x13, 0x16, "wide arithmetic"},
    {0xfd, 0x100, 0x113, "relaxed SIMD"},
};

[[noreturn]] void refuse_opcode(std::uint8_t prefix, std::uint32_t code) {
  for (const Proposal& proposal : kProposals) {
    if (proposal.prefix == prefix && proposal.first <= code && code <= proposal.last)
      unsupported(proposal.name);
  }
  fail("unknown opcode " + (prefix == 0 ? hex_byte(code) : hex_byte(prefix) + " " + std::to_string(code)));
}

[[gnu::noinline]] ir::Op read_prefixed_opcode(Cursor& in, std::uint8_t first) {
  if (first < kFirstPrefix || first > kLastPrefix) refuse_opcode(0, first);
  const std::uint32_t code = in.u32();
  const auto& page = kOpcodes[first - kFirstPrefix + 1];
  if (code >= page.size() || page[code] == kNoOpcode) refuse_opcode(first, code);
  return page[code];
}

std::uint32_t read_index(Cursor& in, ir::Space space) {
  if (space != ir::Space::Memory) return in.u32();
  if (in.byte() != 0) unsupported(kMultipleMemories);
  return 0;
}

ir::Operation read_access(Cursor& in, ir::Op op) {
  constexpr std::uint32_t kNamesMemory = 64;
  const std::uint32_t align = in.u32();
  if (align >= 2 * kNamesMemory) fail("malformed alignment");
  if (align >= kNamesMemory) unsupported(kMultipleMemories);
  return ir::Operation::of_access(op, {0, in.u32(), static_cast<std::uint8_t>(align)});
}

ir::Operation read_vector(Cursor& in, ir::Op op) {
  ir::Vector vector{};
  for (std::uint8_t& byte : vector) byte = in.byte();
  return ir::Operation::of_vector(op, vector);
}

ir::Operation read_lane(Cursor& in, ir::Operation operation) {
  operation.set_lane(in.byte());
  return operation;
}

}  // namespace

ir::Op read_opcode(Cursor& in) {
  const std::uint8_t first = in.byte();
  return kOpcodes[0][first] != kNoOpcode ? kOpcodes[0][first] : read_prefixed_opcode(in, first);
}

ir::Operation read_immediates(Cursor& in, ir::Op op) {
  using ir::Immediate;
  using ir::Operation;
  Operation operation = Operation::of(op);
  switch (ir::info(op).immediate) {
    case Immediate::None:
    case Immediate::BlockType:
    case Immediate::TryTable:
    case Immediate::DepthTable: break;
    case Immediate::I32: return Operation::of_bits(op, static_cast<std::uint32_t>(in.signed_int(32)));
    case Immediate::I64: return Operation::of_bits(op, in.signed_int(64));
    case Immediate::F32: return Operation::of_bits(op, in.word());
    case Immediate::F64: {
      const std::uint64_t low = in.word();
      return Operation::of_bits(op, low | std::uint64_t{in.word()} << 32);
    }
    case Immediate::V128:
    case Immediate::Shuffle: return read_vector(in, op);
    case Immediate::MemArg: return read_access(in, op);
    case Immediate::MemArgLane: return read_lane(in, read_access(in, op));
    case Immediate::Lane: return read_lane(in, operation);
    case Immediate::Fence:
      if (in.byte() != 0) fail("unknown memory order");
      break;
    case Immediate::Local:
    case Immediate::Depth: return Operation::of(op, in.u32());
    case Immediate::RefType:
      if (in.peek() < 0x40) unsupported(kFunctionReferences);
      return Operation::of_type(op, in.reference_type());
    case Immediate::SelectType:
      if (in.u32() != 1) fail("select must have one result type");
      return Operation::of_type(op, in.value_type());
    default:
      operation.rename_references([&](ir::Reference reference) { return read_index(in, reference.space); });
  }
  return operation;
}

}  // namespace reloop::wasm
