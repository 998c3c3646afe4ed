// The syntax of a line of code: `[DESTINATION... =] INSTRUCTION [IMMEDIATE...] [OPERAND...]`.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "formats/read/json.h"
#include "formats/read/names.h"
#include "ir/typing.h"

namespace reloop::formats {

using Words = std::span<const std::string_view>;

// Replaces `words` by those of `text`. A name in double quotes is one word, with its quotes.
void split_words(std::string_view text, std::vector<std::string_view>& words);

// Where the `=` that is a word by itself stands, or npos.
std::size_t find_assignment(std::string_view line);

bool is_variable_name(std::string_view word);

// The word that stands for any name in a line.
std::string quoted_name(std::string_view name);

struct Declaration {
  std::string_view name;
  ir::Type type = ir::kOpenType;
};

// The things of one kind in a module, by name or position.
struct Namespace {
  std::string_view kind;
  NameIndex names;

  // By a name, which may be in quotes. kNone if there is none.
  [[nodiscard]] std::uint32_t find(std::string_view word) const;
  [[nodiscard]] std::uint32_t resolve(Json source, std::string_view word) const;
  [[nodiscard]] std::string suggestion_for(std::string_view word) const;
};

struct ModuleNames {
  Namespace functions{"function"}, globals{"global"}, tables{"table"}, memories{"memory"},
      elements{"element segment"}, data{"data segment"}, tags{"tag"}, statics{"static"}, types{"type"};
  std::vector<Namespace> fields;         // of each type
  const ir::TypeStore* store = nullptr;  // once it has the declared types

  // Of equal types, the first.
  [[nodiscard]] std::uint32_t canonical(std::uint32_t type) const {
    return store != nullptr ? store->canonical(type) : type;
  }
};

struct FieldDeclaration : Declaration {
  bool is_mutable = false;
};

// Replaces `declarations` by those in `text`, a part of `source`. Each is `name` or `name: type`.
void parse_declarations(Json source, std::string_view text, const ModuleNames& names,
                        std::vector<Declaration>& declarations);
// The only one in `source`.
Declaration parse_declaration(Json source, const ModuleNames& names);
// `name: type`, or a bare type.
Declaration parse_parameter(Json source, const ModuleNames& names);
// The same, where the type may be packed, and may follow `mut`.
FieldDeclaration parse_field(Json source, const ModuleNames& names);
// One word, or `(ref [null] HEAP)`.
ir::Type parse_type(Json source, std::string_view text, const ModuleNames& names);
// The nullable reference to an abstract type such as `any`, or to a declared one.
ir::Type parse_heap_type(Json source, std::string_view word, const ModuleNames& names);
// Takes the text of a type, and the separators around it, off the start of `text`.
std::string_view take_type(std::string_view& text);

struct ParsedInstruction {
  ir::Operation operation;
  Words operands;
  ir::Signature signature;     // of an indirect call, whose operation does not name a type yet
  std::uint32_t type = kNone;  // the declared type that such a call gives instead
};

// `words` is not empty. Throws a Failure at the offending word.
ParsedInstruction parse_instruction(Json source, Words words, const ModuleNames& names);

}  // namespace reloop::formats
