#include "formats/write/js_flow.h"

#include <map>

#include "formats/json_text.h"
#include "formats/read/position.h"
#include "support/assert.h"

namespace reloop::formats {
namespace {

class JsFlowReader {
 public:
  JsFlowReader(const JsText& text, const Outline& outline, const Graph& graph, const Plan& plan)
      : text_(text),
        outline_(outline),
        graph_(graph),
        plan_(plan),
        node_of_(outline.blocks.size(), kNone),
        exit_position_(outline.blocks.size()),
        edge_into_(graph.blocks().size()) {
    for (EdgeId edge = 0; edge < outline.edges.size(); ++edge) edge_into_[graph.edges()[edge].to] = edge;
  }

  JsFlow read() {
    flow_.entry = current_ = flow_.add();
    for (const Step& step : plan_.steps) read_step(step);
    current().successors = {JsFlow::kEnd};
    return std::move(flow_);
  }

 private:
  struct Scope {
    const Step* opening;
    JsNodeId target = kNone;     // where a branch to it leads, once one does
    JsNodeId other_arm = kNone;  // of an `if`, until its Else
  };

  void read_step(const Step& step) {
    switch (step.kind) {
      case StepKind::Try: tries_.push_back(size_of(scopes_)); [[fallthrough]];
      case StepKind::Block:
      case StepKind::Landing: return scopes_.push_back({&step});
      case StepKind::Loop: go_on_to(flow_.add()); return scopes_.push_back({&step, current_});
      case StepKind::If:
      case StepKind::IfLabel:
        scopes_.push_back({&step, kNone, flow_.add()});
        return end_with_test(step, !step.negate, scopes_.back().other_arm);
      case StepKind::Else: return start_other_arm();
      case StepKind::End: return end_scope();
      case StepKind::Br: return end_with(JsNode::Kind::Goto, {target(step.depth)});
      case StepKind::BrIf:
      case StepKind::BrIfLabel: return end_with_test(step, step.negate, target(step.depth));
      case StepKind::BrTable:
      case StepKind::BrTableLabel: return end_with_switch(step);
      case StepKind::Code: return read_code(step.id);
      case StepKind::EdgeCode: return read_edge_code(step.id, kNone);
      case StepKind::Return:
      case StepKind::Unreachable: return leave(step.id);
      case StepKind::SetLabel:
        return current().lines.push_back({label_ + " = " + std::to_string(step.id) + ";"});
      case StepKind::HandlerCode:      // The `catch` itself assigns the handler's parameters.
      case StepKind::SetLabelToValue:  // An outline's graph has no tables.
        return;
    }
  }

  JsNode& current() { return flow_.nodes[current_]; }

  JsNodeId target_of(Scope& scope) {
    if (scope.target == kNone) scope.target = flow_.add();
    return scope.target;
  }
  JsNodeId target(std::uint32_t depth) { return target_of(scopes_[scopes_.size() - 1 - depth]); }

  void go_on_to(JsNodeId node) {
    current().successors = {node};
    current_ = node;
  }

  void start_node(std::uint32_t cover) {
    if (!current().lines.empty()) go_on_to(flow_.add());
    current().cover = cover;
  }

  // The steps that follow go into a node that nothing leads to.
  void end_with(JsNode::Kind kind, std::vector<JsNodeId> successors) {
    current().kind = kind;
    current().successors = std::move(successors);
    current_ = flow_.add();
  }

  void start_other_arm() {
    go_on_to(target(0));
    current_ = std::exchange(scopes_.back().other_arm, kNone);
  }

  void end_scope() {
    if (scopes_.back().other_arm != kNone) start_other_arm();
    const Scope scope = scopes_.back();
    scopes_.pop_back();
    if (scope.opening->kind == StepKind::Try) tries_.pop_back();
    if (scope.opening->kind != StepKind::Loop && scope.target != kNone) go_on_to(scope.target);
  }

  void read_code(BlockId block) {
    if (block >= outline_.blocks.size()) {
      const EdgeId edge = edge_into_[block];
      return read_edge_code(edge, find_cover(graph_.edges()[edge].from));
    }
    cover_ = find_cover(block);
    start_node(cover_);
    current().lines = text_.code(block);
    give_origins(block, current().lines);
    if (!current().lines.empty()) current().lines[0].starts_block = true;
    current().declares_names = text_.declares_names(block);
    const JsNodeId copy = std::exchange(node_of_[block], current_);
    if (copy != kNone && current().declares_names)
      current().needs_braces = flow_.nodes[copy].needs_braces = true;
  }

  void give_origins(BlockId block, std::vector<JsSnippet>& lines) {
    auto line = lines.begin();
    Json position;
    for (const Json item : outline_.blocks[block].code.items()) {
      if (is_position(item)) {
        position = item;
      } else {
        line->at = position;
        (line++)->block = block;
      }
    }
    exit_position_[block] = position;
  }

  void read_edge_code(EdgeId edge, std::uint32_t cover) {
    const BlockId from = graph_.edges()[edge].from;
    start_node(cover);
    current().lines.push_back({.text = text_.assignment(from, edge),
                               .at = exit_position_[from],
                               .block = from,
                               .is_expression = true});
  }

  // A Try has the first of a block's clauses, and those around it have the rest.
  std::uint32_t find_cover(BlockId block) {
    const Outline::Block& own = outline_.blocks[block];
    const std::size_t count = outline_.handlers_of(own).size();
    if (count == 0) return kNone;
    std::vector<JsHandler> handlers;
    JsonList key;
    for (auto place = tries_.rbegin(); handlers.size() < count; ++place) {
      for (const std::uint32_t depth : plan_.depths(*scopes_[*place].opening)) {
        if (handlers.size() == count) break;
        handlers.push_back({text_.clause(block, own.first_handler + size_of(handlers)),
                            target_of(scopes_[*place - 1 - depth])});
        const JsHandler& added = handlers.back();
        key.add(added.clause.test).add(json_string(added.clause.assignment)).add(std::to_string(added.to));
      }
    }
    const auto [known, is_new] = covers_.try_emplace(key.inside(), size_of(flow_.covers));
    if (is_new) flow_.covers.push_back(std::move(handlers));
    return known->second;
  }

  JsSnippet operand_of(BlockId block, std::string text) {
    return {std::move(text), exit_position_[block], block, outline_.blocks[block].line_count == 0};
  }

  // Control goes to `away` if the test comes out as the opposite of `stays_if`, and else on to the next step.
  void end_with_test(const Step& step, bool stays_if, JsNodeId away) {
    if (step.kind == StepKind::If || step.kind == StepKind::BrIf) {
      JsExpression test = text_.condition(step.id);
      current().condition = {operand_of(step.id, std::move(test.text)), test.binding};
      current().condition.needs_its_scope = text_.declares_names(step.id);
      current().cover = cover_;
    } else {
      const bool is_less = step.negate;
      start_node(kNone);
      current().condition = {{label_ + (is_less ? " < " : " >= ") + std::to_string(step.id)},
                             JsBinding::Operation};
      stays_if = stays_if != is_less;
    }
    const JsNodeId test = current_;
    end_with(JsNode::Kind::If, {away, away});
    flow_.nodes[test].successors[stays_if ? 0 : 1] = current_;
  }

  void end_with_switch(const Step& step) {
    std::vector<JsNodeId> targets;
    for (const std::uint32_t depth : plan_.depths(step)) targets.push_back(target(depth));
    if (step.kind == StepKind::BrTable) {
      JsSwitch selection = text_.selection(step.id);
      current().operand = operand_of(step.id, std::move(selection.selector));
      current().cases = std::move(selection.cases);
      current().cover = cover_;
    } else {
      start_node(kNone);
      current().operand = {label_};
      for (std::uint32_t i = 0; i + 1 < targets.size(); ++i)
        current().cases.push_back("case " + std::to_string(step.id + i) + ":");
    }
    end_with(JsNode::Kind::Switch, std::move(targets));
  }

  void leave(BlockId block) {
    std::string statement = block == kNone ? "" : text_.exit(block);
    if (statement.empty()) return end_with(JsNode::Kind::Goto, {JsFlow::kEnd});
    if (outline_.blocks[block].exit == ir::Exit::TailCall && cover_ != kNone) {
      start_node(kNone);
    } else {
      current().cover = cover_;
    }
    current().operand = operand_of(block, std::move(statement));
    end_with(JsNode::Kind::Leave, {});
  }

  const JsText& text_;
  const Outline& outline_;
  const Graph& graph_;
  const Plan& plan_;
  const std::string label_{kJsLabelVariable};
  JsFlow flow_;
  JsNodeId current_ = kNone;
  std::uint32_t cover_ = kNone;  // of the block whose code came last
  std::vector<Scope> scopes_;
  std::vector<std::uint32_t> tries_;  // their places in scopes_
  std::vector<JsNodeId> node_of_;     // by block, its latest
  std::vector<Json> exit_position_;   // by block
  std::vector<EdgeId> edge_into_;     // for the blocks of cover_arguments
  std::map<std::string, std::uint32_t> covers_;
};

// Leads every edge past the nodes that do nothing. Of a cycle of them, one stays.
void skip_empty_nodes(JsFlow& flow) {
  std::vector<JsNodeId> destination(flow.nodes.size(), kNone);
  std::vector<JsNodeId> path;
  for (JsNodeId start = 0; start < flow.nodes.size(); ++start) {
    JsNodeId at = start;
    while (destination[at] == kNone) {
      destination[at] = at;
      path.push_back(at);
      JsNode& node = flow.nodes[at];
      if (node.kind != JsNode::Kind::Goto || !node.lines.empty() || node.successors.empty()) break;
      node.cover = kNone;
      at = node.successors[0];
    }
    for (const JsNodeId passed : path) destination[passed] = destination[at];
    path.clear();
  }
  flow.entry = destination[flow.entry];
  for (JsNode& node : flow.nodes) {
    for (JsNodeId& to : node.successors) to = destination[to];
  }
  for (std::vector<JsHandler>& cover : flow.covers) {
    for (JsHandler& handler : cover) handler.to = destination[handler.to];
  }
}

}  // namespace

JsShape::JsShape(const JsFlow& flow) {
  std::vector<JsNodeId> last_source(flow.nodes.size(), kNone);
  for (const JsNode& node : flow.nodes) {
    const JsNodeId from = graph.add_node();
    for (const JsNodeId to : node.successors) {
      const bool is_repeated =
          node.kind == JsNode::Kind::Switch && std::exchange(last_source[to], from) == from;
      if (to != JsFlow::kEnd && !is_repeated) graph.add_edge(to);
    }
    if (node.cover == kNone) continue;
    for (const JsHandler& handler : flow.covers[node.cover]) {
      if (handler.to != JsFlow::kEnd) graph.add_edge(handler.to);
    }
  }
  order.compute(graph, flow.entry);
  dominators.compute(graph, order);
  RELOOP_ASSERT(dominators.reducible());
  loops.compute(graph, order, dominators);
  forward.fill(graph.size(), [&](const auto& add) {
    for (const JsNodeId from : order.nodes()) {
      for (const JsNodeId to : graph.successors(from)) {
        if (!order.retreats(from, to)) add(to, from);
      }
    }
  });
}

JsFlow read_flow(const JsText& text, const Outline& outline, const Graph& graph, const Plan& plan) {
  JsFlow flow = JsFlowReader(text, outline, graph, plan).read();
  skip_empty_nodes(flow);
  if (flow.entry == JsFlow::kEnd) flow.entry = flow.add({.successors = {JsFlow::kEnd}});
  return flow;
}

}  // namespace reloop::formats
