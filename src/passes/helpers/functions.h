// Where a module names its functions, for the passes that remove some.
#pragma once

#include "passes/pass.h"

namespace reloop::passes {

// Calls `visit(index, is_call)` for each function index in a body. What is not a call is a ref.func.
template <class Visit>
void for_each_function_index(const ModuleContext& context, std::uint32_t function, const Visit& visit) {
  for (const ir::Mention& mention : context.survey(function).mentions) {
    if (ir::info(mention.op).immediate == ir::Immediate::Function)
      visit(mention.index, mention.op != Op::RefFunc);
  }
}

// Replaces each by `rename(index, is_call)`. That needs no `body_changed`.
template <class Rename>
void rename_function_indices(const ModuleContext& context, std::uint32_t function, const Rename& rename) {
  ir::Body& body = context.module.functions[function].body;
  for (ir::Mention& mention : context.memos[function].survey_of(body).mentions) {
    if (ir::info(mention.op).immediate != ir::Immediate::Function) continue;
    const std::uint32_t index = rename(mention.index, mention.op != Op::RefFunc);
    if (index != mention.index) body[mention.inst].words[0] = mention.index = index;
  }
}

// Calls `visit(index, segment)` with a reference to each function index outside the bodies. `segment` is the
// element segment that holds it, or null.
template <class Visit>
void for_each_declared_function_index(ir::Module& module, const Visit& visit) {
  if (module.start) visit(*module.start, nullptr);
  for (ir::Export& entry : module.exports) {
    if (entry.kind == ir::EntityKind::Function) visit(entry.index, nullptr);
  }
  const auto visit_all = [&](std::vector<ir::Operation>& operations, const ir::ElementSegment* segment) {
    for (ir::Operation& operation : operations) {
      if (operation.op == Op::RefFunc) visit(operation.words[0], segment);
    }
  };
  for (ir::Global& global : module.globals) visit_all(global.init, nullptr);
  for (ir::ElementSegment& segment : module.elements) visit_all(segment.items, &segment);
}

// Makes every mention of function `i` name `target[i]`, and removes the functions that are not their own
// target. A function that nothing which stays mentions may have the target kNone.
void redirect_functions(const ModuleContext& context, const std::vector<std::uint32_t>& target);

}  // namespace reloop::passes
