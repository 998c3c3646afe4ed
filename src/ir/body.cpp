#include "ir/body.h"

#include <algorithm>
#include <utility>

#include "support/wasm_limits.h"

namespace reloop::ir {
namespace {

Type constant_type(const Operation& operation) {
  return operation.op == Op::RefNull || operation.op == Op::Caught ? operation.named_type()
                                                                   : info(operation.op).result;
}

}  // namespace

Ending Ending::jump(Edge edge) {
  Ending ending{Exit::Goto};
  ending.edges.push_back(std::move(edge));
  return ending;
}

Ending Ending::branch(Value condition, Edge then_edge, Edge else_edge) {
  Ending ending{Exit::If, {condition}};
  ending.edges.push_back(std::move(then_edge));
  ending.edges.push_back(std::move(else_edge));
  return ending;
}

std::uint32_t Ending::edge_taken(std::uint64_t bits) const {
  RELOOP_ASSERT(is_conditional());
  if (exit == Exit::If) return bits != 0 ? 0 : 1;
  const auto found =
      std::partition_point(cases.begin(), cases.end(), [&](const Case& one) { return one.value < bits; });
  return found != cases.end() && found->value == bits ? found->edge : size_of(edges) - 1;
}

std::vector<std::uint32_t> Ending::edges_by_value() const {
  RELOOP_ASSERT(exit == Exit::Switch && !cases.empty() && cases.back().value < kMaxTableTargets);
  std::vector<std::uint32_t> taken(cases.back().value + 1, size_of(edges) - 1);
  for (const Case& one : cases) taken[one.value] = one.edge;
  return taken;
}

BlockId Body::add_block() {
  blocks.emplace_back();
  return size_of(blocks) - 1;
}

Value Body::add_param(BlockId block, Type type) {
  return blocks[block].params.push_back(make(Operation::of(Op::Param), type));
}

std::uint32_t Body::add_variable(Type type, std::string name) {
  variables.push_back({type, std::move(name)});
  return size_of(variables) - 1;
}

Value Body::make(const Operation& operation, std::span<const Type> results, std::span<const Value> args) {
  const Value value = make(operation, results.empty() ? Type::Void : results.front(), args);
  (*this)[value].has_further_results = results.size() > 1;
  for (std::uint32_t i = 1; i < results.size(); ++i) make(Operation::of(Op::Result, i), results[i]);
  return value;
}

Value Body::append(BlockId block, Operation operation, Type type, std::initializer_list<Value> args) {
  return blocks[block].code.push_back(make(operation, type, args));
}

Value Body::clone(const Body& source, Value value) {
  const Value copy{value_count()};
  const std::uint32_t count = std::max(source.result_count(value), 1U);
  for (std::uint32_t i = 0; i < count; ++i) {
    Inst inst = source[result(value, i)];
    const std::uint32_t first = std::exchange(inst.first_operand, size_of(operands_));
    for (std::uint32_t k = 0; k < inst.operand_count; ++k) operands_.push_back(source.operands_[first + k]);
    if (&source != this) inst.variable = kNone;
    insts_.push_back(inst);
  }
  if (source.position(value) != Position::None) set_position(copy, source.position(value));
  return copy;
}

void Body::set_position(Value value, Position position) {
  if (position == this->position(value)) return;
  positions_.resize(value_count(), current_position_);
  positions_[index_of(value)] = position;
}

void Body::rewrite(Value value, Operation operation, std::span<const Value> args) {
  Inst& inst = (*this)[value];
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
  const Operation::Key parts = operation.key();
  const std::uint64_t key = parts.low + (parts.high + parts.opcode_and_lane) * kGoldenRatio;
  const std::uint64_t hash = (key ^ key >> 32) * kGoldenRatio;
  for (auto at = static_cast<std::size_t>(hash >> 32);; ++at) {
    Value& slot = constants_[at & (constants_.size() - 1)];
    if (slot == Value::None || static_cast<const Operation&>((*this)[slot]) == operation) return slot;
  }
}

[[gnu::noinline]] void Body::make_room_for_constants(std::size_t count) {
  std::size_t capacity = 16;
  while (capacity <= 2 * count) capacity *= 2;
  for (const Value known : std::exchange(constants_, List<Value>(capacity, Value::None))) {
    if (known != Value::None) constant_slot((*this)[known]) = known;
  }
}

Value Body::constant(const Operation& operation) {
  if (std::size_t{constant_count_} * 2 >= constants_.size())
    make_room_for_constants(std::size_t{constant_count_} * 3 + 16);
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
    default: break;
  }
  may_have_placeholders |= is_non_null(type);
  return constant(Operation::of_type(Op::RefNull, type));
}

bool Body::has_handlers() const {
  return std::any_of(blocks.begin(), blocks.end(), [](const Block& block) { return !block.tags.empty(); });
}

bool Body::has_positions() const {
  return !positions_.empty() || current_position_ != Position::None ||
         std::any_of(blocks.begin(), blocks.end(),
                     [](const Block& block) { return block.position != Position::None; });
}

bool Body::takes_exception(const Edge& handler) const {
  return std::any_of(handler.args.begin(), handler.args.end(), [&](Value arg) {
    return is_caught(arg) && (*this)[arg].payload_position() == Operation::kWholeException;
  });
}

void Body::add_payload(Edge& handler, std::span<const Type> values, bool takes_exception) {
  for (std::uint32_t i = 0; i < values.size(); ++i) handler.args.push_back(caught(i, values[i]));
  if (takes_exception) handler.args.push_back(caught(Operation::kWholeException, Type::ExnRef));
}

void Body::prefetch() const {
  reloop::prefetch(blocks);
  reloop::prefetch(insts_);
  reloop::prefetch(operands_);
}

RELOOP_FLATTEN Body Body::take_compacted() {
  Body fresh;
  std::size_t listed = constant_count_;
  for (const Block& block : blocks) listed += block.params.size() + block.code.size();
  fresh.insts_.reserve(listed + listed / 16);  // passes add a few
  fresh.operands_.resize(operands_.size());
  fresh.blocks.reserve(blocks.size());
  fresh.make_room_for_constants(constant_count_);

  ValueMap<Value> renamed(value_count(), Value::None);
  std::uint32_t operand_count = 0;
  const auto move_over = [&](Value& value) {
    const Value old = std::exchange(value, Value{fresh.value_count()});
    const std::uint32_t count = (*this)[old].has_further_results ? result_count(old) : 1;
    for (std::uint32_t i = 0; i < count; ++i) {
      fresh.insts_.push_back((*this)[result(old, i)]).first_operand = operand_count;
      renamed[result(old, i)] = result(value, i);
    }
    for (const Value operand : operands(old)) fresh.operands_[operand_count++] = operand;
  };
  for (Block& block : blocks) {
    for (Value& param : block.params) move_over(param);
    for (Value& inst : block.code) move_over(inst);
  }
  fresh.operands_.truncate(operand_count);
  start_position(Position::None);
  if (!positions_.empty()) fresh.positions_.resize(fresh.value_count(), Position::None);
  for (std::uint32_t old = 0; old < positions_.size(); ++old) {
    if (renamed[Value{old}] != Value::None) fresh.positions_[index_of(renamed[Value{old}])] = positions_[old];
  }

  const auto rename = [&](Value& value) {
    if (renamed[value] == Value::None) renamed[value] = fresh.constant((*this)[value]);
    value = renamed[value];
  };
  for (Value& operand : fresh.operands_) rename(operand);
  for (Block& block : blocks) {
    for_each_exit_use(block, rename);
    block.code.move_inline_if_short();
    fresh.blocks.push_back(std::move(block));
  }

  fresh.variables.assign(std::move_iterator(variables.begin()), std::move_iterator(variables.end()));
  fresh.block_names.swap(block_names);
  clear();
  return fresh;
}

void Body::clear() {
  blocks.clear();
  variables.clear();
  block_names.clear();
  may_have_placeholders = false;
  insts_.clear();
  operands_.clear();
  constants_.clear();
  constant_count_ = 0;
  positions_.clear();
  current_position_ = Position::None;
}

}  // namespace reloop::ir
