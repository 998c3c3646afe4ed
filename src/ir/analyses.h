// The analyses of one body's graph, each computed when it is first asked for. They keep their memory.
#pragma once

#include "graph/loops.h"
#include "ir/cfg.h"

namespace reloop::ir {

// While an Editor has unfinished changes to the graph, nothing may be asked. A reference that was taken
// before stays a picture of the old graph until the editor finishes. New blocks go at the end of the body, so
// a pass can still use it for the old ones.
class Analyses {
 public:
  // Forgets what is known, and turns to `body`.
  void reset(const Body& body) {
    body_ = &body;
    known_ = {};
    is_stale_ = false;
  }
  void mark_stale() { is_stale_ = true; }

  const Cfg& cfg() {
    if (is_new(known_.cfg)) cfg_.compute(*body_);
    return cfg_;
  }
  const graph::Dominators& dominators();
  const graph::DominatorPreorder& preorder();
  const graph::LoopForest& loops();

 private:
  struct Known {
    bool cfg = false;
    bool dominators = false;
    bool preorder = false;
    bool loops = false;
  };

  bool is_new(bool& is_known) const {
    RELOOP_ASSERT(!is_stale_);
    return !std::exchange(is_known, true);
  }

  const Body* body_ = nullptr;
  Known known_;
  bool is_stale_ = false;
  Cfg cfg_;
  graph::Dominators dominators_;
  graph::DominatorPreorder preorder_;
  graph::LoopForest loops_;
};

}  // namespace reloop::ir
