#include "instructions.h"

#include "accesses.h"
#include "calls.h"
#include "data.h"
#include "floats.h"
#include "intrinsics.h"

namespace llvm2wasm {
namespace {

using llvm::cast;
using llvm::Instruction;

Integer integer_arithmetic(unsigned opcode, const Integer& a, const Integer& b) {
  switch (opcode) {
    case Instruction::Add: return a + b;
    case Instruction::Sub: return a - b;
    case Instruction::Mul: return a * b;
    case Instruction::UDiv: return a.quotient(b, Sign::Unsigned);
    case Instruction::SDiv: return a.quotient(b, Sign::Signed);
    case Instruction::URem: return a.remainder(b, Sign::Unsigned);
    case Instruction::SRem: return a.remainder(b, Sign::Signed);
    case Instruction::Shl: return a << b;
    case Instruction::LShr: return a.shifted_right(b, Sign::Unsigned);
    case Instruction::AShr: return a.shifted_right(b, Sign::Signed);
    case Instruction::And: return a & b;
    case Instruction::Or: return a | b;
    default: return a ^ b;
  }
}

Parts arithmetic(Emitter& code, unsigned opcode, llvm::Type* type, const Parts& a, const Parts& b) {
  if (type->isFloatingPointTy()) return float_arithmetic(code, opcode, type, a, b);
  const unsigned bits = Integer::bits_of(type);
  return integer_arithmetic(opcode, Integer(code, bits, a), Integer(code, bits, b));
}

Parts convert(Emitter& code, unsigned opcode, const llvm::Value* value, llvm::Type* to) {
  switch (opcode) {
    case Instruction::FPToUI: return float_to_integer(code, value, to, Sign::Unsigned);
    case Instruction::FPToSI: return float_to_integer(code, value, to, Sign::Signed);
    case Instruction::UIToFP: return integer_to_float(code, value, to, Sign::Unsigned);
    case Instruction::SIToFP: return integer_to_float(code, value, to, Sign::Signed);
    case Instruction::FPTrunc:
    case Instruction::FPExt: return resize_float(code, value, to);
    case Instruction::BitCast: return reinterpret(code, value, to);
    default: return Integer(code, value).resized(Integer::bits_of(to), Sign{opcode == Instruction::SExt});
  }
}

Parts select(Emitter& code, llvm::Type* type, Operand condition, Parts then, const Parts& otherwise) {
  const llvm::ArrayRef<Part> shape = code.abi.parts_of(type);
  for (std::size_t i = 0; i < then.size(); ++i)
    then[i] = code.select(shape[i].type, condition, then[i], otherwise[i]);
  return then;
}

// How many parts of an aggregate come before one of its members.
std::size_t first_part(Abi& abi, llvm::Type* type, llvm::ArrayRef<unsigned> path) {
  std::size_t first = 0;
  for (const unsigned index : path) {
    for (unsigned i = 0; i < index; ++i)
      first += abi.parts_of(llvm::ExtractValueInst::getIndexedType(type, i)).size();
    type = llvm::ExtractValueInst::getIndexedType(type, index);
  }
  return first;
}

Parts extract(Emitter& code, const llvm::ExtractValueInst& extraction) {
  const llvm::Value* whole = extraction.getAggregateOperand();
  const std::size_t first = first_part(code.abi, whole->getType(), extraction.getIndices());
  return Parts(
      llvm::ArrayRef(code.parts(whole)).slice(first, code.abi.parts_of(extraction.getType()).size()));
}

Parts insert(Emitter& code, const llvm::InsertValueInst& insertion) {
  Parts whole = code.parts(insertion.getAggregateOperand());
  llvm::copy(code.parts(insertion.getInsertedValueOperand()),
             whole.begin() + first_part(code.abi, insertion.getType(), insertion.getIndices()));
  return whole;
}

// There is one thread, so an atomic operation is a plain one.
Parts read_modify_write(Emitter& code, const llvm::AtomicRMWInst& update) {
  llvm::Type* type = update.getType();
  const Operand address = code.scalar(update.getPointerOperand());
  const Parts old = load(code, type, address, update.getAlign());
  Parts given = code.parts(update.getValOperand());
  const auto combine = [&](unsigned opcode) { return arithmetic(code, opcode, type, old, given); };
  const auto updated = [&]() -> Parts {
    switch (update.getOperation()) {
      case llvm::AtomicRMWInst::Xchg: return given;
      case llvm::AtomicRMWInst::Add: return combine(Instruction::Add);
      case llvm::AtomicRMWInst::Sub: return combine(Instruction::Sub);
      case llvm::AtomicRMWInst::And: return combine(Instruction::And);
      case llvm::AtomicRMWInst::Or: return combine(Instruction::Or);
      case llvm::AtomicRMWInst::Xor: return combine(Instruction::Xor);
      case llvm::AtomicRMWInst::FAdd: return combine(Instruction::FAdd);
      case llvm::AtomicRMWInst::FSub: return combine(Instruction::FSub);
      default: refuse("this atomic operation");
    }
  };
  store(code, type, address, update.getAlign(), updated());
  return old;
}

Parts compare_exchange(Emitter& code, const llvm::AtomicCmpXchgInst& exchange) {
  llvm::Type* type = exchange.getNewValOperand()->getType();
  const Operand address = code.scalar(exchange.getPointerOperand());
  const Integer old(code, Integer::bits_of(type), load(code, type, address, exchange.getAlign()));
  const Integer is_expected = old.is(Predicate::ICMP_EQ, Integer(code, exchange.getCompareOperand()));
  store(code, type, address, exchange.getAlign(),
        is_expected.choose(Integer(code, exchange.getNewValOperand()), old));
  Parts both = old;
  both.push_back(is_expected.low());
  return both;
}

Parts evaluate(Emitter& code, const llvm::Operator& user) {
  const unsigned opcode = user.getOpcode();
  llvm::Type* type = user.getType();
  const auto operand = [&](unsigned i) { return code.parts(user.getOperand(i)); };
  code.abi.check(type);
  if (Instruction::isCast(opcode)) return convert(code, opcode, user.getOperand(0), type);
  if (Instruction::isBinaryOp(opcode)) {
    const Parts first = operand(0);
    return arithmetic(code, opcode, type, first, operand(1));
  }
  switch (opcode) {
    case Instruction::GetElementPtr: return {element_address(code, cast<llvm::GEPOperator>(user))};
    case Instruction::Alloca: return {allocate(code, cast<llvm::AllocaInst>(user))};
    case Instruction::Load: return load(code, type, operand(0)[0], cast<llvm::LoadInst>(user).getAlign());
    case Instruction::Store: {
      const Operand address = operand(1)[0];
      store(code, user.getOperand(0)->getType(), address, cast<llvm::StoreInst>(user).getAlign(), operand(0));
      return {};
    }
    case Instruction::ICmp: {
      const Integer first(code, user.getOperand(0));
      return first.is(cast<llvm::ICmpInst>(user).getPredicate(), Integer(code, user.getOperand(1)));
    }
    case Instruction::FCmp: return {compare_floats(code, cast<llvm::FCmpInst>(user))};
    case Instruction::FNeg: return negate_float(code, user.getOperand(0));
    case Instruction::Select: {
      const std::array arms{operand(1), operand(2)};
      return select(code, type, operand(0)[0], arms[0], arms[1]);
    }
    case Instruction::Freeze: return operand(0);
    case Instruction::ExtractValue: return extract(code, cast<llvm::ExtractValueInst>(user));
    case Instruction::InsertValue: return insert(code, cast<llvm::InsertValueInst>(user));
    case Instruction::Call:
      if (const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&user))
        return translate_intrinsic(code, *intrinsic);
      return translate_call(code, cast<llvm::CallInst>(user));
    case Instruction::AtomicRMW: return read_modify_write(code, cast<llvm::AtomicRMWInst>(user));
    case Instruction::AtomicCmpXchg: return compare_exchange(code, cast<llvm::AtomicCmpXchgInst>(user));
    case Instruction::Fence: return {};
    case Instruction::ExtractElement: refuse("vectors");
    default: refuse("this instruction");
  }
}

bool takes_code(const Abi& abi, const llvm::Value* value) {
  if (llvm::isa<llvm::ConstantExpr>(value)) return !as_address(abi, *cast<llvm::Constant>(value));
  return llvm::isa<llvm::ConstantStruct, llvm::ConstantArray, llvm::ConstantDataArray>(value);
}

// The operands of an expression, or the members of an aggregate.
std::vector<const llvm::Constant*> members_of(const llvm::Constant& constant) {
  std::vector<const llvm::Constant*> members;
  if (llvm::isa<llvm::ConstantExpr>(constant)) {
    for (const llvm::Use& operand : constant.operands()) members.push_back(cast<llvm::Constant>(operand));
    return members;
  }
  while (const llvm::Constant* member = constant.getAggregateElement(members.size()))
    members.push_back(member);
  return members;
}

}  // namespace

void translate_instruction(Emitter& code, const llvm::Instruction& instruction) {
  const Parts result = evaluate(code, cast<llvm::Operator>(instruction));
  if (!instruction.use_empty()) code.define(&instruction, result);
}

void expand_constant(Emitter& code, const llvm::Value* value) {
  if (!takes_code(code.abi, value)) return;
  // Each constant comes before its members here, so they are defined from the back.
  std::vector constants{cast<llvm::Constant>(value)};
  for (std::size_t i = 0; i < constants.size(); ++i) {
    for (const llvm::Constant* member : members_of(*constants[i])) {
      if (takes_code(code.abi, member)) constants.push_back(member);
    }
  }
  for (const llvm::Constant* constant : llvm::reverse(constants)) {
    Parts parts;
    if (const auto* expression = llvm::dyn_cast<llvm::Operator>(constant)) {
      parts = evaluate(code, *expression);
    } else {
      for (const llvm::Constant* member : members_of(*constant)) parts.append(code.parts(member));
    }
    code.define(constant, parts);
  }
}

}  // namespace llvm2wasm
