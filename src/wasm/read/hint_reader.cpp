#include "wasm/read/hint_reader.h"

namespace reloop::wasm {

std::vector<BranchHints> read_branch_hints(Cursor section, std::size_t function_count) {
  std::vector<BranchHints> functions(function_count);
  section.list([&] {
    const std::uint32_t function = section.u32();
    if (function >= function_count) fail("unknown function " + std::to_string(function));
    BranchHints& hints = functions[function];
    section.list([&] {
      const std::uint32_t offset = section.u32();
      const std::string_view value = section.bytes(section.u32());
      if (value.size() != 1 || (value[0] & ~1) != 0) fail("a hint is one byte, 0 or 1");
      if (!hints.empty() && hints.back().offset >= offset) fail("the hints are out of order");
      hints.push_back({offset, value[0] == 1});
    });
  });
  section.finish("section");
  return functions;
}

}  // namespace reloop::wasm
