#include "ir/type.h"

#include <array>

namespace reloop::ir {
namespace {

constexpr std::array<std::string_view, kValueTypes + 1> kTypeNames = {
    "i32", "i64", "f32", "f64", "v128", "funcref", "externref", "exnref", "void"};

}  // namespace

std::string_view name_of(Type type) { return kTypeNames[static_cast<unsigned>(type)]; }

std::optional<Type> find_type(std::string_view name) {
  for (unsigned i = 0; i < kValueTypes; ++i) {
    if (kTypeNames[i] == name) return static_cast<Type>(i);
  }
  return std::nullopt;
}

}  // namespace reloop::ir
