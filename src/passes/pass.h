// What a pass is given, and the table of passes.
//
// A pass takes valid SSA form to valid SSA form, and keeps observable behaviour: results, stores, calls, and
// whether and in what order it traps. To add one, write its file, declare it in passes.h and give it a row in
// table.cpp.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "graph/loops.h"
#include "ir/cfg.h"
#include "ir/module.h"
#include "ir/survey.h"

namespace reloop::passes {

using ir::Op;
using ir::Type;
using ir::Value;
using ir::ValueMap;

enum class Goal : std::uint8_t {
  Size,   // -O1: act only where the code shrinks
  Speed,  // -O2: act where the cost model expects faster code
  Named,  // --passes: act wherever it is legal
};

// What a pass did at one place, or why it did not.
struct Remark {
  std::string_view pass;
  std::string function;
  std::optional<std::string> block;
  std::string text;
};

// The analyses of one body, each computed when it is first asked for. They keep their memory.
class Analyses {
 public:
  // Forgets what is known, and turns to `body`.
  void reset(const ir::Body& body);

  const ir::Cfg& cfg() {
    if (!std::exchange(known_.cfg, true)) cfg_.compute(*body_);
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

  const ir::Body* body_ = nullptr;
  Known known_;
  ir::Cfg cfg_;
  graph::Dominators dominators_;
  graph::DominatorPreorder preorder_;
  graph::LoopForest loops_;
};

// Functions run on several threads: a function pass may read the module's declarations, but no other body.
struct FunctionContext {
  const ir::Module& module;
  std::uint32_t function;
  ir::Body& body;
  Goal goal;
  Analyses& analyses;
  std::vector<Remark>* remarks;  // null unless they were asked for

  // Call this before asking for an analysis again, after changing blocks or edges.
  void graph_changed() const { analyses.reset(body); }
  // `block` may be kNone.
  void remark(BlockId block, std::string text) const;
};

// What is remembered of a body until it changes.
struct BodyMemo {
  std::uint64_t settled = 0;  // a bit for each pass that found nothing to do in it
  bool is_surveyed = false;
  ir::Survey survey;

  void forget() { settled = 0, is_surveyed = false; }
  ir::Survey& survey_of(const ir::Body& body) {
    if (!std::exchange(is_surveyed, true)) survey = ir::Survey(body);
    return survey;
  }
};

struct ModuleContext {
  ir::Module& module;
  Goal goal;
  unsigned jobs;
  std::vector<Remark>* remarks;  // null unless they were asked for
  std::vector<BodyMemo>& memos;  // for each function that the module had when the pass began

  // It lasts until the next call for this function that follows a `body_changed`.
  [[nodiscard]] const ir::Survey& survey(std::uint32_t function) const {
    return memos[function].survey_of(module.functions[function].body);
  }
  // Must follow every change to a body.
  void body_changed(std::uint32_t function) const { memos[function].forget(); }
  // `block` may be kNone. Not for use from several threads.
  void remark(std::uint32_t function, BlockId block, std::string text) const;
};

// How far a function pass went. `Values` promises the same blocks and edges, so the analyses stay.
enum class Changed : std::uint8_t { Nothing, Values, Graph };

struct Pass {
  std::string_view name;
  int level = 0;  // the lowest -O level that runs this row
  std::string_view help;
  // One of these is set.
  Changed (*on_function)(const FunctionContext&) = nullptr;
  void (*on_module)(const ModuleContext&) = nullptr;
};

// The passes that an -O level runs, in order. Some come more than once.
std::vector<const Pass*> passes_at_level(int level);
// Every pass once, for --help.
std::vector<const Pass*> all_passes();
// Null if no pass has that name.
const Pass* find_pass(std::string_view name);

}  // namespace reloop::passes
