// Removes the parameters that a function does not use, and those that every call gives the same constant. It
// only changes a function that nothing but direct calls mention, so that every use of its signature is in
// sight. With GC, a reference to a function or from an immutable global counts as a constant.
#include "ir/typing.h"
#include "passes/helpers/cost.h"
#include "passes/helpers/functions.h"
#include "passes/helpers/objects.h"
#include "passes/helpers/queries.h"
#include "passes/passes.h"
#include "support/parallel.h"

namespace reloop::passes {
namespace {

struct CallSite {
  std::uint32_t caller;
  Value call;
};

// The items whose position is not `removed`.
template <class Items>
Items close_up(const Items& items, const std::vector<bool>& removed) {
  Items kept;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (!removed[i]) kept.push_back(items[i]);
  }
  return kept;
}

class ArgumentPruner {
 public:
  explicit ArgumentPruner(const ModuleContext& context)
      : context_(context), functions_(context.module.functions), is_fixed_(functions_.size()) {}

  void run() {
    find_calls();
    // Every decision is taken before any body changes.
    std::vector<Pruning> prunings(functions_.size());
    parallel_for(functions_.size(), context_.jobs,
                 [&](std::size_t i) { prunings[i] = decide(static_cast<std::uint32_t>(i)); });
    for (std::uint32_t function = 0; function < functions_.size(); ++function) {
      if (!prunings[function].removed.empty()) prune(function, prunings[function]);
    }
  }

 private:
  struct Pruning {
    std::vector<bool> removed;             // for each parameter; empty if none is
    std::vector<ir::Operation> constants;  // what stands for each removed one
  };

  struct Arguments {
    ir::Operation constant;       // Nop unless the calls all give it
    std::uint32_t handed_on = 0;  // recursive calls that give the parameter itself, and are left out of that
  };

  void find_calls() {
    for_each_declared_function_index(context_.module,
                                     [this](std::uint32_t function, auto) { is_fixed_[function] = true; });
    calls_.fill(size_of(functions_), [&](const auto& add) {
      for (std::uint32_t caller = 0; caller < functions_.size(); ++caller) {
        for (const ir::Mention& mention : context_.survey(caller).mentions) {
          if (mention.takes_function()) is_fixed_[mention.index] = true;
          if (mention.is_direct_call()) add(mention.index, CallSite{caller, mention.inst});
        }
      }
    });
  }

  [[nodiscard]] Pruning decide(std::uint32_t function) const {
    const ir::Body& body = functions_[function].body;
    if (is_fixed_[function] || body.blocks.empty() || calls_[function].empty()) return {};
    const ir::ValueList& params = body.blocks[0].params;
    List<Arguments, 8> given;
    for (std::size_t i = 0; i < params.size(); ++i) given.push_back(survey(function, i));
    const ValueMap<std::uint32_t> uses = count_enough_uses(body, given);
    Pruning pruning{std::vector<bool>(params.size()), std::vector<ir::Operation>(params.size())};
    for (std::size_t i = 0; i < params.size(); ++i) {
      const Arguments& arguments = given[i];
      const std::int64_t reads = uses[params[i]] - arguments.handed_on;
      const std::int64_t bytes = operation_bytes(arguments.constant);
      const auto calls = static_cast<std::int64_t>(calls_[function].size()) - arguments.handed_on;
      const bool pays = !only_shrinks(context_.goal) || !ir::is_constant(arguments.constant.op) ||
                        reads * (bytes - kLocalBytes) <= calls * bytes;
      pruning.removed[i] = reads == 0 || (arguments.constant.op != Op::Nop && pays);
      pruning.constants[i] = arguments.constant;
    }
    return std::find(pruning.removed.begin(), pruning.removed.end(), true) == pruning.removed.end()
               ? Pruning()
               : pruning;
  }

  // Stops at the block by which every parameter is known to stay, which is mostly an early one.
  static ValueMap<std::uint32_t> count_enough_uses(const ir::Body& body, std::span<const Arguments> given) {
    ValueMap<std::uint32_t> uses(body.value_count());
    std::size_t staying = 0;
    for (BlockId id = 0; id < body.blocks.size() && staying < given.size(); ++id) {
      add_uses(body, body.blocks[id], uses);
      while (staying < given.size() && given[staying].constant.op == Op::Nop &&
             uses[body.blocks[0].params[staying]] > given[staying].handed_on)
        ++staying;
    }
    return uses;
  }

  [[nodiscard]] bool is_constant(const ir::Inst& inst) const {
    return ir::is_constant(inst.op) ||
           (context_.module.features.has(ir::Feature::Gc) && is_fixed_reference(context_.module, inst));
  }

  Value materialise(Editor& edit, const ir::Operation& constant) const {
    if (ir::is_constant(constant.op)) return edit.constant(constant);
    const ir::Typing typing = ir::typing_of(context_.module, constant);
    const Value reference = edit.make(constant, typing.results()[0]);
    edit.prepend_code(0, {reference});
    return reference;
  }

  [[nodiscard]] Arguments survey(std::uint32_t function, std::size_t position) const {
    Arguments arguments;
    bool varies = false;
    for (const CallSite site : calls_[function]) {
      if (varies && site.caller != function) continue;
      const ir::Body& caller = functions_[site.caller].body;
      const Value argument = caller.operands(site.call)[position];
      if (site.caller == function && argument == caller.blocks[0].params[position]) {
        ++arguments.handed_on;
        continue;
      }
      const ir::Inst& given = caller[argument];
      varies |= !is_constant(given) || (arguments.constant.op != Op::Nop && arguments.constant != given);
      arguments.constant = given;
    }
    if (varies) arguments.constant = {};
    return arguments;
  }

  void prune(std::uint32_t function, const Pruning& pruning) {
    for (const CallSite site : calls_[function]) {
      context_.edit(site.caller, [&](Editor& edit) {
        const std::span<const Value> args = edit.body().operands(site.call);
        edit.rewrite(site.call, edit.body()[site.call],
                     close_up(ir::ValueList(args.begin(), args.end()), pruning.removed));
      });
    }
    context_.edit(function, [&](Editor& edit) {
      const ir::ValueList& params = edit.body().blocks[0].params;
      for (std::size_t i = 0; i < params.size(); ++i) {
        if (pruning.removed[i] && pruning.constants[i].op != Op::Nop)
          edit.replace(params[i], materialise(edit, pruning.constants[i]));
      }
      edit.set_entry_params(close_up(params, pruning.removed));
    });

    ir::Signature signature = context_.module.signature(function);
    signature.params = close_up(signature.params, pruning.removed);
    functions_[function].type = context_.module.types.intern(std::move(signature));
    const auto count = std::count(pruning.removed.begin(), pruning.removed.end(), true);
    context_.remark(function, kNone, "removed " + std::to_string(count) + " of its parameters");
  }

  const ModuleContext& context_;
  std::vector<ir::Function>& functions_;
  std::vector<bool> is_fixed_;
  Buckets<CallSite> calls_;
};

}  // namespace

void prune_arguments(const ModuleContext& context) { ArgumentPruner(context).run(); }

}  // namespace reloop::passes
