// From an outline to the engine's graph, and from its plan to JSON.
#include <array>
#include <map>
#include <tuple>

#include "formats/json_text.h"
#include "formats/write/structured.h"

namespace reloop::formats {
namespace {

// Indexed by StepKind. An outline's graph has no tables, and so its plan has no SetLabelToValue.
constexpr std::array<std::string_view, 20> kStepNames = {
    "block",       "loop",           "if",        "else",   "end",         "br",          "br_if",
    "br_table",    "code",           "edge_code", "return", "unreachable", "set_label",   "if_label",
    "br_if_label", "br_table_label", "",          "try",    "landing",     "handler_code"};

// Gives equal numbers to clauses that are written alike, so that they share a landing and a try scope.
class ClauseNumbers {
 public:
  Graph::Handler describe(const Outline& outline, BlockId from, const Outline::Handler& handler) {
    JsonList args;
    for (const Json arg : handler.args().items()) args.add(json_string(arg.text()));
    const bool has_payload = outline.blocks[handler.to].param_count > handler.args().items().count();
    const Clause clause{handler.tag ? std::optional(handler.tag.text()) : std::nullopt, handler.has_ref,
                        has_payload};
    return {.from = from,
            .to = handler.to,
            .clause = clauses_.try_emplace(clause, size_of(clauses_)).first->second,
            .catches_all = !handler.tag,
            .has_payload = has_payload,
            .code = args.empty() ? kNone : codes_.try_emplace(args.inside(), size_of(codes_)).first->second,
            .weight = handler.weight};
  }

 private:
  using Clause = std::tuple<std::optional<std::string_view>, bool, bool>;
  std::map<Clause, std::uint32_t> clauses_;
  std::map<std::string, std::uint32_t> codes_;
};

std::uint32_t guess_cost(const Outline::Block& block) {
  constexpr std::uint32_t kLineBytes = 7;
  constexpr std::uint32_t kOperandBytes = 2;
  const bool ends_with_line = block.exit == ir::Exit::TailCall || block.exit == ir::Exit::Throw;
  const std::uint32_t lines = block.line_count + (ends_with_line ? 1 : 0);
  return 1 + kLineBytes * lines +
         (block.exit == ir::Exit::Return ? kOperandBytes * block.operand.items().count() : 0);
}

void append_step(std::string& text, const Step& step, const Outline& outline, const Graph& graph,
                 const Plan& plan) {
  const auto key = [&](std::string_view name) -> std::string& {
    return text.append(", \"").append(name).append("\": ");
  };
  const auto block = [&](std::string_view name, BlockId id) {
    key(name).append(json_string(outline.id(id)));
  };
  const auto number = [&](std::string_view name, std::uint32_t value) {
    key(name).append(std::to_string(value));
  };
  const StepKind kind = step.kind;
  const bool tests_label = kind == StepKind::IfLabel || kind == StepKind::BrIfLabel;
  const bool tests_block = kind == StepKind::If || kind == StepKind::BrIf;

  text.append("{\"kind\": \"").append(kStepNames[index_of(kind)]).append("\"");
  if (tests_block || kind == StepKind::BrTable || kind == StepKind::Code || kind == StepKind::Return ||
      kind == StepKind::Try || (kind == StepKind::Unreachable && step.id != kNone)) {
    block("block", step.id);
  }
  if (kind == StepKind::EdgeCode) {
    const Graph::Edge& edge = graph.edges()[step.id];
    block("block", edge.from);
    number("edge", step.id - outline.blocks[edge.from].first_edge);
    block("to", edge.to);
  }
  if (kind == StepKind::Landing || kind == StepKind::HandlerCode) {
    const Graph::Handler& handler = graph.handlers()[step.id];
    block("block", handler.from);
    number("clause", step.id - outline.blocks[handler.from].first_handler);
    block("to", handler.to);
  }
  if (tests_label || kind == StepKind::SetLabel || kind == StepKind::BrTableLabel) number("label", step.id);
  if (tests_block || tests_label) key("negate").append(step.negate ? "true" : "false");
  if (kind == StepKind::Return) key("implicit").append(step.implicit ? "true" : "false");
  if (kind == StepKind::Br || kind == StepKind::BrIf || kind == StepKind::BrIfLabel)
    number("depth", step.depth);
  if (kind == StepKind::BrTable) {
    JsonList cases;
    for (std::uint32_t i = 0; i + 1 < plan.depths(step).size(); ++i)
      cases.add(json_string(outline.case_text(outline.blocks[step.id], i)));
    key("cases").append(cases.array());
  }
  if (kind == StepKind::BrTable || kind == StepKind::BrTableLabel || kind == StepKind::Try) {
    JsonList depths;
    for (const std::uint32_t depth : plan.depths(step)) depths.add(std::to_string(depth));
    key("depths").append(depths.array());
  }
  text += '}';
}

}  // namespace

void make_graph(const FunctionSource& source, const Outline& outline, Graph& graph) {
  graph.clear();
  bool has_results = source.results.items().count() != 0;
  Mistakes mistakes;
  ClauseNumbers clauses;
  for (const Outline::Block& block : outline.blocks) {
    const BlockId from = graph.add_block(
        {ir::terminator_of(block.exit), block.cost == kNone ? guess_cost(block) : block.cost});
    for (const Outline::Edge& edge : outline.edges_of(block)) {
      graph.add_edge({from, edge.to, outline.blocks[edge.to].param_count != 0, edge.weight});
    }
    for (const Outline::Handler& handler : outline.handlers_of(block))
      graph.add_handler(clauses.describe(outline, from, handler));
    if (block.exit == ir::Exit::Return && block.operand.items().count() != 0) has_results = true;
    if (block.exit == ir::Exit::Switch)
      mistakes.attempt([&] { std::ignore = outline.cases(block, 64); }, &outline.id(from));
  }
  mistakes.finish();
  graph.set_entry(outline.entry);
  graph.set_has_results(has_results);
}

std::string write_plan(const FunctionSource& source, const Outline& outline, const Graph& graph,
                       const Plan& plan) {
  JsonList head;
  head.add_string("name", source.label)
      .add_number("dispatchers", plan.dispatchers)
      .add_number("copied_blocks", plan.copied_blocks);
  std::string text = "  {" + head.inside() + ", \"steps\": [";
  constexpr std::size_t kUsualStepBytes = 56;  // growing would hold the text twice
  text.reserve(text.size() + kUsualStepBytes * plan.steps.size() + 16 * plan.tables.size());
  for (const Step& step : plan.steps) {
    text += &step == plan.steps.data() ? "\n    " : ",\n    ";
    append_step(text, step, outline, graph, plan);
  }
  text += "\n  ]}";
  return text;
}

}  // namespace reloop::formats
