// Folds the branches whose outcome is plain, and removes the blocks that only the other edges reached.
#include "passes/helpers/queries.h"
#include "passes/passes.h"

namespace reloop::passes {

void remove_unreachable(const FunctionContext& context) {
  bool folded = false;
  for (BlockId id = 0; id < context.body.blocks.size(); ++id) {
    const ir::Edge* const edge = decided_edge(context.body, context.body.blocks[id]);
    if (edge == nullptr) continue;
    context.edit.set_goto(id, *edge);
    folded = true;
  }
  if (!folded) return;
  context.edit.remove_unreachable_blocks();
  context.edit.finish();
  propagate_copies(context);  // A parameter that has lost edges may be left with one value.
}

}  // namespace reloop::passes
