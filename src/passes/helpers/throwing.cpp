#include "passes/helpers/throwing.h"

namespace reloop::passes {
namespace {

// Whether an exception can leave the function other than through a direct call.
bool throws_by_itself(const ModuleContext& context, std::uint32_t function) {
  const ir::Body& body = context.body(function);
  const auto lets_throw_out = [](const ir::Block& block) {
    return block.exit == ir::Exit::Throw && !block.catches_all();
  };
  const auto lets_unknown_callee_out = [&](const ir::Mention& mention) {
    return ir::info(mention.op).family == ir::Family::Call && !mention.is_direct_call() &&
           !body.blocks[mention.block].catches_all();
  };
  const List<ir::Mention>& mentions = context.survey(function).mentions;
  return context.module.functions[function].import || context.module.functions[function].may_be_replaced ||
         std::any_of(body.blocks.begin(), body.blocks.end(), lets_throw_out) ||
         std::any_of(mentions.begin(), mentions.end(), lets_unknown_callee_out);
}

}  // namespace

void find_functions_that_never_throw(const ModuleContext& context) {
  std::vector<ir::Function>& functions = context.module.functions;
  Buckets<std::uint32_t> callers;  // those that let the callee's exceptions out
  callers.fill(size_of(functions), [&](const auto& add) {
    for (std::uint32_t caller = 0; caller < functions.size(); ++caller) {
      for (const ir::Mention& mention : context.survey(caller).mentions) {
        if (mention.is_direct_call() && !context.body(caller).blocks[mention.block].catches_all())
          add(mention.index, caller);
      }
    }
  });
  std::vector<std::uint32_t> throwing;
  for (std::uint32_t function = 0; function < functions.size(); ++function) {
    functions[function].never_throws = !throws_by_itself(context, function);
    if (!functions[function].never_throws) throwing.push_back(function);
  }
  for (std::size_t i = 0; i < throwing.size(); ++i) {
    for (const std::uint32_t caller : callers[throwing[i]]) {
      if (std::exchange(functions[caller].never_throws, false)) throwing.push_back(caller);
    }
  }
}

}  // namespace reloop::passes
