#include "builder/declared_types.h"

#include <algorithm>

#include "builder/handle.h"
#include "formats/literals.h"

namespace reloop::builder {

static_assert(index_of(Type::NullExnRef) == index_of(ir::Type::NullExnRef) &&
              index_of(Type::I16) == index_of(ir::Type::I16) &&
              index_of(non_null(Type::AnyRef)) == index_of(ir::non_null(ir::Type::AnyRef)));

ir::Type DeclaredTypes::checked(Type type, bool may_be_packed) const {
  const auto own = static_cast<ir::Type>(type);
  if (ir::is_packed(own) && !may_be_packed)
    fail("only a field or an element can have the type " + name_of(own));
  const bool is_named = index_of(ir::nullable(own)) < ir::kValueTypes &&
                        (!ir::is_non_null(own) || ir::is_reference(ir::nullable(own)));
  const bool is_declared = ir::is_defined(own) && ir::defined_index(own) < types_.size();
  if (!is_named && !is_declared && !ir::is_packed(own))
    fail("unknown type " + std::to_string(index_of(type)));
  return own;
}

std::uint32_t DeclaredTypes::position_of(Type type, std::string_view user) const {
  if (!ir::is_defined(checked(type)))
    fail_needs(user, "a type that the module declares", name_of(checked(type)));
  return ir::defined_index(checked(type));
}

ir::DefinedType& DeclaredTypes::unused(Type type, std::string_view user) {
  const std::uint32_t position = position_of(type, user);
  if (position < in_store_.size()) {
    fail_user(user, "comes too late for the type " + quote(types_[position].name) +
                        ": the first use of a type completes all that are declared by then");
  }
  return types_[position];
}

Type DeclaredTypes::add(ir::DefinedType type) {
  types_.push_back(std::move(type));
  return static_cast<Type>(ir::non_null(ir::defined_type(size_of(types_) - 1)));
}

Type DeclaredTypes::add_struct(std::string_view name) {
  return add({.kind = ir::TypeKind::Struct, .name = std::string(name)});
}

Type DeclaredTypes::add_array(std::string_view name, Type element, Mutability mutability) {
  ir::DefinedType type{.kind = ir::TypeKind::Array, .name = std::string(name)};
  type.fields.push_back({checked(element, true), mutability == Mutability::Mutable});
  return add(std::move(type));
}

Type DeclaredTypes::add_signature(std::string_view name, const std::vector<Type>& params,
                                  const std::vector<Type>& results) {
  ir::DefinedType type{.name = std::string(name)};
  for (const Type param : params) type.signature.params.push_back(checked(param));
  for (const Type result : results) type.signature.results.push_back(checked(result));
  return add(std::move(type));
}

void DeclaredTypes::add_field(Type owner, std::string_view name, Type type, Mutability mutability) {
  ir::DefinedType& declared = unused(owner, "add_field");
  if (declared.kind != ir::TypeKind::Struct) fail_needs("add_field", "a struct", ir::describe(declared.kind));
  declared.fields.push_back({checked(type, true), mutability == Mutability::Mutable, std::string(name)});
}

void DeclaredTypes::extend(Type subtype, Type supertype) {
  ir::DefinedType& declared = unused(subtype, "extend");
  if (declared.supertype != kNone) fail("the type " + quote(declared.name) + " has a supertype already");
  declared.supertype = position_of(supertype, "extend");
  if (types_[declared.supertype].is_final)
    unused(supertype, "without allow_subtypes, extend").is_final = false;
}

void DeclaredTypes::group(Type first, Type last) {
  unused(first, "group_types");
  groups_.push_back({position_of(first, "group_types"), position_of(last, "group_types") + 1});
  if (groups_.back().end <= groups_.back().first) fail("group_types needs the earlier type first");
}

void DeclaredTypes::complete() {
  std::vector<ir::DefinedType> waiting(types_.begin() + std::ssize(in_store_), types_.end());
  for (std::uint32_t i = 0; i < waiting.size(); ++i) in_store_.push_back(store_.size() + i);
  for (ir::DefinedType& type : waiting)
    type.rename_mentions([&](std::uint32_t position) { return in_store_[position]; });
  for (ir::TypeGroup& group : groups_) group = {in_store_[group.first], in_store_[group.end - 1] + 1};
  std::sort(groups_.begin(), groups_.end(),
            [](ir::TypeGroup a, ir::TypeGroup b) { return a.first < b.first; });
  ir::add_listed_types(store_, std::move(waiting), std::exchange(groups_, {}));
}

ir::Type DeclaredTypes::use(Type type) {
  const ir::Type own = checked(type);
  if (!ir::is_defined(own)) return own;
  if (ir::defined_index(own) >= in_store_.size()) complete();
  return ir::with_nullness_of(own, store_.reference_to(in_store_[ir::defined_index(own)]));
}

std::vector<ir::Type> DeclaredTypes::use(const std::vector<Type>& types) {
  std::vector<ir::Type> used;
  used.reserve(types.size());
  for (const Type type : types) used.push_back(use(type));
  return used;
}

std::uint32_t DeclaredTypes::find_field(Type owner, std::string_view word) const {
  const ir::DefinedType& type = types_[position_of(owner, "a field")];
  const auto has_name = [&](const ir::Field& field) { return field.name == word; };
  std::uint64_t position =
      std::find_if(type.fields.begin(), type.fields.end(), has_name) - type.fields.begin();
  if (const auto number = formats::parse_integer(word); number && !number->negative)
    position = number->magnitude;
  if (position >= type.fields.size())
    throw Failure(Error{.cause = "the type " + quote(type.name) + " has no field " + quote(word),
                        .word = std::string(word)});
  return static_cast<std::uint32_t>(position);
}

}  // namespace reloop::builder
