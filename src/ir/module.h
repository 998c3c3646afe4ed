// A whole module. Functions, globals, tables and memories are numbered by their place in these lists,
// imported or not; the writer puts imports first, as the binary format demands.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ir/body.h"
#include "ir/type_store.h"

namespace reloop::ir {

struct Import {
  std::string module;
  std::string name;
  std::uint32_t position = 0;  // imports are written in this order; ties keep the order of the lists
};

// How far beyond the linked module a symbol of an object is seen.
enum class Visibility : std::uint8_t { Default, Hidden, Exported };

// What a linker is told of an export or an import.
struct Linkage {
  bool is_weak = false;
  Visibility visibility = Visibility::Default;
};

// What every function, global, table, memory and tag has.
struct Entity {
  std::string name;  // may be empty
  std::optional<Import> import;
  Linkage linkage;
};

struct Function : Entity {
  std::uint32_t type = 0;             // in Module::types
  bool never_throws = false;          // as far as the pass `handlers` has found
  bool has_older_exceptions = false;  // whether the input gave it `try`, which cannot be written
  Body body;                          // without blocks, if imported
  // Its position in the input, which it keeps while the passes move and remove functions. One that was not in
  // the input has kNone.
  std::uint32_t id = kNone;
  bool may_inline = true;
  bool may_be_replaced = false;  // by the linker, so that its body says nothing of what a call does
  bool has_stack = false;        // whether it has instructions of Family::Stack, from prepare_layout on
  std::vector<std::string> param_names;  // of an import, which has no variables; empty, or one for each
  // How much the passes that prepare code generation have grown it, as a fraction of its size.
  double growth_spent = 0;
};

// A constant expression in stack order, without its `end`.
using Initializer = std::vector<Operation>;

struct Global : Entity {
  Type type = Type::I32;
  bool is_mutable = false;
  Initializer init;  // empty, if imported
};

// In pages, or in the entries of a table.
struct Limits {
  std::uint64_t min = 0;
  std::optional<std::uint64_t> max;
  bool is_64 = false;

  [[nodiscard]] Type address_type() const { return is_64 ? Type::I64 : Type::I32; }
};

struct TableDecl : Entity {
  Type type = Type::FuncRef;
  Limits limits;
  Initializer init;  // what each entry starts as; empty for null
};

struct Memory : Entity {
  Limits limits;
  bool is_shared = false;
};

struct Tag : Entity {
  std::uint32_t type = 0;  // in Module::types. Its parameters are the values that an exception carries
  // The types whose results are what a handler receives, without and with the exnref. The writer adds those
  // that it needs.
  std::array<std::uint32_t, 2> payload_types{kNone, kNone};
};

enum class SegmentMode : std::uint8_t { Active, Passive, Declared };

struct ElementSegment {
  std::string name;
  SegmentMode mode = SegmentMode::Active;
  Type type = Type::FuncRef;
  std::uint32_t table = 0;
  Initializer offset;
  // The constant expressions of the elements, one after the other: see `split_elements`. That of a function
  // is always one instruction.
  std::vector<Operation> items;
  std::optional<std::uint64_t> input_offset;  // where it is declared, for messages
};

struct DataSegment {
  std::string name;
  SegmentMode mode = SegmentMode::Active;
  Initializer offset;
  std::string bytes;
  std::optional<std::uint64_t> input_offset;  // where it is declared, for messages
  std::uint32_t memory = 0;
};

// An address that a static holds.
struct Pointer {
  std::uint32_t offset = 0;
  Operation address;  // an Op::Address or an Op::FunctionAddress
};

// Data whose place in memory is yet to be chosen.
struct Static : Entity {
  std::string bytes;  // Zeros follow them, up to `size`.
  std::uint32_t size = 0;
  std::uint32_t align = 1;
  bool is_read_only = false;
  std::vector<Pointer> pointers;
  std::vector<std::string> exports;
};

// A function that runs before all others. A lower priority runs earlier.
struct Constructor {
  std::uint32_t function = 0;
  std::uint32_t priority = 0;
};

enum class EntityKind : std::uint8_t { Function, Table, Memory, Global, Tag };

constexpr Space space_of(EntityKind kind) { return static_cast<Space>(kind); }
static_assert(space_of(EntityKind::Tag) == Space::Tag);

// For messages: "element segment".
std::string_view name_of(Space space);

struct Export {
  std::string name;
  EntityKind kind = EntityKind::Function;
  std::uint32_t index = 0;
};

struct CustomSection {
  std::string name;
  std::string bytes;
  std::uint8_t after = UINT8_MAX;  // the id of the section that it follows; 0 for first, UINT8_MAX for last
};

// What the code generator does for a debugger.
enum class Debugging : std::uint8_t {
  None,
  Positions,  // It says where each instruction comes from, and makes the same code.
  Steps,      // It also keeps the input's order and merges nothing: see ir/named_locals.h.
};

struct Module {
  std::string name;
  TypeStore types;  // may hold repeats and unused ones
  std::vector<Function> functions;
  std::vector<TableDecl> tables;
  std::vector<Memory> memories;
  std::vector<Global> globals;
  std::vector<Tag> tags;
  std::vector<Export> exports;
  std::optional<std::uint32_t> start;
  std::vector<ElementSegment> elements;
  std::vector<DataSegment> data;
  std::vector<Static> statics;
  std::vector<Constructor> constructors;
  std::vector<CustomSection> custom_sections;
  Positions positions;
  Debugging debugging = Debugging::None;
  bool has_line_table = false;          // whether the positions came as DWARF, or are to be written so
  std::string source_map_url;           // may be empty
  Features features = Features::all();  // what the output may use: see ir/features_used.h

  [[nodiscard]] std::uint32_t size(Space space) const;

  [[nodiscard]] const Signature& signature(std::uint32_t function) const {
    return types.signature(functions[function].type);
  }

  // The values that an exception with this tag carries. There are none for kAnyTag.
  [[nodiscard]] std::span<const Type> tag_values(std::uint32_t tag) const {
    return tag == kAnyTag ? std::span<const Type>() : types.signature(tags[tag].type).params;
  }

  // What messages and --function call it: its name, or else its position in the input.
  [[nodiscard]] std::string function_label(std::uint32_t function) const {
    const Function& own = functions[function];
    return own.name.empty() ? std::to_string(own.id == kNone ? function : own.id) : own.name;
  }

  // The position of the function with this id, unless a pass has removed it. Takes linear time.
  [[nodiscard]] std::optional<std::uint32_t> find_function(std::uint32_t id) const;
};

// Calls `visit` with each list of constant instructions in the module.
template <class AnyModule, class Visit>
void for_each_initializer(AnyModule& module, const Visit& visit) {
  for (auto& table : module.tables) visit(table.init);
  for (auto& global : module.globals) visit(global.init);
  for (auto& segment : module.elements) {
    visit(segment.offset);
    visit(segment.items);
  }
  for (auto& segment : module.data) visit(segment.offset);
}

// Whether a segment can be written as bare function indices.
bool is_function_list(const ElementSegment& segment);

// For each function, whether the module mentions it outside all code, as a ref.func in code requires.
std::vector<bool> declared_functions(const Module& module);

}  // namespace reloop::ir
