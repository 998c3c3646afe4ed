// The types that a module defines: signatures, structs and arrays.
//
// Types come in *recursion groups*, whose members may refer to each other. Two types are the same if their
// groups are equal member for member, and they have the same position there. So a group stays whole: without
// a member, or in another order, its types would be other types, and would no longer fit those of other
// modules.
//
// A group that is added again gets indices of its own, so that a reader's indices are the input's. The first
// of equal types is the *canonical* one. A Type always refers to that; an index in an instruction or an
// entity may not.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "ir/type.h"
#include "reloop/engine.h"
#include "support/table.h"

namespace reloop::ir {

enum class TypeKind : std::uint8_t { Function, Struct, Array };

// For messages: "a struct".
std::string_view describe(TypeKind kind);

struct Field {
  Type type = Type::I32;  // may be packed
  bool is_mutable = false;
  std::string name;  // may be empty
};

struct DefinedType {
  TypeKind kind = TypeKind::Function;
  Signature signature;        // Of a struct, the store sets the parameters to what struct.new takes.
  std::vector<Field> fields;  // An array has one, for its elements.
  std::uint32_t supertype = kNone;
  bool is_final = true;
  std::string name;  // may be empty

  // Calls `visit` with the index of each defined type that it mentions.
  template <class Visit>
  void for_each_mention(const Visit& visit) const {
    const auto visit_type = [&](Type type) {
      if (is_defined(type)) visit(defined_index(type));
    };
    if (supertype != kNone) visit(supertype);
    for (const Type type : signature.params) visit_type(type);
    for (const Type type : signature.results) visit_type(type);
    for (const Field& field : fields) visit_type(field.type);
  }

  // Replaces each such index by `rename(index)`.
  template <class Rename>
  void rename_mentions(const Rename& rename) {
    const auto rename_in = [&](Type& type) {
      if (is_defined(type)) type = with_nullness_of(type, defined_type(rename(defined_index(type))));
    };
    if (supertype != kNone) supertype = rename(supertype);
    for (Type& type : signature.params) rename_in(type);
    for (Type& type : signature.results) rename_in(type);
    for (Field& field : fields) rename_in(field.type);
  }
};

// The types from `first` up to `end`.
struct TypeGroup {
  std::uint32_t first;
  std::uint32_t end;

  [[nodiscard]] std::uint32_t size() const { return end - first; }
};

class TypeStore {
 public:
  [[nodiscard]] std::uint32_t size() const { return size_of(types_); }
  // Adding types invalidates this reference, but no span of a type's parameters, results or fields.
  const DefinedType& operator[](std::uint32_t index) const { return types_[index]; }
  [[nodiscard]] const Signature& signature(std::uint32_t index) const { return types_[index].signature; }

  // The members get the next indices, and may mention those and any earlier ones. Throws a Failure for a type
  // that does not fit its supertype, or passes a limit of the JS API.
  void add_group(std::vector<DefinedType> members);
  // The index of the plain type with this signature, which is added if it is new.
  std::uint32_t intern(Signature signature);

  // Of equal types, the canonical one keeps the first names that any of them is given.
  void set_name(std::uint32_t index, std::string_view name);
  void set_field_name(std::uint32_t index, std::uint32_t field, std::string_view name);

  [[nodiscard]] std::uint32_t canonical(std::uint32_t index) const { return places_[index].canonical; }
  [[nodiscard]] TypeGroup group_of(std::uint32_t index) const { return places_[index].group; }
  // The nullable one.
  [[nodiscard]] Type reference_to(std::uint32_t index) const { return defined_type(canonical(index)); }
  // Whether it is a function's type as WebAssembly 1.0 has them: final, alone in its group, and no subtype.
  [[nodiscard]] bool is_plain(std::uint32_t index) const;

  // Whether a value of `type` may stand where `expected` is needed.
  [[nodiscard]] bool is_subtype(Type type, Type expected) const {
    return type == expected || is_proper_subtype(type, expected);
  }
  [[nodiscard]] bool are_subtypes(std::span<const Type> types, std::span<const Type> expected) const;
  // The least one, if they have any.
  [[nodiscard]] std::optional<Type> common_supertype(Type a, Type b) const;
  // The greatest and the least nullable type that is related to a reference: anyref and nullref for a struct.
  [[nodiscard]] Type top_of(Type reference) const;
  [[nodiscard]] Type bottom_of(Type reference) const;

  // For messages: "(ref null list)", "[i32, f64]", and "'list'" or "3".
  [[nodiscard]] std::string name_of(Type type) const;
  [[nodiscard]] std::string describe(std::span<const Type> types) const;
  [[nodiscard]] std::string label(std::uint32_t index) const;

 private:
  struct Place {
    std::uint32_t canonical;
    TypeGroup group;
    std::uint32_t depth;  // how many supertypes it has
  };

  [[nodiscard]] bool is_proper_subtype(Type type, Type expected) const;
  [[nodiscard]] Type parent_of(Type reference) const;
  [[nodiscard]] std::string key_of(std::span<const DefinedType> members) const;
  void append(std::vector<DefinedType> members);
  void check_supertype(std::uint32_t index) const;
  void check_fields_fit(std::uint32_t index) const;

  std::vector<DefinedType> types_;
  std::vector<Place> places_;
  std::unordered_map<std::string, std::uint32_t> first_by_key_;  // of each distinct group
};

// Adds types that a front end has listed in any order, but for a supertype coming before its subtypes. A type
// that mentions a later one forms a group with that and all between them. So does each run of
// `kept_together`.
void add_listed_types(TypeStore& store, std::vector<DefinedType> types,
                      std::span<const TypeGroup> kept_together = {});

}  // namespace reloop::ir
