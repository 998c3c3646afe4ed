#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace reloop::ir {

// Void is the type of an instruction without a result.
enum class Type : std::uint8_t { I32, I64, F32, F64, V128, FuncRef, ExternRef, ExnRef, Void };
inline constexpr unsigned kValueTypes = 8;

constexpr bool is_integer(Type type) { return type == Type::I32 || type == Type::I64; }
constexpr bool is_float(Type type) { return type == Type::F32 || type == Type::F64; }
constexpr bool is_number(Type type) { return is_integer(type) || is_float(type); }
constexpr bool is_reference(Type type) {
  return type == Type::FuncRef || type == Type::ExternRef || type == Type::ExnRef;
}

std::string_view name_of(Type type);
std::optional<Type> find_type(std::string_view name);

struct Signature {
  std::vector<Type> params;
  std::vector<Type> results;

  bool operator==(const Signature&) const = default;
};

}  // namespace reloop::ir
