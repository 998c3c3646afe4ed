// Where a module names its functions, for the passes that remove some.
#pragma once

#include "passes/pass.h"

namespace reloop::passes {

// Calls `visit(index, is_call)` for each function index in a body. What is not a call is a ref.func or an
// address.
template <class Visit>
void for_each_function_index(const ModuleContext& context, std::uint32_t function, const Visit& visit) {
  for (const ir::Mention& mention : context.survey(function).mentions) {
    if (mention.space == ir::Space::Function && !mention.is_hint)
      visit(mention.index, mention.is_direct_call());
  }
}

// Replaces each function that a body names by `rename(index, is_call)`, which may drop a hint by giving
// kNone. The passes that found nothing to do in the body still will not.
template <class Rename>
void rename_functions_in(const ModuleContext& context, std::uint32_t function, const Rename& rename) {
  ir::Body& body = context.module.functions[function].body;
  BodyMemo& memo = context.memos[function];
  Value last = Value::None;
  for (ir::Mention& mention : memo.survey_of(body).mentions) {
    if (mention.space != ir::Space::Function) continue;
    const auto renamed = [&](ir::Reference reference) {
      return reference.space == ir::Space::Function ? rename(reference.index, mention.is_direct_call())
                                                    : reference.index;
    };
    const std::uint32_t index = renamed(mention);
    if (index == mention.index) continue;
    if (std::exchange(last, mention.inst) != mention.inst) body[mention.inst].rename_references(renamed);
    mention.index = index;
    if (index == kNone) memo.is_surveyed = false;
  }
}

// Calls `visit(index, segment)` with a reference to each function index outside the bodies and the statics.
// `segment` is the element segment that holds it, or null.
template <class Visit>
void for_each_entry_point(ir::Module& module, const Visit& visit) {
  for (ir::Constructor& constructor : module.constructors) visit(constructor.function, nullptr);
  if (module.start) visit(*module.start, nullptr);
  for (ir::Export& entry : module.exports) {
    if (entry.kind == ir::EntityKind::Function) visit(entry.index, nullptr);
  }
  const auto visit_all = [&](std::vector<ir::Operation>& operations, const ir::ElementSegment* segment) {
    for (ir::Operation& operation : operations) {
      operation.rename_references([&](ir::Reference reference) {
        if (reference.space == ir::Space::Function) visit(reference.index, segment);
        return reference.index;
      });
    }
  };
  for (ir::TableDecl& table : module.tables) visit_all(table.init, nullptr);
  for (ir::Global& global : module.globals) visit_all(global.init, nullptr);
  for (ir::ElementSegment& segment : module.elements) visit_all(segment.items, &segment);
}

// The same with the statics' pointers too.
template <class Visit>
void for_each_declared_function_index(ir::Module& module, const Visit& visit) {
  for_each_entry_point(module, visit);
  for (ir::Static& item : module.statics) {
    for (ir::Pointer& pointer : item.pointers) {
      pointer.address.rename_references([&](ir::Reference reference) {
        visit(reference.index, nullptr);
        return reference.index;
      });
    }
  }
}

// Makes every mention of function `i` name `target[i]`, and removes the functions that are not their own
// target. A function that nothing which stays mentions may have the target kNone.
void redirect_functions(const ModuleContext& context, const std::vector<std::uint32_t>& target);

// Puts the functions into this order, which lists each of them once.
void reorder_functions(const ModuleContext& context, const std::vector<std::uint32_t>& order);

}  // namespace reloop::passes
