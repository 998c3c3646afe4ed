// Puts functions that are alike side by side. gzip looks back only 32 KB, and both it and Brotli pay less for
// a match that is near. At -Oz, the functions that are named most often come first instead, where an index is
// one byte.
//
// Likeness is estimated from min-hash sketches (Broder, 1997) of the runs of instructions in each function.
// Each function goes right after the earlier one that shares most of its sketch, or else keeps its place.
// O(N).
#include "passes/helpers/functions.h"
#include "passes/helpers/hash.h"
#include "passes/passes.h"
#include "support/parallel.h"

namespace reloop::passes {
namespace {

constexpr std::uint32_t kSketchSize = 64;

// Each run's hash picks a slot, which keeps the least hash that comes to it.
using Sketch = std::array<std::uint32_t, kSketchSize>;

Sketch sketch_of(const ir::Body& body) {
  // Each instruction shifts the earlier ones by this much, so a run is 64 / kShift instructions long.
  constexpr int kShift = 16;
  Sketch sketch;
  sketch.fill(kNone);
  std::uint64_t run = 0;
  // The values still lie nearly in the order of the code, so the blocks can stay out of the cache.
  for (std::uint32_t index = 0; index < body.value_count(); ++index) {
    const ir::Inst& inst = body[Value{index}];
    if (inst.op == Op::Param || ir::is_constant(inst.op)) continue;
    Hash own;
    own.add(inst);
    run = run << kShift ^ own.value() >> (32 - kShift);
    Hash hash;
    hash.add(run);
    hash.add(run);  // The second round brings the high bits down.
    std::uint32_t& slot = sketch[hash.value() % kSketchSize];
    slot = std::min(slot, hash.value());
  }
  return sketch;
}

// The imports, which have the first indices wherever they stand, and then the rest.
std::vector<std::uint32_t> order_by_use(const ModuleContext& context) {
  const std::vector<ir::Function>& functions = context.module.functions;
  std::vector<std::uint32_t> mentions(functions.size());
  std::vector<std::uint32_t> order(functions.size());
  for (std::uint32_t function = 0; function < functions.size(); ++function) {
    for_each_function_index(context, function, [&](std::uint32_t named, bool) { ++mentions[named]; });
    order[function] = function;
  }
  const auto rank = [&](std::uint32_t function) {
    return functions[function].import ? kNone : mentions[function];
  };
  std::stable_sort(order.begin(), order.end(),
                   [&](std::uint32_t a, std::uint32_t b) { return rank(a) > rank(b); });
  return order;
}

class LikenessIndex {
 public:
  // It goes slot by slot, so that its hash table stays in the cache.
  explicit LikenessIndex(std::span<const Sketch> sketches)
      : earlier_(sketches.size()), votes_(sketches.size()) {
    IdSet latest_with;  // for each hash, the last function so far
    for (std::uint32_t slot = 0; slot < kSketchSize; ++slot) {
      latest_with.reset(size_of(sketches));
      for (std::uint32_t function = 0; function < sketches.size(); ++function) {
        const std::uint32_t hash = sketches[function][slot];
        Hash key;
        key.add(hash);
        const auto has_hash = [&](std::uint32_t other) { return sketches[other][slot] == hash; };
        earlier_[function][slot] =
            hash == kNone ? kNone : std::exchange(latest_with.find(key, has_hash), function);
      }
    }
  }

  // The earlier function whose sketch is most like this one's, or kNone if none is much like it.
  std::uint32_t most_like(std::uint32_t function) {
    constexpr std::size_t kMostVoters = 8;  // of one hash: the latest
    // Measured on nine npm modules: 3 to 6 differ by 0.1% once gzipped.
    constexpr std::uint32_t kLeastVotes = 4;
    std::uint32_t best = kNone;
    for (std::uint32_t slot = 0; slot < kSketchSize; ++slot) {
      std::uint32_t other = earlier_[function][slot];
      for (std::size_t i = 0; i < kMostVoters && other != kNone; ++i, other = earlier_[other][slot]) {
        if (votes_[other]++ == 0) voted_.push_back(other);
        if (best == kNone || std::pair(votes_[other], other) > std::pair(votes_[best], best)) best = other;
      }
    }
    if (best != kNone && votes_[best] < kLeastVotes) best = kNone;
    while (!voted_.empty()) votes_[voted_.pop_back()] = 0;
    return best;
  }

 private:
  // For each function and slot, the last function before it that has the same hash there.
  std::vector<std::array<std::uint32_t, kSketchSize>> earlier_;
  std::vector<std::uint32_t> votes_;
  Worklist<std::uint32_t> voted_;
};

std::vector<std::uint32_t> order_by_likeness(const ModuleContext& context) {
  const std::uint32_t count = size_of(context.module.functions);
  std::vector<Sketch> sketches(count);
  parallel_for(count, context.jobs,
               [&](std::size_t function) { sketches[function] = sketch_of(context.body(function)); });
  LikenessIndex index(sketches);
  std::vector<std::uint32_t> next(count + 1, kNone);  // a linked list, with its head at the end
  std::uint32_t last = count;
  for (std::uint32_t function = 0; function < count; ++function) {
    const std::uint32_t like = index.most_like(function);
    const std::uint32_t before = like == kNone ? last : like;
    next[function] = std::exchange(next[before], function);
    if (before == last) last = function;
  }
  std::vector<std::uint32_t> order;
  for (std::uint32_t function = next[count]; function != kNone; function = next[function])
    order.push_back(function);
  return order;
}

// In a small module every function is within gzip's reach, and every index is one byte.
bool is_worth_ordering(const ModuleContext& context) {
  constexpr std::size_t kOneByteIndices = 128;
  if (context.goal == Goal::Named) return true;
  if (context.goal == Goal::Bytes) return context.module.functions.size() > kOneByteIndices;
  return !context.is_small();
}

}  // namespace

void order_functions(const ModuleContext& context) {
  if (!is_worth_ordering(context)) return;
  reorder_functions(context,
                    context.goal == Goal::Bytes ? order_by_use(context) : order_by_likeness(context));
}

}  // namespace reloop::passes
