// Turns a memory.copy or a memory.fill of a few bytes into loads and stores. V8 makes a call of either, which
// takes several times as long, and the other passes can see through loads and stores.
//
// All loads come first, as the two ranges may overlap. The last bytes are stored first, so a trap leaves the
// memory as it was.
#include <bit>

#include "passes/passes.h"

namespace reloop::passes {
namespace {

struct Piece {
  std::uint32_t offset;
  Type type;
  Op load;
  Op store;
};

Piece piece_of(std::uint32_t offset, std::uint32_t width) {
  switch (width) {
    case 1: return {offset, Type::I32, Op::I32Load8U, Op::I32Store8};
    case 2: return {offset, Type::I32, Op::I32Load16U, Op::I32Store16};
    case 4: return {offset, Type::I32, Op::I32Load, Op::I32Store};
    default: return {offset, Type::I64, Op::I64Load, Op::I64Store};
  }
}

// The last piece may overlap the one before it: 7 bytes are 4 and 4.
List<Piece, 8> pieces_of(std::uint32_t length) {
  const std::uint32_t width = std::min(std::bit_floor(length), 8U);
  List<Piece, 8> pieces;
  for (std::uint32_t offset = 0; offset + width <= length; offset += width)
    pieces.push_back(piece_of(offset, width));
  if (length % width == 0) return pieces;
  const std::uint32_t last = std::bit_ceil(length % width);
  pieces.push_back(piece_of(length - last, last));
  return pieces;
}

// One piece is shorter than the instruction, and each further one adds up to 10 bytes. Without a second one,
// a program that copies many small structures would be slow at the default level.
std::size_t most_pieces(const FunctionContext& context, BlockId block) {
  if (context.goal == Goal::Bytes) return 1;
  if (context.goal != Goal::Size) return 8;
  const auto& loops = context.analyses.loops();
  return loops.depth(loops.loop_of(block)) == 0 ? 2 : 4;
}

bool is_short_copy(const FunctionContext& context, BlockId block, Value inst) {
  const ir::Body& body = context.body;
  if (body[inst].op != Op::MemoryCopy && body[inst].op != Op::MemoryFill) return false;
  const std::span<const Value> operands = body.operands(inst);
  if (!body.is_constant(operands[2]) || (body[inst].op == Op::MemoryFill && !body.is_constant(operands[1])))
    return false;
  const std::uint64_t length = body[operands[2]].bits();
  return length > 0 && length <= 64 && pieces_of(length).size() <= most_pieces(context, block);
}

void expand(Editor& edit, Value inst, ir::InstList& code) {
  const ir::Body& body = edit.body();
  const ir::Operation whole = body[inst];
  const Value to = body.operands(inst)[0];
  const Value from = body.operands(inst)[1];
  const List<Piece, 8> pieces = pieces_of(body[body.operands(inst)[2]].bits());
  List<Value, 8> contents;
  for (const Piece& piece : pieces) {
    if (whole.op == Op::MemoryFill) {
      contents.push_back(edit.constant(piece.type, (body[from].bits() & 0xff) * 0x0101010101010101));
    } else {
      const ir::Operation load = ir::Operation::of_access(piece.load, {whole.source(), piece.offset});
      contents.push_back(code.push_back(edit.make(load, piece.type, {from})));
    }
  }
  for (std::size_t i = pieces.size(); i-- > 0;) {
    const ir::Operation store = ir::Operation::of_access(pieces[i].store, {whole.memory(), pieces[i].offset});
    code.push_back(edit.make(store, Type::Void, {to, contents[i]}));
  }
}

}  // namespace

void expand_short_copies(const FunctionContext& context) {
  const ir::Body& body = context.body;
  for (BlockId id = 0; id < body.blocks.size(); ++id) {
    const auto is_short = [&](Value inst) { return is_short_copy(context, id, inst); };
    if (std::none_of(body.blocks[id].code.begin(), body.blocks[id].code.end(), is_short)) continue;
    ir::InstList code;
    for (const Value inst : body.blocks[id].code) {
      if (is_short(inst)) {
        context.edit.at(body.position(inst), [&] { expand(context.edit, inst, code); });
      } else {
        code.push_back(inst);
      }
    }
    context.edit.set_code(id, std::move(code));
  }
}

}  // namespace reloop::passes
