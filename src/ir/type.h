#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace reloop::ir {

// The id of a type. Those that are named here mean the same in every module. From `FirstDefined` on, an id is
// a reference to a type in the module's TypeStore (ir/type_store.h). Any of these references may be null,
// unless `non_null` has marked it. Two ids are equal exactly when their types are.
enum class Type : std::uint32_t {
  I32,
  I64,
  F32,
  F64,
  V128,
  FuncRef,
  ExternRef,
  ExnRef,
  AnyRef,
  EqRef,
  I31Ref,
  StructRef,
  ArrayRef,
  NullRef,
  NullFuncRef,
  NullExternRef,
  NullExnRef,
  Void,  // of an instruction without a result
  I8,    // The packed types are only those of fields.
  I16,
  UnknownRef,  // in unreachable code, a reference that fits every type of reference
  FirstDefined,
};

// The types that a single word names are the first so many.
inline constexpr unsigned kValueTypes = static_cast<unsigned>(Type::Void);
inline constexpr std::uint32_t kNonNullMark = 1U << 30;

constexpr bool is_integer(Type type) { return type == Type::I32 || type == Type::I64; }
constexpr bool is_float(Type type) { return type == Type::F32 || type == Type::F64; }
constexpr bool is_number(Type type) { return is_integer(type) || is_float(type); }
constexpr bool is_packed(Type type) { return type == Type::I8 || type == Type::I16; }
constexpr bool is_reference(Type type) {
  return type >= Type::FuncRef && type != Type::Void && !is_packed(type);
}

// Such a type has no zero, so nothing of that type can start without a value.
constexpr bool is_non_null(Type type) { return (static_cast<std::uint32_t>(type) & kNonNullMark) != 0; }
constexpr Type non_null(Type reference) { return Type{static_cast<std::uint32_t>(reference) | kNonNullMark}; }
// Leaves a type that is no reference as it is.
constexpr Type nullable(Type type) { return Type{static_cast<std::uint32_t>(type) & ~kNonNullMark}; }
constexpr Type with_nullness_of(Type model, Type reference) {
  return is_non_null(model) ? non_null(reference) : nullable(reference);
}

// Whether it refers to a type that the module defines, and to which.
constexpr bool is_defined(Type type) { return nullable(type) >= Type::FirstDefined; }
constexpr std::uint32_t defined_index(Type type) {
  return static_cast<std::uint32_t>(nullable(type)) - static_cast<std::uint32_t>(Type::FirstDefined);
}
// The nullable one. Outside a definition, take TypeStore::reference_to, which knows of repeats.
constexpr Type defined_type(std::uint32_t index) {
  return Type{static_cast<std::uint32_t>(Type::FirstDefined) + index};
}

// What a field of this type is read and written as.
constexpr Type unpacked(Type type) { return is_packed(type) ? Type::I32 : type; }

// As the text format spells it. A defined type goes by `defined_word`, or without one by its index.
std::string name_of(Type type, std::string_view defined_word = {});
// What a reference refers to, such as `func` or `none`.
std::string heap_name_of(Type reference, std::string_view defined_word = {});

// The names of the first kValueTypes types.
std::span<const std::string_view> type_words();
std::optional<Type> find_type(std::string_view name);
// The nullable reference to what `heap_name_of` calls so, if that is no defined type.
std::optional<Type> find_heap_type(std::string_view name);

struct Signature {
  std::vector<Type> params;
  std::vector<Type> results;

  bool operator==(const Signature&) const = default;
};

}  // namespace reloop::ir
