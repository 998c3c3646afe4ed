// Statics, addresses and stack slots: memory by name, which passes/memory/ turns into numbers.
#pragma once

#include "ir/module.h"

namespace reloop::ir {

inline constexpr std::uint32_t kPointerBytes = 4;
inline constexpr std::uint32_t kStackAlignment = 16;
inline constexpr std::uint32_t kMostAlignment = 65'536;
inline constexpr std::uint32_t kMostSlotBytes = 1U << 30;

// The largest power of two, up to 16, that divides `size`.
constexpr std::uint32_t natural_alignment(std::uint32_t size) {
  const std::uint32_t bits = size | kStackAlignment;
  return bits & (0 - bits);
}

// Why a number cannot be an alignment, if it cannot.
std::optional<std::string> check_alignment(std::uint32_t bytes);

// Gives a module without a memory one of no pages, exported as `memory`. The layout makes it large enough.
void add_default_memory(Module& module);

// These throw Failure. What a pointer names must be in the module already.
void verify_static(const Module& module, const Static& item);
void verify_constructor(const Module& module, Constructor constructor);

// A static's bytes, without the zeros at their end.
std::string_view trimmed_bytes(const Static& item);

}  // namespace reloop::ir
