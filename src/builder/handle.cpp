#include "builder/handle.h"

#include "support/bits.h"
#include "support/table.h"

namespace reloop::builder {
namespace {

// Converts straight to `Float`, so that the number is rounded once.
template <class Float, class Bits>
Bits float_bits(Handle number) {
  const Float value = number.kind == Kind::Float ? static_cast<Float>(cast_bits<double>(number.bits))
                      : number.kind == Kind::Signed
                          ? static_cast<Float>(static_cast<std::int64_t>(number.bits))
                          : static_cast<Float>(number.bits);
  return cast_bits<Bits>(value);
}

}  // namespace

void fail_user(std::string_view user, const std::string& complaint) {
  fail(std::string(user) + " " + complaint);
}

void fail_needs(std::string_view user, std::string_view needed, std::string_view given) {
  fail_user(user, "needs " + std::string(needed) + ", not " + std::string(given));
}

std::string_view describe(Kind kind) {
  switch (kind) {
    case Kind::Entity: return "an entity";
    case Kind::Block: return "a block";
    case Kind::Value: return "a value";
    case Kind::Variable: return "a variable";
    case Kind::Type: return "a type";
    case Kind::Signed:
    case Kind::Unsigned: return "an integer";
    case Kind::Float: return "a floating-point number";
    default: return "an empty handle (never assigned, or from an instruction without a result)";
  }
}

void expect_kind(Handle handle, Kind kind, std::string_view user) {
  if (handle.kind != kind) fail_needs(user, describe(kind), describe(handle.kind));
}

ir::Operation constant_of(Handle number, ir::Type type, const ir::TypeStore& types, std::string_view user) {
  using ir::Op;
  using ir::Operation;
  if (type == ir::Type::F32) return Operation::of(Op::F32Const, float_bits<float, std::uint32_t>(number));
  if (type == ir::Type::F64)
    return Operation::of_bits(Op::F64Const, float_bits<double, std::uint64_t>(number));
  if (number.kind == Kind::Float) fail_needs(user, types.name_of(type), describe(number.kind));
  if (type == ir::Type::I64) return Operation::of_bits(Op::I64Const, number.bits);

  const auto as_signed = static_cast<std::int64_t>(number.bits);
  const bool is_negative = number.kind == Kind::Signed && as_signed < 0;
  if (type == ir::Type::I32 && (is_negative ? as_signed >= INT32_MIN : number.bits <= UINT32_MAX)) {
    return Operation::of(Op::I32Const, static_cast<std::uint32_t>(number.bits));
  }
  if (number.bits != 0 || ir::is_non_null(type)) {
    fail_needs(user, types.name_of(type),
               is_negative ? std::to_string(as_signed) : std::to_string(number.bits));
  }
  return type == ir::Type::V128 ? Operation::of(Op::V128Const) : Operation::of(Op::RefNull, index_of(type));
}

}  // namespace reloop::builder
