#include "builder/instruction.h"

#include "builder/handle.h"
#include "formats/read/line.h"

namespace reloop::builder {
namespace {

// Fills the immediates that are entities, in the text format's order. False if the instruction has none.
bool take_entities(const ModuleState& state, ir::Operation& operation, std::span<const Operand>& operands) {
  const ir::OpInfo& row = info(operation.op);
  const auto take = [&](Sort sort) {
    if (operands.empty()) fail_needs(row.name, describe(sort), "nothing");
    const std::uint32_t index = state.resolve_as(sort, operands.front().handle, row.name);
    operands = operands.subspan(1);
    return index;
  };
  std::array<std::uint32_t, 2> indices{};
  switch (row.immediate) {
    case ir::Immediate::Function: indices[0] = take(Sort::Function); break;
    case ir::Immediate::Tag: indices[0] = take(Sort::Tag); break;
    case ir::Immediate::Global: indices[0] = take(Sort::Global); break;
    case ir::Immediate::Table: indices[0] = take(Sort::Table); break;
    case ir::Immediate::Indirect: indices[1] = take(Sort::Table); break;
    case ir::Immediate::TwoTables:
      indices[0] = take(Sort::Table);
      indices[1] = take(Sort::Table);
      break;
    case ir::Immediate::ElementTable: indices[1] = take(Sort::Table); [[fallthrough]];
    case ir::Immediate::Element: indices[0] = take(Sort::Elements); break;
    case ir::Immediate::DataMemory:
    case ir::Immediate::Data: indices[0] = take(Sort::Data); break;
    default: return false;
  }
  operation = ir::Operation::of(operation.op, indices[0], indices[1]);
  return true;
}

}  // namespace

ir::Operation parse_instruction(ModuleState& state, std::string_view text,
                                std::span<const Operand>& operands) {
  formats::split_words(text, state.words);
  if (state.words.empty()) fail("the instruction is empty");
  formats::Words rest = formats::Words(state.words).subspan(1);

  // The line parser reads what is spelled out, and reports an unknown name.
  ir::Operation operation = ir::Operation::of(ir::find_op(state.words[0]).value_or(ir::Op::Nop));
  const bool is_indirect = info(operation.op).immediate == ir::Immediate::Indirect;
  if (!take_entities(state, operation, operands) || is_indirect) {
    const formats::ParsedInstruction parsed = formats::parse_instruction({}, state.words, {});
    rest = parsed.operands;
    operation = is_indirect
                    ? ir::Operation::of(operation.op, state.types.intern(state.module, parsed.signature),
                                        operation.table())
                    : parsed.operation;
  }
  if (!rest.empty()) {
    throw Failure(
        Error{.cause = "unexpected word " + quote(rest[0]) + ": pass operands and entities in the list",
              .word = std::string(rest[0])});
  }
  if (auto cause = ir::check_immediates(state.module, operation)) fail(std::move(*cause));
  return operation;
}

}  // namespace reloop::builder
