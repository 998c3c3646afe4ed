// The engine's reasoning, for people: the tree of shapes, and the events of the classic algorithm.
#pragma once

#include <cstdint>
#include <vector>

#include "reloop/engine.h"

namespace reloop::structure {

struct ShownHandler {
  HandlerId handler;  // the client's
  std::uint32_t to;
};

// A node of the graph that is structured, after copies and dispatchers were added. The first nodes are the
// client's blocks, under their own numbers.
struct ShownNode {
  BlockId block = kNone;  // kNone for a dispatcher
  bool is_copy = false;
  bool is_live = false;
  std::vector<std::uint32_t> successors;  // by the edges of its terminator
  std::vector<ShownHandler> handlers = {};
};

enum class ShapeKind : std::uint8_t { Simple, Loop, Multiple, Group };

// The tree of shapes in preorder, so that no reader recurses. A Loop's children are its body. A Multiple's
// children are Groups, one per handled entry, whose children are the shapes of what that entry owns.
struct Shape {
  ShapeKind kind;
  std::uint32_t depth;
  std::uint32_t node;  // the entry; kNone for a Multiple
};

enum class EventKind : std::uint8_t {
  FindLive,      // nodes: those that the entry reaches
  SplitDeadEnd,  // node: the dead end; nodes: its copies
  SplitLoop,     // nodes: the copies that give irreducible loops one entry each
  Dispatch,      // node: the dispatcher; nodes: the entries that it leads to
  Own,           // node: an entry; nodes: those that its flood took in one wave
  Invalidate,    // node: reached by a second owner; nodes: it and all that lost their owner with it
  MakeSimple,    // node: the block; nodes: the next entries
  MakeLoop,      // node: the entry; nodes: the body
  MakeMultiple,  // nodes: the handled entries
};

struct Event {
  EventKind kind;
  std::uint32_t node = kNone;
  std::vector<std::uint32_t> nodes;
  std::uint32_t shapes_made = 0;  // how many of Explanation::shapes exist after it
};

struct Explanation {
  std::vector<ShownNode> nodes;
  std::vector<Shape> shapes;
  std::vector<Event> events;
};

// Throws Failure. Events are recorded only if asked for, and the floods only by Algorithm::Classic.
Explanation explain(const Graph& graph, const EngineOptions& options, bool record_events = false);

}  // namespace reloop::structure
