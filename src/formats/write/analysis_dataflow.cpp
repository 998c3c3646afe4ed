#include <array>
#include <set>

#include "dataflow/analyses.h"
#include "formats/read/code_reader.h"
#include "formats/write/analysis.h"
#include "ir/cfg.h"
#include "ir/spelling.h"

namespace reloop::formats {
namespace {

std::string name_or_number(const std::string& name, const char* prefix, std::uint32_t number) {
  return name.empty() ? prefix + std::to_string(number) : name;
}

std::string variable_label(const ir::Body& body, std::uint32_t variable) {
  return name_or_number(body.variables[variable].name, "local", variable);
}

// Reading ends a block after each call that its handlers cover. The later parts become `id+1`, `id+2` and so
// on.
void name_parts(ir::Body& body) {
  std::vector<std::uint32_t> parts(body.block_names.size());
  std::set<std::string> taken(body.block_names.begin(), body.block_names.end());
  for (ir::Block& block : body.blocks) {
    const std::uint32_t part = parts[block.name]++;
    if (part == 0) continue;
    std::string name = body.block_names[block.name] + "+" + std::to_string(part);
    while (!taken.insert(name).second) name += "+";
    block.name = size_of(body.block_names);
    body.block_names.push_back(std::move(name));
  }
}

// A copy of the body whose block 0 assigns the function's parameters and does nothing else. The user's own
// entry then receives them from outside, as it does in the source.
ir::Body with_start_block(ir::Body body) {
  for (BlockId id = 0; id < body.blocks.size(); ++id) {
    if (body.blocks[id].name != kNone) continue;
    body.block_names.push_back(ir::block_label(body, id));
    body.blocks[id].name = size_of(body.block_names) - 1;
  }
  if (body.has_handlers()) name_parts(body);
  const std::size_t params = body.blocks[0].params.size();
  if (ir::block_label(body, 0) == kStartBlockName && body.blocks[0].code.size() == params) return body;
  for (ir::Block& block : body.blocks) {
    for (ir::Edge& edge : block.edges) ++edge.to;
  }
  body.blocks.emplace(body.blocks.begin())->set_goto({1});
  ir::InstList& code = body.blocks[1].code;
  const auto rest = code.begin() + static_cast<std::ptrdiff_t>(params);
  body.blocks[0].code.assign(code.begin(), rest);
  code.erase(code.begin(), rest);
  return body;
}

std::string spell_expression(const ir::Module& module, const ir::Body& body, ir::Value value) {
  const ir::Inst& inst = body[value];
  std::string text(ir::info(inst.op).name);
  ir::append_plain_immediates(text, inst);
  switch (ir::info(inst.op).immediate) {
    case ir::Immediate::Global:
      text += ' ' + name_or_number(module.globals[inst.global()].name, "", inst.global());
      break;
    case ir::Immediate::Table:
      text += ' ' + name_or_number(module.tables[inst.table()].name, "", inst.table());
      break;
    case ir::Immediate::Function: text += ' ' + module.function_label(inst.function()); break;
    case ir::Immediate::Static:
      text += ' ' + module.statics[inst.static_index()].name;
      if (inst.addend() != 0) text += '+' + std::to_string(inst.addend());
      break;
    default: break;
  }
  for (const ir::Value operand : body.operands(value)) {
    text += ' ' + (body.is_constant(operand) ? ir::spell_constant(body[operand])
                                             : variable_label(body, body[operand].local()));
  }
  return text;
}

template <class Fact, class Spell>
void list_sets(Listing& listing, const std::string& name, const ir::Body& body,
               const dataflow::Analysis<Fact>& analysis, const Spell& spell) {
  const ir::Cfg cfg(body);
  Listing::Names unreachable;
  for (BlockId block = 0; block < body.blocks.size(); ++block) {
    if (!cfg.order.reaches(block)) unreachable.push_back(ir::block_label(body, block));
  }
  listing.begin_function(name, "blocks", unreachable);
  Listing::Names facts;
  facts.reserve(analysis.facts.size());
  for (const Fact& fact : analysis.facts) facts.push_back(spell(fact));
  const auto sets_of = [&](BlockId block) {
    using Set = std::pair<std::string_view, const dataflow::BitSet*>;
    return std::array{Set{"in", &analysis.solution.in[block]}, Set{"gen", &analysis.problem.gen[block]},
                      Set{"kill", &analysis.problem.kill[block]}, Set{"out", &analysis.solution.out[block]}};
  };
  // Counting is much quicker than writing, and takes no memory.
  std::uint64_t bytes = 0;
  for (const BlockId block : cfg.order.nodes().subspan(1)) {
    for (const auto& [key, set] : sets_of(block)) {
      for (const std::uint32_t member : set->members()) bytes += facts[member].size() + 2;
    }
    listing.check_room(bytes);
  }
  for (const BlockId block : cfg.order.nodes().subspan(1)) {
    listing.begin_item(ir::block_label(body, block));
    for (const auto& [key, set] : sets_of(block)) {
      Listing::Names names;
      for (const std::uint32_t member : set->members()) names.push_back(facts[member]);
      listing.add_names(key, names);
    }
  }
}

}  // namespace

void list_liveness(Listing& listing, const ir::Module& module, std::uint32_t function) {
  const ir::Body body = with_start_block(module.functions[function].body);
  list_sets(listing, module.function_label(function), body,
            dataflow::find_live_variables(body, listing.max_bytes()),
            [&](std::uint32_t variable) { return variable_label(body, variable); });
}

void list_reaching(Listing& listing, const ir::Module& module, std::uint32_t function) {
  const ir::Body body = with_start_block(module.functions[function].body);
  list_sets(listing, module.function_label(function), body,
            dataflow::find_reaching_definitions(body, listing.max_bytes()),
            [&](dataflow::Definition definition) {
              return variable_label(body, definition.variable) + '@' +
                     (definition.block == 0 ? "(parameter)" : ir::block_label(body, definition.block));
            });
}

void list_available(Listing& listing, const ir::Module& module, std::uint32_t function) {
  const ir::Body body = with_start_block(module.functions[function].body);
  list_sets(listing, module.function_label(function), body,
            dataflow::find_available_expressions(body, listing.max_bytes()),
            [&](ir::Value value) { return spell_expression(module, body, value); });
}

}  // namespace reloop::formats
