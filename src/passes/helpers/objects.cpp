#include "passes/helpers/objects.h"

#include "ir/typing.h"

namespace reloop::passes {
namespace {

// Each question about an initialiser takes time in its length.
constexpr std::size_t kLongestInitializer = 256;
constexpr int kMostAliases = 8;

Ingredient zero_of(Type field) {
  switch (ir::unpacked(field)) {
    case Type::I32: return {.operation = ir::Operation::of(Op::I32Const)};
    case Type::I64: return {.operation = ir::Operation::of(Op::I64Const)};
    case Type::F32: return {.operation = ir::Operation::of(Op::F32Const)};
    case Type::F64: return {.operation = ir::Operation::of(Op::F64Const)};
    case Type::V128: return {.operation = ir::Operation::of(Op::V128Const)};
    default: return {.operation = ir::Operation::of_type(Op::RefNull, field)};
  }
}

}  // namespace

Value dereferenced_by(const ir::Body& body, Value inst) {
  const Op op = body[inst].op;
  const ir::OpInfo& row = ir::info(op);
  if (op == Op::CallRef || op == Op::ReturnCallRef) return body.operands(inst).back();
  const bool is_access = row.family == ir::Family::Struct || row.family == ir::Family::Array ||
                         op == Op::ArrayLen || op == Op::I31GetS || op == Op::I31GetU;
  return is_access && !row.effects.allocates ? body.operands(inst)[0] : Value::None;
}

bool is_fixed_reference(const ir::Module& module, const ir::Inst& inst) {
  return inst.op == Op::RefFunc || (inst.op == Op::GlobalGet && ir::is_reference(inst.type) &&
                                    !module.globals[inst.global()].is_mutable);
}

Maker::Maker(const ir::Module& module, const ir::Body& body, Value reference)
    : module_(module), body_(body), value_(reference), operation_(body[reference]) {
  for (int step = 0; step < kMostAliases && operation_.op == Op::GlobalGet; ++step) {
    const ir::Global& global = module.globals[operation_.global()];
    if (global.is_mutable) break;
    global_ = operation_.global();
    operation_ = global.init.empty() ? ir::Operation() : global.init.back();
  }
}

std::optional<Type> Maker::exact_type() const {
  if (allocates()) return ir::non_null(module_.types.reference_to(operation_.type_index()));
  if (operation_.op == Op::RefI31) return ir::non_null(Type::I31Ref);
  // The host may give a function of a subtype for an import.
  if (operation_.op != Op::RefFunc || module_.functions[operation_.function()].import) return std::nullopt;
  return ir::non_null(module_.types.reference_to(module_.functions[operation_.function()].type));
}

std::optional<bool> Maker::equals(const Maker& other) const {
  if (value_ == other.value_ || (global_ != kNone && global_ == other.global_)) return true;
  return allocates() && other.allocates() ? std::optional(false) : std::nullopt;
}

std::optional<Ingredient> Maker::operand(std::uint32_t index) const {
  if (global_ == kNone) {
    const Value value = body_.operands(value_)[index];
    return body_.is_constant(value) ? Ingredient{.operation = body_[value]} : Ingredient{value};
  }
  const ir::Initializer& code = module_.globals[global_].init;
  if (code.size() > kLongestInitializer) return std::nullopt;
  const auto operand_count = [&](std::size_t at) { return ir::typing_of(module_, code[at]).operand_count(); };
  // Backwards over the later operands, each of which is one value and the values that it takes.
  std::size_t at = code.size() - 2;
  for (std::uint32_t later = operand_count(at + 1) - 1 - index; later > 0; --at)
    later = later - 1 + operand_count(at);
  const bool stands_alone = operand_count(at) == 0 && !ir::info(code[at].op).effects.allocates;
  return stands_alone ? std::optional(Ingredient{.operation = code[at]}) : std::nullopt;
}

std::optional<Ingredient> Maker::length() const {
  switch (operation_.op) {
    case Op::ArrayNewFixed:
      return Ingredient{.operation = ir::Operation::of(Op::I32Const, operation_.length())};
    case Op::ArrayNewDefault: return operand(0);
    case Op::ArrayNew:
    case Op::ArrayNewData:
    case Op::ArrayNewElem: return operand(1);
    default: return std::nullopt;
  }
}

bool Maker::has_element(std::uint64_t index) const {
  const std::optional<Ingredient> count = length();
  return count && count->operation.op == Op::I32Const && index < count->operation.bits();
}

std::optional<Ingredient> Maker::item(std::uint64_t index) const {
  if (ir::info(operation_.op).family == ir::Family::Array && !has_element(index)) return std::nullopt;
  switch (operation_.op) {
    case Op::StructNew:
    case Op::ArrayNewFixed: return operand(static_cast<std::uint32_t>(index));
    case Op::ArrayNew: return operand(0);
    case Op::StructNewDefault: return zero_of(module_.types[operation_.type_index()].fields[index].type);
    case Op::ArrayNewDefault: return zero_of(module_.types[operation_.type_index()].fields[0].type);
    default: return std::nullopt;
  }
}

std::uint64_t bits_read(Op read, Type field, std::uint64_t stored) {
  if (!ir::is_packed(field)) return stored;
  const std::uint32_t sign = field == Type::I8 ? 0x80 : 0x8000;
  const auto bits = static_cast<std::uint32_t>(stored & (2 * sign - 1));
  return read == Op::StructGetS || read == Op::ArrayGetS ? (bits ^ sign) - sign : bits;
}

}  // namespace reloop::passes
