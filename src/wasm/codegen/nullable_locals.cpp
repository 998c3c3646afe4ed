#include "wasm/codegen/nullable_locals.h"

#include <algorithm>

#include "ir/typing.h"
#include "wasm/codegen/peephole.h"

namespace reloop::wasm {
namespace {

// Follows the rule as a validator does.
Worklist<bool> find_unprovable_locals(const Code& code, std::uint32_t params) {
  Worklist<bool> is_unprovable(code.locals.size());
  Worklist<bool> is_set(code.locals.size());
  Worklist<std::uint32_t> set;
  Worklist<std::uint32_t> set_outside;  // for each open scope, how many of those were set before it
  for (const Instruction& instruction : code.instructions) {
    if (opens_scope(instruction.op)) set_outside.push_back(size_of(set));
    if (ir::info(instruction.op).family == ir::Family::ArmEnd) {
      while (set.size() > set_outside.back()) is_set[set.pop_back()] = false;
      if (instruction.op == ir::Op::End) set_outside.pop_back();
    }
    if (!accesses_local(instruction.op)) continue;
    const std::uint32_t local = instruction.local();
    if (local < params || !ir::is_non_null(code.locals[local].type) || is_set[local]) continue;
    if (instruction.op == ir::Op::LocalGet) {
      is_unprovable[local] = true;
    } else {
      is_set[set.push_back(local)] = true;
    }
  }
  return is_unprovable;
}

// Whether the value that instruction `read` leaves is sure to go to a user that takes a nullable one too, and
// gives the same type for it.
bool user_takes_null(const ir::Module& module, const Code& code, std::size_t read) {
  constexpr std::size_t kReach = 32;
  std::int64_t above = 0;  // the values that lie on top of it
  for (std::size_t at = read + 1; at < std::min<std::size_t>(read + kReach, code.instructions.size()); ++at) {
    const Instruction& next = code.instructions[at];
    if (ir::info(next.op).is_control) return false;
    if (!ir::info(next.op).is_structural) {
      const ir::Typing typing = ir::typing_of(module, next);
      if (typing.operand_count() > above) {
        const ir::Type needed = typing.operand(typing.operand_count() - 1 - above);
        return !ir::is_non_null(needed) && (next.op == ir::Op::RefAsNonNull || !ir::narrows_result(next.op));
      }
    } else if (above == 0 && next.op != ir::Op::LocalGet) {
      return next.op == ir::Op::Drop || !ir::is_non_null(code.locals[next.local()].type);
    }
    above += next.stack_change;
  }
  return false;
}

}  // namespace

void relax_locals(const ir::Module& module, const ir::Signature& signature, Code& code) {
  const std::uint32_t params = size_of(signature.params);
  const auto cannot_be_null = [](const Local& local) { return ir::is_non_null(local.type); };
  if (std::none_of(code.locals.begin() + params, code.locals.end(), cannot_be_null)) return;
  const Worklist<bool> is_relaxed = find_unprovable_locals(code, params);
  for (std::uint32_t local = params; local < code.locals.size(); ++local) {
    if (is_relaxed[local]) code.locals[local].type = ir::nullable(code.locals[local].type);
  }

  List<Instruction> checked;
  for (std::size_t at = 0; at < code.instructions.size(); ++at) {
    const Instruction& instruction = code.instructions[at];
    checked.push_back(instruction);
    const bool reads = instruction.op == ir::Op::LocalGet || instruction.op == ir::Op::LocalTee;
    if (!reads || !is_relaxed[instruction.local()] || user_takes_null(module, code, at)) continue;
    Instruction& check = checked.push_back(instruction);
    static_cast<ir::Operation&>(check) = ir::Operation::of(ir::Op::RefAsNonNull);
    check.stack_change = 0;
  }
  code.instructions = std::move(checked);
}

}  // namespace reloop::wasm
