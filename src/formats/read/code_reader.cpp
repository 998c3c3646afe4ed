#include "formats/read/code_reader.h"

#include <algorithm>

#include "formats/literals.h"
#include "ir/weight.h"

namespace reloop::formats {

FunctionCode& CodeReader::read(std::uint32_t function, const FunctionSource& source, const Outline& outline) {
  function_ = function;
  outline_ = &outline;
  code_.body.clear();
  code_.signatures.clear();
  code_.positions.clear();
  types_.reset();
  variable_names_.clear();
  variables_.clear();
  assignments_.clear();
  pending_.clear();
  handler_edges_ = 0;
  literals_.assign(0);

  const auto leads_to_entry = [&](const Outline::Edge& edge) { return edge.to == outline.entry; };
  const bool entry_is_target = std::any_of(outline.edges.begin(), outline.edges.end(), leads_to_entry) ||
                               std::any_of(outline.handlers.begin(), outline.handlers.end(), leads_to_entry);
  shift_ = outline.entry != 0 || entry_is_target ? 1 : 0;
  code_.body.blocks.resize(outline.blocks.size() + shift_);
  code_.body.block_names.reserve(code_.body.blocks.size());

  declare_variables(source);
  mistakes_.finish();
  start_function();
  for (block_ = 0; block_ < outline.blocks.size(); ++block_) read_block();
  set_crossing_variables();
  decide_types();
  mistakes_.finish();
  return code_;
}

void CodeReader::declare_variables(const FunctionSource& source) {
  const auto declare_once = [&](Json item, const Declaration& declaration) {
    if (!declaration.name.empty() && variable_names_.find(declaration.name) != kNone) {
      item.fail(quote(declaration.name) + " is declared twice", declaration.name);
    }
    declare(item, declaration);
  };
  for (const Json param : source.params.items())
    mistakes_.attempt([&] { declare_once(param, parse_parameter(param, names_)); });
  for (const Json local : source.locals.items()) {
    mistakes_.attempt([&] {
      const Declaration declaration = parse_declaration(local, names_);
      if (declaration.type == ir::kOpenType)
        local.fail("a local is 'name: type', not " + quote(local.text()), local.text());
      declare_once(local, declaration);
    });
  }
  for (BlockId block = 0; block < outline_->blocks.size(); ++block) {
    mistakes_.attempt([&] { declare_block_variables(block); }, &outline_->id(block));
  }
}

void CodeReader::declare_block_variables(BlockId block) {
  block_ = block;
  for (const Json param : outline_->blocks[block].params.items()) {
    const Declaration declaration = parse_declaration(param, names_);
    const std::uint32_t variable = declare(param, declaration);
    if (std::exchange(variables_[variable].listed_by, block) == block) {
      param.fail("the block lists the parameter " + quote(declaration.name) + " twice", declaration.name);
    }
    const ir::Value value = code_.body.add_param(block + shift_, ir::kOpenType);
    code_.body[typed(value, variables_[variable].term)].variable = variable;
  }
  for (const Json line : outline_->blocks[block].code.items()) {
    if (is_position(line)) continue;
    const std::size_t assignment = find_assignment(line.text());
    if (assignment == std::string_view::npos) continue;
    parse_declarations(line, line.text().substr(0, assignment), names_, destinations_);
    for (const Declaration& destination : destinations_) declare(line, destination);
  }
}

std::uint32_t CodeReader::declare(Json source, const Declaration& declaration) {
  std::uint32_t variable = size_of(variables_);
  if (declaration.name.empty()) variable_names_.skip();
  if (declaration.name.empty() || variable_names_.add(declaration.name)) {
    variables_.push_back({types_.fresh()});
  } else {
    variable = variable_names_.find(declaration.name);
  }
  if (declaration.type != ir::kOpenType && !types_.state(variables_[variable].term, declaration.type))
    fail_mismatch(source, declaration.name, variables_[variable].term, types_.of(declaration.type));
  return variable;
}

void CodeReader::start_function() {
  ir::Body& body = code_.body;
  block_ = 0 - shift_;
  current_ = 0;
  const std::vector<ir::Type>& params = module_.signature(function_).params;
  for (std::uint32_t i = 0; i < params.size(); ++i) {
    const ir::Value value = body.add_param(0, params[i]);
    body[value].variable = i;
    assign(i, value);
  }
  if (shift_ == 0) return;
  body.blocks[0].set_goto({outline_->entry + 1});
  body.blocks[0].name = 0;
  body.block_names.emplace_back(kStartBlockName);
}

void CodeReader::read_block() {
  const Outline::Block& block = outline_->blocks[block_];
  const std::string_view& id = outline_->id(block_);
  current_ = block_ + shift_;
  current_has_handlers_ = block.end_handler > block.first_handler;
  ir::Block& out = current();
  out.name = size_of(code_.body.block_names);
  code_.body.block_names.emplace_back(id);
  if (block_ + shift_ != 0) {
    for (const ir::Value param : out.params) assign(code_.body[param].variable, param);
  }
  if (current_has_handlers_) {
    // The clauses are checked once, even if nothing in the block throws. The lines do not repeat their
    // mistakes.
    current_has_handlers_ = false;
    mistakes_.attempt(
        [&] {
          ir::Ending unused;
          add_handlers(unused);
          current_has_handlers_ = true;
        },
        &id);
  }
  for (const Json item : block.code.items())
    mistakes_.attempt([&] { is_position(item) ? start_position(item) : read_line(item); }, &id);
  mistakes_.attempt([&] { read_terminator(block); }, &id);
  current().position = code_.body.current_position();
  code_.body.start_position(ir::Position::None);
}

void CodeReader::start_position(Json item) {
  const std::optional<WrittenPosition> written = parse_position(item);
  code_.body.start_position(written ? ir::Position{size_of(code_.positions)} : ir::Position::None);
  if (written) code_.positions.push_back(*written);
}

void CodeReader::read_terminator(const Outline::Block& block) {
  ir::Ending out{block.exit};
  switch (block.exit) {
    case ir::Exit::If: out.operands.push_back(read_value(block.operand, types_.of(ir::Type::I32))); break;
    case ir::Exit::Switch: {
      const Term term = types_.fresh();
      out.operands.push_back(read_value(block.operand, term));
      pending_.push_back({Pending::Kind::Switch, term, block_, ir::Value::None, block.operand,
                          block.operand.text(), current_});
      break;
    }
    case ir::Exit::Return: read_return(block.operand, out); break;
    case ir::Exit::TailCall: read_tail_call(block.operand); break;
    case ir::Exit::Throw:
      read_throw(block);
      if (current_has_handlers_) add_handlers(out);
      break;
    case ir::Exit::Goto:
    case ir::Exit::Try:
    case ir::Exit::Unreachable: break;
  }
  out.edges.reserve(block.end_edge - block.first_edge);
  for (const Outline::Edge& edge : outline_->edges_of(block))
    read_arguments(edge, out.edges.push_back({edge.to + shift_, ir::capped_weight(edge.weight)}));
  current().set_ending(std::move(out));
}

void CodeReader::read_arguments(const Outline::Edge& source, ir::Edge& edge) {
  const ir::ValueList& params = code_.body.blocks[edge.to].params;
  edge.args.reserve(params.size());
  for (const Json arg : source.args().items())
    edge.args.push_back(read_operand(arg, variables_[code_.body[params[edge.args.size()]].variable].term));
}

void CodeReader::read_return(Json results, ir::Ending& out) {
  const std::vector<ir::Type>& types = module_.signature(function_).results;
  if (const std::uint32_t count = results.items().count(); count != types.size()) {
    results.fail("'return' has the wrong number of values: it gives " + std::to_string(count) +
                 ", and the function's results are " + module_.types.describe(types));
  }
  for (const Json result : results.items()) {
    out.operands.push_back(read_operand(result, types_.of(types[out.operands.size()])));
  }
}

void CodeReader::set_crossing_variables() {
  for (const auto& [block, variable, value] : assignments_) {
    if (!variables_[variable].crosses_blocks) continue;
    code_.body.append(block, ir::Operation::of(ir::Op::LocalSet, variable), ir::Type::Void, {value});
  }
}

void CodeReader::decide_types() {
  ir::Body& body = code_.body;
  types_.solve();
  body.variables.reserve(variables_.size());
  for (std::uint32_t i = 0; i < variables_.size(); ++i) {
    body.add_variable(types_.decided(variables_[i].term), std::string(variable_names_.names()[i]));
  }

  for (const Pending& pending : pending_) {
    mistakes_.attempt([&] { finish_pending(pending); }, &outline_->id(pending.block));
  }
  mistakes_.finish();
  if (literals_.empty()) return;
  for (ir::Block& block : body.blocks) {
    ir::for_each_use(body, block, [&](ir::Value& value) {
      if (body[value].op == ir::Op::Nop) value = literals_[value];
    });
  }
}

void CodeReader::finish_pending(const Pending& pending) {
  const ir::Type type = types_.decided(pending.term);
  const auto fail_type = [&](const std::string& need) {
    pending.source.fail(quote(pending.word) + " is " + module_.types.name_of(type) + ", and " + need,
                        pending.word);
  };
  switch (pending.kind) {
    case Pending::Kind::Value: code_.body[pending.value].type = type; break;
    case Pending::Kind::Literal: {
      const ir::Value constant = operand(pending.source, pending.word, types_.of(type));
      literals_.resize(code_.body.value_count());
      literals_[pending.value] = constant;
      break;
    }
    case Pending::Kind::Reference:
      if (!ir::is_reference(type))
        fail_type((std::string(ir::info(code_.body[pending.value].op).name) + " needs a reference"));
      break;
    case Pending::Kind::Use:
    case Pending::Kind::Assignment:
      if (!(pending.kind == Pending::Kind::Use ? types_.fits(pending.term, pending.other)
                                               : types_.fits(pending.other, pending.term)))
        fail_mismatch(pending.source, pending.word, pending.term, pending.other);
      break;
    case Pending::Kind::Switch:
      if (!ir::is_integer(type)) fail_type("a switch needs an i32 or an i64");
      code_.body.blocks[pending.switch_block].cases =
          outline_->cases(outline_->blocks[pending.block], type == ir::Type::I32 ? 32 : 64);
      break;
  }
}

}  // namespace reloop::formats
