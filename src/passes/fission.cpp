// Splits an innermost loop into several that take the same turns, one after the other.
//
// A value is *shared* if a branch depends on it, or if it depends on nothing else in the loop: each part that
// needs it computes it again. The other values fall into groups, joined by use and definition. All that
// writes, traps or reads what the loop writes is one group, which goes into the first part, so effects keep
// their order and an endless loop loses none. Only in a counted loop that does nothing but load may loads go
// elsewhere: if any of them traps, one still will, and nothing can tell which.
#include <bit>

#include "passes/helpers/counted_loop.h"
#include "passes/helpers/edit.h"
#include "passes/helpers/effects.h"
#include "passes/passes.h"

namespace reloop::passes {
namespace {

// What the parts of one loop need is a bit mask, and this is also the budget for growth.
using Parts = std::uint8_t;
constexpr std::uint32_t kMostParts = 8;

class LoopSplitter {
 public:
  explicit LoopSplitter(const FunctionContext& context)
      : context_(context),
        body_(context.body),
        regions_(body_, context.analyses, Regions::Kind::Innermost),
        copier_(body_),
        node_of_(body_.value_count()) {}

  Changed run() {
    const graph::LoopForest& loops = context_.analyses.loops();
    for (LoopId loop = 1; loop < loops.size(); ++loop) {
      if (!regions_.has(loop)) continue;
      const char* obstacle = loops.is_natural(loop) ? try_to_split(loop) : kSeveralEntries;
      if (obstacle != nullptr) context_.remark(loops.headers(loop).front(), obstacle);
    }
    return substitution_.apply(body_) ? Changed::Graph : Changed::Nothing;
  }

 private:
  struct Node {
    std::uint32_t leader = 0;  // union-find; the earliest value of a group leads it
    ir::Effects effects = 0;
    bool is_shared = false;
    Parts parts = 0;
    std::uint32_t carried = 0;  // how many parameters of the header are in the group that it leads
  };

  const char* try_to_split(LoopId loop) {
    region_ = regions_.describe(loop);
    if (region_.exits.empty()) return "not split: it never ends";
    const HeaderEdges edges(context_.analyses, loop);
    build_dependences();
    if (!find_shared_values()) return "not split: its branches depend on what it writes";
    const bool only_loads = (effects_ & ir::kWrites) == 0 && !has_other_traps_;
    find_groups(only_loads && is_counted(context_, regions_, region_, edges));
    const std::uint32_t parts = assign_parts();
    if (parts == 1) return "not split: its values, stores and traps all depend on each other";
    if (!Regions::can_afford_copy(region_)) return "not split: too many values leave it";
    if (context_.goal == Goal::Speed && !is_profitable(parts))
      return "not split: it reads too few arrays to gain";
    context_.remark(edges.header, "split into " + std::to_string(parts) + " loops");
    split(edges, parts);
    return nullptr;
  }

  [[nodiscard]] std::uint32_t node_of(Value value) const { return node_of_[body_.producer(value)]; }

  // Lists for each of the region's values those that it reads.
  void build_dependences() {
    nodes_.assign(region_.values.size(), {});
    effects_ = 0;
    has_other_traps_ = false;
    for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
      const Value value = region_.values[node];
      node_of_[value] = nodes_[node].leader = node;
      effects_ |= nodes_[node].effects = effects_of(context_.module, body_, value);
      has_other_traps_ |= (nodes_[node].effects & (ir::kTraps | ir::kReadsMemory)) == ir::kTraps;
    }
    if (!context_.module.memories.empty() && context_.module.memories[0].is_shared)
      effects_ |= ir::kWritesMemory;  // another thread may
    reads_.fill(size_of(nodes_), [&](const auto& add) {
      const auto note = [&](Value reader, Value value) {
        if (regions_.makes(region_.loop, value)) add(node_of_[reader], node_of(value));
      };
      for (const BlockId id : region_.blocks) {
        for (const Value inst : body_.blocks[id].code) {
          for (const Value operand : body_.operands(inst)) note(inst, operand);
        }
        for (const ir::Edge& edge : body_.blocks[id].edges) {
          if (!regions_.holds(region_.loop, edge.to)) continue;
          for (std::size_t i = 0; i < edge.args.size(); ++i)
            note(body_.blocks[edge.to].params[i], edge.args[i]);
        }
      }
    });
  }

  [[nodiscard]] bool can_repeat(const Node& node) const {
    return (node.effects & (ir::kWrites | ir::reads_changed_by(effects_))) == 0;
  }

  // Gives `parts` to a node and to all that it depends on.
  void need(std::uint32_t root, Parts parts) {
    pending_.push_back(root);
    while (!pending_.empty()) {
      const std::uint32_t node = pending_.back();
      pending_.pop_back();
      if ((nodes_[node].parts & parts) == parts) continue;
      nodes_[node].parts |= parts;
      pending_.insert(pending_.end(), reads_[node].begin(), reads_[node].end());
    }
  }

  // Returns whether the loop's control can run again.
  bool find_shared_values() {
    for (const BlockId id : region_.blocks) {
      for (const Value operand : body_.blocks[id].operands) {
        if (regions_.makes(region_.loop, operand)) need(node_of(operand), UINT8_MAX);
      }
    }
    for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
      Node& at = nodes_[node];
      if (at.parts != 0 && !can_repeat(at)) return false;
      const bool is_derived = body_[region_.values[node]].op != Op::Param && can_repeat(at) &&
                              std::all_of(reads_[node].begin(), reads_[node].end(),
                                          [this](std::uint32_t read) { return nodes_[read].is_shared; });
      at.is_shared = at.parts != 0 || is_derived;
    }
    return true;
  }

  std::uint32_t leader(std::uint32_t node) {
    while (nodes_[node].leader != node) node = nodes_[node].leader = nodes_[nodes_[node].leader].leader;
    return node;
  }

  void join(std::uint32_t a, std::uint32_t b) {
    a = leader(a), b = leader(b);
    nodes_[std::max(a, b)].leader = std::min(a, b);
  }

  void find_groups(bool loads_may_move) {
    pinned_ = kNone;
    for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
      const bool is_pinned = !can_repeat(nodes_[node]) || (must_run(nodes_[node].effects) && !loads_may_move);
      if (is_pinned) need(node, 1);
      if (nodes_[node].is_shared) continue;
      if (is_pinned) join(node, pinned_ = std::min(pinned_, node));
      for (const std::uint32_t read : reads_[node]) {
        if (!nodes_[read].is_shared) join(node, read);
      }
    }
    total_ = {};
    grouped_ = 0;
    for (const Value param : body_.blocks[region_.blocks.front()].params) {
      const std::uint32_t node = node_of_[param];
      if (!nodes_[node].is_shared) ++nodes_[leader(node)].carried, ++grouped_;
      ++total_[body_[param].type];
    }
  }

  // Deals the groups out to two parts, or to as many as it takes to fit the registers. Returns how many.
  std::uint32_t assign_parts() {
    // Values that live within one turn need registers too.
    constexpr std::uint32_t kCarriedPerPart = kRegisters - 3;
    const std::uint32_t wanted =
        std::clamp((total_.highest() + kCarriedPerPart - 1) / kCarriedPerPart, 2U, kMostParts);
    const std::uint32_t share = (grouped_ + wanted - 1) / wanted;
    std::vector<Parts> part_of(nodes_.size(), 1);
    std::uint32_t part = 0;
    const std::uint32_t first = pinned_ == kNone ? kNone : leader(pinned_);
    std::uint32_t filled = first == kNone ? 0 : nodes_[first].carried + 1;
    for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
      const std::uint32_t carried = nodes_[node].carried;
      if (node == first || carried == 0) continue;
      if (filled > 0 && filled + carried > share && part + 1 < wanted) ++part, filled = 0;
      filled += carried;
      part_of[node] = 1U << part;
    }
    for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
      if (!nodes_[node].is_shared) need(node, part_of[leader(node)]);
    }
    for (std::uint32_t node = size_of(nodes_); node-- > 0;) {
      if (nodes_[node].parts == 0) need(node, 1U << part);
    }
    return part + 1;
  }

  // Saved spills alone do not pay for the repeated control. Fewer arrays at a time do: a cache and its
  // prefetcher can follow only so many.
  [[nodiscard]] bool is_profitable(std::uint32_t parts) const {
    constexpr int kPageBits = 12;
    std::vector<std::uint64_t> arrays;
    std::size_t repeats = (parts - 1) * region_.blocks.size();
    for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
      const int copies = std::popcount(nodes_[node].parts & ((1U << parts) - 1));
      repeats += copies - 1;
      std::optional<Place> place = place_of(body_, region_.values[node]);
      if (copies > 1 || !place || place->base == Value::None || !regions_.makes(region_.loop, place->base))
        continue;
      if (const auto sum = body_.operands(place->base);
          body_[place->base].op == Op::I32Add && body_.is_constant(sum[1]))
        place->base = sum[0], place->start += body_[sum[1]].index();
      arrays.push_back(std::uint64_t{index_of(place->base)} << 32 | place->start >> kPageBits);
    }
    std::sort(arrays.begin(), arrays.end());
    arrays.erase(std::unique(arrays.begin(), arrays.end()), arrays.end());
    return (effects_ & ir::kWrites) == 0 && total_.highest() > kRegisters && arrays.size() > kRegisters &&
           2 * repeats < nodes_.size();
  }

  // The loop's own blocks become the last part, and keep its exits.
  void split(const HeaderEdges& edges, std::uint32_t parts) {
    BlockId before = funnel(body_, edges.entering);
    const ir::Edge entry = body_.blocks[before].edges[0];
    const Parts last = 1U << (parts - 1);
    std::vector<Value> outputs;
    for (Parts part = 1; part != last; part <<= 1) {
      outputs.clear();
      for (const Value output : region_.outputs) {
        const Parts makers = nodes_[node_of(output)].parts;
        if ((makers & part) != 0 && makers < 2 * part) outputs.push_back(output);
      }
      copier_.start(body_);
      const BlockId after = regions_.copy(region_, outputs, false, copier_, body_);
      for (std::size_t i = 0; i < outputs.size(); ++i)
        substitution_.replace(outputs[i], body_.blocks[after].params[i]);
      drop_unneeded(part, true);
      body_.blocks[before].edges[0].to = copier_[edges.header];
      body_.blocks[before = after].set_goto(entry);
    }
    drop_unneeded(last, false);
  }

  void drop_unneeded(Parts part, bool in_copy) {
    for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
      const Value value = in_copy ? copier_[region_.values[node]] : region_.values[node];
      if ((nodes_[node].parts & part) == 0 && !substitution_.replaces(value))
        substitution_.replace(value, body_.constant(Type::I32, 0));  // only what is dropped too reads it
    }
  }

  const FunctionContext& context_;
  ir::Body& body_;
  Regions regions_;
  BlockCopier copier_;
  Substitution substitution_;
  ValueMap<std::uint32_t> node_of_;

  // Of the loop at hand.
  Region region_;
  std::vector<Node> nodes_;  // for each of region_.values
  Buckets<std::uint32_t> reads_;
  std::vector<std::uint32_t> pending_;
  ir::Effects effects_ = 0;
  bool has_other_traps_ = false;
  std::uint32_t pinned_ = kNone;  // a node of the group with the effects
  Pressure total_;                // of the header's parameters
  std::uint32_t grouped_ = 0;     // how many of those are not shared
};

}  // namespace

Changed split_loops(const FunctionContext& context) {
  if (!context.analyses.dominators().has_cycles()) return Changed::Nothing;
  const auto is_crowded = [](const ir::Block& block) { return block.params.size() > kRegisters; };
  const bool only_if_crowded = context.goal == Goal::Speed && context.remarks == nullptr;
  if (only_if_crowded && std::none_of(context.body.blocks.begin(), context.body.blocks.end(), is_crowded))
    return Changed::Nothing;
  return LoopSplitter(context).run();
}

}  // namespace reloop::passes
