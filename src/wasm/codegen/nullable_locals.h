#pragma once

#include "ir/module.h"
#include "wasm/codegen/code.h"

namespace reloop::wasm {

// A local that cannot be null must be set before each read, in a scope that is still open there. Dominance
// does not give that: a block may end in between. This makes each local that breaks the rule nullable, and
// puts a ref.as_non_null after those of its reads whose user needs one. The code must never read a local that
// it has not set.
void relax_locals(const ir::Module& module, const ir::Signature& signature, Code& code);

}  // namespace reloop::wasm
