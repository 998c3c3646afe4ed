// A function's blocks and edges, with their code still as text. `reloop structure` needs no more.
#pragma once

#include <deque>
#include <span>
#include <string>
#include <vector>

#include "formats/read/document.h"
#include "formats/read/fields.h"
#include "formats/read/names.h"
#include "ir/body.h"
#include "support/wasm_limits.h"

namespace reloop::formats {

// For one function.
struct GraphLimits {
  std::uint32_t max_blocks = 4'000'000;
  std::uint32_t max_edges = 10'000'000;
  // Where the code is read. With more, a function fits no engine unless most of it is dead.
  std::uint32_t max_lines = kMaxBodyBytes;
};

class Outline {
 public:
  struct Block {
    Json params;
    Json code;     // lines, and positions: see formats/read/position.h
    Json operand;  // the value of `if`, `switch`, `return`, `tail_call`, `throw` or `throw_ref`
    ir::Exit exit = ir::Exit::Unreachable;
    bool rethrows = false;  // Its Exit::Throw is a `throw_ref`.
    std::uint32_t cost = kNone;
    std::uint32_t param_count = 0;
    std::uint32_t line_count = 0;
    EdgeId first_edge = 0;
    EdgeId end_edge = 0;
    HandlerId first_handler = 0;
    HandlerId end_handler = 0;
  };

  // In the order: then, else; or the cases as written, then the default.
  struct Edge {
    Json source;
    Json key;  // of a case, where `cases` is an object
    BlockId to = 0;
    float weight = 1;

    [[nodiscard]] Json args() const { return source.find("args"); }
  };

  // A clause of `catch`. Its target's parameters get its `args`, then the tag's values, then the exception.
  struct Handler : Edge {
    Json tag;  // none, if it catches all
    bool has_ref = false;
  };

  // Throws Failure. Reuses the outline's memory.
  void read(const FunctionSource& function, const GraphLimits& limits);
  // Throws a Failure if the function that was read is past `max_lines`.
  void check_line_count(const FunctionSource& function) const;

  [[nodiscard]] const GraphLimits& limits() const { return limits_; }

  // The integer that the case at `position` among a switch's edges stands for, as written.
  [[nodiscard]] std::string case_text(const Block& block, std::uint32_t position) const;
  // The cases of a switch on a value of `width` bits, sorted. Throws a Failure for one that repeats another.
  [[nodiscard]] std::vector<ir::Case> cases(const Block& block, unsigned width) const;

  [[nodiscard]] const std::string_view& id(BlockId block) const { return ids_.names()[block]; }
  [[nodiscard]] std::span<const Edge> edges_of(const Block& block) const {
    return {edges.data() + block.first_edge, block.end_edge - block.first_edge};
  }

  [[nodiscard]] std::span<const Handler> handlers_of(const Block& block) const {
    return {handlers.data() + block.first_handler, block.end_handler - block.first_handler};
  }

  std::vector<Block> blocks;
  std::vector<Edge> edges;
  std::vector<Handler> handlers;
  BlockId entry = 0;

 private:
  std::string_view read_id(Json id);
  BlockId find_block(Json id);
  void read_block(Json object, Block& block);
  void add_cases(Json cases);
  void add_edge(Json source, Json key = {});
  void add_handlers(Json clauses, Block& block);
  void check_handler(const Handler& handler) const;
  void check_arguments(const Edge& edge) const;

  GraphLimits limits_;
  NameIndex ids_;
  std::deque<std::string> respelled_ids_;  // "1" for 1.0
};

}  // namespace reloop::formats
