// Where each node of a flow is written. A node with one edge into it takes that edge's place. Any other
// follows the node that dominates it, or the loop or the `try` that it lies outside of.
#pragma once

#include "formats/write/js_flow.h"

namespace reloop::formats {

struct JsPlace {
  enum class Kind : std::uint8_t {
    Inline,    // in the place of its edge
    Follower,  // after the statement that `owner` ends with
    Exit,      // after the loop that `owner` heads
    Case,      // as a case of the switch that dominates it, into which the case `owner` falls
    Latch,     // in the parentheses of the loop that `owner` heads, where `continue` leads
  };

  Kind kind = Kind::Inline;
  JsNodeId owner = kNone;
  std::uint32_t size = 1;  // the nodes that it dominates

  // Those that it owns, in the order of the text.
  std::vector<JsNodeId> followers;
  std::vector<JsNodeId> exits;
  JsNodeId next_case = kNone;
  JsNodeId latch = kNone;
};

// By node.
std::vector<JsPlace> place_nodes(const JsFlow& flow, const JsShape& shape);

}  // namespace reloop::formats
