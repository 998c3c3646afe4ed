// The calls of reloop/binaryen.h. They record the client's graph, and check what Binaryen only asserts.
#include <memory>

#include "binaryen/render.h"
#include "reloop/binaryen.h"
#include "support/failure.h"
#include "support/table.h"

namespace reloop::binaryen {
namespace {

ClientGraph* unwrap(RelooperRef relooper) { return reinterpret_cast<ClientGraph*>(relooper); }
ClientBlock* unwrap(RelooperBlockRef block) { return reinterpret_cast<ClientBlock*>(block); }

// Runs `work` unless there has been a mistake, and remembers the one that it throws.
template <class Work>
void record(ClientGraph* relooper, const Work& work) noexcept {
  if (!relooper || !relooper->error.empty()) return;
  if (std::optional<Error> error = catch_failure(work)) relooper->error = std::move(error->cause);
}

[[noreturn]] void fail_at(BlockId block, const std::string& cause) {
  fail(Error{.cause = cause, .block = std::to_string(block)}.message());
}

RelooperBlockRef add_block(ClientGraph* relooper, BinaryenExpressionRef code,
                           BinaryenExpressionRef switch_value) {
  ClientBlock* block = nullptr;
  record(relooper, [&] {
    relooper->blocks.push_back({relooper, size_of(relooper->blocks), code, switch_value});
    block = &relooper->blocks.back();
  });
  return reinterpret_cast<RelooperBlockRef>(block);
}

// `is_for_switch` says which call the client made. A branch with neither condition nor indexes is the
// default.
void add_branch(ClientBlock* from, const ClientBlock* to, bool is_for_switch, BinaryenExpressionRef condition,
                std::span<const BinaryenIndex> indexes, BinaryenExpressionRef code) {
  if (!from)
    return record(to ? to->owner : nullptr, [&] { fail_at(to->id, "a branch to it comes from NULL"); });
  record(from->owner, [&] {
    if (!to || to->owner != from->owner) fail_at(from->id, "a branch leads to no block of this relooper");
    if (!indexes.empty() && !indexes.data()) fail_at(from->id, "the indexes of a branch are NULL");
    if (!condition && indexes.empty()) {
      if (from->otherwise) fail_at(from->id, "it has two default branches");
      from->otherwise = {to->id, nullptr, code};
      return;
    }
    if (is_for_switch != (from->switch_value != nullptr)) {
      fail_at(from->id, is_for_switch ? "it has no switch, so its branches need RelooperAddBranch"
                                      : "it has a switch, so its branches need RelooperAddBranchForSwitch");
    }
    for (const BinaryenIndex index : indexes) {
      from->cases.push_back({static_cast<std::int32_t>(index), size_of(from->branches)});
    }
    from->branches.push_back({to->id, condition, code});
  });
}

BinaryenExpressionRef structure(const ClientGraph& relooper, BlockId entry, BinaryenIndex label) {
  // Splitting would copy the client's code, and with it labels that must be unique in a function.
  Engine engine({.irreducible = Irreducible::Dispatch});
  Plan plan;
  Lowered lowered = lower(relooper, entry, label, false);
  if (engine.structure(lowered.graph, plan)) return nullptr;
  if (lowered.uses_scratch && plan.dispatchers != 0) {
    lowered = lower(relooper, entry, label, true);
    if (engine.structure(lowered.graph, plan)) return nullptr;
  }
  return render(relooper.module, lowered, plan, label);
}

}  // namespace
}  // namespace reloop::binaryen

using namespace reloop::binaryen;

RelooperRef reloop_RelooperCreate(BinaryenModuleRef module) {
  ClientGraph* relooper = nullptr;
  reloop::catch_failure([&] { relooper = new ClientGraph{module}; });
  if (!module) record(relooper, [] { reloop::fail("the module is NULL"); });
  return reinterpret_cast<RelooperRef>(relooper);
}

RelooperBlockRef reloop_RelooperAddBlock(RelooperRef relooper, BinaryenExpressionRef code) {
  return add_block(unwrap(relooper), code, nullptr);
}

void reloop_RelooperAddBranch(RelooperBlockRef from, RelooperBlockRef to, BinaryenExpressionRef condition,
                              BinaryenExpressionRef code) {
  add_branch(unwrap(from), unwrap(to), false, condition, {}, code);
}

RelooperBlockRef reloop_RelooperAddBlockWithSwitch(RelooperRef relooper, BinaryenExpressionRef code,
                                                   BinaryenExpressionRef condition) {
  return add_block(unwrap(relooper), code, condition);
}

void reloop_RelooperAddBranchForSwitch(RelooperBlockRef from, RelooperBlockRef to, BinaryenIndex* indexes,
                                       BinaryenIndex numIndexes, BinaryenExpressionRef code) {
  add_branch(unwrap(from), unwrap(to), true, nullptr, {indexes, numIndexes}, code);
}

BinaryenExpressionRef reloop_RelooperRenderAndDispose(RelooperRef relooper, RelooperBlockRef entry,
                                                      BinaryenIndex labelHelper) {
  const std::unique_ptr<ClientGraph> owned(unwrap(relooper));
  if (!entry || unwrap(entry)->owner != owned.get()) return nullptr;
  BinaryenExpressionRef rendered = nullptr;
  record(owned.get(), [&] { rendered = structure(*owned, unwrap(entry)->id, labelHelper); });
  return rendered;
}

const char* reloop_RelooperGetError(RelooperRef relooper) {
  if (!relooper) return "the relooper is NULL";
  return unwrap(relooper)->error.empty() ? nullptr : unwrap(relooper)->error.c_str();
}
