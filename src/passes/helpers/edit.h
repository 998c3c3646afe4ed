// Questions and edits that many passes share. Each is linear in the size of the body.
#pragma once

#include <algorithm>
#include <utility>

#include "passes/helpers/hash.h"
#include "passes/pass.h"

namespace reloop::passes {

// How often each value is read.
ValueMap<std::uint32_t> count_uses(const ir::Body& body);
// Adds the reads of one block.
void add_uses(const ir::Body& body, const ir::Block& block, ValueMap<std::uint32_t>& uses);

std::uint32_t count_instructions(const ir::Body& body);

// The block of each parameter, instruction and further result; kNone for constants and dropped values.
ValueMap<BlockId> find_defining_blocks(const ir::Body& body);

inline ir::Edge& edge_at(ir::Body& body, ir::EdgeRef edge) {
  return body.blocks[edge.from].edges[edge.index];
}

// Whether it makes no difference which of two edges of one block is taken.
inline bool same_jump(const ir::Edge& a, const ir::Edge& b) { return a.to == b.to && a.args == b.args; }

inline Hash hash_of(const ir::Edge& edge) {
  Hash hash;
  hash.add(edge.to);
  for (const Value arg : edge.args) hash.add(index_of(arg));
  return hash;
}

// Gives `to` the terminator of `from`, which is left to trap.
void move_exit(ir::Block& from, ir::Block& to);

// The edge that an If or a Switch takes when its operand has these bits.
std::uint32_t edge_taken(const ir::Block& block, std::uint64_t bits);

// Turns an If or a Switch whose outcome is plain into a Goto. Returns whether it did.
inline bool fold_branch(const ir::Body& body, ir::Block& block) {
  if (block.exit != ir::Exit::If && block.exit != ir::Exit::Switch) return false;
  const auto is_like_first = [&](const ir::Edge& edge) { return same_jump(edge, block.edges[0]); };
  const ir::Inst& operand = body[block.operands[0]];
  const bool is_decided = ir::is_constant(operand.op);
  if (!is_decided && (block.edges.back().to != block.edges[0].to ||
                      !std::all_of(block.edges.begin() + 1, block.edges.end(), is_like_first)))
    return false;
  block.set_goto(std::move(block.edges[is_decided ? edge_taken(block, operand.bits()) : 0]));
  return true;
}

// Removes the parameters for which `is_doomed` holds, and their arguments. The entry keeps its own. Returns
// whether any went.
template <class Test>
bool remove_params(ir::Body& body, const Test& is_doomed) {
  Worklist<bool> affected(body.blocks.size());
  bool any = false;
  for (BlockId id = 1; id < body.blocks.size(); ++id) {
    const ir::ValueList& params = body.blocks[id].params;
    if (std::any_of(params.begin(), params.end(), is_doomed)) affected[id] = any = true;
  }
  if (!any) return false;
  for (ir::Block& block : body.blocks) {
    for (ir::Edge& edge : block.edges) {
      if (!affected[edge.to]) continue;
      std::size_t kept = 0;
      for (std::size_t i = 0; i < edge.args.size(); ++i) {
        if (!is_doomed(body.blocks[edge.to].params[i])) edge.args[kept++] = edge.args[i];
      }
      edge.args.truncate(kept);
    }
  }
  for (BlockId id = 1; id < body.blocks.size(); ++id) {
    if (affected[id]) body.blocks[id].params.erase_if(is_doomed);
  }
  return true;
}

// Values to be replaced by others. A pass collects them, and rewrites all uses in one sweep.
class Substitution {
 public:
  // `by` may itself be replaced, before or after, but never in a circle.
  void replace(Value value, Value by) {
    if (index_of(value) >= by_.size()) by_.resize(index_of(value) * 2 + 1, Value::None);
    by_[value] = by;
    replaced_.push_back(value);
  }

  [[nodiscard]] bool empty() const { return replaced_.empty(); }
  [[nodiscard]] bool replaces(Value value) const {
    return index_of(value) < by_.size() && by_[value] != Value::None;
  }

  // What stands for `value` in the end: itself, if nothing replaces it.
  Value resolve(Value value) {
    Value last = value;
    while (replaces(last)) last = by_[last];
    while (value != last) value = std::exchange(by_[value], last);
    return last;
  }

  // Rewrites every use, and removes the replaced instructions and parameters from their blocks. Returns
  // whether there were any.
  bool apply(ir::Body& body);

 private:
  ValueMap<Value> by_;
  Worklist<Value> replaced_;
};

}  // namespace reloop::passes
