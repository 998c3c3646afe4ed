// The index spaces of a module as it is written, in either format: imports first, and each used type once.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "ir/module.h"
#include "ir/survey.h"

namespace reloop::wasm {

struct IndexSpace {
  std::vector<std::uint32_t> items;   // by index in the output, the place in the module's list
  std::vector<std::uint32_t> number;  // the reverse
  std::uint32_t imported = 0;

  [[nodiscard]] std::span<const std::uint32_t> defined() const { return std::span(items).subspan(imported); }

  void add(std::uint32_t item) {
    number[item] = size_of(items);
    items.push_back(item);
  }
};

struct ImportRef {
  ir::EntityKind kind;
  std::uint32_t index;  // in the module's list
  const ir::Import* import;
};

class Layout {
 public:
  // Adds to `module` a declarative element segment, if its code takes references to functions that nothing
  // else declares; and the types for what its handlers receive. Throws Failure if a signature is too long for
  // engines. For `surveys`, see WriteOptions.
  Layout(ir::Module& module, unsigned jobs, std::span<const ir::Survey> surveys = {});

  const IndexSpace& operator[](ir::EntityKind kind) const { return spaces_[index_of(kind)]; }
  // The index that an item of the module has in the output.
  [[nodiscard]] std::uint32_t number(ir::Reference reference) const;
  [[nodiscard]] const IndexSpace& types() const { return types_; }
  // The recursion groups of the output, in order, as ranges of the module's types.
  [[nodiscard]] std::span<const ir::TypeGroup> type_groups() const { return type_groups_; }
  [[nodiscard]] std::span<const ImportRef> imports() const { return imports_; }
  [[nodiscard]] bool needs_data_count() const { return needs_data_count_; }

 private:
  template <class Entity>
  void find_imports(ir::EntityKind kind, const std::vector<Entity>& entities);
  void number_entities();
  void number_types(const ir::Module& module, const std::vector<std::uint32_t>& uses);

  std::array<IndexSpace, 5> spaces_;
  IndexSpace types_;
  std::vector<ir::TypeGroup> type_groups_;
  std::vector<ImportRef> imports_;
  bool needs_data_count_ = false;
};

}  // namespace reloop::wasm
