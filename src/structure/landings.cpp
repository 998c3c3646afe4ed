#include "structure/landings.h"

#include <map>
#include <tuple>

namespace reloop::structure {

// Equal handlers share a landing, but those that enter a loop never share with those that continue it: that
// landing would head the loop, and a branch to a `loop` takes no payload. For the same reason landings are
// added last, when the loops are settled.
bool add_landings(FlowGraph& flow, const graph::Order& order) {
  if (flow.client().handlers().empty() || !flow.uses_pads) return false;
  using Key = std::tuple<Node, bool, std::uint32_t, bool, std::uint32_t, std::uint32_t>;
  std::map<Key, Node> landings;
  for (const Node node : live_nodes(order)) {
    for (const Edge edge : flow.handlers_of(node)) {
      const Graph::Handler& handler = flow.handler(edge);
      const std::uint32_t label = flow[edge].label;
      const bool has_work = handler.has_payload || handler.code != kNone;
      if (!has_work && label == kNone) continue;

      // Where only the label is to be set, a pad will do, and serves any clause.
      const Node to = flow.target(edge);
      const Key key{to,       order.retreats(node, to),      label,
                    has_work, has_work ? handler.clause : 0, handler.code};
      const auto [landing, is_new] = landings.try_emplace(key);
      if (is_new) {
        landing->second = flow.add_pad(to, {.label = label});
        if (has_work) flow[landing->second].landing_of = flow[edge].handler;
      }
      flow.redirect(edge, landing->second);
      flow[edge].label = kNone;
    }
  }
  return !landings.empty();
}

}  // namespace reloop::structure
