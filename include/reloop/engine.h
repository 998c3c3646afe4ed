// The structurizer on a bare graph: describe blocks and edges, get a flat plan, emit it in one loop.
// Link reloop::engine, which needs only the standard library.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "reloop/error.h"

namespace reloop {

/// Blocks, edges and handlers are each numbered from 0 in the order they were added.
using BlockId = std::uint32_t;
using EdgeId = std::uint32_t;
using HandlerId = std::uint32_t;
inline constexpr std::uint32_t kNone = UINT32_MAX;

/// How a block ends. An open set: later releases may add kinds.
enum class Terminator : std::uint8_t {
  Goto,         ///< One edge.
  If,           ///< Two edges: the first for a true condition, the second for a false one.
  Switch,       ///< One edge or more; the last is the default. The client maps values to edges.
  Return,       ///< No edge.
  Unreachable,  ///< No edge: a trap, or code that leaves by itself.
};

/// A control-flow graph. Mistakes in it are reported by Engine::structure.
class Graph {
 public:
  struct Block {
    Terminator terminator = Terminator::Unreachable;
    std::uint32_t cost = 8;       ///< The size of its code and return, in bytes or thereabouts.
    std::int8_t negate_cost = 1;  ///< The bytes that negating its condition adds: 1, 0 or -1.
    bool may_throw = true;        ///< False if nothing in its code throws, so that any Try may hold it.
  };

  struct Edge {
    BlockId from = 0;
    BlockId to = 0;
    bool has_code = false;  ///< Whether the plan needs an EdgeCode step for it.
    float weight = 1;       ///< Its frequency, relative to the other edges of `from`.
  };

  /// Where control goes if the code of `from` throws. Handlers with equal `clause`, `to` and `code` are the
  /// same handler, and share one landing.
  struct Handler {
    BlockId from = 0;
    BlockId to = 0;
    std::uint32_t clause = 0;    ///< The client's number for what it matches and what it delivers.
    bool catches_all = false;    ///< Whether it matches every exception.
    bool has_payload = false;    ///< Whether it delivers values on the stack.
    std::uint32_t code = kNone;  ///< The client's number for the code on its edge, or kNone.
    float weight = 0;            ///< Its frequency, on the scale of the edges of `from`.
  };

  /// The cases of a Switch on an i32: the value v takes its edge number `edges[v]`, counted among its own,
  /// and any other value takes the default.
  struct Table {
    BlockId block = 0;
    std::vector<std::uint32_t> edges;
  };

  BlockId add_block(Block block) {
    blocks_.push_back(block);
    return static_cast<BlockId>(blocks_.size() - 1);
  }

  /// The edges of one block keep the order of their calls. Their blocks may be added later.
  EdgeId add_edge(Edge edge) {
    edges_.push_back(edge);
    return static_cast<EdgeId>(edges_.size() - 1);
  }

  /// The handlers of one block keep the order of their calls, and the first that matches wins. None may
  /// follow one that catches all. They cover the block's Code step alone.
  HandlerId add_handler(Handler handler) {
    handlers_.push_back(handler);
    return static_cast<HandlerId>(handlers_.size() - 1);
  }

  /// Optional. It lets a switch that leads into an irreducible loop be that loop's dispatcher, and so allows
  /// SetLabelToValue in the plan.
  void add_table(Table table) { tables_.push_back(std::move(table)); }

  /// Block 0 by default. The entry may have predecessors.
  void set_entry(BlockId entry) { entry_ = entry; }

  /// True by default, which suits every function. False lets the plan of a function without results run off
  /// its end from inside scopes, which is smaller.
  void set_has_results(bool has_results) { has_results_ = has_results; }

  /// Empties the graph and keeps its memory, for the next function.
  void clear() {
    blocks_.clear();
    edges_.clear();
    handlers_.clear();
    tables_.clear();
    entry_ = 0;
    has_results_ = true;
  }

  [[nodiscard]] std::span<const Block> blocks() const { return blocks_; }
  [[nodiscard]] std::span<const Edge> edges() const { return edges_; }
  [[nodiscard]] std::span<const Handler> handlers() const { return handlers_; }
  [[nodiscard]] std::span<const Table> tables() const { return tables_; }
  [[nodiscard]] BlockId entry() const { return entry_; }
  [[nodiscard]] bool has_results() const { return has_results_; }

 private:
  std::vector<Block> blocks_;
  std::vector<Edge> edges_;
  std::vector<Handler> handlers_;
  std::vector<Table> tables_;
  BlockId entry_ = 0;
  bool has_results_ = true;
};

/// An open set: later releases may add kinds, for graphs that use features added with them.
enum class StepKind : std::uint8_t {
  Block,         ///< Opens a scope. A branch to it goes to its End.
  Loop,          ///< Opens a scope. A branch to it goes to its start.
  If,            ///< Opens a scope that runs if the condition of block `id` holds (with `negate`: fails).
  Else,          ///< Starts the other arm of the innermost If or IfLabel.
  End,           ///< Closes the innermost scope.
  Br,            ///< Branches to the scope `depth` levels out; 0 is the innermost.
  BrIf,          ///< Br, if the condition of block `id` holds (with `negate`: fails).
  BrTable,       ///< Branches on the value of block `id`. Plan::depths has one depth for each of its edges.
  Code,          ///< The code of block `id`, without its terminator. A copied block appears more than once.
  EdgeCode,      ///< The code of edge `id`.
  Return,        ///< The return of block `id`. With `implicit`, running on to the end does the same.
  Unreachable,   ///< The trap of block `id`; or, with kNone, a place that nothing reaches, where validation
                 ///< needs to be told so.
  SetLabel,      ///< Sets the label variable to `id`. It may come between a block's code and its test.
  IfLabel,       ///< If, on the condition "label >= id" (with `negate`: "label < id").
  BrIfLabel,     ///< BrIf, on that same condition.
  BrTableLabel,  ///< Branches to Plan::depths[label - id], or past their end to the last.
  /// Sets the label to the value of block `id`, or to `depth` if that is less (unsigned). Only for a block
  /// with a Graph::Table.
  SetLabelToValue,
  /// Opens a `try_table` with a clause for each of the first handlers of block `id`. Plan::depths has one
  /// depth for each clause, counted from outside this scope. A branch to it goes to its End.
  Try,
  /// Opens a `block` whose results are the payload of handler `id`. Only a Try's clauses come to its End.
  Landing,
  /// Follows the End of a Landing. Takes the payload of handler `id` off the stack, and runs its code.
  HandlerCode,
};

struct Step {
  StepKind kind = StepKind::End;
  bool negate = false;
  bool implicit = false;
  std::uint32_t id = kNone;  ///< A block, an edge, a handler or a label's value, as `kind` says.
  std::uint32_t depth = 0;   ///< Of Br, BrIf and BrIfLabel. In a table step or a Try, for Plan::depths alone.
};

/// Structured control flow as a flat list, with branch depths resolved.
struct Plan {
  std::vector<Step> steps;
  std::vector<std::uint32_t> tables;  ///< Storage for `depths`.
  std::uint32_t dispatchers = 0;      ///< If not zero, the function needs one i32 label variable.
  std::uint32_t copied_blocks = 0;

  /// The depths of a BrTable, BrTableLabel or Try step.
  [[nodiscard]] std::span<const std::uint32_t> depths(const Step& step) const {
    return {tables.data() + step.depth + 1, tables[step.depth]};
  }
};

enum class Algorithm : std::uint8_t {
  Linear,   ///< Dominators and the loop forest.
  Classic,  ///< The Relooper's floods: quadratic, and the reference.
};

/// What to do with a loop that has several entries.
enum class Irreducible : std::uint8_t {
  Auto,      ///< Chooses for each loop, by cost and weight.
  Dispatch,  ///< Enters through a branch on the label variable.
  Split,     ///< Copies blocks, and fails at `max_copied_blocks`.
};

struct EngineOptions {
  Algorithm algorithm = Algorithm::Linear;
  Irreducible irreducible = Irreducible::Auto;
  /// How much Auto may grow a function by copying, as a fraction of its cost. At 0 it copies only what is no
  /// larger than a dispatcher.
  float growth_budget = 0;
  /// How much the copies of one shared dead end may grow a function, as a fraction of its cost.
  float dead_end_budget = 0;
  std::uint32_t max_copied_blocks = 1'000'000;
  std::uint32_t max_classic_blocks = 20'000;
};

/// Reuse one engine for function after function: it keeps its buffers. Use one engine per thread.
class Engine {
 public:
  explicit Engine(const EngineOptions& options = {});
  Engine(Engine&& other) noexcept;
  Engine& operator=(Engine&& other) noexcept;
  ~Engine();

  /// Fills `plan`, whose memory is reused. After an error the plan is empty.
  [[nodiscard]] std::optional<Error> structure(const Graph& graph, Plan& plan);

 private:
  struct State;
  EngineOptions options_;
  std::unique_ptr<State> state_;
};

/// Recovers the edges from `plan` and compares them with `graph`. It shares no code with the engine.
[[nodiscard]] std::optional<Error> check_plan(const Graph& graph, const Plan& plan);

}  // namespace reloop
