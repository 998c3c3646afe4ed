#include "formats/cfg_reader.h"

#include <memory>

#include "formats/code_reader.h"
#include "formats/declarations.h"
#include "formats/each_function.h"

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
    std::unique_ptr<CodeReader> reader;
    Outline outline;
  };
  const auto make_worker = [&] {
    return Worker{std::make_unique<CodeReader>(module, names, options.keep_variables), {}};
  };
  std::vector<FunctionCode> code(module.functions.size());
  for_each_function(document, options.jobs, make_worker, [&](Worker& worker, std::uint32_t function) {
    worker.outline.read(document.functions[function], options.limits);
    worker.outline.check_line_count(document.functions[function]);
    code[function] = worker.reader->read(function, document.functions[function], worker.outline);
    // The buffers of a huge function are worth more to SSA construction than to the next function.
    if (code[function].body.value_count() + worker.outline.blocks.size() > kHugeFunction)
      worker = make_worker();
    if (!options.keep_variables) ir::build_ssa(code[function].body, options.max_merges);
  });
  for (std::size_t i = 0; i < code.size(); ++i) {
    number_indirect_calls(code[i], module, types);
    module.functions[i].body = std::move(code[i].body);
  }
  return module;
}

}  // namespace reloop::formats
