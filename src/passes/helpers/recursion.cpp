#include "passes/helpers/recursion.h"

#include <algorithm>

#include "graph/components.h"
#include "passes/helpers/functions.h"

namespace reloop::passes {
namespace {

// The functions that can be reached without a direct call.
struct Entrances {
  std::vector<std::uint32_t> referenced;
  std::vector<std::uint32_t> exported;
  bool host_has_table = false;

  explicit Entrances(const ModuleContext& context) {
    ir::Module& module = context.module;
    for (const ir::TableDecl& table : module.tables) host_has_table |= table.import.has_value();
    for (const ir::Export& entry : module.exports) {
      host_has_table |= entry.kind == ir::EntityKind::Table;
      if (entry.kind == ir::EntityKind::Function) exported.push_back(entry.index);
    }
    for_each_declared_function_index(module, [&](std::uint32_t function, const ir::ElementSegment* segment) {
      (segment != nullptr ? referenced : exported).push_back(function);
    });
    for (std::uint32_t function = 0; function < module.functions.size(); ++function) {
      for_each_function_index(context, function, [&](std::uint32_t other, bool is_call) {
        if (!is_call) referenced.push_back(other);
      });
    }
  }
};

// Whether each function lies on a cycle of calls. Two more nodes stand for all tables, and for the host.
std::vector<bool> find_cycles(const ModuleContext& context, const Entrances& entrances, bool through_host) {
  const std::uint32_t count = size_of(context.module.functions);
  const std::uint32_t tables = count;
  const std::uint32_t host = count + 1;
  graph::Digraph calls;
  for (std::uint32_t function = 0; function < count; ++function) {
    calls.add_node();
    if (through_host && context.module.functions[function].import) calls.add_edge(host);
    for (const ir::Mention& mention : context.survey(function).mentions) {
      if (mention.is_direct_call()) calls.add_edge(mention.index);
      if (ir::info(mention.op).family == ir::Family::Call && mention.space == ir::Space::Type)
        calls.add_edge(tables);
    }
  }
  calls.add_node();
  for (const std::uint32_t function : entrances.referenced) calls.add_edge(function);
  if (entrances.host_has_table) calls.add_edge(host);  // it can put any function that it has into the table
  calls.add_node();
  for (const std::uint32_t function : entrances.exported) calls.add_edge(function);
  calls.add_edge(tables);

  const graph::Components components = graph::find_components(calls);
  std::vector<bool> is_on_cycle(count);
  for (std::uint32_t function = 0; function < count; ++function) {
    const std::span<const std::uint32_t> callees = calls.successors(function);
    is_on_cycle[function] = std::any_of(callees.begin(), callees.end(), [&](std::uint32_t callee) {
      return components.of[callee] == components.of[function];
    });
  }
  return is_on_cycle;
}

}  // namespace

void find_recursion(const ModuleContext& context) {
  // A turn through the host also takes its frames, of at least this many bytes.
  constexpr std::uint32_t kHostFrameBytes = 256;
  const Entrances entrances(context);
  const std::vector<bool> recurses_alone = find_cycles(context, entrances, false);
  const std::vector<bool> may_recurse = find_cycles(context, entrances, true);
  for (std::uint32_t function = 0; function < may_recurse.size(); ++function) {
    if (!may_recurse[function] || context.body(function).blocks.empty()) continue;
    context.memos[function].turn_bytes = kEmptyFrameBytes + (recurses_alone[function] ? 0 : kHostFrameBytes);
  }
}

// A frame may grow by half. That leaves a margin for the errors of the estimate, before a recursion would
// lose half its depth.
void set_frame_budget(const ir::Body& body, Analyses& analyses, BodyMemo& memo) {
  if (!memo.turn_bytes) return;
  const std::uint32_t bytes = Frame(body, analyses.cfg()).bytes();
  memo.frame = FrameBudget(bytes, (*memo.turn_bytes + bytes) / 2);
  memo.turn_bytes.reset();
}

}  // namespace reloop::passes
