// What the loop passes share.
#pragma once

#include <algorithm>

#include "passes/pass.h"

namespace reloop::passes {

using graph::LoopId;

inline constexpr LoopId kNoLoop = graph::LoopForest::kRoot;
inline constexpr const char* kSeveralEntries = "left alone: the loop has several entries";

// About how many values an engine keeps in registers: this many integers, and as many floats and vectors.
inline constexpr std::uint32_t kRegisters = 12;

// A number of live values for each of the two kinds of register.
struct Pressure {
  std::array<std::uint32_t, 2> counts{};

  std::uint32_t& operator[](Type type) { return counts[ir::is_float(type) || type == Type::V128 ? 1 : 0]; }
  [[nodiscard]] std::uint32_t highest() const { return std::max(counts[0], counts[1]); }
};

// How often each block runs: 1 outside loops, and about 9 times more for each loop unless weights say
// otherwise.
std::vector<float> estimate_block_frequencies(const ir::Body& body, Analyses& analyses);

// The edges into the header of a natural loop.
struct HeaderEdges {
  BlockId header;
  std::vector<ir::EdgeRef> entering;
  std::vector<ir::EdgeRef> back;

  HeaderEdges(const ir::Cfg& cfg, const graph::LoopForest& loops, LoopId loop);
};

// The one block that enters the loop, and does nothing else. It is made if there is none.
BlockId ensure_preheader(Editor& edit, const HeaderEdges& edges);

}  // namespace reloop::passes
