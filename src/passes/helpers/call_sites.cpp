#include "passes/helpers/call_sites.h"

#include "ir/typing.h"

namespace reloop::passes {

// Last site first, so that every instruction moves once.
void cut_at_calls(ir::Body& body, std::span<CallInBlock> sites, Substitution& substitution) {
  for (std::size_t i = sites.size(); i-- > 0;) {
    CallInBlock& site = sites[i];
    if (!ir::is_tail_call(body[site.call].op)) site.after = body.add_block();
    ir::InstList& code = body.blocks[site.block].code;
    Value* const rest = std::find(code.rbegin(), code.rend(), site.call).base();
    if (site.after != kNone) {
      body.blocks[site.after].code.assign(rest, code.end());
      move_exit(body.blocks[site.block], body.blocks[site.after]);
    }
    code.erase(rest - 1, code.end());
    for (std::uint32_t k = 0, count = body.result_count(site.call); k < count; ++k) {
      const Value result = ir::Body::result(site.call, k);
      const Value param = body.add_param(site.after, body[result].type);
      body[param].variable = body[result].variable;
      substitution.replace(result, param);
    }
  }
  for (std::size_t i = sites.size(); i-- > 1;) {
    if (sites[i].block == sites[i - 1].block) sites[i].block = sites[i - 1].after;
  }
}

void end_with_call(ir::Body& body, BlockId block, const CallInBlock& site, ir::Operation call,
                   std::span<const Value> args) {
  const bool is_direct = ir::info(call.op).immediate == ir::Immediate::Function;
  if (site.after == kNone) {
    call.op = is_direct ? Op::ReturnCall : Op::ReturnCallIndirect;
    body.blocks[block].code.push_back(body.make(call, Type::Void, args));
    body.blocks[block].exit = ir::Exit::TailCall;
    return;
  }
  call.op = is_direct ? Op::Call : Op::CallIndirect;
  std::vector<Type> types;
  for (const Value param : body.blocks[site.after].params) types.push_back(body[param].type);
  const Value made = body.blocks[block].code.push_back(body.make(call, types, args));
  ir::Edge onward{site.after};
  for (std::uint32_t i = 0; i < types.size(); ++i) onward.args.push_back(ir::Body::result(made, i));
  body.blocks[block].set_goto(std::move(onward));
}

}  // namespace reloop::passes
