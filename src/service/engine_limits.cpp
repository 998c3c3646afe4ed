#include "service/engine_limits.h"

#include <algorithm>

#include "ir/typing.h"
#include "support/failure.h"
#include "support/wasm_limits.h"

namespace reloop::service {
namespace {

// An instruction takes a byte, but an i32.eqz may become the sense of a branch. An operand takes two, unless
// it is on the stack already, where each result and parameter can be once.
std::int64_t least_bytes(const ir::Body& body) {
  std::int64_t instructions = 0;
  std::int64_t fetches = 0;
  for (const ir::Block& block : body.blocks) {
    fetches -= size_of(block.params);
    for (const ir::Value value : block.code) {
      instructions += body[value].op == ir::Op::I32Eqz ? 0 : 1;
      fetches += std::int64_t{body[value].operand_count} - body.result_count(value);
    }
  }
  return instructions + 2 * std::max<std::int64_t>(fetches, 0);
}

}  // namespace

void check_bodies_can_fit(const ir::Module& module) {
  constexpr std::uint32_t kManyValues = 100'000;
  for (std::uint32_t i = 0; i < module.functions.size(); ++i) {
    if (module.functions[i].body.value_count() < kManyValues) continue;
    const std::int64_t bytes = least_bytes(module.functions[i].body);
    if (bytes <= kMaxBodyBytes) continue;
    throw Failure(Error{.cause = "its code takes at least " + std::to_string(bytes) +
                                 " bytes; engines allow a function at most " + std::to_string(kMaxBodyBytes) +
                                 ", so split it",
                        .function = module.function_label(i)});
  }
}

void warn_of_module_limits(const ir::Module& module, std::vector<std::string>& warnings) {
  const auto check = [&](std::uint64_t count, const char* things, std::uint32_t limit) {
    if (count <= limit) return;
    warnings.push_back("the module has " + std::to_string(count) + " " + things +
                       ", and JavaScript engines may refuse more than " + std::to_string(limit));
  };
  std::size_t imports = 0;
  const auto count_defined = [&](const auto& entities) {
    const std::size_t imported = std::count_if(entities.begin(), entities.end(),
                                               [](const ir::Entity& one) { return one.import.has_value(); });
    imports += imported;
    return entities.size() - imported;
  };
  check(count_defined(module.functions), "functions", kMaxFunctions);
  check(count_defined(module.globals), "globals", kMaxGlobals);
  count_defined(module.tables);
  count_defined(module.memories);
  check(count_defined(module.tags), "tags", 1'000'000);
  // The specification has allowed a million of these two since 2024, which older engines do not.
  check(imports, "imports", 100'000);
  check(module.exports.size(), "exports", 100'000);
  check(module.tables.size(), "tables", 100'000);
  check(module.memories.size(), "memories", 100);
  check(module.data.size(), "data segments", 100'000);
  for (const ir::TableDecl& table : module.tables) check(table.limits.min, "entries in a table", 10'000'000);
  for (const ir::ElementSegment& segment : module.elements)
    check(ir::count_elements(module, segment), "entries in an element segment", 10'000'000);
}

}  // namespace reloop::service
