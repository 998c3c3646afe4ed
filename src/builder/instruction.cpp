#include "builder/instruction.h"

#include "builder/handle.h"
#include "formats/read/line.h"

namespace reloop::builder {
namespace {

// Takes the entities and types that an instruction names off its operands, in the text format's order, and
// reads what its words spell.
class InstructionReader {
 public:
  InstructionReader(ModuleState& state, std::span<const Operand>& operands)
      : state_(state),
        operands_(operands),
        op_(ir::find_op(state.words[0]).value_or(ir::Op::Nop)),
        row_(info(op_)),
        rest_(formats::Words(state.words).subspan(1)) {}

  ir::Operation read() {
    const ir::Operation operation = ir::starts_with_type(op_) ? with_type() : without_type();
    if (!rest_.empty()) {
      throw Failure(
          Error{.cause = "unexpected word " + quote(rest_[0]) + ": pass operands and entities in the list",
                .word = std::string(rest_[0])});
    }
    return operation;
  }

 private:
  Handle take_handle(std::string_view needed) {
    if (operands_.empty()) fail_needs(row_.name, needed, "nothing");
    return std::exchange(operands_, operands_.subspan(1)).front().handle;
  }

  std::uint32_t take(Sort sort) { return state_.resolve_as(sort, take_handle(describe(sort)), row_.name); }

  [[nodiscard]] bool is_next(Kind kind) const {
    return !operands_.empty() && operands_.front().handle.kind == kind;
  }

  std::uint32_t optional_memory(std::uint32_t otherwise = 0) {
    const bool is_given =
        is_next(Kind::Entity) && state_.resolve(operands_.front().handle, row_.name).sort == Sort::Memory;
    return is_given ? take(Sort::Memory) : otherwise;
  }

  Type take_type() {
    const Handle type = take_handle(describe(Kind::Type));
    expect_kind(type, Kind::Type, row_.name);
    return static_cast<Type>(type.bits);
  }

  std::uint32_t index_of_declared(Type type) {
    const ir::Type used = state_.types.use(type);
    if (!ir::is_defined(used)) fail_needs(row_.name, "a type that the module declares", name_of(used));
    return ir::defined_index(used);
  }

  ir::Operation with_type() {
    const Type type = take_type();
    const std::uint32_t index = index_of_declared(type);
    switch (row_.immediate) {
      case ir::Immediate::Field:
        if (rest_.empty()) fail_user(row_.name, "lacks the name of its field");
        return ir::Operation::of(op_, index,
                                 state_.types.find_field(type, std::exchange(rest_, rest_.subspan(1))[0]));
      case ir::Immediate::TypeLength: return ir::Operation::of(op_, index, size_of(operands_));
      case ir::Immediate::TypeData: return ir::Operation::of(op_, index, take(Sort::Data));
      case ir::Immediate::TypeElement: return ir::Operation::of(op_, index, take(Sort::Elements));
      case ir::Immediate::TwoTypes: return ir::Operation::of(op_, index, index_of_declared(take_type()));
      default: return ir::Operation::of(op_, index);
    }
  }

  // The line parser also reports an unknown name.
  formats::ParsedInstruction spelled() {
    formats::ParsedInstruction parsed = formats::parse_instruction({}, state_.words, {});
    rest_ = parsed.operands;
    return parsed;
  }

  ir::Operation access() {
    ir::Operation operation = spelled().operation;
    operation.rename_references([&](ir::Reference memory) { return optional_memory(memory.index); });
    return operation;
  }

  ir::Operation indirect_call() {
    const std::uint32_t table = take(Sort::Table);
    if (is_next(Kind::Type)) return ir::Operation::of(op_, index_of_declared(take_type()), table);
    return ir::Operation::of(op_, state_.module.types.intern(spelled().signature), table);
  }

  ir::Operation cast_or_null() {
    if (!is_next(Kind::Type)) return spelled().operation;
    const ir::Type type = state_.types.use(take_type());
    return ir::Operation::of_type(op_, op_ == ir::Op::RefNull ? ir::nullable(type) : type);
  }

  ir::Operation without_type() {
    std::array<std::uint32_t, 2> indices{};
    switch (row_.immediate) {
      case ir::Immediate::Function: indices[0] = take(Sort::Function); break;
      case ir::Immediate::Global: indices[0] = take(Sort::Global); break;
      case ir::Immediate::Tag: indices[0] = take(Sort::Tag); break;
      case ir::Immediate::Table: indices[0] = take(Sort::Table); break;
      case ir::Immediate::TwoTables:
        indices[0] = take(Sort::Table);
        indices[1] = take(Sort::Table);
        break;
      case ir::Immediate::ElementTable: indices[1] = take(Sort::Table); [[fallthrough]];
      case ir::Immediate::Element: indices[0] = take(Sort::Elements); break;
      case ir::Immediate::DataMemory: indices[1] = optional_memory(); [[fallthrough]];
      case ir::Immediate::Data: indices[0] = take(Sort::Data); break;
      case ir::Immediate::Memory: indices[0] = optional_memory(); break;
      case ir::Immediate::TwoMemories:
        indices[0] = optional_memory();
        indices[1] = optional_memory(indices[0]);
        break;
      case ir::Immediate::MemArg:
      case ir::Immediate::MemArgLane: return access();
      case ir::Immediate::Static: return state_.address_of(take_handle("a static or a function"), 0);
      case ir::Immediate::Indirect: return indirect_call();
      case ir::Immediate::RefType:
      case ir::Immediate::CastType: return cast_or_null();
      default: return spelled().operation;
    }
    return ir::Operation::of(op_, indices[0], indices[1]);
  }

  ModuleState& state_;
  std::span<const Operand>& operands_;
  ir::Op op_;
  const ir::OpInfo& row_;
  formats::Words rest_;
};

}  // namespace

ir::Operation parse_instruction(ModuleState& state, std::string_view text,
                                std::span<const Operand>& operands) {
  const auto names_something = [](const Operand& first) {
    return first.handle.kind == Kind::Entity || first.handle.kind == Kind::Type;
  };
  const bool is_told_by_text = operands.empty() || !names_something(operands.front());
  if (const ir::Operation* known = is_told_by_text ? state.spellings.find(text) : nullptr) return *known;

  formats::split_words(text, state.words);
  if (state.words.empty()) fail("the instruction is empty");
  const ir::Operation operation = InstructionReader(state, operands).read();
  if (auto cause = ir::check_immediates(state.module, operation)) fail(std::move(*cause));
  if (is_told_by_text) state.spellings.add(text, operation);
  return operation;
}

}  // namespace reloop::builder
