#include "wasm/codegen/locals.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace reloop::wasm {
namespace {

// Marks a web, in place of its local, that relies on the zero which a fresh local starts with.
constexpr std::uint32_t kFreshLocal = kNone - 1;

}  // namespace

void LocalAllocator::run(const ir::Body& body, const StackForm& form, const LiveRanges& live, Webs& webs,
                         std::vector<Copy>& copies, std::vector<Local>& locals) {
  local_.assign(body.value_count(), kNone);
  drop_first_zeros(body, form, live, webs, copies);

  locals.clear();
  for (const ir::Value param : body.blocks[0].params) {
    local_[webs.find(param)] = size_of(locals);
    locals.push_back({body[param].type, body[param].variable});
  }
  // The first fit would reuse the local of a parameter, which a debugger is to show throughout.
  const auto is_shown = [&](const Local& param) { return body.has_own_local(param.variable); };
  if (std::none_of(locals.begin(), locals.end(), is_shown)) fit_first(body, form, live, webs, locals);
  starts_.clear();
  for (const ir::Value value : live.values()) {
    if (webs.find(value) != value || local_[value] < kFreshLocal) continue;
    const ItemIndex from = local_[value] == kFreshLocal ? 0 : webs.hull(value).from;
    starts_.push_back(std::uint64_t{from} << 32 | index_of(value));
  }
  scan(body, webs, locals);
  // Under the name of one variable, a debugger would show the values of the others too.
  for (const ir::Value value : live.values()) {
    Local& local = locals[local_[webs.find(value)]];
    if (local.variable != body[value].variable) local.variable = kNone;
  }
}

// A zero need not be copied where nothing can have run before that gives the web another value.
void LocalAllocator::drop_first_zeros(const ir::Body& body, const StackForm& form, const LiveRanges& live,
                                      Webs& webs, std::vector<Copy>& copies) {
  std::erase_if(copies, [&](const Copy& copy) {
    if (!body[copy.source].is_zero() || live.may_repeat(copy.block)) return false;
    if (webs.hull(copy.web).from <
        (copy.edge == kNone ? form.blocks[copy.block].branch : form.blocks[copy.block].exit + 1))
      return false;
    local_[copy.web] = kFreshLocal;
    return true;
  });
}

void LocalAllocator::fit_first(const ir::Body& body, const StackForm& form, const LiveRanges& live,
                               Webs& webs, std::vector<Local>& locals) {
  requests_.clear();
  for (const ir::Value param : body.blocks[0].params)
    requests_.push_back({webs.find(param), true, size_of(requests_)});
  for (const ir::Value value : live.values()) {
    if (webs.find(value) == value && local_[value] >= kFreshLocal)
      requests_.push_back({value, local_[value] == kFreshLocal});
  }
  first_fit_.run(body, webs, size_of(form.items), requests_, locals);
  for (const FirstFit::Request& request : requests_) {
    if (request.local != kNone) local_[request.web] = request.local;
  }
}

void LocalAllocator::scan(const ir::Body& body, const Webs& webs, std::vector<Local>& locals) {
  std::sort(starts_.begin(), starts_.end());
  const std::greater<> lowest_first;
  busy_.clear();
  for (auto& heap : free_) heap.clear();
  if (!free_references_.empty()) free_references_ = decltype(free_references_)();

  for (const std::uint64_t start : starts_) {
    const auto web = static_cast<ir::Value>(start);
    const Range range{static_cast<ItemIndex>(start >> 32), webs.hull(web).to};
    for (; !busy_.empty() && busy_.front().first <= range.from; busy_.pop_back()) {
      std::pop_heap(busy_.begin(), busy_.end(), lowest_first);
      auto& heap = free_locals(locals[busy_.back().second].type);
      heap.push_back(busy_.back().second);
      std::push_heap(heap.begin(), heap.end(), lowest_first);
    }
    auto& heap = free_locals(webs.type(web));
    if (heap.empty()) {
      local_[web] = size_of(locals);
      locals.push_back({webs.type(web), body[web].variable});
    } else {
      std::pop_heap(heap.begin(), heap.end(), lowest_first);
      local_[web] = heap.back();
      heap.pop_back();
    }
    busy_.emplace_back(range.to, local_[web]);
    std::push_heap(busy_.begin(), busy_.end(), lowest_first);
  }
}

void renumber_locals(Code& code, std::uint32_t param_count) {
  if (code.locals.size() == param_count) return;
  Worklist<std::uint32_t> counts(code.locals.size());
  Worklist<Instruction*> accesses;
  for (Instruction& instruction : code.instructions)
    accesses.push_back_if(accesses_local(instruction.op), &instruction);
  for (const Instruction* access : accesses) ++counts[access->local()];
  Worklist<std::uint32_t> used;
  for (std::uint32_t local = param_count; local < counts.size(); ++local) {
    if (counts[local] != 0) used.push_back(local);
  }
  const auto by_use = [&](std::uint32_t a, std::uint32_t b) {
    return std::pair(counts[b], a) < std::pair(counts[a], b);
  };
  const auto by_type = [&](std::uint32_t a, std::uint32_t b) {
    return code.locals[a].type == code.locals[b].type ? by_use(a, b)
                                                      : code.locals[a].type < code.locals[b].type;
  };
  constexpr std::uint32_t kOneByteIndices = 128;
  auto* const wide =
      used.begin() + std::min(size_of(used), kOneByteIndices - std::min(param_count, kOneByteIndices));
  if (wide != used.end()) std::sort(used.begin(), used.end(), by_use);
  std::sort(used.begin(), wide, by_type);
  std::sort(wide, used.end(), by_type);

  const Worklist<Local> old(code.locals.begin(), code.locals.end());
  Worklist<std::uint32_t>& renumbered = counts;
  std::iota(renumbered.begin(), renumbered.begin() + param_count, 0);
  code.locals.resize(param_count);
  for (const std::uint32_t local : used) {
    renumbered[local] = size_of(code.locals);
    code.locals.push_back(old[local]);
  }
  for (Instruction* access : accesses) access->set_local(renumbered[access->local()]);
}

}  // namespace reloop::wasm
