#include "binaryen/render.h"

#include <string>

#include "support/table.h"

namespace reloop::binaryen {
namespace {

class Renderer {
 public:
  Renderer(BinaryenModuleRef module, const Lowered& lowered, const Plan& plan, BinaryenIndex label)
      : module_(module), lowered_(lowered), plan_(plan), label_(label), copies_(lowered.nodes.size()) {}

  BinaryenExpressionRef run() {
    open(StepKind::Block);
    for (const Step& step : plan_.steps) add_step(step);
    if (lowered_.type != BinaryenTypeNone()) add_trap();
    return close_block(lowered_.type);
  }

 private:
  struct Scope {
    StepKind kind;
    std::uint32_t first_child;  // in children_
    BinaryenExpressionRef condition = nullptr;
    BinaryenExpressionRef then = nullptr;  // once the other arm has begun
    std::string name;                      // empty until a branch needs it
  };

  void add_step(const Step& step) {
    switch (step.kind) {
      case StepKind::Block:
      case StepKind::Loop: return open(step.kind);
      case StepKind::If: return open(StepKind::If, condition(step));
      case StepKind::IfLabel: return open(StepKind::If, label_test(step));
      case StepKind::Else: scopes_.back().then = take_sequence(); return;
      case StepKind::End: return close();
      case StepKind::Br: return add_break(step.depth, nullptr);
      case StepKind::BrIf: return add_break(step.depth, condition(step));
      case StepKind::BrIfLabel: return add_break(step.depth, label_test(step));
      case StepKind::BrTable: return add_table(step, value_of(step.id), lowered_.nodes[step.id].table);
      case StepKind::BrTableLabel: return add_table(step, subtract(module_, get_label(), step.id), {});
      case StepKind::SetLabel: return add(BinaryenLocalSet(module_, label_, i32_const(module_, step.id)));
      case StepKind::SetLabelToValue:
      case StepKind::Try:
      case StepKind::Landing:
      case StepKind::HandlerCode: return;  // only for a graph with tables or handlers
      case StepKind::Code: return add_code(step.id);
      case StepKind::EdgeCode: return;  // the code of a branch is in a block of its own
      case StepKind::Return: return add_exit(step);
      case StepKind::Unreachable: return add_trap();
    }
  }

  void add(BinaryenExpressionRef child) { children_.push_back(child); }

  // An expression may stand only once in the tree, so a block that appears again is copied.
  BinaryenExpressionRef instance(BlockId block, BinaryenExpressionRef expression) {
    return copies_[block] > 1 ? BinaryenExpressionCopy(expression, module_) : expression;
  }

  void add_code(BlockId block) {
    ++copies_[block];
    if (const BinaryenExpressionRef code = lowered_.nodes[block].code) add(instance(block, code));
  }

  BinaryenExpressionRef value_of(BlockId block) { return instance(block, lowered_.nodes[block].value); }

  BinaryenExpressionRef condition(const Step& step) {
    const BinaryenExpressionRef value = value_of(step.id);
    if (!step.negate) return value;
    const BinaryenExpressionRef operand = operand_of_eqz(value);
    return operand ? operand : BinaryenUnary(module_, BinaryenEqZInt32(), value);
  }

  BinaryenExpressionRef get_label() { return BinaryenLocalGet(module_, label_, BinaryenTypeInt32()); }

  BinaryenExpressionRef label_test(const Step& step) {
    const BinaryenOp compare = step.negate ? BinaryenLtUInt32() : BinaryenGeUInt32();
    return BinaryenBinary(module_, compare, get_label(), i32_const(module_, step.id));
  }

  const char* name_at(std::uint32_t depth) {
    std::string& name = scopes_[scopes_.size() - 1 - depth].name;
    if (name.empty()) name = "reloop$" + std::to_string(names_++);
    return name.c_str();
  }

  void add_break(std::uint32_t depth, BinaryenExpressionRef condition) {
    add(BinaryenBreak(module_, name_at(depth), condition, nullptr));
  }

  // An empty `table` stands for all the edges but the default, in order.
  void add_table(const Step& step, BinaryenExpressionRef index, const std::vector<std::uint32_t>& table) {
    const std::span<const std::uint32_t> depths = plan_.depths(step);
    std::vector<const char*> names(table.empty() ? depths.size() - 1 : table.size());
    for (std::uint32_t i = 0; i < names.size(); ++i) names[i] = name_at(depths[table.empty() ? i : table[i]]);
    add(BinaryenSwitch(module_, names.data(), size_of(names), name_at(depths.back()), index, nullptr));
  }

  void add_exit(const Step& step) {
    const BinaryenExpressionRef result = lowered_.nodes[step.id].value ? value_of(step.id) : nullptr;
    if (result || !step.implicit) add(BinaryenBreak(module_, name_at(size_of(scopes_) - 1), nullptr, result));
  }

  void add_trap() {
    const bool has_left = children_.size() > scopes_.back().first_child &&
                          BinaryenExpressionGetType(children_.back()) == BinaryenTypeUnreachable();
    if (!has_left) add(BinaryenUnreachable(module_));
  }

  void open(StepKind kind, BinaryenExpressionRef condition = nullptr) {
    scopes_.push_back({kind, size_of(children_), condition});
  }

  void close() {
    Scope& scope = scopes_.back();
    if (scope.kind == StepKind::If) {
      const BinaryenExpressionRef arm = take_sequence();
      add(BinaryenIf(module_, scope.condition, scope.then ? scope.then : arm, scope.then ? arm : nullptr));
    } else if (scope.kind == StepKind::Loop) {
      add(BinaryenLoop(module_, name_at(0), take_sequence()));
      scope.name.clear();
    }
    // Binaryen's `if` has no label, so a branch to one needs a block around it.
    if (!scope.name.empty()) add(close_block(BinaryenTypeNone()));
    scopes_.pop_back();
  }

  // Binaryen works out the type of a named block by searching all of it for branches, which would take
  // quadratic time. So the block is made without its name, and told its type.
  BinaryenExpressionRef close_block(BinaryenType type_if_named) {
    const BinaryenExpressionRef block = take_block();
    if (const std::string& name = scopes_.back().name; !name.empty()) {
      BinaryenBlockSetName(block, name.c_str());
      BinaryenExpressionSetType(block, type_if_named);
    }
    return block;
  }

  // Takes the children of the innermost scope.
  BinaryenExpressionRef take_block() {
    const std::uint32_t first = scopes_.back().first_child;
    const BinaryenExpressionRef block = BinaryenBlock(module_, nullptr, children_.data() + first,
                                                      size_of(children_) - first, BinaryenTypeAuto());
    children_.resize(first);
    return block;
  }

  // The same, without a block around an only child.
  BinaryenExpressionRef take_sequence() {
    if (children_.size() != scopes_.back().first_child + 1) return take_block();
    const BinaryenExpressionRef only = children_.back();
    children_.pop_back();
    return only;
  }

  BinaryenModuleRef module_;
  const Lowered& lowered_;
  const Plan& plan_;
  BinaryenIndex label_;
  std::vector<std::uint32_t> copies_;  // how often each block has appeared
  std::vector<Scope> scopes_;
  std::vector<BinaryenExpressionRef> children_;  // of every open scope, the outermost's first
  std::uint32_t names_ = 0;
};

}  // namespace

BinaryenExpressionRef render(BinaryenModuleRef module, const Lowered& lowered, const Plan& plan,
                             BinaryenIndex label) {
  return Renderer(module, lowered, plan, label).run();
}

}  // namespace reloop::binaryen
