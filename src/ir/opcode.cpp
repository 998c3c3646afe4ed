#include "ir/opcode.h"

#include <iterator>
#include <unordered_map>

namespace reloop::ir {
namespace {

constexpr Effects kLoads = kReadsMemory | kTraps;
constexpr Effects kStores = kWritesMemory | kTraps;

enum Kind : std::uint8_t { kPlain, kCommutes, kAtomic, kStructural };

constexpr Type type_of_letter(char letter) {
  return static_cast<Type>(std::string_view("ilfdvr").find(letter));
}

constexpr OpInfo row(std::string_view name, std::uint8_t prefix, std::uint8_t code, Immediate immediate,
                     std::string_view signature, Effects effects, std::uint8_t width, Kind kind) {
  OpInfo op{name,
            prefix,
            code,
            immediate,
            signature != "*",
            0,
            {},
            Type::Void,
            effects,
            width,
            kind == kCommutes,
            kind == kAtomic,
            kind == kStructural};
  if (!op.has_signature) return op;
  for (; signature[op.arity] != ':'; ++op.arity) op.params[op.arity] = type_of_letter(signature[op.arity]);
  if (signature.back() != ':') op.result = type_of_letter(signature.back());
  return op;
}

}  // namespace

constexpr OpInfo kOpTable[] = {
#define RELOOP_OP(id, name, prefix, code, immediate, ...) \
  row(name, prefix, code, Immediate::immediate, __VA_ARGS__),
#include "ir/opcodes.def"
#undef RELOOP_OP
};

std::span<const OpInfo> all_ops() { return kOpTable; }

std::optional<Op> find_op(std::string_view name) {
  // Of two rows with one name, such as select's, the first is found.
  static const auto kByName = [] {
    std::unordered_map<std::string_view, Op> by_name;
    for (unsigned i = 0; i < std::size(kOpTable); ++i) by_name.emplace(kOpTable[i].name, static_cast<Op>(i));
    return by_name;
  }();
  const auto found = kByName.find(name);
  return found == kByName.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace reloop::ir
