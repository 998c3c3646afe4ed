// The part of CodeReader that reads lines, values and operands.
#include "formats/literals.h"
#include "formats/read/code_reader.h"
#include "formats/read/missing_features.h"
#include "formats/read/statics.h"
#include "support/wasm_limits.h"

namespace reloop::formats {

void CodeReader::read_line(Json line) {
  const std::string_view text = line.text();
  const std::size_t assignment = find_assignment(text);
  const bool assigns = assignment != std::string_view::npos;
  parse_declarations(line, text.substr(0, assigns ? assignment : 0), names_, destinations_);
  split_words(text.substr(assigns ? assignment + 1 : 0), words_);
  if (assigns && (destinations_.empty() || words_.empty())) {
    line.fail("'=' needs a destination before it and a value after it", text.substr(assignment, 1));
  }
  if (words_.empty()) line.fail("the line is empty");

  if (destinations_.size() == 1 && is_operand(words_)) {
    const std::uint32_t variable = variable_names_.find(destinations_[0].name);
    return assign(variable, operand(line, words_[0], variables_[variable].term));
  }
  const ir::Value value = instruction(line, words_);
  if (assigns && destinations_.size() != result_terms_.size()) {
    line.fail(std::string(words_[0]) + " has the wrong number of destinations: the line has " +
                  std::to_string(destinations_.size()) + ", and it gives " +
                  std::to_string(result_terms_.size()),
              words_[0]);
  }
  for (std::uint32_t i = 0; i < destinations_.size(); ++i) {
    const std::string_view name = destinations_[i].name;
    const std::uint32_t variable = variable_names_.find(name);
    const ir::Value held = variables_[variable].held;
    if (i > 0 && held >= value && held < ir::Body::result(value, i)) {
      line.fail("the line assigns " + quote(name) + " twice", name);
    }
    // A document that declares no type for a function knows its reference as a funcref.
    const ir::Inst& inst = code_.body[value];
    const bool is_funcref = inst.op == ir::Op::RefFunc &&
                            types_.known(variables_[variable].term) == ir::kOpenType &&
                            ir::defined_index(inst.type) >= names_.fields.size();
    give(line, name, variables_[variable].term, is_funcref ? types_.of(ir::Type::FuncRef) : result_terms_[i]);
    assign(variable, ir::Body::result(value, i));
  }
}

void CodeReader::read_tail_call(Json call) {
  split_words(call.text(), words_);
  if (words_.empty() || (words_[0] != "call" && words_[0] != "call_indirect" && words_[0] != "call_ref")) {
    call.fail("a 'tail_call' is a call, a call_indirect or a call_ref, without a destination");
  }
  instruction(call, words_, true);
}

ir::Value CodeReader::read_value(Json source, Term term) {
  split_words(source.text(), words_);
  if (words_.empty()) source.fail("the value is empty");
  if (is_operand(words_)) return operand(source, words_[0], term);
  if (find_assignment(source.text()) != std::string_view::npos) source.fail("a value has no destination");
  const ir::Value value = instruction(source, words_);
  if (result_terms_.size() != 1) {
    source.fail("a value needs one result, and " + std::string(words_[0]) + " gives " +
                    std::to_string(result_terms_.size()),
                words_[0]);
  }
  use_as(source, words_[0], result_terms_[0], term);
  return value;
}

ir::Value CodeReader::read_operand(Json source, Term term) {
  split_words(source.text(), words_);
  if (words_.size() != 1)
    source.fail("expected one variable or literal, not " + quote(source.text()), source.text());
  return operand(source, words_[0], term);
}

bool CodeReader::is_operand(Words words) const {
  return words.size() == 1 &&
         (is_literal(words[0]) || variable_names_.find(words[0]) != kNone || !ir::find_op(words[0]));
}

ir::Value CodeReader::operand(Json source, std::string_view word, Term term) {
  ir::Body& body = code_.body;
  if (is_literal(word)) {
    const ir::Type type = types_.known(term);
    if (type != ir::kOpenType) {
      const std::optional<std::uint64_t> bits = parse_number(word, type);
      if (!bits) source.fail(bad_number_cause(word, type), word);
      return body.constant(type, *bits);
    }
    if (is_float_literal(word)) types_.add_float_literal(term);
    const ir::Value stand_in = body.make(ir::Operation::of(ir::Op::Nop), ir::kOpenType);
    pending_.push_back({Pending::Kind::Literal, term, block_, stand_in, source, word});
    return stand_in;
  }
  const std::uint32_t index = variable_names_.find(word);
  if (index == kNone) {
    if (word.find('.') != std::string_view::npos) refuse_missing_instruction(source, word);
    const std::string with_sign = "+" + std::string(word);
    source.fail("unknown variable " + quote(word) + ": nothing assigns or declares it", word,
                parse_number(with_sign, ir::Type::F64) ? with_sign : nearest(word, variable_names_.names()));
  }
  Variable& variable = variables_[index];
  use_as(source, word, variable.term, term);
  if (variable.held_in == block_ + shift_ && !keeps_every_access_) return variable.held;
  variable.crosses_blocks = true;
  variable.held_in = block_ + shift_;
  variable.held = body.append(current_, ir::Operation::of(ir::Op::LocalGet, index), ir::kOpenType);
  return typed(variable.held, variable.term);
}

ir::Typing CodeReader::check_instruction(Json source, std::string_view name, ParsedInstruction& parsed,
                                         bool ends_block) {
  ir::Operation& operation = parsed.operation;
  if (ir::is_tail_call(operation.op)) {
    source.fail(quote(name) + " ends a block: write it as the terminator \"tail_call\": \"call ...\"", name);
  }
  if (ir::info(operation.op).family == ir::Family::Throw && !ends_block)
    source.fail(quote(name) + " ends a block: write it as the terminator \"" + std::string(name) + "\"",
                name);
  // The signature of an indirect call is not in the module yet; any function type that is will do for the
  // check.
  const bool is_indirect = operation.op == ir::Op::CallIndirect;
  if (is_indirect)
    operation.set_type_index(parsed.type != kNone ? parsed.type : module_.functions[function_].type);
  if (const auto cause = ir::check_immediates(module_, operation)) source.fail(*cause, name);
  if (operation.op == ir::Op::Address) check_addend(source, module_, operation);
  ir::Typing typing = ir::typing_of(module_, operation);
  if (is_indirect) {
    if (parsed.signature.params.size() > kMaxParams || parsed.signature.results.size() > kMaxResults) {
      source.fail("engines allow at most 1000 parameters and 1000 results", name);
    }
    operation.set_type_index(size_of(code_.signatures));
    code_.signatures.push_back({parsed.type, std::move(parsed.signature)});
    const ir::Signature& signature = code_.signatures.back().signature;
    if (parsed.type == kNone)
      typing = ir::Typing(signature.params, signature.results)
                   .then(module_.tables[operation.table()].limits.address_type());
  }
  if (parsed.operands.size() != typing.operand_count()) {
    source.fail(std::string(name) + " has the wrong number of operands: it takes " +
                    std::to_string(typing.operand_count()) + ", and the line gives " +
                    std::to_string(parsed.operands.size()),
                name);
  }
  // The IR has one select; its type is that of its result.
  if (operation.op == ir::Op::SelectTyped) operation = ir::Operation::of(ir::Op::Select);
  if (!ends_block || ir::info(operation.op).family != ir::Family::Call) return typing;
  const std::vector<ir::Type>& results = module_.signature(function_).results;
  if (!module_.types.are_subtypes(typing.results(), results)) {
    source.fail("the tail call gives " + module_.types.describe(typing.results()) +
                    ", and the function's results are " + module_.types.describe(results),
                name);
  }
  operation.op = ir::as_tail_call(operation.op);
  return typing.giving_nothing();
}

CodeReader::Term CodeReader::result_term(ir::Op op, ir::Type type, Term open) {
  if (ir::narrows_result(op)) return types_.narrowed(op, open);
  return type == ir::kOpenType ? open : types_.of(type);
}

ir::Value CodeReader::instruction(Json source, Words words, bool ends_block) {
  ParsedInstruction parsed = parse_instruction(source, words, names_);
  const ir::Typing typing = check_instruction(source, words[0], parsed, ends_block);
  const ir::Op op = parsed.operation.op;
  const bool needs_reference = op == ir::Op::RefIsNull || ir::narrows_result(op);
  const Term open = op == ir::Op::Select || needs_reference ? types_.fresh() : 0;

  arguments_.clear();
  for (const std::string_view word : parsed.operands) {
    const ir::Type needed = typing.operand(arguments_.size());
    arguments_.push_back(
        operand(source, word, needed == ir::kOpenType || needs_reference ? open : types_.of(needed)));
    if (needs_reference && needed != ir::kOpenType) use_as(source, word, open, types_.of(needed));
  }
  result_terms_.clear();
  for (const ir::Type type : typing.results()) result_terms_.push_back(result_term(op, type, open));
  if (ir::is_constant(op)) return code_.body.constant(parsed.operation);
  if (op == ir::Op::Nop) return ir::Value::None;

  const ir::Value value =
      current().code.push_back(code_.body.make(parsed.operation, typing.results(), arguments_));
  if (current_has_handlers_ && !ends_block && ir::info(op).family == ir::Family::Call) cover_call();
  if (needs_reference)
    pending_.push_back({Pending::Kind::Reference, open, block_, value, source, parsed.operands[0]});
  if (op == ir::Op::RefAsNonNull)
    pending_.push_back({Pending::Kind::Reference, result_terms_[0], block_, value, source, words[0]});
  return op == ir::Op::Select || ir::narrows_result(op) ? typed(value, result_terms_[0]) : value;
}

void CodeReader::use_as(Json source, std::string_view word, Term has, Term needs) {
  const TypeClasses::Fit fit = types_.flow(has, needs);
  if (fit == TypeClasses::Fit::No) fail_mismatch(source, word, has, needs);
  if (fit == TypeClasses::Fit::Undecided)
    pending_.push_back({Pending::Kind::Use, has, block_, ir::Value::None, source, word, kNone, needs});
}

void CodeReader::give(Json source, std::string_view name, Term variable, Term given) {
  const TypeClasses::Fit fit = types_.flow(given, variable);
  if (fit == TypeClasses::Fit::No) fail_mismatch(source, name, variable, given);
  if (fit == TypeClasses::Fit::Undecided)
    pending_.push_back(
        {Pending::Kind::Assignment, variable, block_, ir::Value::None, source, name, kNone, given});
}

void CodeReader::fail_mismatch(Json source, std::string_view word, Term has, Term other) {
  source.fail("type mismatch: " + quote(word) + " is " + module_.types.name_of(types_.decided(has)) +
                  ", but here it would be " + module_.types.name_of(types_.decided(other)),
              word);
}

void CodeReader::assign(std::uint32_t variable, ir::Value value) {
  ir::Body& body = code_.body;
  const BlockId block = current_;
  Variable& own = variables_[variable];
  own.held_in = block_ + shift_;
  own.held = value;
  if (keeps_every_access_) {
    body.append(block, ir::Operation::of(ir::Op::LocalSet, variable), ir::Type::Void, {value});
    return;
  }
  if (body[value].variable == kNone && !body.is_constant(value)) body[value].variable = variable;
  if (own.last_assignment == kNone || assignments_[own.last_assignment].block != block) {
    own.last_assignment = size_of(assignments_);
    assignments_.push_back({block, variable, value});
  }
  assignments_[own.last_assignment].value = value;
}

ir::Value CodeReader::typed(ir::Value value, Term term) {
  code_.body[value].type = types_.known(term);
  if (code_.body[value].type == ir::kOpenType)
    pending_.push_back({Pending::Kind::Value, term, block_, value});
  return value;
}

}  // namespace reloop::formats
