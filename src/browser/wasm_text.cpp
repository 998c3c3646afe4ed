// The shown function in the text format, with what each line came from and leads to.
#include "browser/page.h"
#include "ir/cfg.h"
#include "wasm/codegen/generator.h"
#include "wasm/write/text_code.h"

namespace reloop::browser {
namespace {

using formats::JsonList;

void add_origin(const Snapshot& snapshot, std::span<const std::pair<BlockId, BlockId>> edges,
                wasm::Origin origin, JsonList& line) {
  using Kind = wasm::Origin::Kind;
  if (origin.kind() == Kind::None) return;
  const ir::Body& body = snapshot.module.functions[snapshot.function].body;
  const BlockId block = origin.kind() == Kind::Edge ? edges[origin.id()].first : origin.id();
  // A block without a name is a table that the lowering passes made for several switches.
  if (origin.kind() == Kind::Dispatcher || body.blocks[block].name == kNone) {
    line.add("dispatcher", "true");
  } else if (!snapshot.hides(block)) {
    line.add_string("block", ir::block_label(body, block));
    if (origin.kind() == Kind::Edge) line.add_string("to", ir::block_label(body, edges[origin.id()].second));
  }
}

}  // namespace

void add_wasm(Snapshot& snapshot, const EngineOptions& options, JsonList& code) {
  ir::Module& module = snapshot.module;
  passes::lower(module, options);
  const wasm::Layout layout(module, 1);
  wasm::Code generated;
  wasm::GeneratorStats stats;
  wasm::Generator(options).generate(module, snapshot.function, generated, stats);
  const wasm::CodePrinter printer(module, layout, false);
  wasm::LineInstructions instructions;
  code.add_string("wat", printer.function(snapshot.function, generated, 0, &instructions));

  const auto edges = wasm::edge_ends(module.functions[snapshot.function].body);
  JsonList lines;
  for (const wasm::Instruction* instruction : instructions) {
    JsonList line;
    if (instruction != nullptr) {
      add_origin(snapshot, edges, instruction->origin, line);
      const bool names_function = ir::info(instruction->op).immediate == ir::Immediate::Function;
      const std::uint32_t callee = names_function ? module.functions[instruction->function()].id : kNone;
      if (callee != kNone) line.add_number("callee", callee);
    }
    lines.add(line.object());
  }
  JsonList positions;
  for (const std::uint32_t function : layout[ir::EntityKind::Function].items) {
    const std::uint32_t id = module.functions[function].id;
    positions.add(id == kNone ? "null" : std::to_string(id));
  }
  code.add("lines", lines.array()).add("positions", positions.array());
}

}  // namespace reloop::browser
