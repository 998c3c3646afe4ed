// A build that the page can run without knowing its host, and that tells the path it takes.
#include "browser/page.h"
#include "wasm/write/writer.h"

namespace reloop::browser {
namespace {

// Imported memories, tables and globals become the module's own, empty or zero.
void adopt_imported_state(ir::Module& module) {
  for (ir::Memory& memory : module.memories) memory.import.reset();
  for (ir::TableDecl& table : module.tables) table.import.reset();
  ir::Body zeros;
  for (ir::Global& global : module.globals) {
    if (!global.import) continue;
    const ir::Value zero = zeros.constant(global.type, 0);
    global.init = {zeros[zero]};
  }
  // Many engines let a constant expression read only imported globals, so each such read becomes that zero
  // too.
  const auto inline_imports = [&](std::vector<ir::Operation>& operations) {
    for (ir::Operation& operation : operations) {
      if (operation.op == ir::Op::GlobalGet && module.globals[operation.global()].import)
        operation = module.globals[operation.global()].init[0];
    }
  };
  for (ir::Global& global : module.globals) inline_imports(global.init);
  for (ir::DataSegment& segment : module.data) inline_imports(segment.offset);
  for (ir::ElementSegment& segment : module.elements) {
    inline_imports(segment.offset);
    inline_imports(segment.items);
  }
  for (ir::Global& global : module.globals) global.import.reset();
}

// Renames them by position, so that no name in the input can clash with ours.
std::string list_imported_functions(ir::Module& module) {
  formats::JsonList list;
  std::uint32_t position = 0;
  for (std::uint32_t i = 0; i < module.functions.size(); ++i) {
    std::optional<ir::Import>& import = module.functions[i].import;
    if (!import) continue;
    list.add(callable_json(import->name, module, i));
    import = {"host", std::to_string(position++)};
  }
  return list.array();
}

// Each edge passes the block that it leaves as one more argument, which stays right under recursion.
void report_blocks(Snapshot& snapshot, std::uint32_t enter) {
  ir::Body& body = snapshot.module.functions[snapshot.function].body;
  for (BlockId block = 0; block < body.blocks.size(); ++block) {
    const ir::Value self = body.constant(ir::Type::I32, block);
    const ir::Value from =
        block == 0 ? body.constant(ir::Type::I32, kNone) : body.add_param(block, ir::Type::I32);
    ir::InstList& code = body.blocks[block].code;
    if (!snapshot.hides(block)) {
      code.insert(code.begin(),
                  body.make(ir::Operation::of(ir::Op::Call, enter), ir::Type::Void, {from, self}));
    }
    for (ir::Edge& edge : body.blocks[block].edges) edge.args.push_back(self);
  }
}

}  // namespace

std::string trace(service::Job& job, const View& view) {
  Snapshot snapshot = take_snapshot(job, view);
  if (snapshot.function == kNone) fail("the module has no code to run");
  ir::Module& module = snapshot.module;
  formats::JsonList answer;
  answer.add("imports", list_imported_functions(module));
  adopt_imported_state(module);

  ir::Function& enter = module.functions.emplace_back();
  enter.import = {"reloop", "enter"};
  enter.type = size_of(module.types);
  module.types.push_back({{ir::Type::I32, ir::Type::I32}, {}});
  report_blocks(snapshot, size_of(module.functions) - 1);

  formats::JsonList blocks;
  for (const std::string& name : module.functions[snapshot.function].body.block_names)
    blocks.add(formats::json_string(name));
  passes::lower(module, job.options.engine_options());
  wasm::GeneratorStats stats;
  const std::string bytes = wasm::write_binary(module, {job.options.engine_options()}, stats);
  return answer.add("blocks", blocks.array()).add_string("base64", formats::to_base64(bytes)).object();
}

}  // namespace reloop::browser
