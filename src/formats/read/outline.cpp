#include "formats/read/outline.h"

#include <algorithm>
#include <tuple>

#include "formats/literals.h"
#include "formats/read/position.h"
#include "support/bits.h"

namespace reloop::formats {
namespace {

[[noreturn]] void fail_limit(Json place, std::uint32_t limit, const std::string& things) {
  place.fail("the function has more than the limit of " + std::to_string(limit) + " " + things +
             "; raise it with --max-" + things);
}

float read_weight(Json weight) {
  const auto bits = weight.is(JsonKind::Number) ? parse_number(weight.text(), ir::Type::F32) : std::nullopt;
  const auto number = cast_bits<float>(static_cast<std::uint32_t>(bits.value_or(0)));
  if (!bits || number < 0) weight.fail("a 'weight' is a number from 0 to 3.4e38");
  return number;
}

// Each is a string or a number.
std::uint32_t count_words(Json list) {
  std::uint32_t count = 0;
  for (const Json item : list.items()) std::ignore = item.word(), ++count;
  return count;
}

// Checks the positions among them too.
std::uint32_t count_lines(Json code) {
  std::uint32_t count = 0;
  for (const Json item : code.items()) {
    if (is_position(item)) {
      parse_position(item);
    } else {
      std::ignore = item.string();
      ++count;
    }
  }
  return count;
}

struct TerminatorKey {
  std::string_view key;
  Json value;
  ir::Exit exit;
};

TerminatorKey only_terminator(Json block, std::initializer_list<TerminatorKey> keys) {
  const TerminatorKey* found = nullptr;
  for (const TerminatorKey& key : keys) {
    if (!key.value) continue;
    if (found != nullptr)
      key.value.fail("the block has two terminators, " + quote(found->key) + " and " + quote(key.key));
    found = &key;
  }
  if (found == nullptr)
    block.fail("the block has no terminator: 'goto', 'if', 'switch', 'return' or 'unreachable'");
  return *found;
}

}  // namespace

void Outline::read(const FunctionSource& function, const GraphLimits& limits) {
  limits_ = limits;
  edges.clear();
  handlers.clear();
  ids_.clear();
  respelled_ids_.clear();
  const std::uint32_t count = function.blocks.items().count();
  if (count == 0) function.blocks.fail("the function has no blocks");
  if (count > limits.max_blocks) fail_limit(function.blocks, limits.max_blocks, "blocks");
  blocks.assign(count, {});

  Mistakes mistakes;
  std::uint64_t case_count = 0;
  for (const Json object : function.blocks.items()) {
    mistakes.attempt([&] {
      if (!object.is(JsonKind::Object)) object.fail("a block must be an object");
      const Json id = required(object.find("id"), object, "a block", "id");
      const std::string_view name = read_id(id);
      if (!ids_.add(name)) id.fail("two blocks have the id " + quote(name), id.text());
    });
    const Json cases = object.find("cases");
    if (cases.is_container())
      case_count += (cases.is(JsonKind::Array) ? cases.items() : cases.keys()).count();
  }
  mistakes.finish();
  if (case_count > limits.max_edges) fail_limit(function.blocks, limits.max_edges, "edges");

  BlockId next = 0;
  for (const Json object : function.blocks.items()) {
    mistakes.attempt([&] { read_block(object, blocks[next]); }, &id(next));
    ++next;
  }
  if (edges.size() + handlers.size() > limits.max_edges)
    fail_limit(function.blocks, limits.max_edges, "edges");
  mistakes.attempt([&] { entry = function.entry ? find_block(function.entry) : 0; });
  mistakes.finish();

  for (BlockId block = 0; block < count; ++block) {
    for (const Edge& edge : edges_of(blocks[block]))
      mistakes.attempt([&] { check_arguments(edge); }, &id(block));
    for (const Handler& handler : handlers_of(blocks[block]))
      mistakes.attempt([&] { check_handler(handler); }, &id(block));
  }
  if (blocks[entry].param_count != 0) {
    mistakes.attempt([&] { blocks[entry].params.fail("the entry block cannot have 'params'"); }, &id(entry));
  }
  mistakes.finish();
}

void Outline::check_line_count(const FunctionSource& function) const {
  std::uint64_t lines = 0;
  for (const Block& block : blocks) lines += block.line_count;
  if (lines > limits_.max_lines) fail_limit(function.blocks, limits_.max_lines, "lines");
}

std::string_view Outline::read_id(Json id) {
  if (id.is(JsonKind::String) || (id.is(JsonKind::Number) && !is_float_literal(id.text()))) return id.text();
  const auto number = id.is(JsonKind::Number) ? parse_integer(id.text()) : std::nullopt;
  if (!number) id.fail("a block's id is a string or an integer");
  return respelled_ids_.emplace_back(number->decimal());
}

BlockId Outline::find_block(Json id) {
  const std::string_view name = read_id(id);
  const BlockId block = ids_.find(name);
  if (block == kNone) {
    id.fail("no block has the id " + quote(name), id.text(),
            is_digits(name) ? "" : nearest(name, ids_.names()));
  }
  return block;
}

void Outline::read_block(Json object, Block& block) {
  Json id, cost, jump, test, then, otherwise, selector, cases, fallback, results, tail_call, trap, thrown,
      rethrown, clauses;
  read_fields(object, "a block",
              {{"id", &id},
               {"code", &block.code},
               {"goto", &jump},
               {"if", &test},
               {"then", &then},
               {"else", &otherwise},
               {"cost", &cost},
               {"params", &block.params},
               {"return", &results},
               {"switch", &selector},
               {"cases", &cases},
               {"default", &fallback},
               {"unreachable", &trap},
               {"tail_call", &tail_call},
               {"catch", &clauses},
               {"throw", &thrown},
               {"throw_ref", &rethrown}});
  block.line_count = count_lines(block.code);
  for (const Json param : block.params.items()) std::ignore = param.string(), ++block.param_count;
  if (cost) block.cost = std::min(cost.count(), kNone - 1);
  if (!test && (then || otherwise)) (then ? then : otherwise).fail("'then' and 'else' need an 'if'");
  if (!selector && (cases || fallback))
    (cases ? cases : fallback).fail("'cases' and 'default' need a 'switch'");

  using ir::Exit;
  const TerminatorKey terminator = only_terminator(object, {{"goto", jump, Exit::Goto},
                                                            {"if", test, Exit::If},
                                                            {"switch", selector, Exit::Switch},
                                                            {"return", results, Exit::Return},
                                                            {"tail_call", tail_call, Exit::TailCall},
                                                            {"throw", thrown, Exit::Throw},
                                                            {"throw_ref", rethrown, Exit::Throw},
                                                            {"unreachable", trap, Exit::Unreachable}});
  block.exit = terminator.exit;
  block.operand = terminator.value;
  block.rethrows = static_cast<bool>(rethrown);
  block.first_edge = size_of(edges);
  if (test || selector || tail_call || thrown || rethrown) std::ignore = block.operand.word();
  if (jump) add_edge(jump);
  if (test) {
    add_edge(required(then, test, "an 'if'", "then"));
    add_edge(required(otherwise, test, "an 'if'", "else"));
  }
  if (selector) {
    add_cases(required(cases, selector, "a 'switch'", "cases"));
    add_edge(required(fallback, selector, "a 'switch'", "default"));
  }
  count_words(results);
  if (trap && !trap.boolean()) trap.fail("'unreachable' must be true");
  block.end_edge = size_of(edges);
  add_handlers(clauses, block);
}

void Outline::add_cases(Json cases) {
  if (cases.is(JsonKind::Array)) {
    for (const Json edge : cases.items()) add_edge(edge);
  } else {
    for (const Json key : cases.keys()) add_edge(key.value(), key);
  }
}

void Outline::add_edge(Json source, Json key) {
  Json to = source, args, weight;
  if (source.is(JsonKind::Object)) {
    to = {};
    read_fields(source, "an edge", {{"to", &to}, {"args", &args}, {"weight", &weight}});
    required(to, source, "an edge", "to");
  }
  edges.push_back({source, key, find_block(to), weight ? read_weight(weight) : 1});
}

void Outline::add_handlers(Json clauses, Block& block) {
  block.first_handler = size_of(handlers);
  for (const Json clause : clauses.items()) {
    if (handlers.size() > block.first_handler && !handlers.back().tag)
      clause.fail(
          "nothing reaches this clause: the one before it has no 'tag', and so catches every exception");
    Json tag, to, args, ref, weight;
    read_fields(clause, "a clause of 'catch'",
                {{"tag", &tag}, {"to", &to}, {"args", &args}, {"ref", &ref}, {"weight", &weight}});
    if (tag) std::ignore = tag.word();
    const BlockId target = find_block(required(to, clause, "a clause of 'catch'", "to"));
    handlers.push_back(
        {{clause, {}, target, weight ? read_weight(weight) : ir::kColdWeight}, tag, ref.boolean()});
  }
  block.end_handler = size_of(handlers);
}

// How many values a tag has is checked with the code, where the tags are known.
void Outline::check_handler(const Handler& handler) const {
  const std::uint32_t given = count_words(handler.args()) + (handler.has_ref ? 1 : 0);
  const std::uint32_t needed = blocks[handler.to].param_count;
  if (given == needed || (given < needed && handler.tag)) return;
  handler.source.fail("the handler " + quote(id(handler.to)) + " has " + std::to_string(needed) +
                          " parameters, and the clause's 'args' and 'ref' give it " + std::to_string(given),
                      std::string(id(handler.to)));
}

void Outline::check_arguments(const Edge& edge) const {
  const std::uint32_t given = count_words(edge.args());
  const std::uint32_t needed = blocks[edge.to].param_count;
  if (given == needed) return;
  edge.source.fail("the edge to " + quote(id(edge.to)) + " has the wrong number of arguments: it gives " +
                       std::to_string(given) + ", and that block takes " + std::to_string(needed),
                   std::string(id(edge.to)));
}

std::string Outline::case_text(const Block& block, std::uint32_t position) const {
  const Json key = edges[block.first_edge + position].key;
  return key ? parse_integer(key.text()).value_or(Integer{}).decimal() : std::to_string(position);
}

std::vector<ir::Case> Outline::cases(const Block& block, unsigned width) const {
  const std::span<const Edge> own = edges_of(block);
  const ir::Type type = width == 32 ? ir::Type::I32 : ir::Type::I64;
  std::vector<ir::Case> sorted;
  sorted.reserve(own.size() - 1);
  for (std::uint32_t i = 0; i + 1 < own.size(); ++i) {
    const Json key = own[i].key;
    const std::optional<std::uint64_t> value = key ? parse_number(key.text(), type) : i;
    if (!value) key.fail("the case " + bad_number_cause(key.text(), type), key.text());
    sorted.push_back({*value, i});
  }
  std::sort(sorted.begin(), sorted.end(), [](const ir::Case& a, const ir::Case& b) {
    return std::tie(a.value, a.edge) < std::tie(b.value, b.edge);
  });
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    if (sorted[i].value != sorted[i - 1].value) continue;
    const Json key = own[sorted[i].edge].key;
    key.fail("the cases " + quote(own[sorted[i - 1].edge].key.text()) + " and " + quote(key.text()) +
                 " are the same value",
             key.text());
  }
  return sorted;
}

}  // namespace reloop::formats
