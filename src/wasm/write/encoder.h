// Appends the binary format's values and instructions to a string.
#pragma once

#include <string>
#include <string_view>

#include "wasm/binary.h"
#include "wasm/branch_hints.h"
#include "wasm/codegen/code.h"
#include "wasm/write/layout.h"
#include "wasm/write/relocation.h"

namespace reloop::wasm {

class Encoder {
 public:
  explicit Encoder(const Layout& layout) : layout_(layout) {}

  std::string bytes;
  Relocations* relocations = nullptr;  // if set, `body` writes the code of an object, and lists them here
  bool relocates_tables = false;

  void byte(unsigned value) { bytes.push_back(static_cast<char>(value)); }
  void type(ir::Type type);

  void u32(std::size_t value) { u64(value); }
  void u64(std::uint64_t value);
  void s32(std::int32_t value);

  // The length, then the bytes.
  void sized(std::string_view content) {
    u32(content.size());
    bytes += content;
  }

  // The number of items, then what `write` makes of each.
  template <class Items, class Write>
  void list(const Items& items, const Write& write) {
    u32(items.size());
    for (const auto& item : items) write(item);
  }

  // An id, the length of what `write` appends, and that: a section or a subsection.
  template <class Write>
  void part(unsigned id, const Write& write) {
    byte(id);
    const std::size_t start = bytes.size();
    write();
    insert_length(start);
  }

  // The index in the output of the module's function, table, memory or global `index`.
  void entity(ir::EntityKind kind, std::uint32_t index) { u32(layout_[kind].number[index]); }

  // A constant expression, with its `end`.
  void expression(std::span<const ir::Operation> operations);
  // A function's local declarations and instructions, with the last `end`, into an empty encoder.
  // If `marks` is not null, it gets the offsets at which the position changes.
  BranchHints body(const Code& code, std::size_t params, std::vector<ir::Mark>* marks = nullptr);

 private:
  void clause(const Clause& clause);
  void insert_length(std::size_t start);

  // In relocated_code.cpp.
  static bool names_symbol(const ir::Operation& operation);
  void relocated(RelocationKind kind, std::uint32_t index, std::uint32_t number, std::int32_t addend = 0);
  void relocated(ir::Reference reference);
  void relocated_instruction(const ir::Operation& operation);

  const Layout& layout_;
};

}  // namespace reloop::wasm
