// What the passes that make one function of several share: comparing bodies, and leaving a call in place of
// one.
#pragma once

#include "passes/pass.h"

namespace reloop::passes {

// A function as words, the same for any numbering of its values and blocks. The other functions that it calls
// are left out, and added to `callees`. With `numbers`, so are the scalar constants that it reads, block by
// block in reverse postorder.
std::vector<std::uint32_t> describe_function(const ir::Module& module, std::uint32_t function,
                                             Analyses& analyses, std::vector<std::uint32_t>& callees,
                                             std::vector<ir::Operation>* numbers = nullptr);

// For a body that comes to stand for `other` too, which has the same words.
void merge_positions(Editor& edit, const ir::Body& other);

// Whether a recursion through the function can bear the frame of one more call.
bool can_afford_forwarding(const ModuleContext& context, std::uint32_t function);

// Makes the function's body a call of `callee` with its own parameters, and then the constants in `more`.
void forward_to(const ModuleContext& context, std::uint32_t function, std::uint32_t callee,
                std::span<const ir::Operation> more);

}  // namespace reloop::passes
