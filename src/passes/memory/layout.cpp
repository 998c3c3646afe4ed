#include "passes/memory/layout.h"

#include <algorithm>

#include "ir/statics.h"
#include "ir/verify.h"
#include "passes/helpers/throwing.h"
#include "passes/memory/object_form.h"
#include "passes/memory/offsets.h"
#include "passes/memory/places.h"
#include "passes/memory/stack_frame.h"
#include "passes/memory/used_statics.h"
#include "support/failure.h"
#include "support/parallel.h"

namespace reloop::passes {
namespace {

void hoist_slots(ir::Function& function, Editor& edit) {
  const ir::Body& body = function.body;
  ir::InstList slots;
  for (const ir::Block& block : body.blocks) {
    for (const Value inst : block.code) {
      function.has_stack |= ir::info(body[inst].op).family == ir::Family::Stack;
      if (body[inst].op == Op::Stack) slots.push_back(inst);
    }
  }
  if (slots.empty()) return;
  for (BlockId id = 0; id < body.blocks.size(); ++id)
    edit.remove_code_if(id, [&](Value inst) { return body[inst].op == Op::Stack; });
  // A debugger is not to stop on a slot's line when the function is entered.
  for (const Value slot : slots) edit.merge_position(slot, ir::Position::None);
  edit.prepend_code(0, std::move(slots));
}

// The module's own global of that name, or a new one.
std::uint32_t find_stack_pointer(ir::Module& module) {
  for (std::uint32_t index = 0; index < module.globals.size(); ++index) {
    const ir::Global& global = module.globals[index];
    if (global.name != kStackPointer) continue;
    if (global.type != Type::I32 || !global.is_mutable)
      fail("the global '__stack_pointer' must be a mutable i32");
    return index;
  }
  module.globals.push_back({{std::string(kStackPointer)}, Type::I32, true});
  return size_of(module.globals) - 1;
}

// The start function calls the constructors, and then what was the start function.
void call_constructors_at_start(ir::Module& module) {
  if (module.constructors.empty()) return;
  std::stable_sort(module.constructors.begin(), module.constructors.end(),
                   [](ir::Constructor a, ir::Constructor b) { return a.priority < b.priority; });
  if (module.start) module.constructors.push_back({*module.start});
  ir::Function start{{"__wasm_call_ctors"}, module.functions[module.constructors.front().function].type};
  const BlockId entry = start.body.add_block();
  for (const ir::Constructor constructor : std::exchange(module.constructors, {}))
    start.body.append(entry, ir::Operation::of(Op::Call, constructor.function), Type::Void);
  start.body.blocks[entry].set_ending(ir::Ending::returning({}));
  module.start = size_of(module.functions);
  module.functions.push_back(std::move(start));
}

// In an object, a function that catches puts the stack pointer back, since frames of C do not.
bool needs_stack_pointer(const ir::Function& function, Target target) {
  return function.has_stack || (target == Target::Object && function.body.has_handlers());
}

// Nothing if no function needs one.
std::optional<StackRules> set_up_stack(const ModuleContext& context, const LayoutOptions& options) {
  ir::Module& module = context.module;
  const auto needs_one = [&](const ir::Function& one) { return needs_stack_pointer(one, options.target); };
  if (std::none_of(module.functions.begin(), module.functions.end(), needs_one)) return std::nullopt;
  const StackRules rules{.pointer = find_stack_pointer(module),
                         .sees_exceptions = module.features.has(ir::Feature::Exceptions) ||
                                            module.features.has(ir::Feature::Exnref),
                         .may_use_exnref = options.may_use_exnref,
                         .restores_when_caught = options.target == Target::Object};
  if (rules.sees_exceptions) find_functions_that_never_throw(context);
  if (options.target == Target::Object) {
    module.globals[rules.pointer].import = {"env", std::string(kStackPointer)};
    module.globals[rules.pointer].init.clear();
  }
  return rules;
}

}  // namespace

bool prepare_layout(const ModuleContext& context, Target target) {
  ir::Module& module = context.module;
  std::vector<std::uint32_t> abstract;
  for (std::uint32_t function = 0; function < module.functions.size(); ++function) {
    if (context.survey(function).is_abstract) abstract.push_back(function);
  }
  parallel_for(abstract.size(), context.jobs, [&](std::size_t i) {
    context.edit(abstract[i], [&](Editor& edit) { hoist_slots(module.functions[abstract[i]], edit); });
    std::ignore = context.survey(abstract[i]);  // while it is in the cache
  });
  const auto has_stack = [](const ir::Function& function) { return function.has_stack; };
  if (!module.statics.empty() || std::any_of(module.functions.begin(), module.functions.end(), has_stack))
    ir::add_default_memory(module);
  if (target == Target::Object) give_object_form(module);
  return target == Target::Object || !module.statics.empty() || !module.constructors.empty() ||
         !abstract.empty();
}

void lay_out(const ModuleContext& context, const LayoutOptions& options, bool drops_functions) {
  ir::Module& module = context.module;
  const UsedStatics used = keep_used_statics(context, drops_functions);
  std::optional<StackRules> stack = set_up_stack(context, options);
  std::optional<Places> places;
  if (options.target == Target::Module) {
    places.emplace(module, used.is_addressed, stack ? std::optional(stack->pointer) : std::nullopt,
                   options.stack_size);
    if (stack) stack->limit = places->stack_limit();
  }

  std::vector<std::uint8_t> catches(module.functions.size());
  parallel_for(catches.size(), context.jobs, [&](std::size_t index) {
    ir::Function& function = module.functions[index];
    if (function.import) return;
    in_function(module.function_label(index), [&] {
      context.edit(index, [&](Editor& edit) {
        if (needs_stack_pointer(function, options.target)) catches[index] = build_frame(module, *stack, edit);
        fold_offsets(edit);
        rename_statics(used, edit);
        if (places) places->resolve_addresses(edit);
      });
    });
    function.has_stack = false;
  });
  if (std::count(catches.begin(), catches.end(), 1) > 0)
    module.features |= {ir::Feature::Exceptions, ir::Feature::Exnref};
  if (!places) return;
  module.statics.clear();
  call_constructors_at_start(module);
  ir::verify_exports(module);
}

}  // namespace reloop::passes
