#include "floats.h"

#include "calls.h"

namespace llvm2wasm {
namespace {

using llvm::Intrinsic::ID;

Type word_of(const llvm::Type* type) { return type->isFloatTy() ? Type::F32 : Type::F64; }

// The letters for a type in the names of compiler-rt, as in `__extendsftf2`.
std::string mode_of(const llvm::Type* type) {
  const unsigned bits = type->getScalarSizeInBits();
  if (bits > 128) refuse("this for more than 128 bits");
  return {bits <= 32 ? 's' : bits <= 64 ? 'd' : 't', type->isIntegerTy() ? 'i' : 'f'};
}

// The C library has `sinf`, `sin` and `sinl`.
std::string math_name(std::string_view name, const llvm::Type* type) {
  return std::string(name) + (type->isFloatTy() ? "f" : type->isFP128Ty() ? "l" : "");
}

Parts joined(Parts first, const Parts& second) {
  first.append(second);
  return first;
}

Integer bits_of_float(Emitter& code, const llvm::Value* value) {
  const unsigned bits = value->getType()->getScalarSizeInBits();
  return {code, bits, reinterpret(code, value, llvm::Type::getIntNTy(value->getContext(), bits))};
}

// `name` is that of an instruction: "eq", "lt", and so on.
Operand compare(Emitter& code, const std::string& name, llvm::Type* type, const Parts& a, const Parts& b) {
  if (!type->isFP128Ty()) return code.op(word_of(type), name, {a[0], b[0]});
  llvm::Type* order = llvm::Type::getInt32Ty(type->getContext());
  const Parts result = call_runtime(code, "__" + name + "tf2", order, {type, type}, joined(a, b));
  return code.op(Type::I32, name == "eq" || name == "ne" ? name : name + "_s", {result[0], 0});
}

// The magnitudes of each class are a run of integers.
Integer is_in_classes(Emitter& code, const llvm::Value* value, unsigned classes) {
  const llvm::fltSemantics& format = value->getType()->getFltSemantics();
  const llvm::APInt normal = llvm::APFloat::getSmallestNormalized(format).bitcastToAPInt();
  const llvm::APInt infinity = llvm::APFloat::getInf(format).bitcastToAPInt();
  const llvm::APInt quiet = llvm::APFloat::getQNaN(format).bitcastToAPInt();
  const llvm::APInt sign = llvm::APInt::getSignMask(normal.getBitWidth());
  const llvm::APInt zero(normal.getBitWidth(), 0);
  const std::array starts{zero, zero + 1, normal, infinity, infinity + 1, quiet, sign};
  const std::array runs{llvm::fcZero, llvm::fcSubnormal, llvm::fcNormal,
                        llvm::fcInf,  llvm::fcSNan,      llvm::fcQNan};

  const Integer bits = bits_of_float(code, value);
  Integer found(code, 1, {0});
  for (std::size_t i = 0; i < runs.size(); ++i) {
    for (const bool is_negative : {false, true}) {
      if ((classes & runs[i] & (llvm::fcNan | (is_negative ? llvm::fcNegative : llvm::fcPositive))) == 0)
        continue;
      const Integer distance = bits - bits.number(is_negative ? starts[i] + sign : starts[i]);
      found = found | distance.is(Predicate::ICMP_ULT, bits.number(starts[i + 1] - starts[i]));
    }
  }
  return found;
}

struct MathFunction {
  ID id;
  std::string_view routine;           // of the C library
  std::string_view instruction = {};  // if WebAssembly has one
};

constexpr MathFunction kMathFunctions[] = {
    {llvm::Intrinsic::fabs, "fabs", "abs"},
    {llvm::Intrinsic::copysign, "copysign", "copysign"},
    {llvm::Intrinsic::sqrt, "sqrt", "sqrt"},
    {llvm::Intrinsic::floor, "floor", "floor"},
    {llvm::Intrinsic::ceil, "ceil", "ceil"},
    {llvm::Intrinsic::trunc, "trunc", "trunc"},
    {llvm::Intrinsic::rint, "rint", "nearest"},
    {llvm::Intrinsic::nearbyint, "nearbyint", "nearest"},
    {llvm::Intrinsic::roundeven, "rint", "nearest"},
    {llvm::Intrinsic::minimum, "fminimum", "min"},
    {llvm::Intrinsic::maximum, "fmaximum", "max"},
    {llvm::Intrinsic::minnum, "fmin"},
    {llvm::Intrinsic::maxnum, "fmax"},
    {llvm::Intrinsic::fma, "fma"},
    {llvm::Intrinsic::round, "round"},
    {llvm::Intrinsic::lround, "lround"},
    {llvm::Intrinsic::llround, "llround"},
    {llvm::Intrinsic::lrint, "lrint"},
    {llvm::Intrinsic::llrint, "llrint"},
    {llvm::Intrinsic::ldexp, "ldexp"},
    {llvm::Intrinsic::pow, "pow"},
    {llvm::Intrinsic::exp, "exp"},
    {llvm::Intrinsic::exp2, "exp2"},
    {llvm::Intrinsic::exp10, "exp10"},
    {llvm::Intrinsic::log, "log"},
    {llvm::Intrinsic::log2, "log2"},
    {llvm::Intrinsic::log10, "log10"},
    {llvm::Intrinsic::sin, "sin"},
    {llvm::Intrinsic::cos, "cos"},
    {llvm::Intrinsic::tan, "tan"},
    {llvm::Intrinsic::asin, "asin"},
    {llvm::Intrinsic::acos, "acos"},
    {llvm::Intrinsic::atan, "atan"},
    {llvm::Intrinsic::sinh, "sinh"},
    {llvm::Intrinsic::cosh, "cosh"},
    {llvm::Intrinsic::tanh, "tanh"},
};

Parts call_in_place_of(Emitter& code, const llvm::IntrinsicInst& call, const std::string& routine) {
  Parts arguments;
  for (const llvm::Value* argument : call.args()) arguments.append(code.parts(argument));
  return call_runtime(code, routine, call.getType(), call.getFunctionType()->params(), arguments);
}

// The intrinsic gives the exponent as a second result.
Parts call_frexp(Emitter& code, const llvm::Value* value) {
  llvm::Type* type = value->getType();
  const Operand exponent = code.out.stack(4, 4);
  const Parts fraction = call_runtime(code, math_name("frexp", type), type, {type, type->getPointerTo()},
                                      joined(code.parts(value), {exponent}));
  return joined(fraction, {code.out.emit("i32.load", {exponent})});
}

}  // namespace

Parts float_arithmetic(Emitter& code, unsigned opcode, llvm::Type* type, const Parts& a, const Parts& b) {
  if (opcode == llvm::Instruction::FRem)
    return call_runtime(code, math_name("fmod", type), type, {type, type}, joined(a, b));
  const std::string name = llvm::Instruction::getOpcodeName(opcode) + 1;  // without its `f`
  if (type->isFP128Ty()) return call_runtime(code, "__" + name + "tf3", type, {type, type}, joined(a, b));
  return {code.op(word_of(type), name, {a[0], b[0]})};
}

Parts negate_float(Emitter& code, const llvm::Value* value) {
  const Parts x = code.parts(value);
  if (x.size() == 1) return {code.op(word_of(value->getType()), "neg", {x[0]})};
  return {x[0], code.out.emit("i64.xor", {x[1], INT64_MIN})};
}

Operand compare_floats(Emitter& code, const llvm::FCmpInst& comparison) {
  llvm::Type* type = comparison.getOperand(0)->getType();
  const Parts a = code.parts(comparison.getOperand(0));
  const Parts b = code.parts(comparison.getOperand(1));
  if (comparison.getPredicate() == Predicate::FCMP_UNE) return compare(code, "ne", type, a, b);
  // Any other test that holds for a NaN is the opposite of one that does not.
  const bool is_negated = (comparison.getPredicate() & Predicate::FCMP_UNO) != 0;
  const Predicate predicate = is_negated ? comparison.getInversePredicate() : comparison.getPredicate();
  Operand holds = 0;
  if (predicate == Predicate::FCMP_ORD) {
    holds = code.out.emit("i32.and", {compare(code, "eq", type, a, a), compare(code, "eq", type, b, b)});
  } else if (predicate == Predicate::FCMP_ONE) {
    holds = code.out.emit("i32.or", {compare(code, "lt", type, a, b), compare(code, "gt", type, a, b)});
  } else if (predicate != Predicate::FCMP_FALSE) {
    holds = compare(code, llvm::CmpInst::getPredicateName(predicate).substr(1).str(), type, a, b);
  }
  return is_negated ? code.out.emit("i32.eqz", {holds}) : holds;
}

Parts resize_float(Emitter& code, const llvm::Value* value, llvm::Type* to) {
  llvm::Type* from = value->getType();
  if (!from->isFP128Ty() && !to->isFP128Ty())
    return {code.out.emit(to->isFloatTy() ? "f32.demote_f64" : "f64.promote_f32", {code.scalar(value)})};
  const std::string routine = (to->isFP128Ty() ? "__extend" : "__trunc") + mode_of(from) + mode_of(to) + "2";
  return call_runtime(code, routine, to, {from}, code.parts(value));
}

// LLVM may convert a number that is out of range and then not use the result, so this must not trap.
Parts float_to_integer(Emitter& code, const llvm::Value* value, llvm::Type* to, Sign sign) {
  llvm::Type* from = value->getType();
  const unsigned bits = to->getIntegerBitWidth();
  Parts result;
  if (from->isFP128Ty() || bits > 64) {
    const std::string routine = (sign == Sign::Signed ? "__fix" : "__fixuns") + mode_of(from) + mode_of(to);
    result = call_runtime(code, routine, to, {from}, code.parts(value));
  } else {
    const std::string name = std::string(from->isFloatTy() ? "trunc_sat_f32" : "trunc_sat_f64") +
                             (sign == Sign::Signed ? "_s" : "_u");
    result = {code.op(bits <= 32 ? Type::I32 : Type::I64, name, {code.scalar(value)})};
  }
  return Integer(code, bits, result).masked();
}

Parts integer_to_float(Emitter& code, const llvm::Value* value, llvm::Type* to, Sign sign) {
  const Integer x = Integer(code, value).filled(sign);
  if (to->isFP128Ty() || x.is_wide()) {
    llvm::Type* from = value->getType();
    const std::string routine =
        (sign == Sign::Signed ? "__float" : "__floatun") + mode_of(from) + mode_of(to);
    return call_runtime(code, routine, to, {from}, x);
  }
  const std::string name = "convert_i" + std::to_string(x.bits()) + (sign == Sign::Signed ? "_s" : "_u");
  return {code.op(word_of(to), name, {x.low()})};
}

Parts reinterpret(Emitter& code, const llvm::Value* value, llvm::Type* to) {
  const Type from_word = code.abi.parts_of(value->getType())[0].type;
  const Type to_word = code.abi.parts_of(to)[0].type;
  if (from_word == to_word) return code.parts(value);
  const std::string name =
      (to->isIntegerTy() ? "reinterpret_f" : "reinterpret_i") + std::to_string(to->getScalarSizeInBits());
  return {code.op(to_word, name, {code.scalar(value)})};
}

std::optional<Parts> float_intrinsic(Emitter& code, const llvm::IntrinsicInst& call) {
  const llvm::Value* first = call.getArgOperand(0);
  llvm::Type* type = first->getType();
  const auto argument = [&](unsigned i) { return code.parts(call.getArgOperand(i)); };
  switch (call.getIntrinsicID()) {
    case llvm::Intrinsic::fmuladd: {
      const Parts product = float_arithmetic(code, llvm::Instruction::FMul, type, argument(0), argument(1));
      return float_arithmetic(code, llvm::Instruction::FAdd, type, product, argument(2));
    }
    case llvm::Intrinsic::is_fpclass:
      return is_in_classes(code, first, llvm::cast<llvm::ConstantInt>(call.getArgOperand(1))->getZExtValue());
    case llvm::Intrinsic::powi: return call_in_place_of(code, call, "__powi" + mode_of(type) + "2");
    case llvm::Intrinsic::frexp: return call_frexp(code, first);
    default: break;
  }
  for (const auto& [id, routine, instruction] : kMathFunctions) {
    if (id != call.getIntrinsicID()) continue;
    if (instruction.empty() || type->isFP128Ty())
      return call_in_place_of(code, call, math_name(routine, type));
    if (call.arg_size() == 1) return Parts{code.op(word_of(type), instruction, {argument(0)[0]})};
    return Parts{code.op(word_of(type), instruction, {argument(0)[0], argument(1)[0]})};
  }
  return std::nullopt;
}

}  // namespace llvm2wasm
