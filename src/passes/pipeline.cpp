#include "passes/pipeline.h"

#include <algorithm>
#include <array>
#include <deque>
#include <mutex>

#include "ir/features_used.h"
#include "ir/verify.h"
#include "passes/helpers/recursion.h"
#include "passes/sample.h"
#include "support/failure.h"
#include "support/parallel.h"
#include "support/pattern.h"
#include "support/schedule.h"
#include "support/stopwatch.h"

namespace reloop::passes {
namespace {

std::vector<const Pass*> chosen_passes(const PipelineOptions& options, ir::Features features) {
  std::vector<const Pass*> passes;
  if (options.passes) {
    for (const std::string& name : *options.passes) passes.push_back(&pass_named(name));
  } else {
    passes = passes_at_level(options.level, features);
  }
  for (const std::string& name : options.skipped_passes) std::erase(passes, &pass_named(name));
  return passes;
}

// A module without a name section still names what it exports.
void forbid_inlining(ir::Module& module, std::string_view pattern) {
  for (ir::Function& function : module.functions) {
    if (!function.import && matches_pattern(function.name, pattern)) function.may_inline = false;
  }
  for (const ir::Export& entry : module.exports) {
    if (entry.kind == ir::EntityKind::Function && matches_pattern(entry.name, pattern))
      module.functions[entry.index].may_inline = false;
  }
}

// It has no row in the table of passes, as it is not optional.
constexpr Pass kLayout{"layout"};

// The layout follows `slots`, which needs the slots that it replaces. It leaves unused values behind.
void insert_layout(std::vector<const Pass*>& passes) {
  const auto place = std::find(passes.rbegin(), passes.rend(), find_pass("slots")).base();
  std::vector<const Pass*> added{&kLayout};
  if (std::count(passes.begin(), passes.end(), find_pass("dead-code")) > 0)
    added.push_back(find_pass("dead-code"));
  passes.insert(place, added.begin(), added.end());
}

class Pipeline {
 public:
  Pipeline(ir::Module& module, const PipelineOptions& options, std::vector<ir::Survey> surveys)
      : module_(module), options_(options) {
    if (!options.passes) goal_ = options.counts_raw_bytes ? Goal::Bytes : Goal::Size;
    if (!options.passes && options.level >= 2) goal_ = Goal::Speed;
    std::vector<const Pass*> passes = chosen_passes(options, module.features);
    memos_.reserve(module.functions.size());
    for (ir::Survey& survey : surveys) memos_.push_back({.is_surveyed = true, .survey = std::move(survey)});
    memos_.resize(module.functions.size());
    survey_all();
    is_small_ = plain_context().is_small();
    if (goal_ == Goal::Size) choose_sample(memos_);
    awaits_layout_ = prepare_layout(plain_context(), options.layout.target);
    if (goal_ != Goal::Named && !passes.empty()) find_recursion(plain_context());
    if (awaits_layout_ && options.layout.target != Target::Cfg) insert_layout(passes);
    for (const Pass* pass : passes) add_step(*pass);
    if (!options.lower_for) return;
    for (const Pass& pass : lowering_passes()) add_step(pass);
  }

  PipelineReport run() {
    for (const std::string& pattern : options_.no_inline) forbid_inlining(module_, pattern);
    for (std::span<const Step> rest = steps_; !rest.empty();) {
      memos_.resize(module_.functions.size());
      const Step& first = rest.front();
      std::size_t count = 1;
      if (first.pass->on_function == nullptr) {
        run_module_pass(first);
      } else {
        // One function goes through a whole run of passes while it is in the cache, unless someone watches.
        while (!options_.after_pass && count < rest.size() && rest[count].pass->on_function != nullptr)
          ++count;
        run_function_passes(rest.first(count));
      }
      if (options_.after_pass && first.pass != &kLayout) options_.after_pass(first.pass->name, module_);
      rest = rest.subspan(count);
    }
    if (options_.lower_for) report_.times.resize(report_.times.size() - lowering_passes().size());
    memos_.resize(module_.functions.size());
    survey_all();
    for (BodyMemo& memo : memos_) report_.surveys.push_back(std::move(memo.survey));
    return std::move(report_);
  }

 private:
  static constexpr std::size_t kMostSlots = 8 * sizeof(BodyMemo::settled);

  struct Step {
    const Pass* pass;
    std::uint32_t slot;  // in PipelineReport::times, and the pass's bit in BodyMemo::settled
  };

  struct Worker {
    Analyses analyses;
    Stopwatch stopwatch;
    std::vector<double> ms;  // by slot
    std::optional<Lowering> lowering;
  };

  ModuleContext plain_context() { return {module_, goal_, options_.jobs, nullptr, memos_}; }

  void add_step(const Pass& pass) {
    RELOOP_ASSERT(report_.times.size() < kMostSlots);
    std::uint32_t slot = 0;
    while (slot < report_.times.size() && report_.times[slot].name != pass.name) ++slot;
    if (slot == report_.times.size()) report_.times.push_back({pass.name});
    steps_.push_back({&pass, slot});
  }

  void survey_all() {
    std::vector<std::uint32_t> stale;
    for (std::uint32_t function = 0; function < memos_.size(); ++function) {
      if (!memos_[function].is_surveyed) stale.push_back(function);
    }
    parallel_for(stale.size(), options_.jobs, [&](std::size_t i) {
      const ir::Body& body = module_.functions[stale[i]].body;
      body.prefetch();
      memos_[stale[i]].survey_of(body);
    });
  }

  // A run of function passes sets them too, at less cost, as it needs each body and its graph anyway.
  void set_frame_budgets() {
    const auto awaits_budget = [](const BodyMemo& memo) { return memo.turn_bytes.has_value(); };
    if (std::none_of(memos_.begin(), memos_.end(), awaits_budget)) return;
    const auto set_budget = [&](Analyses& analyses, std::size_t function) {
      analyses.reset(module_.functions[function].body);
      set_frame_budget(module_.functions[function].body, analyses, memos_[function]);
    };
    parallel_for(memos_.size(), options_.jobs, [] { return Analyses(); }, set_budget);
  }

  void run_module_pass(const Step& step) {
    if (!step.pass->only_removes) set_frame_budgets();
    std::vector<Remark> remarks;
    const Stopwatch stopwatch;
    const ModuleContext context{module_,       goal_,
                                options_.jobs, options_.remarks ? &remarks : nullptr,
                                memos_,        options_.removes_unused_imports,
                                awaits_layout_};
    survey_all();
    if (step.pass == &kLayout) {
      const auto drops_functions = [](const Step& one) { return one.pass->name == "dead-functions"; };
      lay_out(context, options_.layout, std::any_of(steps_.begin(), steps_.end(), drops_functions));
      awaits_layout_ = false;
    } else {
      step.pass->on_module(context);
    }
    report_.times[step.slot].ms += stopwatch.milliseconds();
    keep_remarks(step, remarks);
    for (std::uint32_t function = 0; function < module_.functions.size(); ++function) verify(step, function);
  }

  // The sample goes first, so that it is complete before any function depends on it.
  void run_function_passes(std::span<const Step> steps) {
    const std::uint32_t count = size_of(module_.functions);
    std::vector<std::uint32_t> sample;
    std::vector<std::uint32_t> others;
    const auto size = [&](std::uint32_t function) { return module_.functions[function].body.value_count(); };
    for (const std::uint32_t function : large_jobs_first(count, size))
      (memos_[function].role == SampleRole::Leads ? sample : others).push_back(function);
    std::vector<std::vector<Remark>> remarks(options_.remarks ? steps.size() * count : 0);
    run_on_functions(steps, sample, remarks);
    run_on_functions(steps, others, remarks);
    for (std::size_t i = 0; i < remarks.size(); ++i) keep_remarks(steps[i / count], remarks[i]);
  }

  // `remarks` is empty, or has a list for each step and each function of the module.
  void run_on_functions(std::span<const Step> steps, std::span<const std::uint32_t> functions,
                        std::span<std::vector<Remark>> remarks) {
    std::deque<Worker> workers;
    std::mutex mutex;
    const auto add_worker = [&] {
      const std::lock_guard lock(mutex);
      workers.emplace_back().ms.resize(report_.times.size());
      if (options_.lower_for) workers.back().lowering.emplace(Lowering{*options_.lower_for});
      return &workers.back();
    };
    parallel_for(functions.size(), options_.jobs, add_worker, [&](Worker* worker, std::size_t i) {
      run_on_function(steps, functions[i], remarks, *worker);
    });
    for (const Worker& worker : workers) {
      for (std::size_t slot = 0; slot < worker.ms.size(); ++slot) report_.times[slot].ms += worker.ms[slot];
      if (worker.lowering) report_.dispatchers += worker.lowering->dispatchers;
    }
  }

  void run_on_function(std::span<const Step> steps, std::uint32_t function,
                       std::span<std::vector<Remark>> remarks, Worker& worker) {
    ir::Body& body = module_.functions[function].body;
    BodyMemo& memo = memos_[function];
    const auto runs = [&](const Step& step) { return is_due(step, function); };
    if (body.blocks.empty() || std::none_of(steps.begin(), steps.end(), runs)) return;
    body.prefetch();
    worker.analyses.reset(body);
    set_frame_budget(body, worker.analyses, memo);
    Editor edit(body, &worker.analyses);
    Lowering* const lowering = worker.lowering ? &*worker.lowering : nullptr;
    if (lowering != nullptr) lowering->growth_spent = module_.functions[function].growth_spent;
    worker.stopwatch.lap();
    for (std::size_t i = 0; i < steps.size(); ++i) {
      std::vector<Remark>* const list = remarks.empty() ? nullptr : &remarks[i * memos_.size() + function];
      run_step(steps[i], {module_, function, body, edit, goal_, worker.analyses, list, memo.frame, lowering},
               worker);
    }
    if (lowering != nullptr) module_.functions[function].growth_spent = lowering->growth_spent;
    // It is still in the cache. A watched run stops after each pass, and a survey there would give
    // `note_edits` another size than it has unwatched.
    if (!options_.after_pass) memo.survey_of(body);
  }

  bool is_due(const Step& step, std::uint32_t function) {
    BodyMemo& memo = memos_[function];
    if ((memo.settled >> step.slot & 1) != 0) return false;
    if (memo.role == SampleRole::Follows && yields_[step.slot].spares(memo.survey.size)) return false;
    return step.pass->applies == nullptr ||
           step.pass->applies({module_.functions[function].body, memo, goal_, is_small_});
  }

  void run_step(const Step& step, const FunctionContext& context, Worker& worker) {
    BodyMemo& memo = memos_[context.function];
    if (!is_due(step, context.function)) return;
    step.pass->on_function(context);
    context.edit.finish();
    worker.ms[step.slot] += worker.stopwatch.lap();
    memo.settled |= std::uint64_t{1} << step.slot;
    const std::uint32_t edits = context.edit.take_edit_count();
    if (memo.role == SampleRole::Leads && step.pass->tries_sample)
      yields_[step.slot].add(memo.survey.size, edits);
    note_edits(memo, edits);
    if (!options_.verify_each) return;
    verify(step, context.function);
    worker.stopwatch.lap();
  }

  // A few changes to a large body seldom give a pass that has run more to do. On seven npm modules, to wait
  // for one change in 8 instructions made -O1 about 8% quicker, and its output 0.1% larger.
  void note_edits(BodyMemo& memo, std::uint32_t count) const {
    constexpr std::uint64_t kInstructionsPerEdit = 8;
    if (count == 0) return;
    memo.is_surveyed = false;
    memo.edits += count;
    if (goal_ != Goal::Size || memo.edits * kInstructionsPerEdit >= memo.survey.size) memo.forget();
  }

  void keep_remarks(const Step& step, std::vector<Remark>& remarks) {
    for (Remark& remark : remarks) report_.remarks.emplace_back(std::move(remark)).pass = step.pass->name;
  }

  void verify(const Step& step, std::uint32_t function) const {
    if (!options_.verify_each || module_.functions[function].body.blocks.empty()) return;
    const auto check = [&] {
      ir::verify_function(module_, function);
      ir::verify_features(module_, function);
      if (function < memos_.size() && memos_[function].is_surveyed &&
          memos_[function].survey != ir::Survey(module_.functions[function].body))
        fail("function " + quote(module_.function_label(function)) + " has changed without notice");
    };
    amend_mistakes(check, [&](Error& mistake) {
      mistake.cause.insert(0, "after the pass " + quote(step.pass->name) + ": ");
    });
  }

  ir::Module& module_;
  const PipelineOptions& options_;
  Goal goal_ = Goal::Named;
  bool is_small_ = false;
  bool awaits_layout_ = false;
  std::vector<Step> steps_;
  std::vector<BodyMemo> memos_;
  std::array<SampleYield, kMostSlots> yields_;
  PipelineReport report_;
};

}  // namespace

const Pass& pass_named(std::string_view name) {
  if (const Pass* pass = find_pass(name)) return *pass;
  std::string names;
  for (const Pass* pass : all_passes()) names.append(names.empty() ? "" : ", ").append(pass->name);
  fail("unknown pass " + quote(name) + "; the passes are " + names);
}

PipelineReport run_pipeline(ir::Module& module, const PipelineOptions& options,
                            std::vector<ir::Survey> surveys) {
  return Pipeline(module, options, std::move(surveys)).run();
}

void lower(ir::Module& module, const EngineOptions& engine) {
  run_pipeline(module, {.level = 0, .lower_for = engine});
}

}  // namespace reloop::passes
