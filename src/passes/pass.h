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

#include "ir/editor.h"
#include "ir/module.h"
#include "ir/survey.h"
#include "passes/helpers/frames.h"

namespace reloop::passes {

using ir::Analyses;
using ir::Editor;
using ir::Op;
using ir::Type;
using ir::Value;
using ir::ValueMap;

enum class Goal : std::uint8_t {
  Size,   // -O1: act only where the code shrinks, also once it is compressed
  Bytes,  // -Oz: act wherever the code shrinks
  Speed,  // -O2: act where the cost model expects faster code
  Named,  // --passes: act wherever it is legal
};

constexpr bool only_shrinks(Goal goal) { return goal == Goal::Size || goal == Goal::Bytes; }

// What a pass did at one place, or why it did not.
struct Remark {
  std::string_view pass;
  std::string function;
  std::optional<std::string> block;
  std::string text;
};

// What the passes that prepare a body for code generation are given, and what they count.
struct Lowering {
  const EngineOptions& engine;
  std::uint64_t dispatchers = 0;
  double growth_spent = 0;  // of the function at hand: see ir::Function

  [[nodiscard]] bool may_dispatch() const { return engine.irreducible != Irreducible::Split; }
  // Whether the code may grow to be faster.
  [[nodiscard]] bool for_speed() const { return engine.growth_budget > 0; }
};

// Functions run on several threads: a function pass may read the module's declarations, but no other body.
struct FunctionContext {
  const ir::Module& module;
  std::uint32_t function;
  const ir::Body& body;
  Editor& edit;
  Goal goal;
  Analyses& analyses;
  std::vector<Remark>* remarks;  // null unless they were asked for
  FrameBudget& frame;
  Lowering* lowering;  // null unless code is to be generated

  // `block` may be kNone.
  void remark(BlockId block, std::string text) const;
};

// A body's part in the trial of a pass on a sample: see sample.h.
enum class SampleRole : std::uint8_t {
  None,     // There is no sample, or the body is no longer much as it was read.
  Leads,    // It is in the sample.
  Follows,  // It gets the pass if that was of use in the sample.
};

// What is remembered of a body. The frame's budget lasts; the rest is forgotten when the body changes.
struct BodyMemo {
  FrameBudget frame;
  // While `frame` is yet to be set: the stack that a turn of the recursion takes besides the function's
  // values.
  std::optional<std::uint32_t> turn_bytes;
  std::uint64_t settled = 0;  // a bit for each pass that has run, and need not run again
  std::uint32_t edits = 0;    // by function passes, since `settled` was empty
  SampleRole role = SampleRole::None;
  bool is_surveyed = false;
  ir::Survey survey;

  void forget() {
    role = SampleRole::None;
    settled = 0;
    edits = 0;
    is_surveyed = false;
  }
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
  bool removes_unused_imports = false;
  bool awaits_layout = false;  // whether statics, addresses or stack slots are yet to get their places

  // It lasts until the next call for this function that follows an edit.
  [[nodiscard]] const ir::Survey& survey(std::uint32_t function) const {
    return memos[function].survey_of(module.functions[function].body);
  }
  [[nodiscard]] const ir::Body& body(std::uint32_t function) const { return module.functions[function].body; }
  // Whether all its code is within the reach of gzip, which looks back 32 KB.
  [[nodiscard]] bool is_small() const;
  // Calls `change(editor)`, and finishes the editor.
  template <class Change>
  void edit(std::uint32_t function, const Change& change) const {
    Editor editor(module.functions[function].body);
    change(editor);
    editor.finish();
    if (editor.take_edit_count() != 0) memos[function].forget();
  }
  void set_body(std::uint32_t function, ir::Body body) const {
    module.functions[function].body = std::move(body);
    memos[function].forget();
  }
  // `block` may be kNone. Not for use from several threads.
  void remark(std::uint32_t function, BlockId block, std::string text) const;
};

// A body that a function pass may run on.
struct Candidate {
  const ir::Body& body;
  BodyMemo& memo;
  Goal goal;
  bool is_in_small_module;  // as the module was before the passes

  [[nodiscard]] const ir::Survey& survey() const { return memo.survey_of(body); }
};

struct Pass {
  std::string_view name;
  int level = 0;  // the lowest -O level that runs this row
  std::string_view help;
  // One of these is set.
  void (*on_function)(const FunctionContext&) = nullptr;
  void (*on_module)(const ModuleContext&) = nullptr;
  ir::Feature feature = ir::Feature::Core;  // The levels run this row only on a module that has it.
  // If set, a function pass runs only on the bodies for which this holds. The others stay out of the cache.
  bool (*applies)(const Candidate&) = nullptr;
  bool tries_sample = false;  // see sample.h
  // Whether a module pass can run before the frames have budgets, as it lets none grow.
  bool only_removes = false;
};

// The passes that an -O level runs, in order. Some come more than once.
std::vector<const Pass*> passes_at_level(int level, ir::Features features);
// Every pass once, for --help.
std::vector<const Pass*> all_passes();
// Those that always run last, where code is to be generated. They cannot be named in --passes.
std::span<const Pass> lowering_passes();
// Null if no pass has that name.
const Pass* find_pass(std::string_view name);

}  // namespace reloop::passes
