// Functions and instructions in the text format.
#pragma once

#include "ir/spelling.h"
#include "wasm/codegen/code.h"
#include "wasm/write/layout.h"
#include "wasm/write/text_names.h"

namespace reloop::wasm {

// The blocks at the two ends of each edge, by Origin::id.
std::vector<std::pair<BlockId, BlockId>> edge_ends(const ir::Body& body);

// For each line of a function's text, the instruction that it shows or announces, or null.
using LineInstructions = std::vector<const Instruction*>;

// Indices given to it are places in the module's lists. Threads may share one.
class CodePrinter {
 public:
  CodePrinter(const ir::Module& module, const Layout& layout, bool shows_hints);

  [[nodiscard]] const std::string& use(ir::EntityKind kind, std::uint32_t index) const {
    return entities_[index_of(kind)].use(layout_[kind].number[index]);
  }
  [[nodiscard]] std::string declaration(ir::EntityKind kind, std::uint32_t index) const {
    return entities_[index_of(kind)].declaration(layout_[kind].number[index]);
  }
  [[nodiscard]] const Identifiers& elements() const { return elements_; }
  [[nodiscard]] const Identifiers& data() const { return data_; }

  [[nodiscard]] const ir::TypeSpelling& types() const { return types_; }
  // What stands between the brackets of a type's definition.
  [[nodiscard]] std::string type_definition(std::uint32_t type) const;

  // Each of these four starts with a space, unless it is empty.
  [[nodiscard]] std::string type_use(std::uint32_t type) const;
  [[nodiscard]] std::string signature(const ir::Signature& signature) const;
  [[nodiscard]] std::string imported_signature(std::uint32_t function) const;
  [[nodiscard]] std::string expression(std::span<const ir::Operation> operations) const;

  // Whole lines. Before the code of each of the body's blocks stands the comment `;; LABEL:`, where LABEL is
  // a string literal if it is not a plain word. An edge's code has `;; LABEL -> LABEL`, and a dispatcher's
  // `;; dispatcher`.
  [[nodiscard]] std::string function(std::uint32_t function, const Code& code, std::size_t indent,
                                     LineInstructions* lines = nullptr) const;

 private:
  void append_operation(std::string& text, const ir::Operation& operation) const;
  void append_memories(std::string& text, const ir::Operation& operation) const;
  void append_type_immediates(std::string& text, const ir::Operation& operation) const;
  void append_types(std::string& text, const ir::Operation& operation) const;
  [[nodiscard]] std::string clause_head(const Clause& clause) const;
  void append_code(std::string& text, const ir::Body& body, const Code& code, const Identifiers& locals,
                   std::size_t indent, LineInstructions* lines) const;

  const ir::Module& module_;
  const Layout& layout_;
  bool shows_hints_;
  std::array<Identifiers, 5> entities_;
  Identifiers elements_;
  Identifiers data_;
  Identifiers type_names_;
  std::vector<Identifiers> fields_;  // by the index of their type in the output
  ir::TypeSpelling types_;
};

}  // namespace reloop::wasm
