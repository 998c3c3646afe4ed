// Folds the branches whose outcome is plain, and removes the blocks that only the other edges reached.
#include "passes/helpers/edit.h"
#include "passes/passes.h"

namespace reloop::passes {

Changed remove_unreachable(const FunctionContext& context) {
  bool folded = false;
  for (ir::Block& block : context.body.blocks) folded |= fold_branch(context.body, block);
  if (!folded) return Changed::Nothing;
  ir::remove_unreachable_blocks(context.body);
  context.graph_changed();
  propagate_copies(context);  // a parameter that has lost edges may be left with one value
  return Changed::Graph;
}

}  // namespace reloop::passes
