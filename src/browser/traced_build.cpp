// A build that the page can run without knowing its host, and that tells the path it takes.
#include <map>

#include "browser/page.h"
#include "ir/cfg.h"
#include "wasm/write/writer.h"

namespace reloop::browser {
namespace {

// A value of this type for an import that no host gives: zero, null, or else the i31 0.
ir::Initializer stand_in_for(const ir::Module& module, const ir::Import& import, ir::Type type) {
  ir::Body zeros;
  if (!ir::is_non_null(type)) return {zeros[zeros.constant(type, 0)]};
  ir::Initializer code{ir::Operation::of(ir::Op::I32Const), ir::Operation::of(ir::Op::RefI31)};
  if (type == ir::non_null(ir::Type::ExternRef)) {
    code.push_back(ir::Operation::of(ir::Op::ExternConvertAny));
  } else if (!module.types.is_subtype(ir::non_null(ir::Type::I31Ref), type)) {
    fail("the page has no " + module.types.name_of(type) + " for the import " + quote(import.name));
  }
  return code;
}

// Imported memories, tables, tags and globals become the module's own, empty or zero.
void adopt_imported_state(ir::Module& module) {
  for (ir::Memory& memory : module.memories) memory.import.reset();
  for (auto& tag : module.tags) tag.import.reset();
  for (ir::TableDecl& table : module.tables) {
    if (table.import && ir::is_non_null(table.type))
      table.init = stand_in_for(module, *table.import, table.type);
    table.import.reset();
  }
  for (ir::Global& global : module.globals) {
    if (global.import) global.init = stand_in_for(module, *global.import, global.type);
  }
  // Many engines let a constant expression read only imported globals, so each such read becomes that value
  // too.
  ir::for_each_initializer(module, [&](ir::Initializer& code) {
    ir::Initializer inlined;
    for (const ir::Operation& operation : code) {
      const bool is_import = operation.op == ir::Op::GlobalGet && module.globals[operation.global()].import;
      const std::span<const ir::Operation> steps =
          is_import ? std::span<const ir::Operation>(module.globals[operation.global()].init)
                    : std::span(&operation, 1);
      inlined.insert(inlined.end(), steps.begin(), steps.end());
    }
    code = std::move(inlined);
  });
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

// Exports each tag as `(tag POSITION)`, so that the page can tell what an exception is.
std::string list_tags(ir::Module& module) {
  formats::JsonList list;
  for (std::uint32_t i = 0; i < module.tags.size(); ++i) {
    module.exports.push_back({"(tag " + std::to_string(i) + ")", ir::EntityKind::Tag, i});
    formats::JsonList types;
    for (const ir::Type type : module.tag_values(i)) types.add(formats::json_string(ir::name_of(type)));
    const std::string name = module.tags[i].name.empty() ? "tag " + std::to_string(i) : module.tags[i].name;
    list.add(formats::JsonList().add_string("name", name).add("params", types.array()).object());
  }
  return list.array();
}

// Handlers cover a block with one call only, so that call moves to a block of its own.
void set_covered_call_apart(ir::Body& body, BlockId block) {
  const BlockId rest = body.add_block();
  ir::Block& first = body.blocks[block];
  body.blocks[rest].code.push_back(first.code.back());
  first.code.pop_back();
  body.blocks[rest].set_ending(std::move(static_cast<ir::Ending&>(first)));
  first.set_goto({rest});
}

// Each edge passes two more arguments, which stay right under recursion: the block that it leaves, and which
// of that block's handlers it is. A later part of a block reports nothing, and goes by the number of the
// first.
void report_blocks(Snapshot& snapshot, std::uint32_t enter) {
  ir::Body& body = snapshot.module.functions[snapshot.function].body;
  const auto number = [&](std::uint32_t value) { return body.constant(ir::Type::I32, value); };
  std::map<std::string, BlockId> first_parts;
  const BlockId count = size_of(body.blocks);
  for (BlockId block = 0; block < count; ++block) {
    const BlockId whole = first_parts.try_emplace(ir::block_label(body, block), block).first->second;
    const ir::Value from = block == 0 ? number(kNone) : body.add_param(block, ir::Type::I32);
    const ir::Value clause = block == 0 ? number(kNone) : body.add_param(block, ir::Type::I32);
    ir::Block& own = body.blocks[block];
    for (std::uint32_t i = 0; i < own.edges.size(); ++i) {
      own.edges[i].args.push_back(number(whole));
      own.edges[i].args.push_back(number(own.is_handler(i) ? i - own.first_handler() : kNone));
    }
    if (snapshot.hides(block) || whole != block) continue;
    own.code.insert(own.code.begin(), body.make(ir::Operation::of(ir::Op::Call, enter), ir::Type::Void,
                                                {from, clause, number(block)}));
    if (!own.tags.empty()) set_covered_call_apart(body, block);
  }
}

}  // namespace

std::string trace(service::Job& job, const View& view) {
  Snapshot snapshot = take_snapshot(job, view);
  if (snapshot.function == kNone) fail("the module has no code to run");
  ir::Module& module = snapshot.module;
  formats::JsonList answer;
  answer.add("imports", list_imported_functions(module)).add("tags", list_tags(module));
  adopt_imported_state(module);

  ir::Function& enter = module.functions.emplace_back();
  enter.import = {"reloop", "enter"};
  enter.type = module.types.intern({{ir::Type::I32, ir::Type::I32, ir::Type::I32}, {}});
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
