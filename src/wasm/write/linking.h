// What makes a module a relocatable object, by WebAssembly's tool conventions: its statics as data segments,
// a table of symbols, and relocations.
#pragma once

#include <array>

#include "wasm/write/encoder.h"
#include "wasm/write/line_table_writer.h"

namespace reloop::wasm {

class Linking {
 public:
  // The module is as passes/memory/layout.h leaves an object, and still has its bodies. Throws Failure.
  Linking(const ir::Module& module, const Layout& layout, unsigned jobs);

  // Without reference types there is one table, which the linker knows without a symbol.
  [[nodiscard]] bool has_table_symbols() const { return features_.has(ir::Feature::ReferenceTypes); }

  // Takes the function bodies in the order of the code section.
  void add_body(std::size_t size, const Relocations& relocations);
  void write_data_section(Encoder& out);
  // Takes them in the order of write_line_table.
  void write_debug_section(Encoder& out, DebugSection section);
  // The sections that follow all others: the symbols, the relocations and the features.
  void write_sections(Encoder& out) const;

 private:
  enum class SymbolKind : std::uint8_t {
    Function = 0,
    Data = 1,
    Global = 2,
    Section = 3,
    Tag = 4,
    Table = 5
  };

  struct Symbol {
    SymbolKind kind;
    std::uint32_t flags;
    std::uint32_t number;  // in the output; of a static, its segment
    std::string name;
    std::uint32_t size = 0;
  };

  // The relocations of one section.
  struct Relocated {
    std::string_view name;
    std::uint32_t position;  // among the sections of the object
    Relocations relocations;
  };

  template <class Entity>
  void add_entities(ir::EntityKind kind, SymbolKind symbol_kind, const std::vector<Entity>& entities);
  std::uint32_t add_symbols(Symbol symbol, const ir::Entity& entity, std::span<const std::string> exports);
  void add_body_symbols();
  [[nodiscard]] std::uint32_t symbol_of(const Relocation& relocation) const;
  void write_linking(Encoder& out) const;
  static void write_symbol(Encoder& out, const Symbol& symbol);
  void write_relocations(Encoder& out, const Relocated& section) const;
  void write_features(Encoder& out) const;

  const ir::Module& module_;
  const Layout& layout_;
  ir::Features features_;
  std::vector<Symbol> symbols_;
  std::array<std::vector<std::uint32_t>, 5> entity_symbols_;  // by kind, the first symbol of each
  std::vector<std::uint32_t> body_symbols_;  // by function, one that no other object can take over
  std::vector<std::uint32_t> static_symbols_;
  std::vector<std::uint32_t> section_symbols_;
  std::vector<std::uint32_t> segments_;  // the statics that the object defines
  Relocations code_relocations_;
  Relocations data_relocations_;
  std::vector<Relocated> debug_sections_;
  std::uint32_t code_size_;
};

}  // namespace reloop::wasm
