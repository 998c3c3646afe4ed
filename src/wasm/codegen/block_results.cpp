// Any local can be handed over as a scope's result: a way in that does not set it reads it instead. So the
// change is always right, and is made where it is no larger. Inner scopes go first, and leave a local.set for
// the outer.
#include <algorithm>

#include "support/table.h"
#include "wasm/codegen/peephole.h"

namespace reloop::wasm {
namespace {

using ir::Op;
using ir::Operation;

class BlockResults {
 public:
  explicit BlockResults(Code& code)
      : code_(code), at_(code.instructions), dead_loop_ended_by_(at_.size(), kNone) {}

  void run(const ir::Signature& signature) {
    for (std::uint32_t i = 0; i < at_.size(); ++i) {
      if (is_control(at_[i])) visit(i);
    }
    if (signature.results.size() == 1 && at_.size() > 1 && at_.back().op == Op::Unreachable &&
        ends_dead_loop(size_of(at_) - 1)) {
      type_dead_loops(size_of(at_) - 1, signature.results[0]);
      remove(at_.back());
    }
    sweep(code_);
  }

 private:
  struct Scope {
    std::uint32_t start;
    std::uint32_t last_way = kNone;  // in ways_
    std::uint32_t else_at = kNone;
    bool is_barred = false;  // by a br_if, a br_table or a clause
  };

  // A br, an else or an end, by which control comes to the end of a scope.
  struct Way {
    std::uint32_t at;
    std::uint32_t previous;
    std::uint32_t set = kNone;
  };

  Scope* scope_at(std::uint32_t depth) { return &scopes_[scopes_.size() - 1 - depth]; }

  void add_way(Scope& scope, std::uint32_t at) {
    ways_.push_back({at, scope.last_way});
    scope.last_way = size_of(ways_) - 1;
  }

  void visit(std::uint32_t i) {
    const Instruction& instruction = at_[i];
    switch (instruction.op) {
      case Op::Block:
      case Op::Loop:
      case Op::If: scopes_.push_back({i}); break;
      case Op::Br: add_way(*scope_at(instruction.depth()), i); break;
      case Op::TryTable: scopes_.push_back({i}); [[fallthrough]];
      case Op::BrIf:
      case Op::BrTable:
        for (const std::uint32_t depth : code_.depths_of(instruction)) scope_at(depth)->is_barred = true;
        break;
      case Op::Else:
        scopes_.back().else_at = i;
        if (is_reached(i)) add_way(scopes_.back(), i);
        break;
      case Op::End:

        close(scopes_.back(), i);
        scopes_.pop_back();
        break;
      default: break;
    }
  }

  [[nodiscard]] std::uint32_t before(std::uint32_t i) const {
    while (i > 1 && at_[i - 1].op == Op::Nop) --i;
    return i - 1;
  }

  // Whether the end of a loop that is never left by its end comes before `i`. A validator cannot tell.
  [[nodiscard]] bool ends_dead_loop(std::uint32_t i) const { return dead_loop_ended_by_[before(i)] != kNone; }

  [[nodiscard]] bool is_reached(std::uint32_t i) const {
    return !never_falls_through(at_[before(i)].op) && !ends_dead_loop(i);
  }

  // Such loops can claim any result.
  void type_dead_loops(std::uint32_t i, ir::Type type) {
    for (; ends_dead_loop(i); i = before(i)) at_[dead_loop_ended_by_[before(i)]].set_named_type(type);
    if (at_[before(i)].op == Op::Return && scopes_.empty()) remove(at_[before(i)]);
  }

  // The statement before `i` that sets `local` (kNone: any), if only straight code that leaves the local
  // alone lies between. The value can wait under that code.
  [[nodiscard]] std::uint32_t find_set(std::uint32_t i, std::uint32_t local) const {
    constexpr std::uint32_t kReach = 64;
    int height = 0;
    for (std::uint32_t k = i - 1; i - k < kReach && !is_control(at_[k]); height -= at_[k--].stack_change) {
      const bool is_set = at_[k].op == Op::LocalSet && height == 0;
      if (local == kNone && is_set) return k;
      if (accesses_local(at_[k].op) && at_[k].local() == local) return is_set ? k : kNone;
    }
    return kNone;
  }

  void close(Scope& scope, std::uint32_t end) {
    if (at_[scope.start].op == Op::Loop) {
      if (!is_reached(end)) dead_loop_ended_by_[end] = scope.start;
      return;
    }
    if (scope.is_barred) return;
    if (is_reached(end)) add_way(scope, end);
    if (scope.last_way == kNone || try_drop(scope, end)) return;
    for (std::uint32_t next = end + 2; next < std::min(end + 4, size_of(at_)); ++next) {
      if (at_[next].op == Op::LocalGet && try_local(scope, end, at_[next].local())) return;
      if (is_control(at_[next])) break;
    }
    const std::uint32_t set = find_set(ways_[scope.last_way].at, kNone);
    if (set != kNone) try_local(scope, end, at_[set].local());
  }

  // Both arms of an `if` drop a value of one type.
  bool try_drop(const Scope& scope, std::uint32_t end) {
    const Way& last = ways_[scope.last_way];
    if (last.at != end || last.previous == kNone) return false;
    const Way& first = ways_[last.previous];
    if (first.at != scope.else_at || first.previous != kNone) return false;
    Instruction& one = at_[before(first.at)];
    Instruction& other = at_[before(end)];
    if (one.op != Op::Drop || other.op != Op::Drop || one.named_type() != other.named_type()) return false;
    at_[scope.start].set_named_type(one.named_type());
    at_[end + 1] = one;
    if (one.origin != other.origin) at_[end + 1].origin = {};
    remove(one);
    remove(other);
    return true;
  }

  // Of the statements by which the ways set the local, if they all have the same.
  [[nodiscard]] Origin shared_origin(const Scope& scope) const {
    std::optional<Origin> shared;
    for (std::uint32_t way = scope.last_way; way != kNone; way = ways_[way].previous) {
      if (ways_[way].set == kNone) continue;
      if (shared && shared != at_[ways_[way].set].origin) return {};
      shared = at_[ways_[way].set].origin;
    }
    return shared.value_or(Origin());
  }

  bool try_local(const Scope& scope, std::uint32_t end, std::uint32_t local) {
    const bool needs_else = at_[scope.start].op == Op::If && scope.else_at == kNone;
    Instruction* const read =
        end + 2 < at_.size() && at_[end + 2].op == Op::LocalGet && at_[end + 2].local() == local
            ? &at_[end + 2]
            : nullptr;
    int saved = (read == nullptr ? -2 : read->is_last_use ? 2 : 0) - (needs_else ? 3 : 0);
    bool adds_reads = needs_else;
    for (std::uint32_t way = scope.last_way; way != kNone; way = ways_[way].previous) {
      ways_[way].set = find_set(ways_[way].at, local);
      adds_reads |= ways_[way].set == kNone;
      saved += ways_[way].set == kNone ? -2 : 2;
    }
    const bool falls_without_set = ways_[scope.last_way].at == end && ways_[scope.last_way].set == kNone;
    if (saved < 0 || (needs_else && falls_without_set)) return false;
    // Such a read may come before any set, and then the check for null that `relax_locals` adds would trap.
    if (adds_reads && ir::is_non_null(code_.locals[local].type)) return false;

    const Origin origin = shared_origin(scope);
    const Instruction get{Operation::of(Op::LocalGet, local), {}, 1};
    for (std::uint32_t way = scope.last_way; way != kNone; way = ways_[way].previous) {
      if (ways_[way].set != kNone) {
        remove(at_[ways_[way].set]);
      } else {
        at_[ways_[way].at - 1] = get;
      }
    }
    const ir::Type type = code_.locals[local].type;
    at_[scope.start].set_named_type(type);
    if (scope.else_at != kNone) type_dead_loops(scope.else_at, type);
    type_dead_loops(end, type);
    if (needs_else) {
      at_[end - 2] = {Operation::of(Op::Else)};
      at_[end - 1] = get;
    }
    if (read == nullptr) {
      at_[end + 1] = {Operation::of(Op::LocalSet, local), origin, -1};
    } else if (read->is_last_use) {
      remove(*read);
    } else {
      *read = {Operation::of(Op::LocalTee, local), read->origin};
    }
    return true;
  }

  Code& code_;
  List<Instruction>& at_;
  Worklist<std::uint32_t> dead_loop_ended_by_;  // for the end of a loop that is never left by it, the loop
  Worklist<Scope> scopes_;
  Worklist<Way> ways_;
};

}  // namespace

void use_block_results(Code& code, const ir::Signature& signature) { BlockResults(code).run(signature); }

}  // namespace reloop::wasm
