#include "formats/cfg_reader.h"

#include "formats/code_reader.h"
#include "formats/declarations.h"
#include "formats/each_function.h"
#include "ir/ssa.h"

namespace reloop::formats {
namespace {

constexpr std::size_t kHugeFunction = 100'000;

void number_indirect_calls(FunctionCode& code, ir::Module& module, TypeIndex& types) {
  if (code.signatures.empty()) return;
  for (const ir::Block& block : code.body.blocks) {
    for (const ir::Value value : block.code) {
      ir::Inst& inst = code.body[value];
      if (ir::info(inst.op).immediate != ir::Immediate::Indirect) continue;
      inst.words[0] = types.intern(module, code.signatures[inst.index()]);
    }
  }
}

}  // namespace

ir::Module read_cfg(const Document& document, const CfgReadOptions& options) {
  ir::Module module;
  ModuleNames names;
  TypeIndex types;
  read_declarations(document, module, names, types);

  struct Worker {
    CodeReader reader;
    Outline outline;
  };
  std::vector<FunctionCode> code(module.functions.size());
  for_each_function(
      document, options.jobs, [&] { return Worker{CodeReader(module, names, options.keep_variables), {}}; },
      [&](Worker& worker, std::uint32_t function) {
        worker.outline.read(document.functions[function], options.limits);
        code[function] = worker.reader.read(function, document.functions[function], worker.outline);
        // The buffers of a huge function are worth more to SSA construction than to the next function.
        if (worker.outline.blocks.size() > kHugeFunction) worker.outline = {};
        if (!options.keep_variables) ir::build_ssa(code[function].body);
      });
  for (std::size_t i = 0; i < code.size(); ++i) {
    number_indirect_calls(code[i], module, types);
    module.functions[i].body = std::move(code[i].body);
  }
  return module;
}

}  // namespace reloop::formats
