#include "structure/flow_graph.h"

#include <algorithm>
#include <string>

#include "support/bits.h"
#include "support/buckets.h"
#include "support/failure.h"

namespace reloop::structure {
namespace {

// Leaves room in 32-bit ids for copies and for the steps of the plan.
constexpr std::size_t kMaxGraphSize = std::size_t{1} << 28;

[[noreturn]] void fail_at_block(BlockId block, std::string cause) {
  throw Failure(Error{.cause = std::move(cause), .block = std::to_string(block)});
}

[[noreturn]] void fail_at_edge(const Graph& client, const Graph::Edge& edge) {
  const std::string name = "edge " + std::to_string(&edge - client.edges().data());
  const auto missing = [](BlockId block) {
    return "block " + std::to_string(block) + ", which does not exist";
  };
  if (edge.from >= client.blocks().size()) fail(name + " leaves " + missing(edge.from));
  if (edge.to >= client.blocks().size()) fail_at_block(edge.from, name + " leads to " + missing(edge.to));
  fail_at_block(edge.from, name + " has a weight that is negative or not finite");
}

bool takes_edge_count(Terminator terminator, std::uint32_t count) {
  // From tables, since terminators follow no pattern that a branch could learn. The last row is for unknown
  // ones.
  static constexpr std::uint32_t kLeast[] = {1, 2, 1, 0, 0, kNone};
  static constexpr std::uint32_t kMore[] = {0, 0, kNone - 1, 0, 0, 0};
  const std::uint32_t row = std::min(index_of(terminator), 5U);
  return count - kLeast[row] <= kMore[row];
}

[[noreturn]] void fail_edge_count(BlockId block, Terminator terminator, std::uint32_t count) {
  if (terminator > Terminator::Unreachable) fail_at_block(block, "its terminator is of no known kind");
  constexpr const char* kRules[] = {"a Goto needs one edge", "an If needs two edges",
                                    "a Switch needs an edge", "a Return takes no edge",
                                    "an Unreachable takes no edge"};
  fail_at_block(block, kRules[index_of(terminator)] + (", but it has " + std::to_string(count)));
}

inline void check_edge(const Graph& client, const Graph::Edge& edge, std::uint32_t block_count) {
  // Floats that are finite and not negative are, but for -0, those below infinity in the order of their bits.
  constexpr std::uint32_t kInfinity = 0x7f80'0000;
  if (cast_bits<std::uint32_t>(edge.weight) >= kInfinity && edge.weight != 0) [[unlikely]]
    fail_at_edge(client, edge);
  if (edge.from >= block_count || edge.to >= block_count) [[unlikely]]
    fail_at_edge(client, edge);
}

Buckets<EdgeId> sort_edges(const Graph& client) {
  const auto edges = client.edges();
  for (const Graph::Edge& edge : edges) check_edge(client, edge, size_of(client.blocks()));
  Buckets<EdgeId> sorted;
  sorted.fill(size_of(client.blocks()), [&](const auto& add) {
    for (EdgeId id = 0; id < edges.size(); ++id) add(edges[id].from, id);
  });
  return sorted;
}

// Copies the edges in the order that `edge_at` gives, unless that is not by source. Of first_edge it sets
// only the ends of the blocks that have edges.
template <class EdgeAt>
bool load_edges(FlowGraph& flow, const Graph& client, const EdgeAt& edge_at) {
  const std::uint32_t block_count = size_of(client.blocks());
  const std::uint32_t count = size_of(client.edges());
  flow.graph.first_edge.assign(block_count + 1, 0);
  flow.graph.targets.resize(count);
  const Graph::Edge* const given = client.edges().data();
  std::uint32_t* const ends = flow.graph.first_edge.data() + 1;
  Node* const targets = flow.graph.targets.data();
  FlowEdge* const edges = flow.edges.take(count);
  EdgeId all_code = kNone;
  BlockId last = 0;
  for (std::uint32_t place = 0; place < count; ++place) {
    const EdgeId id = edge_at(place);
    const Graph::Edge& edge = given[id];
    check_edge(client, edge, block_count);
    const auto [from, to, has_code, weight] = edge;
    if (from < last) [[unlikely]]
      return false;
    last = from;
    const EdgeId code = id | (static_cast<EdgeId>(has_code) - 1);
    all_code &= code;
    ends[from] = place + 1;
    targets[place] = to;
    edges[place] = {code, kNone, weight, from};
  }
  flow.has_edge_code = all_code != kNone;
  return true;
}

void load_blocks(FlowGraph& flow, const Graph& client) {
  const auto blocks = client.blocks();
  FlowNode* const nodes = flow.nodes.take(blocks.size());
  std::uint32_t* const ends = flow.graph.first_edge.data() + 1;
  std::uint32_t first = 0;
  for (BlockId id = 0; id < blocks.size(); ++id) {
    const Graph::Block& block = blocks[id];
    const std::uint32_t end = ends[id] = std::max(ends[id], first);
    if (!takes_edge_count(block.terminator, end - first)) fail_edge_count(id, block.terminator, end - first);
    nodes[id] = {id, block.cost, 0, block.terminator, block.negate_cost};
    first = end;
  }
}

void load_tables(FlowGraph& flow, const Graph& client) {
  flow.tables.clear();
  for (const Graph::Table& table : client.tables()) {
    if (table.block >= flow.nodes.size() || flow.nodes[table.block].terminator != Terminator::Switch) {
      fail_at_block(table.block, "it has a table, but is no Switch");
    }
    for (const std::uint32_t edge : table.edges) {
      if (edge >= flow.graph.successors(table.block).size())
        fail_at_block(table.block, "its table names an edge that it lacks");
    }
    flow.tables.push_back(&table);
  }
  std::sort(flow.tables.begin(), flow.tables.end(), [](const Graph::Table* a, const Graph::Table* b) {
    return std::pair(a->block, a) < std::pair(b->block, b);
  });
}

void move_switch_code_to_pads(FlowGraph& flow, const Graph& client) {
  for (Node node = 0; node < client.blocks().size(); ++node) {
    if (flow.nodes[node].terminator != Terminator::Switch) continue;
    for (std::uint32_t edge = flow.first_edge(node); edge < flow.end_edge(node); ++edge) {
      if (flow.edges[edge].code == kNone) continue;
      const Node pad = flow.add_pad(flow.graph.targets[edge], {.code = flow.edges[edge].code});
      flow.graph.targets[edge] = pad;
      flow.edges[edge].code = kNone;
    }
  }
}

}  // namespace

void FlowGraph::load(const Graph& client) {
  const auto blocks = client.blocks();
  if (blocks.size() + client.edges().size() > kMaxGraphSize) fail("the graph has over 2^28 blocks and edges");
  if (blocks.empty()) fail("the graph has no blocks");
  if (client.entry() >= blocks.size())
    fail("the entry, block " + std::to_string(client.entry()) + ", does not exist");
  entry = client.entry();
  has_results = client.has_results();
  dispatchers = copied_blocks = 0;

  make_room(graph.first_edge, blocks.size() + 1);
  make_room(graph.targets, client.edges().size());
  // Most clients add edges block by block, and need no sorting.
  if (!load_edges(*this, client, [](std::uint32_t place) { return place; })) {
    const Buckets<EdgeId> sorted = sort_edges(client);
    load_edges(*this, client, [&](std::uint32_t place) { return sorted.items()[place]; });
  }
  load_blocks(*this, client);
  load_tables(*this, client);
  if (has_edge_code && uses_pads) move_switch_code_to_pads(*this, client);
}

Node FlowGraph::add_copy(Node original) {
  const Node copy = add_node(nodes[original]);
  for (std::uint32_t edge = first_edge(original), end = end_edge(original); edge < end; ++edge) {
    add_edge(graph.targets[edge], edges[edge]);
  }
  if (nodes[copy].block != kNone) ++copied_blocks;
  return copy;
}

const std::vector<std::uint32_t>* FlowGraph::table_of(Node node) const {
  if (nodes[node].terminator != Terminator::Switch) return nullptr;
  const BlockId block = nodes[node].block;
  const auto found = std::partition_point(tables.begin(), tables.end(),
                                          [&](const Graph::Table* table) { return table->block < block; });
  return found != tables.end() && (*found)->block == block ? &(*found)->edges : nullptr;
}

std::uint64_t FlowGraph::share_of_cost(std::span<const Node> some, float fraction) const {
  if (!(fraction > 0)) return 0;
  std::uint64_t cost = 0;
  for (const Node node : some) cost += nodes[node].cost;
  constexpr double kBoundless = 1e15;
  return static_cast<std::uint64_t>(
      std::min(std::min<double>(fraction, kBoundless) * static_cast<double>(cost), kBoundless));
}

}  // namespace reloop::structure
