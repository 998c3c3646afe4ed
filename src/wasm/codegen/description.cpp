#include "wasm/codegen/description.h"

#include <algorithm>
#include <map>

#include "ir/typing.h"

namespace reloop::wasm {
namespace {

// A tail call has left the function, and its handlers, before its callee runs.
bool block_may_throw(const Allocation& function, const ir::Block& block) {
  return std::any_of(block.code.begin(), block.code.end(), [&](ir::Value inst) {
    return ir::may_throw(function.module, function.body[inst]) && !ir::is_tail_call(function.body[inst].op);
  });
}

// Gives one number to handlers whose edges do the same to the locals, so that they share a landing.
class HandlerCodes {
 public:
  std::uint32_t number(const Allocation& function, std::span<const Copy> copies) {
    if (copies.empty()) return kNone;
    std::vector<Assignment> key;
    key.reserve(copies.size());
    for (const Copy& copy : copies) {
      const bool is_blockless = function.body.is_blockless(copy.source);
      key.push_back({function.local_of(copy.web), is_blockless ? index_of(copy.source) : kNone,
                     is_blockless ? kNone : function.local_of(copy.source)});
    }
    std::sort(key.begin(), key.end());
    return numbers_.try_emplace(std::move(key), size_of(numbers_)).first->second;
  }

 private:
  using Assignment = std::array<std::uint32_t, 3>;  // a local, and the value or else the local that it gets

  std::map<std::vector<Assignment>, std::uint32_t> numbers_;
};

Graph::Handler describe_handler(const Allocation& function, ir::EdgeRef edge) {
  const std::uint32_t tag = function.body.blocks[edge.from].tag_of(edge.index);
  const bool has_ref = function.body.takes_exception(function.body[edge]);
  return {.from = edge.from,
          .to = function.body[edge].to,
          .clause = 2 * (tag == ir::kAnyTag ? size_of(function.module.tags) : tag) + (has_ref ? 1 : 0),
          .catches_all = tag == ir::kAnyTag,
          .has_payload = has_ref || !function.module.tag_values(tag).empty()};
}

}  // namespace

void describe(const Allocation& function, std::span<const float> odds, Description& description) {
  constexpr std::uint32_t kBytesPerItem = 2;
  constexpr std::uint32_t kBytesPerCopy = 4;
  const std::vector<ir::Block>& blocks = function.body.blocks;
  const bool has_handlers = function.body.has_handlers();
  Graph& graph = description.graph;
  graph.clear();
  description.edges.clear();
  description.handlers.clear();
  HandlerCodes codes;
  for (BlockId id = 0; id < blocks.size(); ++id) {
    const ir::Block& block = blocks[id];
    const BlockItems& items = function.form.blocks[id];
    std::uint32_t cost = kBytesPerItem * (items.exit - items.begin - 1) + size_of(block.cases);
    cost += kBytesPerCopy * size_of(function.copies_hoisted_to(id)) + (block.edges.empty() ? 1 : 0);
    for (std::uint32_t index = 0; index < block.edges.size(); ++index) {
      const std::uint32_t number = function.cfg.number({id, index});
      const std::span<const Copy> copies = function.copies_on(number);
      const float weight = odds.empty() ? block.edges[index].weight : odds[number];
      cost += kBytesPerCopy * size_of(copies);
      if (block.is_handler(index)) {
        Graph::Handler handler = describe_handler(function, {id, index});
        handler.code = codes.number(function, copies);
        handler.weight = weight;
        graph.add_handler(handler);
        description.handlers.push_back(number);
      } else {
        graph.add_edge({id, block.edges[index].to, !copies.empty(), weight});
        description.edges.push_back(number);
      }
    }
    if (block.exit == ir::Exit::Switch) graph.add_table({id, block.edges_by_value()});
    graph.add_block({ir::terminator_of(block.exit), cost,
                     block.exit == ir::Exit::If ? function.negate_cost(id) : std::int8_t{1},
                     !has_handlers || !block.tags.empty() || block_may_throw(function, block)});
  }
}

}  // namespace reloop::wasm
