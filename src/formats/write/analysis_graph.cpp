#include <algorithm>

#include "formats/write/analysis.h"
#include "graph/loops.h"
#include "support/failure.h"

namespace reloop::formats {
namespace {

using graph::LoopId;
using graph::Node;

Listing::Names labels_of(const NamedGraph& function, std::span<const Node> nodes) {
  Listing::Names names;
  for (const Node node : nodes) names.push_back(function.labels[node]);
  return names;
}

graph::Order begin_graph(Listing& listing, const NamedGraph& function, std::string_view items) {
  graph::Order order;
  order.compute(function.graph, function.entry);
  Listing::Names unreachable;
  for (Node node = 0; node < function.graph.size(); ++node) {
    if (!order.reaches(node)) unreachable.push_back(function.labels[node]);
  }
  listing.begin_function(function.name, items, unreachable);
  return order;
}

class LoopLister {
 public:
  LoopLister(Listing& listing, const NamedGraph& function)
      : listing_(listing), function_(function), order_(begin_graph(listing, function, "loops")) {
    dominators_.compute(function.graph, order_);
    loops_.compute(function.graph, order_, dominators_);
    facts_.resize(loops_.size());
    for (const Node node : order_.nodes()) {
      number_loops_around(node);
      facts_[loops_.loop_of(node)].blocks.push_back(node);
    }
    for (const Node from : order_.nodes()) {
      for (const Node to : function.graph.successors(from)) add_edge(from, to);
    }
  }

  void write() const {
    for (const LoopId loop : listed_) {
      const Facts& facts = facts_[loop];
      const LoopId parent = loops_.parent(loop);
      listing_.begin_item(facts.id);
      listing_.add_name("parent",
                        parent == graph::LoopForest::kRoot ? std::nullopt : std::optional(facts_[parent].id));
      listing_.add_number("depth", loops_.depth(loop));
      listing_.add_names("entries", labels_of(function_, entries(loop)));
      listing_.add_names("blocks", labels_of(function_, facts.blocks));
      listing_.add_edges("entry_edges", label(facts.entry_edges));
      listing_.add_edges("back_edges", label(facts.back_edges));
      listing_.add_edges("exits", label(facts.exits));
      if (!loops_.is_natural(loop)) listing_.add_sentence("irreducible", explain(loop));
    }
  }

 private:
  using Edges = std::vector<std::pair<Node, Node>>;

  struct Facts {
    std::string id;
    std::vector<Node> blocks;
    Edges entry_edges;
    Edges back_edges;
    Edges exits;
  };

  // Outer loops come first, and otherwise loops follow their first blocks.
  void number_loops_around(Node node) {
    const std::size_t first = listed_.size();
    for (LoopId loop = loops_.loop_of(node); loop != graph::LoopForest::kRoot && facts_[loop].id.empty();
         loop = loops_.parent(loop)) {
      listed_.push_back(loop);
    }
    std::reverse(listed_.begin() + first, listed_.end());
    for (std::size_t i = first; i < listed_.size(); ++i)
      facts_[listed_[i]].id = "loop " + std::to_string(i + 1);
  }

  void add_edge(Node from, Node to) {
    const LoopId both = loops_.tree().common_ancestor(loops_.loop_of(from), loops_.loop_of(to));
    LoopId left = loops_.loop_of(from);
    if (left != both) facts_[left].exits.emplace_back(from, to);
    // Listing an edge with each of a thousand loops that it leaves would be quadratic.
    constexpr std::uint32_t kMostLevels = 16;
    while (left != both && loops_.parent(left) != both) {
      left = loops_.tree().ancestor_at(loops_.parent(left), loops_.depth(both) + kMostLevels);
      facts_[left].exits.emplace_back(from, to);
    }
    for (LoopId loop = loops_.loop_of(to); loop != both; loop = loops_.parent(loop))
      facts_[loop].entry_edges.emplace_back(from, to);
    if (order_.retreats(from, to)) facts_[both].back_edges.emplace_back(from, to);
  }

  [[nodiscard]] Listing::Edges label(const Edges& edges) const {
    Listing::Edges named;
    for (const auto& [from, to] : edges) named.emplace_back(function_.labels[from], function_.labels[to]);
    return named;
  }

  // The forest's headers of an irreducible loop include joins that only other headers lead to.
  [[nodiscard]] std::vector<Node> entries(LoopId loop) const {
    if (loops_.is_natural(loop)) return {loops_.headers(loop).front()};
    std::vector<Node> nodes;
    for (const auto& edge : facts_[loop].entry_edges) nodes.push_back(edge.second);
    std::sort(nodes.begin(), nodes.end(),
              [&](Node a, Node b) { return order_.position(a) < order_.position(b); });
    nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
    return nodes;
  }

  // Two edges that enter at different blocks.
  [[nodiscard]] std::string explain(LoopId loop) const {
    const Edges& edges = facts_[loop].entry_edges;
    const auto other = std::find_if(edges.begin(), edges.end(),
                                    [&](const auto& edge) { return edge.second != edges[0].second; });
    const auto describe = [&](const auto& edge) {
      return "at " + quote(function_.labels[edge.second]) + " from " + quote(function_.labels[edge.first]);
    };
    return "it is entered " + describe(edges[0]) + " and " + describe(*other) +
           ", so no block of it dominates the rest";
  }

  Listing& listing_;
  const NamedGraph& function_;
  graph::Order order_;
  graph::Dominators dominators_;
  graph::LoopForest loops_;
  std::vector<Facts> facts_;
  std::vector<LoopId> listed_;
};

}  // namespace

void list_order(Listing& listing, const NamedGraph& function) {
  const graph::Order order = begin_graph(listing, function, "blocks");
  graph::Predecessors predecessors;
  graph::find_predecessors(function.graph, order, predecessors);
  for (const Node node : order.nodes()) {
    listing.begin_item(function.labels[node]);
    listing.add_number("position", order.position(node));
    listing.add_names("predecessors", labels_of(function, predecessors[node]));
    listing.add_names("successors", labels_of(function, function.graph.successors(node)));
  }
}

void list_dominators(Listing& listing, const NamedGraph& function) {
  const graph::Order order = begin_graph(listing, function, "blocks");
  graph::Dominators dominators;
  dominators.compute(function.graph, order);
  Buckets<Node> children;
  children.fill(function.graph.size(), [&](const auto& add) {
    for (const Node node : order.nodes().subspan(1)) add(dominators.immediate(node), node);
  });
  for (const Node node : order.nodes()) {
    listing.begin_item(function.labels[node]);
    listing.add_name("idom", node == function.entry
                                 ? std::nullopt
                                 : std::optional(function.labels[dominators.immediate(node)]));
    listing.add_number("depth", dominators.tree().depth(node));
    listing.add_names("children", labels_of(function, children[node]));
  }
}

void list_loops(Listing& listing, const NamedGraph& function) { LoopLister(listing, function).write(); }

}  // namespace reloop::formats
