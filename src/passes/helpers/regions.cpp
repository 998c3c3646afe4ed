#include "passes/helpers/regions.h"

#include "passes/helpers/queries.h"

namespace reloop::passes {

Regions::Regions(const ir::Body& body, Analyses& analyses, Kind kind)
    : body_(body),
      dominators_(analyses.dominators()),
      region_of_(body.blocks.size()),
      made_in_(find_defining_blocks(body)),
      is_output_(body.value_count()) {
  const graph::LoopForest& loops = analyses.loops();
  std::vector<LoopId> region(loops.size(), kNoLoop);
  for (LoopId loop = loops.size(); loop-- > 1;) {
    const LoopId parent = loops.parent(loop);
    region[loop] = kind == Kind::Outermost && parent != kNoLoop ? region[parent] : loop;
    if (kind == Kind::Innermost) region[parent] = kNoLoop;
  }
  blocks_.fill(loops.size(), [&](const auto& add) {
    for (const BlockId id : analyses.cfg().order.nodes()) add(region_of_[id] = region[loops.loop_of(id)], id);
  });
  find_outputs();
}

void Regions::find_outputs() {
  for (BlockId id = 0; id < body_.blocks.size(); ++id) {
    BlockId reader = id;
    const auto note = [&](Value value) { is_output_[value] |= makes(region_of_[reader], value) ? 0 : 1; };
    ir::for_each_use(body_, body_.blocks[id], note);
    for (const ir::Edge& edge : body_.blocks[id].edges) {
      reader = edge.to;
      std::for_each(edge.args.begin(), edge.args.end(), note);
    }
  }
}

Region Regions::describe(LoopId loop) const {
  Region region{loop, blocks_[loop]};
  for (const BlockId id : region.blocks) {
    const ir::Block& block = body_.blocks[id];
    region.has_handlers |= !block.tags.empty();
    region.values.insert(region.values.end(), block.params.begin(), block.params.end());
    region.values.insert(region.values.end(), block.code.begin(), block.code.end());
    for (std::uint32_t i = 0; i < block.edges.size(); ++i) {
      if (!holds(loop, block.edges[i].to)) region.exits.push_back({id, i});
    }
  }
  for (const Value value : region.values) {
    for (std::uint32_t i = 0, count = body_.result_count(value); i < count; ++i) {
      if (is_output_[ir::Body::result(value, i)] != 0) region.outputs.push_back(ir::Body::result(value, i));
    }
  }
  return region;
}

bool Regions::can_afford_copy(const Region& region) {
  constexpr std::uint64_t kArgumentsPerValue = 4;
  return std::uint64_t{region.exits.size()} * region.outputs.size() <=
         kArgumentsPerValue * region.values.size();
}

BlockId Regions::copy(const Region& region, std::span<const Value> outputs, bool tell_exit,
                      ir::BlockCopier& copier, Editor& target) const {
  copier.copy(region.blocks);
  const BlockId after = target.add_block();
  for (const Value output : outputs) target.add_param(after, body_[output].type);
  if (tell_exit) target.add_param(after, Type::I32);
  std::uint32_t position = 0;
  for (const ir::EdgeRef exit : region.exits) {
    ir::Edge edge{after, body_[exit].weight};
    // After an exit that an output does not dominate, nothing reads it.
    for (const Value output : outputs) {
      edge.args.push_back(dominators_.dominates(made_in_[output], exit.from)
                              ? copier[output]
                              : target.constant(body_[output].type, 0));
    }
    if (tell_exit) edge.args.push_back(target.constant(Type::I32, position++));
    target.set_edge({copier[exit.from], exit.index}, std::move(edge));
  }
  return after;
}

}  // namespace reloop::passes
