// In an irreducible body, replaces switches with the same cases and targets by jumps to one. Threaded code
// then is a plain loop, and a jump takes one br_table, not its own and a dispatcher's.

#include <algorithm>
#include <map>

#include "passes/helpers/irreducible_loops.h"
#include "passes/helpers/queries.h"
#include "passes/helpers/tails.h"
#include "passes/passes.h"

namespace reloop::passes {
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
    for (const ir::Case& one : block.cases) key.insert(key.end(), {one.value, one.edge});
    groups[std::move(key)].push_back(id);
  }
  std::erase_if(groups, [](const auto& group) { return group.second.size() < 2; });
  return groups;
}

// What the switches have in one place is a *column*. Each different column becomes a parameter, unless it is
// made in their common tail, such as the fetch of the next opcode. That moves along with the switch.
class SwitchSharer {
 public:
  SwitchSharer(const ir::TypeStore& types, Editor& edit, const Tails& tails,
               std::span<const BlockId> switches)
      : types_(types),
        edit_(edit),
        body_(edit.body()),
        tails_(tails),
        switches_(switches),
        first_(switches[0]) {}

  bool run() {
    ir::Ending shared = body_.blocks[first_];
    measure_tail();
    std::vector<Value> operands;  // of the tail, last instruction first
    for (std::uint32_t depth = 1; depth <= length_; ++depth) {
      for (std::uint32_t i = 0; i < tails_.column_count(first_, depth); ++i) {
        const Column column = operand_column(depth, i);
        operands.push_back(merge(column, body_[column[0]].variable));
      }
    }
    shared.operands = {merge(operand_column(0, 0), kNone)};
    std::size_t most_args = 0;
    for (std::size_t e = 0; e < shared.edges.size(); ++e) {
      ir::Edge& edge = shared.edges[e];
      most_args = std::max(most_args, edge.args.size());
      for (const BlockId id : switches_)
        edge.weight = std::max(edge.weight, body_.blocks[id].edges[e].weight);
      for (std::size_t i = 0; i < edge.args.size(); ++i)
        edge.args[i] = merge(argument_column(e, i), body_[body_.blocks[edge.to].params[i]].variable);
    }
    // Each switch must assign all the parameters, so those that pass very different things stay apart.
    if (params_.size() > 2 * most_args + 4) return false;
    const BlockId block = edit_.add_block();
    tails_.merge_positions(edit_, switches_, length_);
    shared.position = body_.blocks[first_].position;
    move_tail(block, operands);
    edit_.set_ending(block, std::move(shared));
    jump_to(block);
    return true;
  }

 private:
  using Column = std::vector<Value>;

  template <class Read>
  [[nodiscard]] Column column_of(const Read& read) const {
    Column column(switches_.size());
    std::transform(switches_.begin(), switches_.end(), column.begin(), read);
    return column;
  }
  [[nodiscard]] Column operand_column(std::uint32_t depth, std::uint32_t index) const {
    return column_of([&](BlockId id) { return tails_.operand(id, depth, index); });
  }
  [[nodiscard]] Column argument_column(std::size_t edge, std::size_t index) const {
    return column_of([&](BlockId id) { return body_.blocks[id].edges[edge].args[index]; });
  }
  static bool is_uniform(const Column& column) {
    return std::equal(column.begin() + 1, column.end(), column.begin());
  }

  void measure_tail() {
    length_ = size_of(body_.blocks[first_].code);
    stop_before_mixed(operand_column(0, 0));
    const ir::EdgeList& edges = body_.blocks[first_].edges;
    for (std::size_t e = 0; e < edges.size(); ++e) {
      for (std::size_t i = 0; i < edges[e].args.size(); ++i) stop_before_mixed(argument_column(e, i));
    }
    for (std::uint32_t depth = 1; depth <= length_; ++depth) {
      if (!agree_at(depth)) length_ = depth - 1;
    }
  }

  bool agree_at(std::uint32_t depth) {
    const auto agrees = [&](BlockId id) {
      return tails_.reaches(id, depth) && tails_.agree(first_, id, depth);
    };
    if (!std::all_of(switches_.begin(), switches_.end(), agrees)) return false;
    for (std::uint32_t i = 0; i < tails_.column_count(first_, depth); ++i) {
      const Column column = operand_column(depth, i);
      // A constant is cheaper where it is than as an argument.
      const auto is_constant = [&](Value value) { return body_.is_constant(value); };
      if (!is_uniform(column) && std::any_of(column.begin(), column.end(), is_constant)) return false;
      stop_before_mixed(column);
    }
    return true;
  }

  // The tail may make a column only if it makes all of it, in one place.
  void stop_before_mixed(const Column& column) {
    const std::uint32_t first_depth = tails_.depth_in(first_, column[0]);
    for (std::size_t i = 1; i < column.size(); ++i) {
      const std::uint32_t depth = tails_.depth_in(switches_[i], column[i]);
      if (depth != first_depth) length_ = std::min({length_, depth - 1, first_depth - 1});
    }
  }

  Value merge(const Column& column, std::uint32_t variable) {
    if (is_uniform(column) || tails_.depth_in(first_, column[0]) <= length_) return column[0];
    const auto [found, is_new] = params_.try_emplace(column);
    if (is_new) found->second = edit_.make_param(common_type(types_, body_, column), variable);
    return found->second;
  }

  // The first block gives its instructions to the shared one.
  void move_tail(BlockId shared, std::span<const Value> operands) {
    auto operand = operands.begin();
    for (std::uint32_t depth = 1; depth <= length_; ++depth)
      edit_.map_operands(tails_.inst(first_, depth), [&](Value) { return *operand++; });
    edit_.move_code(first_, body_.blocks[first_].code.size() - length_, shared);
    for (const BlockId id : switches_.subspan(1))
      edit_.truncate_code(id, body_.blocks[id].code.size() - length_);
  }

  void jump_to(BlockId shared) {
    std::vector<ir::Edge> jumps(switches_.size(), {shared});
    for (const auto& [values, param] : params_) {
      edit_.add_param(shared, param);
      for (std::size_t i = 0; i < switches_.size(); ++i) jumps[i].args.push_back(values[i]);
    }
    for (std::size_t i = 0; i < switches_.size(); ++i) edit_.set_goto(switches_[i], std::move(jumps[i]));
  }

  const ir::TypeStore& types_;
  Editor& edit_;
  const ir::Body& body_;
  const Tails& tails_;
  std::span<const BlockId> switches_;
  BlockId first_;
  std::uint32_t length_ = 0;  // of the common tail
  std::map<Column, Value> params_;
};

}  // namespace

void share_switches(const FunctionContext& context) {
  if (!context.lowering->may_dispatch() || context.module.debugging == ir::Debugging::Steps) return;
  const ir::Body& body = context.body;
  const auto groups = group_switches(body);
  if (groups.empty()) return;
  const std::vector<graph::LoopId> headed = find_irreducible_headers(context);
  std::optional<Tails> tails;

  for (const auto& [key, switches] : groups) {
    const ir::EdgeList& edges = body.blocks[switches[0]].edges;
    const auto enters_loop = [&](const ir::Edge& edge) { return headed[edge.to] != kNone; };
    if (std::none_of(edges.begin(), edges.end(), enters_loop)) continue;
    if (!tails) tails.emplace(body);
    if (SwitchSharer(context.module.types, context.edit, *tails, switches).run())
      ++context.lowering->dispatchers;
  }
}

}  // namespace reloop::passes
