// The part of FunctionState that gives calls and throws their handlers.
#include <utility>

#include "builder/function_state.h"
#include "builder/handle.h"
#include "builder/module_state.h"
#include "ir/cfg.h"

namespace reloop::builder {

// The calls that the block has already must stay outside the new handlers.
void FunctionState::set_handlers(std::vector<Catch> handlers) {
  continue_in_new_block({});
  blocks_[current_].handlers = std::move(handlers);
  read_handlers();  // A mistake is reported here, even if nothing comes to throw.
}

// Variables among the arguments are read where the call or the throw is about to stand.
ir::Ending FunctionState::read_handlers() {
  ir::Ending ending;
  for (const Catch& handler : blocks_[current_].handlers) {
    if (ending.catches_all()) fail("a handler follows one without a tag, which catches every exception");
    const std::uint32_t tag =
        handler.tag ? owner_.resolve_as(Sort::Tag, handler.tag->handle, "a handler") : ir::kAnyTag;
    ending.add_handler(tag, make_handler(handler, tag));
  }
  return ending;
}

ir::Edge FunctionState::make_handler(const Catch& handler, std::uint32_t tag) {
  ir::Edge edge = start_edge(handler.to, handler.weight);
  const ir::ValueList& params = body().blocks[edge.to].params;
  const std::span<const ir::Type> values = owner_.module.tag_values(tag);
  const std::string user = "the handler " + quote(ir::block_label(body(), edge.to));
  const std::size_t given = handler.args.size() + values.size() + (handler.ref ? 1 : 0);
  if (given != params.size()) {
    fail_user(user, "has " + std::to_string(params.size()) + " parameters, and is given " +
                        std::to_string(given) +
                        ": the arguments, then the values of the tag, then with `ref` the exception");
  }
  for (const Operand& arg : handler.args)
    edge.args.push_back(read(arg.handle, body()[params[edge.args.size()]].type, user));
  body().add_payload(edge, values, handler.ref);
  for (std::size_t i = handler.args.size(); i < given; ++i) {
    const ir::TypeStore& types = owner_.module.types;
    const ir::Type caught = body()[edge.args[i]].type;
    const ir::Type needed = body()[params[i]].type;
    if (!types.is_subtype(caught, needed)) fail_needs(user, types.name_of(needed), types.name_of(caught));
  }
  return edge;
}

void FunctionState::add_throwing(ir::Value inst) {
  ir::Ending handlers = read_handlers();
  open_block().code.push_back(inst);
  if (info(body()[inst].op).family == ir::Family::Throw) {
    open_block().set_ending(std::move(handlers));
    close(ir::Exit::Throw);
  } else if (!handlers.tags.empty()) {
    continue_in_new_block(std::move(handlers));
  }
}

// `ending` has the handlers of the call that the block ends with, if any.
void FunctionState::continue_in_new_block(ir::Ending ending) {
  const std::uint32_t name = open_block().name;
  const BlockId next = body().add_block();
  body().blocks[next].name = name;
  blocks_.push_back({.last = next, .is_closed = true});
  ending.exit = ending.tags.empty() ? ir::Exit::Goto : ir::Exit::Try;
  ending.position = body().current_position();
  ending.edges.insert(ending.edges.begin(), {next});
  open_block().set_ending(std::move(ending));
  blocks_[current_].last = next;
}

}  // namespace reloop::builder
