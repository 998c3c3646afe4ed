#include "wasm/read/decoder.h"

#include "support/table.h"
#include "wasm/binary.h"
#include "wasm/read/type_reader.h"

namespace reloop::wasm {
namespace {

constexpr unsigned kFirstPrefix = 0xfb;
constexpr unsigned kLastPrefix = 0xfe;
constexpr ir::Op kNoOpcode = ir::Op::Param;

// By prefix, where 0 is none, and by code.
constexpr auto kOpcodes = [] {
  std::array<std::array<ir::Op, 512>, kLastPrefix - kFirstPrefix + 2> opcodes{};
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
    {0, 0xe0, 0xe6, "stack switching"},
    {0xfb, 0x20, 0x26, "custom descriptors"},
    {0xfb, 0x80, 0xb7, "strings (stringref)"},
    {0xfc, 0x13, 0x16, "wide arithmetic"},
    {0xfd, 0x120, 0x14f, "half-precision floats (FP16)"},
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

ir::Operation read_access(Cursor& in, ir::Op op, const ir::Module& module) {
  const std::uint32_t align = in.u32();
  if (align >= 2 * kNamesMemory) fail("malformed alignment");
  const std::uint32_t memory = align >= kNamesMemory ? in.u32() : 0;
  const std::uint64_t offset =
      in.address(memory < module.memories.size() && module.memories[memory].limits.is_64);
  return ir::Operation::of_access(op, {memory, offset, static_cast<std::uint8_t>(align % kNamesMemory)});
}

ir::Operation read_cast(Cursor& in, ir::Op op, const ir::TypeStore& types) {
  const ir::Type type = read_heap_type(in, types);
  if (op == ir::Op::RefTestNull) return ir::Operation::of_type(ir::Op::RefTest, type);
  if (op == ir::Op::RefCastNull) return ir::Operation::of_type(ir::Op::RefCast, type);
  return ir::Operation::of_type(op, ir::non_null(type));
}

// Equal types get one index, so that equal operations look it.
std::uint32_t read_type_index(Cursor& in, const ir::TypeStore& types) {
  const std::uint32_t index = in.u32();
  return index < types.size() ? types.canonical(index) : index;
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

ir::Operation read_immediates(Cursor& in, ir::Op op, const ir::Module& module) {
  using ir::Immediate;
  using ir::Operation;
  Operation operation = Operation::of(op);
  switch (ir::info(op).immediate) {
    case Immediate::None:
    case Immediate::BlockType:
    case Immediate::TryTable:
    case Immediate::CastBranch:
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
    case Immediate::MemArg: return read_access(in, op, module);
    case Immediate::MemArgLane: return read_lane(in, read_access(in, op, module));
    case Immediate::Lane: return read_lane(in, operation);
    case Immediate::Fence:
      if (in.byte() != 0) fail("unknown memory order");
      break;
    case Immediate::Local:
    case Immediate::Depth: return Operation::of(op, in.u32());
    case Immediate::Type: return Operation::of(op, read_type_index(in, module.types));
    case Immediate::Field:
    case Immediate::TypeLength: {
      const std::uint32_t type = read_type_index(in, module.types);
      return Operation::of(op, type, in.u32());
    }
    case Immediate::RefType: return Operation::of_type(op, read_heap_type(in, module.types));
    case Immediate::CastType: return read_cast(in, op, module.types);
    case Immediate::SelectType:
      if (in.u32() != 1) fail("select must have one result type");
      return Operation::of_type(op, read_value_type(in, module.types));
    default: operation.rename_references([&](ir::Reference) { return in.u32(); });
  }
  return operation;
}

}  // namespace reloop::wasm
