// Builds a body's blocks and edges while structured code is read in order.
//
// The place where code goes next is an open block, or else a list of loose edges that have no target yet. A
// block is made only when something has to go in it, so `end end` and `br_if; br` leave no empty blocks
// behind. With neither, the code is unreachable and nothing may be added.
#pragma once

#include <span>
#include <vector>

#include "ir/body.h"
#include "ir/cfg.h"
#include "wasm/read/known_locals.h"

namespace reloop::wasm {

class FlowBuilder {
 public:
  // Where branches go: a loop's header, or else a list of the edges that wait for the label's place.
  struct Label {
    BlockId header = kNone;
    std::uint32_t first = kNone;
    std::uint32_t last = kNone;
    KnownLocals::Time since = kNone;   // when the earliest of those edges left the code
    KnownLocals::Time outer_loop = 0;  // of a header: see KnownLocals::enter_loop

    [[nodiscard]] bool has_edges() const { return first != kNone; }
  };

  // Opens the entry of an empty body.
  void start(ir::Body& body);

  [[nodiscard]] bool is_reachable() const { return open_ != kNone || loose_.has_edges(); }

  KnownLocals& known() { return known_; }

  ir::Value append(ir::Value inst) { return body_->blocks[open()].code.push_back(inst); }

  // Ends the open block. Its edges are still to be added.
  BlockId close(ir::Exit exit, std::span<const ir::Value> operands);
  void add_edge(BlockId from, Label& to, std::span<const ir::Value> args);
  // Adds an edge to the code that comes next.
  void add_fallthrough(BlockId from) { add_edge(from, loose_, {}); }
  void jump(Label& to, std::span<const ir::Value> args);

  // Goes on at the place of a label that has edges, from unreachable code. Returns the block's parameters.
  std::span<const ir::Value> place(Label label, std::span<const ir::Type> types);
  // Goes on in a block that no edge leads to yet, from unreachable code.
  void resume_in(BlockId block) {
    known_.forget_since(0);
    open_ = block;
  }
  // Makes `label` the header of a loop that starts here. Returns its parameters.
  std::span<const ir::Value> start_loop(Label& label, std::span<const ir::Type> types,
                                        std::span<const ir::Value> args);
  void end_loop(const Label& label) { known_.leave_loop(label.outer_loop); }

 private:
  struct Link {
    ir::EdgeRef edge;
    std::uint32_t next;
  };

  BlockId open() { return open_ != kNone ? open_ : open_at_loose_edges(); }
  BlockId open_at_loose_edges();
  ir::Edge& edge(std::uint32_t link) {
    return body_->blocks[links_[link].edge.from].edges[links_[link].edge.index];
  }
  void merge(Label edges, Label& into);

  ir::Body* body_ = nullptr;
  List<Link> links_;
  BlockId open_ = kNone;
  Label loose_;
  KnownLocals known_;
};

}  // namespace reloop::wasm
