#include "ir/spelling.h"

#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <limits>

#include "support/bits.h"

namespace reloop::ir {
namespace {

std::string spell_hex(std::uint64_t number) {
  std::array<char, 16> digits{};
  return "0x" + std::string(digits.data(), std::to_chars(digits.data(), digits.data() + 16, number, 16).ptr);
}

// Emscripten's library has no to_chars for floats, so this adds digits until the number reads back.
template <class Float>
std::string spell_finite(Float number) {
  std::array<char, 40> buffer{};
  for (int digits = std::numeric_limits<Float>::digits10; digits <= std::numeric_limits<Float>::max_digits10;
       ++digits) {
    std::snprintf(buffer.data(), buffer.size(), "%.*g", digits, static_cast<double>(number));
    const double read =
        sizeof(Float) == 4 ? std::strtof(buffer.data(), nullptr) : std::strtod(buffer.data(), nullptr);
    if (read == number) break;
  }
  // The host program's locale may have another decimal point.
  std::string text = buffer.data();
  const std::size_t point = text.find_first_not_of("0123456789e+-");
  if (point != std::string::npos) text.replace(point, text.find_first_of("0123456789", point) - point, ".");
  return text;
}

template <class Float, class Bits>
std::string spell_float(Bits bits) {
  const auto number = cast_bits<Float>(bits);
  if (std::isfinite(number)) return spell_finite(number);
  constexpr Bits kQuiet = Bits{1} << (std::numeric_limits<Float>::digits - 2);
  const Bits payload = bits & (2 * kQuiet - 1);
  const std::string sign = bits >> (8 * sizeof bits - 1) != 0 ? "-" : "+";
  return sign + (payload == 0 ? "inf" : payload == kQuiet ? "nan" : "nan:" + spell_hex(payload));
}

}  // namespace

std::string spell_constant(const Operation& constant) {
  switch (constant.op) {
    case Op::I32Const: return std::to_string(static_cast<std::int32_t>(constant.bits()));
    case Op::I64Const: return std::to_string(static_cast<std::int64_t>(constant.bits()));
    case Op::F32Const: return spell_float<float>(static_cast<std::uint32_t>(constant.bits()));
    case Op::F64Const: return spell_float<double>(constant.bits());
    default: break;
  }
  std::string text = "i32x4";
  const Vector bytes = constant.vector();
  for (unsigned first = 0; first < bytes.size(); first += 4) {
    std::uint32_t lane = 0;
    for (unsigned i = 0; i < 4; ++i) lane |= std::uint32_t{bytes[first + i]} << 8 * i;
    text += " " + spell_hex(lane);
  }
  return text;
}

std::string TypeSpelling::immediate(const Operation& operation) const {
  const Type type = operation.named_type();
  return operation.op == Op::RefNull ? heap_name_of(type, word_in(type)) : (*this)(type);
}

std::string TypeSpelling::list(const char* keyword, std::span<const Type> types) const {
  if (types.empty()) return {};
  std::string text = std::string(" (") + keyword;
  for (const Type type : types) text.append(" ").append((*this)(type));
  return text + ")";
}

void append_plain_immediates(std::string& text, const Operation& operation) {
  const OpInfo& row = info(operation.op);
  if (is_constant(operation.op)) text.append(" ").append(spell_constant(operation));
  if (has_memarg(operation.op)) {
    const MemArg memarg = operation.memarg();
    if (memarg.offset != 0) text.append(" offset=").append(std::to_string(memarg.offset));
    if (1U << memarg.align != row.width) text.append(" align=").append(std::to_string(1U << memarg.align));
  }
  if (row.immediate == Immediate::Lane || row.immediate == Immediate::MemArgLane) {
    text.append(" ").append(std::to_string(operation.lane()));
  }
  if (row.immediate == Immediate::Slot) {
    text.append(" ").append(std::to_string(operation.slot_size()));
    text.append(" align=").append(std::to_string(operation.slot_alignment()));
  }
  if (row.immediate == Immediate::Shuffle) {
    for (const std::uint8_t lane : operation.vector()) text.append(" ").append(std::to_string(lane));
  }
}

}  // namespace reloop::ir
