// Merges functions with the same signature and code.
//
// A host can tell two references apart, so a function whose reference may reach it keeps its identity. Its
// body becomes a call of its twin instead, if that is smaller. Merging callees can make callers equal, so
// functions are first compared without their callees, and helpers/twins.h takes it from there.
#include <algorithm>
#include <functional>

#include "passes/helpers/cost.h"
#include "passes/helpers/function_words.h"
#include "passes/helpers/functions.h"
#include "passes/helpers/hash.h"
#include "passes/helpers/twins.h"
#include "passes/passes.h"
#include "support/parallel.h"

namespace reloop::passes {
namespace {

// Equal for functions with equal descriptions, and much cheaper: it takes no notice of order or of callees.
std::uint32_t fingerprint(const ir::Body& body) {
  std::uint32_t sum = size_of(body.blocks);
  for (const ir::Block& block : body.blocks) {
    Hash hash;
    hash.add(block.edges.size());
    for (const Value inst : block.code) {
      if (ir::info(body[inst].op).immediate != ir::Immediate::Function) hash.add(body[inst]);
      for (const Value operand : body.operands(inst))
        hash.add(body.is_constant(operand) ? body[operand].bits() : 0);
    }
    sum += hash.value();
  }
  return sum;
}

class FunctionMerger {
 public:
  explicit FunctionMerger(const ModuleContext& context)
      : context_(context), module_(context.module), count_(size_of(module_.functions)), twin_(count_) {}

  void run() {
    const std::vector<std::uint32_t> candidates = find_candidates();
    if (candidates.empty()) return;
    find_escaping_functions();
    choose_twins(find_twin_classes(find_shapes(candidates)));
    for (std::uint32_t function = 0; function < count_ && !module_.positions.empty(); ++function) {
      if (twin_[function] == function) continue;
      context_.edit(twin_[function], [&](Editor& edit) { merge_positions(edit, context_.body(function)); });
    }
    std::vector<std::uint32_t> target(count_);
    for (std::uint32_t function = 0; function < count_; ++function) {
      call_twins(function);
      const std::uint32_t twin = twin_[function];
      if (!module_.functions[function].may_inline) module_.functions[twin].may_inline = false;
      target[function] = escapes_[function] ? function : twin;
      if (twin == function || (escapes_[function] && !forward(function, twin))) continue;
      context_.remark(
          function, kNone,
          (escapes_[function] ? "now calls its twin " : "merged into ") + module_.function_label(twin));
    }
    redirect_functions(context_, target);
  }

 private:
  // The functions that may have a twin. Most differ from all others in their very measures.
  [[nodiscard]] std::vector<std::uint32_t> find_candidates() const {
    std::vector<std::uint32_t> candidates;
    for (std::uint32_t function = 0; function < count_; ++function) {
      if (!module_.functions[function].import && !module_.functions[function].may_be_replaced)
        candidates.push_back(function);
    }
    keep_if_shared(candidates, [&](std::uint32_t function) {
      const ir::Survey& survey = context_.survey(function);
      Hash hash;
      hash.add(std::uint64_t{survey.size} << 32 | survey.instructions);
      hash.add(std::uint64_t{size_of(survey.mentions)} << 32 |
               size_of(module_.functions[function].body.blocks));
      return hash.value();
    });
    keep_if_shared(candidates,
                   [&](std::uint32_t function) { return fingerprint(module_.functions[function].body); });
    return candidates;
  }

  // Keeps the functions that share their key with another, and sorts them by it.
  void keep_if_shared(std::vector<std::uint32_t>& functions,
                      const std::function<std::uint32_t(std::uint32_t)>& key) const {
    std::vector<std::uint64_t> keyed(functions.size());
    parallel_for(keyed.size(), context_.jobs,
                 [&](std::size_t i) { keyed[i] = std::uint64_t{key(functions[i])} << 32 | functions[i]; });
    std::sort(keyed.begin(), keyed.end());
    functions.clear();
    for (std::size_t i = 0; i < keyed.size(); ++i) {
      if ((i > 0 && keyed[i - 1] >> 32 == keyed[i] >> 32) ||
          (i + 1 < keyed.size() && keyed[i + 1] >> 32 == keyed[i] >> 32))
        functions.push_back(static_cast<std::uint32_t>(keyed[i]));
    }
  }

  // A table that is only called through shows no references.
  void find_escaping_functions() {
    escapes_.assign(count_, false);
    bool shows_tables = false;
    for (const ir::TableDecl& table : module_.tables) shows_tables |= table.import.has_value();
    for (const ir::Export& entry : module_.exports) shows_tables |= entry.kind == ir::EntityKind::Table;
    for (std::uint32_t function = 0; function < count_; ++function) {
      for (const ir::Mention& mention : context_.survey(function).mentions) {
        shows_tables |=
            mention.op == Op::TableGet || ir::info(mention.op).immediate == ir::Immediate::TypeElement;
        if (mention.takes_function()) escapes_[mention.index] = true;
      }
    }
    for_each_declared_function_index(module_, [&](std::uint32_t function, const ir::ElementSegment* segment) {
      if (segment == nullptr || shows_tables) escapes_[function] = true;
    });
  }

  [[nodiscard]] std::vector<FunctionShape> find_shapes(const std::vector<std::uint32_t>& candidates) const {
    std::vector<FunctionShape> shapes(count_);
    std::vector<std::vector<std::uint32_t>> words(candidates.size());
    parallel_for(
        candidates.size(), context_.jobs, [] { return Analyses(); },
        [&](Analyses& analyses, std::size_t i) {
          words[i] = describe_function(module_, candidates[i], analyses, shapes[candidates[i]].callees);
        });
    IdSet seen;
    seen.reset(size_of(candidates));
    for (std::uint32_t i = 0; i < candidates.size(); ++i) {
      Hash hash;
      for (const std::uint32_t word : words[i]) hash.add(word);
      shapes[candidates[i]].code =
          seen.intern(i, hash, [&](std::uint32_t other) { return words[other] == words[i]; });
    }
    return shapes;
  }

  // Of each class, the first function that escapes is kept, since it must stay anyway; or else the first.
  void choose_twins(const std::vector<std::uint32_t>& classes) {
    std::vector<std::uint32_t> kept(count_, kNone);
    for (std::uint32_t function = 0; function < count_; ++function) {
      std::uint32_t& best = kept[classes[function]];
      if (best == kNone || (escapes_[function] && !escapes_[best])) best = function;
    }
    for (std::uint32_t function = 0; function < count_; ++function) twin_[function] = kept[classes[function]];
  }

  void call_twins(std::uint32_t function) {
    rename_functions_in(context_, function,
                        [&](std::uint32_t callee, bool is_call) { return is_call ? twin_[callee] : callee; });
  }

  // Replaces a body with a call of `twin`, if that is smaller. The extra frame would break a chain of tail
  // calls.
  bool forward(std::uint32_t function, std::uint32_t twin) {
    const ir::Body& body = context_.body(function);
    const ir::Signature& signature = module_.signature(function);
    const ir::Operation call = ir::Operation::of(Op::Call, twin);
    int saved = -operation_bytes(call) - kLocalBytes * static_cast<int>(signature.params.size());
    for (const ir::Block& block : body.blocks) {
      if (block.exit == ir::Exit::TailCall) return false;
      for (const Value inst : block.code) saved += operation_bytes(body[inst]);
      ir::for_each_use(body, block, [&](Value value) {
        if (body.is_constant(value) || body[value].op == Op::Param) saved += push_bytes(body, value);
      });
      if (block.edges.size() > 1) saved += kBranchBytes;
    }
    constexpr int kLeastSavedForSpeed = 64;
    if (saved <= (context_.goal == Goal::Speed ? kLeastSavedForSpeed : 0)) return false;
    if (!can_afford_forwarding(context_, function)) return false;
    forward_to(context_, function, twin, {});
    return true;
  }

  const ModuleContext& context_;
  ir::Module& module_;
  std::uint32_t count_;
  std::vector<std::uint32_t> twin_;  // the one of its equals that is kept, which may be itself
  std::vector<bool> escapes_;
};

}  // namespace

void merge_functions(const ModuleContext& context) { FunctionMerger(context).run(); }

}  // namespace reloop::passes
