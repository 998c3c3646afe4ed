// Functions whose code is JavaScript, as whole JavaScript functions. docs/outputs.md has the rules.
//
//   js_text        the user's names and text       js_placement   where each node goes
//   js_flow        the plan, as a reducible graph  js_tree        statements, and the rewrites on them
#pragma once

#include <string>
#include <vector>

#include "formats/write/js_text.h"

namespace reloop::formats {

struct JsOutput {
  // A piece of the text that stands for some of a block's own.
  struct Mark {
    std::size_t offset;
    std::size_t size;
    BlockId block;
    Json at;  // the position that holds for it, if any
  };

  std::string text;
  std::vector<Mark> marks;  // on request, in the order of the text
};

struct JsFunction {
  std::string_view label;
  std::uint32_t position = 0;  // keeps names apart that have to be changed into identifiers
  bool is_async = false;
  bool is_generator = false;
  bool shows_block_ids = false;
  bool wants_marks = false;
};

// In JavaScript an argument may throw. So each edge that has any, from a block with handlers, gets a block of
// its own with those handlers. These come after the outline's blocks. Throws a Failure past the limit on
// edges.
void cover_arguments(const FunctionSource& source, const Outline& outline, Graph& graph);

// A function declaration, from the plan for such a graph. Throws the Failures of `text`.
JsOutput write_js(const JsFunction& function, const JsText& text, const Outline& outline, const Graph& graph,
                  const Plan& plan);

}  // namespace reloop::formats
