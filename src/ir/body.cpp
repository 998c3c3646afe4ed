#include "ir/body.h"

#include <algorithm>
#include <utility>

namespace reloop::ir {
namespace {

Type constant_type(const Operation& operation) {
  return operation.op == Op::RefNull ? static_cast<Type>(operation.index()) : info(operation.op).result;
}

}  // namespace

void Block::set_goto(Edge edge) {
  exit = Exit::Goto;
  operands.clear();
  cases.clear();
  edges.clear();
  edges.push_back(std::move(edge));
}

BlockId Body::add_block() {
  blocks.emplace_back();
  return size_of(blocks) - 1;
}

Value Body::add_param(BlockId block, Type type) {
  return blocks[block].params.emplace_back(make(Operation::of(Op::Param), type));
}

std::uint32_t Body::add_variable(Type type, std::string name) {
  variables.push_back({type, std::move(name)});
  return size_of(variables) - 1;
}

Value Body::make(Operation operation, Type type, std::span<const Value> args) {
  const Value value =
      insts_.push({operation, type, static_cast<std::uint16_t>(args.size()), size_of(operands_)});
  for (const Value arg : args) operands_.push_back(arg);
  return value;
}

Value Body::make(Operation operation, std::span<const Type> results, std::span<const Value> args) {
  const Value value = make(operation, results.empty() ? Type::Void : results.front(), args);
  for (std::uint32_t i = 1; i < results.size(); ++i) make(Operation::of(Op::Result, i), results[i]);
  return value;
}

Value Body::append(BlockId block, Operation operation, Type type, std::initializer_list<Value> args) {
  return blocks[block].code.emplace_back(make(operation, type, args));
}

Value Body::clone(const Body& source, Value value) {
  const Value copy{value_count()};
  const std::uint32_t count = std::max(source.result_count(value), 1U);
  for (std::uint32_t i = 0; i < count; ++i) {
    Inst inst = source[result(value, i)];
    const std::uint32_t first = std::exchange(inst.first_operand, size_of(operands_));
    for (std::uint32_t k = 0; k < inst.operand_count; ++k) operands_.push_back(source.operands_[first + k]);
    if (&source != this) inst.variable = kNone;
    insts_.push(inst);
  }
  return copy;
}

void Body::rewrite(Value value, Operation operation, std::span<const Value> args) {
  Inst& inst = insts_[value];
  static_cast<Operation&>(inst) = operation;
  if (args.size() > inst.operand_count) {
    inst.first_operand = size_of(operands_);
    operands_.resize(operands_.size() + args.size());
  }
  inst.operand_count = static_cast<std::uint16_t>(args.size());
  std::copy(args.begin(), args.end(), operands(value).begin());
}

Value& Body::constant_slot(const Operation& operation) {
  constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  std::uint64_t hash = index_of(operation.op);
  for (const std::uint32_t word : operation.words) hash = (hash + word) * kGoldenRatio;
  for (auto at = static_cast<std::size_t>(hash >> 32);; ++at) {
    Value& slot = constants_[at & (constants_.size() - 1)];
    if (slot == Value::None || static_cast<const Operation&>(insts_[slot]) == operation) return slot;
  }
}

Value Body::constant(Operation operation) {
  if (constant_count_ * 2 >= constants_.size()) {
    const std::size_t capacity = std::max<std::size_t>(32, constants_.size() * 4);
    for (const Value known : std::exchange(constants_, std::vector(capacity, Value::None))) {
      if (known != Value::None) constant_slot(insts_[known]) = known;
    }
  }
  Value& slot = constant_slot(operation);
  if (slot == Value::None) {
    slot = make(operation, constant_type(operation));
    ++constant_count_;
  }
  return slot;
}

Value Body::constant(Type type, std::uint64_t bits) {
  switch (type) {
    case Type::I32: return constant(Operation::of(Op::I32Const, static_cast<std::uint32_t>(bits)));
    case Type::I64: return constant(Operation::of_bits(Op::I64Const, bits));
    case Type::F32: return constant(Operation::of(Op::F32Const, static_cast<std::uint32_t>(bits)));
    case Type::F64: return constant(Operation::of_bits(Op::F64Const, bits));
    case Type::V128: return constant(Operation::of_bits(Op::V128Const, bits));
    default: return constant(Operation::of(Op::RefNull, index_of(type)));
  }
}

void Body::compact() {
  Body fresh;
  std::size_t listed = constant_count_;
  for (const Block& block : blocks) listed += block.params.size() + block.code.size();
  fresh.insts_.reserve(listed);
  fresh.operands_.reserve(operands_.size());

  ValueMap<Value> renamed(value_count(), Value::None);
  const auto move_over = [&](Value& value) {
    const Value copy = fresh.clone(*this, value);
    for (std::uint32_t i = 0; index_of(copy) + i < fresh.value_count(); ++i) {
      renamed[result(value, i)] = result(copy, i);
      fresh[result(copy, i)].variable = insts_[result(value, i)].variable;
    }
    value = copy;
  };
  for (Block& block : blocks) {
    std::for_each(block.params.begin(), block.params.end(), move_over);
    std::for_each(block.code.begin(), block.code.end(), move_over);
  }
  const auto rename = [&](Value& value) {
    if (renamed[value] == Value::None) renamed[value] = fresh.constant(insts_[value]);
    value = renamed[value];
  };
  std::for_each(fresh.operands_.begin(), fresh.operands_.end(), rename);
  for (Block& block : blocks) for_each_exit_use(block, rename);

  insts_ = std::move(fresh.insts_);
  operands_ = std::move(fresh.operands_);
  constants_ = std::move(fresh.constants_);
  constant_count_ = fresh.constant_count_;
}

}  // namespace reloop::ir
