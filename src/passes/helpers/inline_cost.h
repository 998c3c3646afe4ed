// What `inline` needs to know of a callee to judge a call of it.
#pragma once

#include "passes/pass.h"

namespace reloop::passes {

class CalleeSummary {
 public:
  CalleeSummary(const ir::Body& body, Analyses& analyses);

  [[nodiscard]] bool has_loop() const { return has_loop_; }
  // A variable that starts at zero may get a new local, so its slot is shared with no other copy.
  [[nodiscard]] std::uint32_t unshared_frame_bytes() const { return unshared_frame_bytes_; }
  // The bytes that go when the function does.
  [[nodiscard]] int bytes_as_function() const;
  // The bytes that a copy adds in the place of a call, before any constant is folded.
  [[nodiscard]] int growth(const ir::Body& caller, Value call) const;
  // The least that this can be for any call, but for the call's own bytes. It needs no look at a caller.
  [[nodiscard]] int least_growth() const;
  // Whether the call passes a constant that the callee calls through a table.
  [[nodiscard]] bool gets_closure(const ir::Body& caller, Value call) const;
  // Whether the call passes an object that the caller makes and the callee looks into.
  [[nodiscard]] bool opens_new_object(const ir::Body& caller, Value call) const;

 private:
  struct Param {
    std::uint32_t uses = 0;
    bool is_slot = false;
    bool is_opened = false;
  };

  std::vector<Param> params_;
  std::uint32_t unshared_frame_bytes_ = 0;
  int bytes_ = 0;
  int join_bytes_ = 0;  // what it takes to bring several returns together
  bool has_loop_ = false;
};

}  // namespace reloop::passes
