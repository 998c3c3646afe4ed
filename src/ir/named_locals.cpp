#include "ir/named_locals.h"

#include <algorithm>

#include "support/wasm_limits.h"

namespace reloop::ir {
namespace {

// The other half of what engines allow is left for the values that have no name.
void give_locals_to_named_variables(Body& body) {
  std::uint32_t left = kMaxLocals / 2;
  for (Variable& variable : body.variables) {
    variable.has_own_local = left > 0 && !variable.name.empty();
    if (variable.has_own_local) --left;
  }
}

// Every reader starts the entry by setting variable i to parameter i. Such a variable is the parameter's
// local.
void drop_parameter_copies(Body& body) {
  Block& entry = body.blocks[0];
  entry.code.erase_if([&](Value inst) {
    if (body[inst].op != Op::LocalSet || !body.has_own_local(body[inst].local())) return false;
    return body[inst].local() < entry.params.size() &&
           body.operands(inst)[0] == entry.params[body[inst].local()];
  });
  for (std::uint32_t i = 0; i < entry.params.size(); ++i) body[entry.params[i]].variable = i;
}

// In variable form, the arguments of a call's handlers may be read after the call.
void put_call_last(const Body& body, Block& block) {
  const auto is_real = [&](Value inst) { return info(body[inst].op).family != Family::Local; };
  const auto call = std::find_if(block.code.rbegin(), block.code.rend(), is_real);
  std::rotate(block.code.rbegin(), call, call + 1);
}

}  // namespace

void build_ssa_around_named_locals(Body& body, std::uint32_t max_merges) {
  give_locals_to_named_variables(body);
  for (std::uint32_t index = 0; index < body.value_count(); ++index) {
    std::uint32_t& variable = body[Value{index}].variable;
    if (body.has_own_local(variable)) variable = kNone;
  }
  drop_parameter_copies(body);
  for (Block& block : body.blocks) {
    if (block.exit == Exit::Try || block.exit == Exit::Throw) put_call_last(body, block);
  }
  build_ssa(body, max_merges);
}

}  // namespace reloop::ir
