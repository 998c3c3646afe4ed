#include "ir/type_store.h"

#include <algorithm>

#include "support/failure.h"
#include "support/wasm_limits.h"

namespace reloop::ir {
namespace {

void check_at_most(std::size_t count, std::uint32_t limit, const char* owner, const char* things) {
  if (count <= limit) return;
  fail(owner + (" has " + std::to_string(count)) + " " + things + "; engines allow at most " +
       std::to_string(limit));
}

bool is_bottom(Type reference) { return reference >= Type::NullRef && reference <= Type::NullExnRef; }

}  // namespace

std::string_view describe(TypeKind kind) {
  return std::array{"a function type", "a struct", "an array"}[index_of(kind)];
}

// A mention of a member counts from the start of the group, so that equal groups get equal keys.
std::string TypeStore::key_of(std::span<const DefinedType> members) const {
  constexpr std::uint32_t kMemberMark = 1U << 31;
  std::string key;
  const auto add = [&](std::uint32_t word) {
    for (unsigned shift = 0; shift < 32; shift += 8) key += static_cast<char>(word >> shift);
  };
  const auto add_type = [&](Type type) {
    const bool is_member = is_defined(type) && defined_index(type) >= size();
    add(is_member ? (index_of(type) - size()) | kMemberMark : index_of(type));
  };
  for (const DefinedType& member : members) {
    key += {static_cast<char>(member.kind), static_cast<char>(member.is_final)};
    add_type(member.supertype == kNone ? Type::Void : defined_type(member.supertype));
    for (const std::vector<Type>* types : {&member.signature.params, &member.signature.results}) {
      add(size_of(*types));
      std::for_each(types->begin(), types->end(), add_type);
    }
    add(size_of(member.fields));
    for (const Field& field : member.fields) {
      add_type(field.type);
      key += static_cast<char>(field.is_mutable);
    }
  }
  return key;
}

void TypeStore::append(std::vector<DefinedType> members) {
  const TypeGroup group{size(), size() + size_of(members)};
  for (DefinedType& member : members) {
    if (member.supertype != kNone && member.supertype >= size())
      fail("the supertype of type " + (member.name.empty() ? std::to_string(size()) : quote(member.name)) +
           " must come before it");
    if (member.kind == TypeKind::Struct) {
      for (const Field& field : member.fields) member.signature.params.push_back(unpacked(field.type));
    }
    const std::uint32_t depth = member.supertype == kNone ? 0 : places_[member.supertype].depth + 1;
    check_at_most(depth, kMaxSupertypes, "a type", "supertypes");
    places_.push_back({size(), group, depth});
    types_.push_back(std::move(member));
  }
}

void TypeStore::add_group(std::vector<DefinedType> members) {
  check_at_most(size() + members.size(), kMaxTypes, "the module", "types");
  for (DefinedType& member : members) {
    check_at_most(member.signature.params.size(), kMaxParams, "a type", "parameters");
    check_at_most(member.signature.results.size(), kMaxResults, "a type", "results");
    check_at_most(member.fields.size(), kMaxFields, "a struct", "fields");
    member.rename_mentions([&](std::uint32_t index) { return index < size() ? canonical(index) : index; });
  }
  const TypeGroup group{size(), size() + size_of(members)};
  const auto [known, is_new] = first_by_key_.try_emplace(key_of(members), group.first);
  if (is_new) {
    append(std::move(members));
    for (std::uint32_t index = group.first; index < group.end; ++index) check_supertype(index);
    return;
  }
  for (std::uint32_t i = 0; i < members.size(); ++i) {
    const std::uint32_t original = known->second + i;
    set_name(original, members[i].name);
    for (std::uint32_t field = 0; field < members[i].fields.size(); ++field)
      set_field_name(original, field, members[i].fields[field].name);
    places_.push_back({original, group, places_[original].depth});
    types_.push_back(types_[original]);
  }
}

std::uint32_t TypeStore::intern(Signature signature) {
  std::vector<DefinedType> group(1);
  group[0].signature = std::move(signature);
  const auto [known, is_new] = first_by_key_.try_emplace(key_of(group), size());
  if (is_new) append(std::move(group));
  return known->second;
}

void TypeStore::check_supertype(std::uint32_t index) const {
  const DefinedType& type = types_[index];
  if (type.supertype == kNone) return;
  const DefinedType& super = types_[type.supertype];
  const auto check = [&] {
    if (super.is_final) fail("that is final");
    if (super.kind != type.kind)
      fail("it is " + std::string(ir::describe(type.kind)) + ", and that is " +
           std::string(ir::describe(super.kind)));
    if (type.kind != TypeKind::Function) return check_fields_fit(index);
    if (!are_subtypes(super.signature.params, type.signature.params))
      fail("it takes " + describe(type.signature.params) + ", and that takes " +
           describe(super.signature.params));
    if (!are_subtypes(type.signature.results, super.signature.results))
      fail("it gives " + describe(type.signature.results) + ", and that gives " +
           describe(super.signature.results));
  };
  amend_mistakes(check, [&](Error& mistake) {
    mistake.cause.insert(
        0, "type " + label(index) + " cannot be a subtype of type " + label(type.supertype) + ": ");
  });
}

void TypeStore::check_fields_fit(std::uint32_t index) const {
  const std::vector<Field>& own = types_[index].fields;
  const std::vector<Field>& inherited = types_[types_[index].supertype].fields;
  if (own.size() < inherited.size())
    fail("it must start with the " + std::to_string(inherited.size()) + " fields of that");
  const auto spell = [&](const Field& field) {
    return (field.is_mutable ? "mut " : "") + name_of(field.type);
  };
  for (std::size_t i = 0; i < inherited.size(); ++i) {
    // What can be written through the supertype must be fit to read through the subtype.
    const bool fits =
        own[i].is_mutable ? own[i].type == inherited[i].type : is_subtype(own[i].type, inherited[i].type);
    if (fits && own[i].is_mutable == inherited[i].is_mutable) continue;
    fail("its field " + (own[i].name.empty() ? std::to_string(i) : quote(own[i].name)) + " is " +
         spell(own[i]) + ", and there it is " + spell(inherited[i]));
  }
}

void TypeStore::set_name(std::uint32_t index, std::string_view name) {
  std::string& own = types_[canonical(index)].name;
  if (own.empty()) own = name;
}

void TypeStore::set_field_name(std::uint32_t index, std::uint32_t field, std::string_view name) {
  std::string& own = types_[canonical(index)].fields[field].name;
  if (own.empty()) own = name;
}

bool TypeStore::is_plain(std::uint32_t index) const {
  const DefinedType& type = types_[index];
  bool mentions_itself = false;
  type.for_each_mention([&](std::uint32_t other) { mentions_itself |= other == canonical(index); });
  return type.kind == TypeKind::Function && type.is_final && type.supertype == kNone &&
         group_of(index).size() == 1 && !mentions_itself;
}

// The next greater type of a nullable reference that is no bottom. A top is its own.
Type TypeStore::parent_of(Type reference) const {
  if (is_defined(reference)) {
    const DefinedType& type = types_[defined_index(reference)];
    if (type.supertype != kNone) return defined_type(type.supertype);
    return std::array{Type::FuncRef, Type::StructRef, Type::ArrayRef}[index_of(type.kind)];
  }
  if (reference == Type::I31Ref || reference == Type::StructRef || reference == Type::ArrayRef)
    return Type::EqRef;
  return reference == Type::EqRef ? Type::AnyRef : reference;
}

Type TypeStore::top_of(Type reference) const {
  if (is_defined(reference))
    return types_[defined_index(reference)].kind == TypeKind::Function ? Type::FuncRef : Type::AnyRef;
  switch (nullable(reference)) {
    case Type::FuncRef:
    case Type::NullFuncRef: return Type::FuncRef;
    case Type::ExternRef:
    case Type::NullExternRef: return Type::ExternRef;
    case Type::ExnRef:
    case Type::NullExnRef: return Type::ExnRef;
    default: return Type::AnyRef;
  }
}

Type TypeStore::bottom_of(Type reference) const {
  switch (top_of(reference)) {
    case Type::FuncRef: return Type::NullFuncRef;
    case Type::ExternRef: return Type::NullExternRef;
    case Type::ExnRef: return Type::NullExnRef;
    default: return Type::NullRef;
  }
}

bool TypeStore::is_proper_subtype(Type type, Type expected) const {
  if (!is_reference(type) || !is_reference(expected) || (is_non_null(expected) && !is_non_null(type)))
    return false;
  Type ancestor = nullable(type);
  if (ancestor == Type::UnknownRef) return true;
  if (is_bottom(ancestor)) return top_of(type) == top_of(expected);
  while (ancestor != nullable(expected)) {
    const Type parent = parent_of(ancestor);
    if (parent == ancestor) return false;
    ancestor = parent;
  }
  return true;
}

bool TypeStore::are_subtypes(std::span<const Type> types, std::span<const Type> expected) const {
  return std::equal(types.begin(), types.end(), expected.begin(), expected.end(),
                    [this](Type type, Type needed) { return is_subtype(type, needed); });
}

std::optional<Type> TypeStore::common_supertype(Type a, Type b) const {
  if (a == b) return a;
  if (!is_reference(a) || !is_reference(b) || top_of(a) != top_of(b)) return std::nullopt;
  Type common = nullable(is_bottom(nullable(a)) ? b : a);
  while (!is_subtype(b, common)) common = parent_of(common);
  return is_non_null(a) && is_non_null(b) ? non_null(common) : common;
}

std::string TypeStore::name_of(Type type) const {
  if (!is_defined(type) || types_[defined_index(type)].name.empty()) return ir::name_of(type);
  return ir::name_of(type, label(defined_index(type)));
}

std::string TypeStore::describe(std::span<const Type> types) const {
  std::string text = "[";
  for (const Type type : types) text.append(text.size() > 1 ? ", " : "").append(name_of(type));
  return text + "]";
}

std::string TypeStore::label(std::uint32_t index) const {
  const std::string& name = types_[canonical(index)].name;
  return name.empty() ? std::to_string(index) : quote(name);
}

void add_listed_types(TypeStore& store, std::vector<DefinedType> types,
                      std::span<const TypeGroup> kept_together) {
  std::vector<DefinedType> group;
  std::uint32_t index = store.size();
  std::uint32_t end = 0;  // of the group at hand, as far as its members have shown
  for (DefinedType& type : types) {
    for (; !kept_together.empty() && kept_together[0].first <= index;
         kept_together = kept_together.subspan(1))
      end = std::max(end, kept_together[0].end);
    type.for_each_mention([&](std::uint32_t other) { end = std::max(end, other + 1); });
    group.push_back(std::move(type));
    if (++index >= end) store.add_group(std::exchange(group, {}));
  }
}

}  // namespace reloop::ir
