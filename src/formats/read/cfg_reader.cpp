#include "formats/read/cfg_reader.h"

#include <algorithm>
#include <atomic>

#include "formats/read/code_reader.h"
#include "formats/read/declarations.h"
#include "formats/read/each_function.h"

namespace reloop::formats {
namespace {

constexpr std::size_t kHugeFunction = 100'000;

void number_indirect_calls(FunctionCode& code, ir::Module& module) {
  if (code.signatures.empty()) return;
  for (const ir::Block& block : code.body.blocks) {
    for (const ir::Value value : block.code) {
      ir::Inst& inst = code.body[value];
      if (ir::info(inst.op).immediate != ir::Immediate::Indirect) continue;
      const CalleeType& type = code.signatures[inst.type_index()];
      inst.set_type_index(type.declared != kNone ? type.declared : module.types.intern(type.signature));
    }
  }
}

void number_positions(FunctionCode& code, ir::Positions& positions) {
  if (code.positions.empty()) return;
  std::vector<ir::Position> numbers;
  numbers.reserve(code.positions.size());
  for (const WrittenPosition& written : code.positions) numbers.push_back(written.add_to(positions));
  code.body.map_positions([&](ir::Position own) { return numbers[index_of(own)]; });
  code.positions = {};
}

}  // namespace

ir::Module read_cfg(const Document& document, const CfgReadOptions& options) {
  ir::Module module;
  ModuleNames names;
  read_declarations(document, options.is_for_object, module, names);

  struct Worker {
    CodeReader reader;
    Outline outline;
    ir::Analyses analyses;
  };
  const auto make_worker = [&] { return Worker{CodeReader(module, names, options.keep_variables), {}, {}}; };
  std::atomic<std::uint64_t> block_count = 0;
  std::vector<FunctionCode> code(module.functions.size());
  std::vector<std::string> huge_labels(code.size());
  for_each_function(document, options.jobs, make_worker, [&](Worker& worker, std::uint32_t function) {
    worker.outline.read(document.functions[function], options.limits);
    worker.outline.check_line_count(document.functions[function]);
    block_count += worker.outline.blocks.size();
    auto& [body, signatures, positions] =
        worker.reader.read(function, document.functions[function], worker.outline);
    const bool is_huge = body.value_count() + body.blocks.size() > kHugeFunction;
    if (is_huge) huge_labels[function] = document.functions[function].label;
    code[function] = {is_huge || options.keep_variables
                          ? std::move(body)
                          : ir::take_as_ssa(body, worker.analyses, options.max_merges),
                      std::move(signatures), std::move(positions)};
  });
  for (FunctionCode& own : code) number_positions(own, module.positions);
  // Huge functions get their SSA form when the document and the readers' buffers are gone.
  if (options.release_document) options.release_document(block_count);
  const bool has_huge = std::any_of(huge_labels.begin(), huge_labels.end(),
                                    [](const std::string& label) { return !label.empty(); });
  parallel_for(has_huge && !options.keep_variables ? code.size() : 0, options.jobs, [&](std::size_t i) {
    if (!huge_labels[i].empty())
      in_function(huge_labels[i], [&] { ir::build_ssa(code[i].body, options.max_merges); });
  });
  for (std::size_t i = 0; i < code.size(); ++i) {
    number_indirect_calls(code[i], module);
    module.functions[i].body = std::move(code[i].body);
  }
  return module;
}

}  // namespace reloop::formats
