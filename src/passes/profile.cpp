// A counter is a global: the module may have no memory, and none of its memory is ours.
#include "passes/profile.h"

#include <algorithm>

#include "ir/editor.h"
#include "support/failure.h"
#include "support/wasm_limits.h"

namespace reloop::passes {
namespace {

using ir::Op;
using ir::Operation;
using ir::Type;
using ir::Value;

// Covers the code and the graph, and neither names nor weights. Stored profiles hold it, so it must stay the
// same for the same input.
std::uint64_t fingerprint_of(const ir::Module& module) {
  std::uint64_t hash = 0;
  const auto add = [&](std::uint64_t word) { hash = ((hash ^ hash >> 29) + word + 1) * 0x9e3779b97f4a7c15; };
  for (const ir::Function& function : module.functions) {
    const ir::Body& body = function.body;
    const auto add_value = [&](Value value) {
      add(ir::info(body[value].op).prefix << 8 | ir::info(body[value].op).code);
      const std::uint64_t immediates = body[value].key().low;
      add(body.is_constant(value) ? immediates : immediates ^ std::uint64_t{index_of(value)} << 32);
    };
    add(body.blocks.size());
    for (const ir::Block& block : body.blocks) {
      add(index_of(block.exit));
      std::for_each(block.code.begin(), block.code.end(), add_value);
      ir::for_each_use(body, block, add_value);
      for (const ir::Edge& edge : block.edges) add(edge.to);
      for (const ir::Case& one : block.cases) {
        add(one.value);
        add(one.edge);
      }
    }
  }
  return hash >> 1;  // so that JavaScript sees the i64 as it is written in a profile
}

std::size_t count_branch_edges(const ir::Module& module) {
  std::size_t count = 0;
  for (const ir::Function& function : module.functions) {
    for (const ir::Block& block : function.body.blocks)
      count += block.edges.size() > 1 ? block.edges.size() : 0;
  }
  return count;
}

void count_edge(ir::Module& module, ir::Editor& edit, ir::EdgeRef edge) {
  const std::uint32_t counter = size_of(module.globals);
  module.globals.push_back({{}, Type::I64, true, {Operation::of(Op::I64Const)}});
  const BlockId block = edit.split_edges({&edge, 1});
  edit.set_name(block, edit.body().blocks[edge.from].name);
  const Value count = edit.append(block, Operation::of(Op::GlobalGet, counter), Type::I64);
  const Value more =
      edit.append(block, Operation::of(Op::I64Add), Type::I64, {count, edit.constant(Type::I64, 1)});
  edit.append(block, Operation::of(Op::GlobalSet, counter), Type::Void, {more});
}

// Adds a function that returns `answers[index - first]`, and passes any other index to the function `rest`.
std::uint32_t add_getter(ir::Module& module, std::uint32_t first, std::span<const Operation> answers,
                         std::uint32_t rest) {
  ir::Function& getter = module.functions.emplace_back();
  getter.type = module.types.intern({{Type::I32}, {Type::I64}});
  ir::Body& body = getter.body;
  const Value index = body.add_param(body.add_block(), Type::I32);
  const auto add_answer = [&](Operation answer) {
    const BlockId block = body.add_block();
    const Value value = answer.op == Op::I64Const ? body.constant(answer)
                        : answer.op == Op::Call   ? body.append(block, answer, Type::I64, {index})
                                                  : body.append(block, answer, Type::I64);
    body.blocks[block].exit = ir::Exit::Return;
    body.blocks[block].operands = {value};
    body.blocks[0].edges.push_back({block});
  };
  for (std::uint32_t i = 0; i < answers.size(); ++i) {
    body.blocks[0].cases.push_back({first + i, i});
    add_answer(answers[i]);
  }
  add_answer(rest == kNone ? Operation::of(Op::I64Const) : Operation::of(Op::Call, rest));
  body.blocks[0].exit = ir::Exit::Switch;
  body.blocks[0].operands = {index};
  return size_of(module.functions) - 1;
}

}  // namespace

void instrument(ir::Module& module) {
  for (const ir::Export& one : module.exports) {
    if (one.name == kProfileExport) fail("the module is instrumented already: it exports " + quote(one.name));
  }
  const std::size_t edges = count_branch_edges(module);
  if (module.globals.size() + edges > kMaxGlobals) {
    fail("instrumenting needs a global for each of " + std::to_string(edges) + " edges, and engines allow " +
         std::to_string(kMaxGlobals));
  }
  std::vector<Operation> answers{Operation::of_bits(Op::I64Const, fingerprint_of(module)),
                                 Operation::of_bits(Op::I64Const, edges)};
  for (ir::Function& function : module.functions) {
    ir::Editor edit(function.body);
    for (BlockId block = 0, end = size_of(function.body.blocks); block < end; ++block) {
      const std::size_t count = function.body.blocks[block].edges.size();
      for (std::uint32_t index = 0; count > 1 && index < count; ++index) {
        answers.push_back(Operation::of(Op::GlobalGet, size_of(module.globals)));
        count_edge(module, edit, {block, index});
      }
    }
  }

  constexpr std::uint32_t kPerGetter = 4096;  // engines are slow to compile larger switches
  std::uint32_t getter = kNone;
  for (std::uint32_t first = 0; first < answers.size(); first += kPerGetter) {
    const auto part = std::span(answers).subspan(first, std::min(size_of(answers) - first, kPerGetter));
    getter = add_getter(module, first, part, getter);
  }
  module.exports.push_back({std::string(kProfileExport), ir::EntityKind::Function, getter});
}

void apply_profile(ir::Module& module, const Profile& profile) {
  if (profile.fingerprint != fingerprint_of(module) || profile.counts.size() != count_branch_edges(module)) {
    fail("the profile is from other code: instrument this input, and run it again");
  }
  auto counts = profile.counts.begin();
  for (ir::Function& function : module.functions) {
    for (ir::Block& block : function.body.blocks) {
      if (block.edges.size() < 2) continue;
      // A branch that never ran keeps the weights that it has.
      const bool ran = std::any_of(counts, counts + std::ssize(block.edges),
                                   [](std::uint64_t count) { return count != 0; });
      for (ir::Edge& edge : block.edges) {
        const auto count = static_cast<float>(*counts++);
        if (ran) edge.weight = count;
      }
    }
  }
}

}  // namespace reloop::passes
