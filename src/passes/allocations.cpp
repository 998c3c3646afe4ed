// Keeps a struct or a short array in values if its reference is only used to read and write it. Each field
// that is read becomes a variable, and the allocation goes.
//
// Allocations and the parameters that they are passed to form a *group*, which stays or goes as one. Such a
// parameter becomes one for each field. That copies the object, so nothing may write to a group that has one.
//
// An object that was stored in another may qualify once that one has gone, so there are a few rounds.
#include <bit>
#include <tuple>

#include "ir/typing.h"
#include "passes/helpers/effects.h"
#include "passes/helpers/objects.h"
#include "passes/passes.h"

namespace reloop::passes {
namespace {

using Items = std::uint64_t;  // a bit for each field or element
constexpr std::uint32_t kMostItems = 64;

struct Group {
  std::uint32_t type = kNone;  // of its allocations
  std::uint32_t size = 0;      // how many fields or elements they have
  std::uint32_t members = 0;
  Items read = 0;
  bool is_written = false;
  bool must_stay = false;
};

class AllocationRemover {
 public:
  explicit AllocationRemover(const FunctionContext& context)
      : context_(context), module_(context.module), body_(context.body), edit_(context.edit) {}

  // Returns whether any has gone.
  bool run() {
    if (!find_members()) return false;
    for (const ir::Block& block : body_.blocks) join_arguments(block);
    for (const ir::Block& block : body_.blocks) survey(block);
    if (!add_variables()) return false;
    for (BlockId id = 0; id < body_.blocks.size(); ++id) rewrite_code(id);
    for (BlockId id = 1; id < body_.blocks.size(); ++id) add_params(id);
    edit_.remove_params_if([&](Value param) { return goes(param); });
    edit_.rebuild_ssa();
    return true;
  }

 private:
  struct Member {
    Value value;
    std::uint32_t parent;                  // towards the member whose `group` counts
    std::uint32_t first_variable = kNone;  // of one for each item that is read, if the group goes
    Group group;
  };

  // How many fields or elements an instruction allocates, if they are few and known.
  [[nodiscard]] std::optional<std::uint32_t> size_of_object(Value inst) const {
    const Op op = body_[inst].op;
    if (!ir::info(op).effects.allocates || op == Op::ArrayNewData || op == Op::ArrayNewElem)
      return std::nullopt;
    std::uint64_t size = module_.types[body_[inst].type_index()].fields.size();
    if (const std::optional<Ingredient> length = Maker(module_, body_, inst).length())
      size = length->operation.op == Op::I32Const ? length->operation.bits() : UINT64_MAX;
    return size <= kMostItems ? std::optional(static_cast<std::uint32_t>(size)) : std::nullopt;
  }

  bool find_members() {
    const auto add = [&](Value value, Group group) {
      members_.push_back({value, size_of(members_), kNone, group});
    };
    for (const ir::Block& block : body_.blocks) {
      for (const Value inst : block.code) {
        if (const std::optional<std::uint32_t> size = size_of_object(inst))
          add(inst, {.type = module_.types.canonical(body_[inst].type_index()), .size = *size, .members = 1});
      }
    }
    if (members_.empty()) return false;
    for (BlockId id = 1; id < body_.blocks.size(); ++id) {
      for (const Value param : body_.blocks[id].params) {
        if (ir::is_reference(body_[param].type)) add(param, {.members = 1});
      }
    }
    member_of_.assign(body_.value_count(), kNone);
    for (std::uint32_t i = 0; i < members_.size(); ++i) member_of_[members_[i].value] = i;
    return true;
  }

  [[nodiscard]] bool is_member(Value value) const {
    return index_of(value) < member_of_.size() && member_of_[value] != kNone;
  }
  [[nodiscard]] bool goes(Value value) const {
    return is_member(value) && members_[member_of_[value]].first_variable != kNone;
  }

  std::uint32_t root_of(Value value) {
    std::uint32_t at = member_of_[value];
    while (members_[at].parent != at) at = members_[at].parent = members_[members_[at].parent].parent;
    return at;
  }
  Group& group_of(Value value) { return members_[root_of(value)].group; }

  void escape(Value value) {
    if (is_member(value)) group_of(value).must_stay = true;
  }

  void join(Value param, Value arg) {
    if (!is_member(arg)) return escape(param);
    if (root_of(param) == root_of(arg)) return;
    const Group other = group_of(param);
    Group& group = group_of(arg);
    members_[root_of(param)].parent = root_of(arg);
    if (group.type == kNone) std::tie(group.type, group.size) = std::pair(other.type, other.size);
    group.members += other.members;
    group.must_stay |=
        other.must_stay || (other.type != kNone && (other.type != group.type || other.size != group.size));
  }

  void join_arguments(const ir::Block& block) {
    for (const ir::Edge& edge : block.edges) {
      for (std::size_t i = 0; i < edge.args.size(); ++i) join(body_.blocks[edge.to].params[i], edge.args[i]);
    }
  }

  // Which field or element of its first operand an instruction reads or writes.
  [[nodiscard]] std::optional<std::uint32_t> item_of(Value inst) const {
    const std::optional<Access> access = access_of(body_, inst);
    if (!access || access->state != State::Heap || access->element != Value::None) return std::nullopt;
    return static_cast<std::uint32_t>(access->offset);
  }

  void survey(const ir::Block& block) {
    for (const Value inst : block.code) {
      std::span<const Value> operands = body_.operands(inst);
      const std::optional<std::uint32_t> item = item_of(inst);
      if (item && is_member(operands[0]) && *item < group_of(operands[0]).size) {
        Group& group = group_of(operands[0]);
        if (body_[inst].type == Type::Void) {
          group.is_written = true;
        } else {
          group.read |= Items{1} << *item;
        }
        operands = operands.subspan(1);
      }
      for (const Value operand : operands) escape(operand);
    }
    for (const Value operand : block.operands) escape(operand);
  }

  [[nodiscard]] Type type_of(const Group& group, std::uint32_t item) const {
    const ir::DefinedType& type = module_.types[group.type];
    return type.fields[type.kind == ir::TypeKind::Struct ? item : 0].type;
  }

  template <class Visit>
  static void for_each_item_read(const Group& group, const Visit& visit) {
    for (Items left = group.read; left != 0; left &= left - 1)
      visit(static_cast<std::uint32_t>(std::countr_zero(left)));
  }

  // Engines limit a function's locals, and a recursion its frames.
  bool can_afford(const Group& group) {
    constexpr std::uint32_t kMostVariables = 2000;
    const auto count = static_cast<std::uint32_t>(std::popcount(group.read));
    // Each edge copies all the fields, where it copied one reference.
    if (only_shrinks(context_.goal) && group.members > 1 && count > 2) return false;
    std::uint32_t bytes = 0;
    for_each_item_read(group,
                       [&](std::uint32_t item) { bytes += slot_bytes(ir::unpacked(type_of(group, item))); });
    bytes -= std::min(bytes, slot_bytes(Type::AnyRef));
    const std::uint64_t total = variables_ + std::uint64_t{count} * group.members;
    if (total > kMostVariables || !context_.frame.try_spend(bytes)) return false;
    variables_ = total;
    return true;
  }

  bool add_variables() {
    for (std::uint32_t i = 0; i < members_.size(); ++i) {
      Group& group = members_[i].group;
      if (members_[i].parent != i || group.must_stay) continue;
      group.must_stay = group.type == kNone || (group.is_written && group.members > 1) || !can_afford(group);
    }
    bool any = false;
    for (Member& member : members_) {
      const Group& group = group_of(member.value);
      if (group.must_stay) continue;
      member.first_variable = size_of(body_.variables);
      for_each_item_read(group, [&](std::uint32_t item) {
        edit_.add_temporary_for(edit_.make_param(ir::unpacked(type_of(group, item))));
      });
      any = true;
    }
    return any;
  }

  ir::Operation access(Op op, Value object, std::uint32_t item) {
    const Items before = group_of(object).read & ((Items{1} << item) - 1);
    return ir::Operation::of(op, members_[member_of_[object]].first_variable + std::popcount(before));
  }
  Value load(Value object, std::uint32_t item) {
    return edit_.make(access(Op::LocalGet, object, item), ir::unpacked(type_of(group_of(object), item)));
  }
  Value store(Value object, std::uint32_t item, Value value) {
    return edit_.make(access(Op::LocalSet, object, item), Type::Void, {value});
  }

  void initialise(Value allocation, ir::InstList& code) {
    const Maker maker(module_, body_, allocation);
    for_each_item_read(group_of(allocation), [&](std::uint32_t item) {
      const Ingredient first = maker.item(item).value_or(Ingredient());
      code.push_back(store(allocation, item,
                           first.value != Value::None ? first.value : edit_.constant(first.operation)));
    });
  }

  // A variable holds all the bits that were stored, so a read of a packed field must cut them down.
  void read_variable(Value read, Value object, std::uint32_t item, ir::InstList& code) {
    const Type type = type_of(group_of(object), item);
    if (!ir::is_packed(type)) return edit_.rewrite(read, access(Op::LocalGet, object, item), {});
    const Value stored = code.push_back(load(object, item));
    if (body_[read].op == Op::StructGetU || body_[read].op == Op::ArrayGetU) {
      const Value mask = edit_.constant(Type::I32, type == Type::I8 ? 0xff : 0xffff);
      return edit_.rewrite(read, ir::Operation::of(Op::I32And), std::array{stored, mask});
    }
    const Value count = edit_.constant(Type::I32, type == Type::I8 ? 24 : 16);
    const Value raised =
        code.push_back(edit_.make(ir::Operation::of(Op::I32Shl), Type::I32, {stored, count}));
    edit_.rewrite(read, ir::Operation::of(Op::I32ShrS), std::array{raised, count});
  }

  void rewrite_instruction(Value inst, ir::InstList& code) {
    if (goes(inst)) return initialise(inst, code);
    if (const Value object = dereferenced_by(body_, inst); goes(object)) {
      const std::uint32_t item = item_of(inst).value_or(0);
      if (body_[inst].type == Type::Void) {
        if ((group_of(object).read >> item & 1) != 0)
          code.push_back(store(object, item, body_.operands(inst).back()));
        return;
      }
      read_variable(inst, object, item, code);
    }
    code.push_back(inst);
  }

  // The fields are appended to the arguments of edges, and are read before a call that must end the block.
  void pass_fields(BlockId id, ir::InstList& code) {
    const ir::Block& block = body_.blocks[id];
    const Value last = block.tags.empty() ? Value::None : code.pop_back();
    for (std::uint32_t index = 0; index < block.edges.size(); ++index) {
      if (std::none_of(block.edges[index].args.begin(), block.edges[index].args.end(),
                       [&](Value arg) { return goes(arg); }))
        continue;
      ir::Edge edge = block.edges[index];
      for (const Value arg : block.edges[index].args) {
        if (!goes(arg)) continue;
        for_each_item_read(group_of(arg),
                           [&](std::uint32_t item) { edge.args.push_back(code.push_back(load(arg, item))); });
      }
      edit_.set_edge({id, index}, std::move(edge));
    }
    if (last != Value::None) code.push_back(last);
  }

  void rewrite_code(BlockId id) {
    ir::InstList code;
    for (const Value inst : body_.blocks[id].code)
      edit_.at(body_.position(inst), [&] { rewrite_instruction(inst, code); });
    pass_fields(id, code);
    edit_.set_code(id, std::move(code));
  }

  void add_params(BlockId id) {
    ir::InstList code;
    for (const Value object : ir::ValueList(body_.blocks[id].params)) {
      if (!goes(object)) continue;
      const Group& group = group_of(object);
      for_each_item_read(group, [&](std::uint32_t item) {
        code.push_back(store(object, item, edit_.add_param(id, ir::unpacked(type_of(group, item)))));
      });
    }
    edit_.prepend_code(id, std::move(code));
  }

  const FunctionContext& context_;
  const ir::Module& module_;
  const ir::Body& body_;
  Editor& edit_;
  std::vector<Member> members_;
  ValueMap<std::uint32_t> member_of_;
  std::uint64_t variables_ = 0;
};

}  // namespace

void remove_allocations(const FunctionContext& context) {
  constexpr int kMostRounds = 3;
  if (!context.module.features.has(ir::Feature::Gc)) return;
  for (int round = 0; round < kMostRounds && AllocationRemover(context).run(); ++round) {
    context.edit.finish();
    // What was read from an object may have been cast to the type that it is now known to have.
    simplify_references(context);
    context.edit.finish();
  }
}

}  // namespace reloop::passes
