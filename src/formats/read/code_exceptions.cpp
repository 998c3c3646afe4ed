// The part of CodeReader that reads `catch`, `throw` and `throw_ref`.
#include "formats/read/code_reader.h"
#include "ir/weight.h"

namespace reloop::formats {

void CodeReader::read_throw(const Outline::Block& block) {
  split_words(block.operand.text(), words_);
  if (block.rethrows && words_.size() != 1)
    block.operand.fail("a 'throw_ref' is one variable, of type exnref");
  if (words_.empty()) block.operand.fail("a 'throw' is a tag and its values");
  words_.insert(words_.begin(), block.rethrows ? "throw_ref" : "throw");
  instruction(block.operand, words_, true);
}

// The arguments are read where the call or the throw stands, so they are as they were when it threw.
void CodeReader::add_handlers(ir::Ending& ending) {
  for (const Outline::Handler& handler : outline_->handlers_of(outline_->blocks[block_])) {
    if (++handler_edges_ > outline_->limits().max_edges) {
      handler.source.fail(
          "with an edge from each call to each of its handlers, the function has more than the limit of " +
          std::to_string(outline_->limits().max_edges) + " edges; raise it with --max-edges");
    }
    const std::uint32_t tag =
        handler.tag ? names_.tags.resolve(handler.tag, handler.tag.word()) : ir::kAnyTag;
    ir::Edge edge{handler.to + shift_, ir::capped_weight(handler.weight)};
    read_arguments(handler, edge);
    const std::size_t first_caught = edge.args.size();
    code_.body.add_payload(edge, module_.tag_values(tag), handler.has_ref);
    check_payload(handler, edge, first_caught);
    ending.add_handler(tag, std::move(edge));
  }
}

void CodeReader::check_payload(const Outline::Handler& handler, const ir::Edge& edge,
                               std::size_t first_caught) {
  const ir::Body& body = code_.body;
  const ir::ValueList& params = body.blocks[edge.to].params;
  const std::string target = quote(outline_->id(handler.to));
  if (edge.args.size() != params.size()) {
    handler.source.fail("the handler " + target + " has " + std::to_string(params.size()) +
                        " parameters, and the clause gives it " + std::to_string(edge.args.size()) +
                        ": its 'args', then the values of the tag, then with 'ref' the exception");
  }
  for (std::size_t i = first_caught; i < params.size(); ++i) {
    const std::uint32_t variable = body[params[i]].variable;
    const ir::Type caught = body[edge.args[i]].type;
    if (types_.flow(types_.of(caught), variables_[variable].term) != TypeClasses::Fit::No) continue;
    handler.source.fail("type mismatch: the parameter " + quote(variable_names_.names()[variable]) +
                        " of the handler " + target + " is " +
                        module_.types.name_of(types_.decided(variables_[variable].term)) +
                        ", and the clause gives it " + module_.types.name_of(caught));
  }
}

// Ends the body's block after a call. The call's destinations are assigned in the next, which a throw skips.
void CodeReader::cover_call() {
  const BlockId next = code_.body.add_block();
  code_.body.blocks[next].name = current().name;
  ir::Ending ending = ir::Ending::jump({next});
  ending.exit = ir::Exit::Try;
  ending.position = code_.body.current_position();
  // Reading the clauses' arguments uses the buffer that holds the words of the line.
  std::vector<std::string_view> line = std::move(words_);
  add_handlers(ending);
  words_ = std::move(line);
  current().set_ending(std::move(ending));
  current_ = next;
}

}  // namespace reloop::formats
