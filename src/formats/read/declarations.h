// Reads all of a CFG JSON module but its functions' blocks.
#pragma once

#include <map>
#include <string>

#include "formats/read/document.h"
#include "formats/read/line.h"
#include "ir/module.h"

namespace reloop::formats {

// Gives equal signatures one index in Module::types.
class TypeIndex {
 public:
  std::uint32_t intern(ir::Module& module, const ir::Signature& signature);

 private:
  std::map<std::string, std::uint32_t> indices_;
};

// Fills `module`, which is empty, and `names`. Throws Failure.
void read_declarations(const Document& document, ir::Module& module, ModuleNames& names, TypeIndex& types);

}  // namespace reloop::formats
