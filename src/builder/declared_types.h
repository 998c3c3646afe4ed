// The types that a client declares. They wait outside the module's store, where they can still gain fields
// and mention each other, until the client first uses one of them.
#pragma once

#include "ir/type_store.h"
#include "reloop/builder.h"

namespace reloop::builder {

class DeclaredTypes {
 public:
  explicit DeclaredTypes(ir::TypeStore& store) : store_(store) {}

  Type add_struct(std::string_view name);
  Type add_array(std::string_view name, Type element, Mutability mutability);
  Type add_signature(std::string_view name, const std::vector<Type>& params,
                     const std::vector<Type>& results);
  void add_field(Type owner, std::string_view name, Type type, Mutability mutability);
  void extend(Type subtype, Type supertype);
  void allow_subtypes(Type type) { unused(type, "allow_subtypes").is_final = false; }
  void group(Type first, Type last);

  [[nodiscard]] bool empty() const { return types_.empty(); }

  // These two complete all types that are still waiting, if they are given one of them.
  ir::Type use(Type type);
  std::vector<ir::Type> use(const std::vector<Type>& types);

  // The position of the field that `word` names or numbers.
  [[nodiscard]] std::uint32_t find_field(Type owner, std::string_view word) const;

 private:
  [[nodiscard]] ir::Type checked(Type type, bool may_be_packed = false) const;
  [[nodiscard]] std::uint32_t position_of(Type type, std::string_view user) const;
  ir::DefinedType& unused(Type type, std::string_view user);
  Type add(ir::DefinedType type);
  void complete();

  ir::TypeStore& store_;
  std::vector<ir::DefinedType>
      types_;  // They mention each other by their positions here, as a public Type does.
  std::vector<std::uint32_t> in_store_;  // the indices of those that are complete, which are the first
  std::vector<ir::TypeGroup> groups_;    // of those that wait
};

}  // namespace reloop::builder
