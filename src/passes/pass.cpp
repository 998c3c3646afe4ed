#include "passes/pass.h"

#include <utility>

namespace reloop::passes {
namespace {

// The pipeline fills in the name of the pass.
void add_remark(std::vector<Remark>* remarks, const ir::Module& module, std::uint32_t function, BlockId block,
                std::string text) {
  if (remarks == nullptr) return;
  Remark& remark = remarks->emplace_back();
  remark.function = module.function_label(function);
  if (block != kNone) remark.block = ir::block_label(module.functions[function].body, block);
  remark.text = std::move(text);
}

}  // namespace

void FunctionContext::remark(BlockId block, std::string text) const {
  add_remark(remarks, module, function, block, std::move(text));
}

bool ModuleContext::is_small() const {
  constexpr std::uint64_t kInstructionsInWindow = 8000;
  std::uint64_t instructions = 0;
  for (std::uint32_t function = 0; function < module.functions.size(); ++function)
    instructions += survey(function).instructions;
  return instructions <= kInstructionsInWindow;
}

void ModuleContext::remark(std::uint32_t function, BlockId block, std::string text) const {
  add_remark(remarks, module, function, block, std::move(text));
}

}  // namespace reloop::passes
