// The values that variables are known to hold at the place that a reader of structured code has come to. A
// local.get of such a variable needs no instruction, which leaves SSA construction much less to do.
//
// A fact is noted where a variable is read or set. It holds wherever that place dominates, until the variable
// is set again. Only a loop can bring a later assignment to an earlier read, so inside a loop the facts from
// before it are hidden.
#pragma once

#include "ir/body.h"

namespace reloop::wasm {

class KnownLocals {
 public:
  // It grows with each fact, from 1.
  using Time = std::uint32_t;

  void clear() {
    facts_.clear();
    log_.clear();
    now_ = loop_start_ = 1;
  }

  [[nodiscard]] Time now() const { return now_; }

  // None, if it is not known.
  [[nodiscard]] ir::Value find(std::uint32_t variable) const {
    return variable < facts_.size() && facts_[variable].time >= loop_start_ ? facts_[variable].value
                                                                            : ir::Value::None;
  }

  void note(std::uint32_t variable, ir::Value value) {
    if (variable >= facts_.size()) facts_.resize(2 * std::size_t{variable} + 8);
    facts_[variable] = {value, now_};
    log_.push_back({variable, now_++});
  }

  // For a place that control can come to straight from where the reader was at that time.
  void forget_since(Time time) {
    while (!log_.empty() && log_.back().time >= time) facts_[log_.pop_back().variable] = {};
  }

  // Returns what `leave_loop` needs.
  Time enter_loop() { return std::exchange(loop_start_, now_); }
  void leave_loop(Time outer_start) { loop_start_ = outer_start; }

 private:
  struct Fact {
    ir::Value value = ir::Value::None;
    Time time = 0;
  };
  struct Entry {
    std::uint32_t variable;
    Time time;
  };

  List<Fact> facts_;  // by variable
  List<Entry> log_;   // the facts whose places dominate the reader's, the latest last
  Time now_ = 1;
  Time loop_start_ = 1;  // of the innermost open loop
};

}  // namespace reloop::wasm
