// Congruence closure (Downey, Sethi and Tarjan, 1980). A function's key is a sum with a term for each call,
// so it follows a merge of callees one call at a time. The class with fewer calls to it is the one that is
// renamed, so each call is renamed O(log N) times.
#include "passes/helpers/twins.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "passes/helpers/hash.h"

namespace reloop::passes {
namespace {

class TwinFinder {
 public:
  explicit TwinFinder(std::span<const FunctionShape> shapes)
      : shapes_(shapes), leaders_(shapes.size()), keys_(shapes.size()), calls_to_(shapes.size()) {
    std::iota(leaders_.begin(), leaders_.end(), 0);
    for (std::uint32_t function = 0; function < shapes.size(); ++function) {
      const FunctionShape& shape = shapes[function];
      if (shape.code == kNone) continue;
      keys_[function] = term(kNone, shape.code);
      for (std::uint32_t position = 0; position < shape.callees.size(); ++position) {
        keys_[function] += term(position, shape.callees[position]);
        calls_to_[shape.callees[position]].push_back({function, position});
      }
      pending_.push_back(function);
    }
  }

  std::vector<std::uint32_t> run() {
    while (!pending_.empty()) {
      const std::uint32_t function = pending_.back();
      pending_.pop_back();
      // An entry is out of date if its function has had another key since.
      std::uint32_t& other = by_key_.try_emplace(keys_[function], function).first->second;
      if (keys_[other] != keys_[function]) other = function;
      if (leader(other) != leader(function) && are_equal(function, other))
        merge(leader(function), leader(other));
    }
    for (std::uint32_t function = 0; function < leaders_.size(); ++function)
      leaders_[function] = leader(function);
    return std::move(leaders_);
  }

 private:
  struct Call {
    std::uint32_t caller;
    std::uint32_t position;
  };

  static std::uint64_t term(std::uint32_t position, std::uint32_t callee) {
    Hash hash;
    hash.add(std::uint64_t{position} << 32 | callee);
    hash.add(position);
    const std::uint64_t high = hash.value();
    hash.add(callee);
    return high << 32 | hash.value();
  }

  std::uint32_t leader(std::uint32_t function) {
    while (leaders_[function] != function) {
      leaders_[function] = leaders_[leaders_[function]];
      function = leaders_[function];
    }
    return function;
  }

  bool are_equal(std::uint32_t a, std::uint32_t b) {
    const FunctionShape& one = shapes_[a];
    const FunctionShape& other = shapes_[b];
    return one.code == other.code &&
           std::equal(one.callees.begin(), one.callees.end(), other.callees.begin(), other.callees.end(),
                      [this](std::uint32_t x, std::uint32_t y) { return leader(x) == leader(y); });
  }

  void merge(std::uint32_t from, std::uint32_t into) {
    if (calls_to_[from].size() > calls_to_[into].size()) std::swap(from, into);
    leaders_[from] = into;
    for (const Call call : calls_to_[from]) {
      keys_[call.caller] += term(call.position, into) - term(call.position, from);
      calls_to_[into].push_back(call);
      pending_.push_back(call.caller);
    }
    calls_to_[from].clear();
  }

  std::span<const FunctionShape> shapes_;
  std::vector<std::uint32_t> leaders_;  // union-find
  std::vector<std::uint64_t> keys_;
  std::vector<std::vector<Call>> calls_to_;  // each class, by its leader
  std::unordered_map<std::uint64_t, std::uint32_t> by_key_;
  std::vector<std::uint32_t> pending_;  // the functions whose keys have changed
};

}  // namespace

std::vector<std::uint32_t> find_twin_classes(std::span<const FunctionShape> shapes) {
  return TwinFinder(shapes).run();
}

}  // namespace reloop::passes
