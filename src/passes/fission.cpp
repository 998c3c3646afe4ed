// Splits an innermost loop into several that take the same turns, one after the other.
//
// A value is *shared* if a branch depends on it, or if it depends on nothing else in the loop: each part that
// needs it computes it again. The other values fall into groups, joined by use and definition. All that
// writes, traps or reads what the loop writes is one group, which goes into the first part, so effects keep
// their order and an endless loop loses none. Only in a counted loop that does nothing but load may loads go
// elsewhere: if any of them traps, one still will, and nothing can tell which.
#include "passes/helpers/counted_loop.h"
#include "passes/helpers/effects.h"
#include "passes/helpers/queries.h"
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
        edit_(context.edit),
        cfg_(context.analyses.cfg()),
        loops_(context.analyses.loops()),
        regions_(body_, context.analyses, Regions::Kind::Innermost),
        copier_(body_),
        node_of_(body_.value_count()) {}

  void run() {
    for (LoopId loop = 1; loop < loops_.size(); ++loop) {
      if (!regions_.has(loop)) continue;
      const char* obstacle = loops_.is_natural(loop) ? try_to_split(loop) : kSeveralEntries;
      if (obstacle != nullptr) context_.remark(loops_.headers(loop).front(), obstacle);
    }
    remove_unneeded();
  }

 private:
  struct Node {
    std::uint32_t leader = 0;  // union-find; the earliest value of a group leads it
    ir::Effects effects;
    bool is_shared = false;
    Parts parts = 0;
    std::uint32_t carried = 0;  // how many parameters of the header are in the group that it leads
  };

  const char* try_to_split(LoopId loop) {
    region_ = regions_.describe(loop);
    if (region_.has_handlers) return "not split: it has handlers";
    if (region_.exits.empty()) return "not split: it never ends";
    const HeaderEdges edges(cfg_, loops_, loop);
    build_dependences();
    if (!find_shared_values()) return "not split: its branches depend on what it writes";
    const bool only_loads = writes_.empty() && !has_other_traps_;
    find_groups(only_loads && is_counted(body_, regions_, region_, edges));
    const std::uint32_t parts = assign_parts();
    if (parts == 1) return "not split: its values, stores and traps all depend on each other";
    if (!Regions::can_afford_copy(region_)) return "not split: too many values leave it";
    context_.remark(edges.header, "split into " + std::to_string(parts) + " loops");
    split(edges, parts);
    return nullptr;
  }

  [[nodiscard]] std::uint32_t node_of(Value value) const { return node_of_[body_.producer(value)]; }

  // Lists for each of the region's values those that it reads.
  void build_dependences() {
    nodes_.assign(region_.values.size(), {});
    writes_ = {};
    has_other_traps_ = false;
    for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
      const Value value = region_.values[node];
      node_of_[value] = nodes_[node].leader = node;
      nodes_[node].effects = effects_of(context_.module, body_, value);
      writes_ |= nodes_[node].effects.writes;
      if (reads_shared_memory(context_.module, body_[value]))
        writes_.add(State::Memory);  // Another thread may.
      has_other_traps_ |= nodes_[node].effects.trap == Trap::Otherwise;
    }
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
    return node.effects.writes.empty() && !node.effects.allocates && !node.effects.reads.meets(writes_);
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
    a = leader(a);
    b = leader(b);
    nodes_[std::max(a, b)].leader = std::min(a, b);
  }

  void find_groups(bool loads_may_move) {
    pinned_ = kNone;
    for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
      const bool is_pinned =
          !can_repeat(nodes_[node]) || (nodes_[node].effects.must_run() && !loads_may_move);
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
      if (!nodes_[node].is_shared) {
        ++nodes_[leader(node)].carried;
        ++grouped_;
      }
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
      if (filled > 0 && filled + carried > share && part + 1 < wanted) {
        ++part;
        filled = 0;
      }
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

  // The loop's own blocks become the last part, and keep its exits.
  void split(const HeaderEdges& edges, std::uint32_t parts) {
    BlockId before = edit_.split_edges(edges.entering);
    const ir::Edge entry = body_.blocks[before].edges[0];
    const Parts last = 1U << (parts - 1);
    std::vector<Value> outputs;
    for (Parts part = 1; part != last; part <<= 1) {
      outputs.clear();
      for (const Value output : region_.outputs) {
        const Parts makers = nodes_[node_of(output)].parts;
        if ((makers & part) != 0 && makers < 2 * part) outputs.push_back(output);
      }
      copier_.start(edit_);
      const BlockId after = regions_.copy(region_, outputs, false, copier_, edit_);
      for (std::size_t i = 0; i < outputs.size(); ++i)
        edit_.replace(outputs[i], body_.blocks[after].params[i]);
      drop_unneeded(part, true);
      edit_.redirect({before, 0}, copier_[edges.header]);
      edit_.set_goto(after, entry);
      before = after;
    }
    drop_unneeded(last, false);
  }

  void drop_unneeded(Parts part, bool in_copy) {
    for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
      const Value value = in_copy ? copier_[region_.values[node]] : region_.values[node];
      if ((nodes_[node].parts & part) == 0) unneeded_.push_back(value);
    }
  }

  // Only what goes with them reads these values.
  void remove_unneeded() {
    if (unneeded_.empty()) return;
    ValueMap<bool> goes(body_.value_count());
    for (const Value value : unneeded_) goes[value] = true;
    const auto is_doomed = [&](Value value) { return goes[value]; };
    edit_.remove_params_if(is_doomed);
    for (BlockId id = 0; id < body_.blocks.size(); ++id) edit_.remove_code_if(id, is_doomed);
  }

  const FunctionContext& context_;
  const ir::Body& body_;
  Editor& edit_;
  const ir::Cfg& cfg_;
  const graph::LoopForest& loops_;
  Regions regions_;
  ir::BlockCopier copier_;
  std::vector<Value> unneeded_;
  ValueMap<std::uint32_t> node_of_;

  // Of the loop at hand.
  Region region_;
  std::vector<Node> nodes_;  // for each of region_.values
  Buckets<std::uint32_t> reads_;
  std::vector<std::uint32_t> pending_;
  ir::States writes_;
  bool has_other_traps_ = false;
  std::uint32_t pinned_ = kNone;  // a node of the group with the effects
  Pressure total_;                // of the header's parameters
  std::uint32_t grouped_ = 0;     // how many of those are not shared
};

}  // namespace

void split_loops(const FunctionContext& context) {
  if (context.analyses.dominators().has_cycles()) LoopSplitter(context).run();
}

}  // namespace reloop::passes
