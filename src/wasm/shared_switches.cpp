#include "wasm/shared_switches.h"

#include <algorithm>
#include <map>

#include "graph/loops.h"
#include "ir/cfg.h"

namespace reloop::wasm {
namespace {

// The switches, by their operand's type, their cases and their targets. Only groups of two or more.
std::map<std::vector<std::uint64_t>, std::vector<BlockId>> group_switches(const ir::Body& body) {
  std::map<std::vector<std::uint64_t>, std::vector<BlockId>> groups;
  for (BlockId id = 0; id < body.blocks.size(); ++id) {
    const ir::Block& block = body.blocks[id];
    if (block.exit != ir::Exit::Switch || block.edges.size() < 3) continue;
    std::vector<std::uint64_t> key{index_of(body[block.operands[0]].type), block.edges.size()};
    key.reserve(2 + block.edges.size() + 2 * block.cases.size());
    for (const ir::Edge& edge : block.edges) key.push_back(edge.to);
    for (const ir::Case& one : block.cases) key.push_back(one.value), key.push_back(one.edge);
    groups[std::move(key)].push_back(id);
  }
  std::erase_if(groups, [](const auto& group) { return group.second.size() < 2; });
  return groups;
}

std::vector<bool> find_irreducible_headers(const ir::Body& body) {
  const ir::Cfg cfg(body);
  graph::Dominators dominators;
  dominators.compute(cfg.graph, cfg.order);
  std::vector<bool> is_header(body.blocks.size());
  if (dominators.reducible()) return is_header;
  graph::LoopForest loops;
  loops.compute(cfg.graph, cfg.order, dominators);
  for (graph::LoopId loop = 1; loop < loops.size(); ++loop) {
    if (loops.is_natural(loop)) continue;
    for (const BlockId header : loops.headers(loop)) is_header[header] = true;
  }
  return is_header;
}

// What the switches pass in one place is a *column*. Each different column becomes a parameter, and each
// switch must then assign them all, so switches that pass very different things stay apart.
bool share(ir::Body& body, std::span<const BlockId> switches) {
  ir::Block shared{ir::Exit::Switch};
  shared.edges = body.blocks[switches[0]].edges;
  std::map<std::vector<ir::Value>, ir::Value> params;
  std::vector<ir::Value> column(switches.size());
  const auto merge = [&](std::uint32_t variable, const auto& read) {
    std::transform(switches.begin(), switches.end(), column.begin(),
                   [&](BlockId id) { return read(body.blocks[id]); });
    if (std::equal(column.begin() + 1, column.end(), column.begin())) return column[0];
    const auto [found, is_new] = params.try_emplace(column);
    if (is_new)
      body[found->second = body.make(ir::Operation::of(ir::Op::Param), body[column[0]].type)].variable =
          variable;
    return found->second;
  };
  shared.operands = {merge(kNone, [](const ir::Block& block) { return block.operands[0]; })};
  std::size_t most_args = 0;
  for (std::size_t e = 0; e < shared.edges.size(); ++e) {
    ir::Edge& edge = shared.edges[e];
    most_args = std::max(most_args, edge.args.size());
    for (const BlockId id : switches) edge.weight = std::max(edge.weight, body.blocks[id].edges[e].weight);
    for (std::size_t i = 0; i < edge.args.size(); ++i) {
      edge.args[i] = merge(body[body.blocks[edge.to].params[i]].variable,
                           [&](const ir::Block& block) { return block.edges[e].args[i]; });
    }
  }
  if (params.size() > 2 * most_args + 4) return false;

  shared.cases = body.blocks[switches[0]].cases;
  for (const BlockId id : switches) body.blocks[id].set_goto({size_of(body.blocks)});
  for (const auto& [values, param] : params) {
    shared.params.push_back(param);
    for (std::size_t i = 0; i < switches.size(); ++i)
      body.blocks[switches[i]].edges[0].args.push_back(values[i]);
  }
  body.blocks.push_back(std::move(shared));
  return true;
}

}  // namespace

std::uint32_t share_equal_switches(ir::Body& body) {
  const auto groups = group_switches(body);
  if (groups.empty()) return 0;
  const std::vector<bool> is_header = find_irreducible_headers(body);
  std::uint32_t count = 0;
  for (const auto& [key, switches] : groups) {
    const ir::EdgeList& edges = body.blocks[switches[0]].edges;
    const bool enters_loop =
        std::any_of(edges.begin(), edges.end(), [&](const ir::Edge& edge) { return is_header[edge.to]; });
    if (enters_loop && share(body, switches)) ++count;
  }
  return count;
}

}  // namespace reloop::wasm
