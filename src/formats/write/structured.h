// The outputs of `reloop structure`, for one function whose code is opaque text.
#pragma once

#include <optional>
#include <string>

#include "formats/read/outline.h"
#include "structure/explain.h"

namespace reloop::formats {

// Replaces `graph` by the outline's; blocks, edges and handlers keep their numbers. The code is opaque, so
// every block may throw. Throws a Failure for a repeated case.
void make_graph(const FunctionSource& source, const Outline& outline, Graph& graph);

// One item of the plan document's `functions`.
std::string write_plan(const FunctionSource& source, const Outline& outline, const Graph& graph,
                       const Plan& plan);

std::string write_shapes(const FunctionSource& source, const Outline& outline,
                         const structure::Explanation& shown);
// A whole drawing; or with the function's `position` among several, a cluster to put into one.
std::string write_dot(const FunctionSource& source, const Outline& outline,
                      const structure::Explanation& shown, std::optional<std::uint32_t> position);

// A block's terminator without its edges, which is nothing for a goto.
std::string exit_text(const Outline::Block& block);
// When a block's edge is taken, and what it passes.
std::string edge_title(const Outline& outline, const Outline::Block& block, std::uint32_t position);
// What a clause of `catch` matches, and what it passes.
std::string handler_title(const Outline::Handler& handler);

// Starts a line. Indentation is capped, or deep nesting would make the text quadratic.
inline std::string& indented(std::string& text, std::size_t depth) {
  constexpr std::size_t kDeepest = 32;
  return text.append(2 * (depth < kDeepest ? depth : kDeepest), ' ');
}

}  // namespace reloop::formats
