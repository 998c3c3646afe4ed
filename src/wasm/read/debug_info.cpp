#include "wasm/read/debug_info.h"

#include <algorithm>
#include <vector>

#include "support/table.h"
#include "wasm/dwarf.h"

namespace reloop::wasm {
namespace {

// They hold nothing but the operands of .debug_info, or an index of it.
constexpr std::string_view kPartsOfDebugInfo[] = {
    ".debug_addr",   ".debug_aranges",  ".debug_loc",      ".debug_loclists", ".debug_names",
    ".debug_ranges", ".debug_rnglists", ".debug_pubnames", ".debug_pubtypes", ".debug_str_offsets"};

std::string_view string_at(std::string_view section, std::uint64_t offset) {
  if (offset >= section.size()) fail("a string lies outside its section");
  Cursor in(section.substr(static_cast<std::size_t>(offset)));
  return read_c_string(in);
}

class DebugInfoReader {
 public:
  explicit DebugInfoReader(const DebugSections& sections) : sections_(sections) {}

  DebugInfo read() {
    const bool is_damaged = !mistakes_of([&] {
                               read_abbreviations();
                               for (Cursor in(sections_.info); !in.at_end();) read_unit(read_dwarf_unit(in));
                             }).empty();
    std::vector<std::string_view> things;
    if (has_variables_) things.emplace_back("variables");
    if (has_types_) things.emplace_back("types");
    if (has_inlined_calls_) things.emplace_back("inlined calls");
    if (is_damaged && things.empty()) things.emplace_back("entries");
    for (std::size_t i = 0; i < things.size(); ++i)
      info_.beyond_lines.append(i == 0 ? "" : i + 1 == things.size() ? " and " : ", ").append(things[i]);
    return std::move(info_);
  }

 private:
  struct Field {
    std::uint32_t attribute;
    std::uint32_t form;
  };

  // The section is a run of tables, each of which ends with the code 0.
  void read_abbreviations() {
    std::size_t table = 0;
    for (Cursor in(sections_.abbreviations); !in.at_end();) {
      const std::uint32_t code = in.u32();
      if (code == 0) {
        table = in.offset();
        continue;
      }
      const std::uint32_t tag = in.u32();
      in.byte();  // whether it has children
      std::vector<Field> fields = read_fields(in);
      if (tag == index_of(dwarf::Tag::CompileUnit)) {
        unit_fields_[{table, code}] = std::move(fields);
      } else if (tag == index_of(dwarf::Tag::Variable) || tag == index_of(dwarf::Tag::FormalParameter)) {
        has_variables_ = true;
      } else if (tag == index_of(dwarf::Tag::InlinedSubroutine)) {
        has_inlined_calls_ = true;
      } else if (tag != index_of(dwarf::Tag::Subprogram) && tag != index_of(dwarf::Tag::LexicalBlock)) {
        has_types_ = true;
      }
    }
  }

  static std::vector<Field> read_fields(Cursor& in) {
    constexpr std::size_t kMostFields = 256;  // DWARF defines fewer attributes, and an entry has each once.
    std::vector<Field> fields;
    for (Field field{in.u32(), in.u32()}; field.attribute != 0; field = {in.u32(), in.u32()}) {
      if (field.form == index_of(dwarf::Form::ImplicitConstant)) in.signed_int(64);
      if (fields.size() == kMostFields) fail("an entry has too many attributes");
      fields.push_back(field);
    }
    return fields;
  }

  // Only its first entry matters. From version 5 on, a line table names its own directory.
  void read_unit(Cursor in) {
    if (read_fixed(in, 2) >= 5) return;
    const std::uint32_t table = in.word();
    const unsigned address_bytes = in.byte();
    const auto fields = unit_fields_.find({table, in.u32()});
    if (fields == unit_fields_.end()) return;
    std::optional<std::uint64_t> line_table;
    std::string_view directory;
    for (const Field& field : fields->second) {
      const FormValue value = read_form(in, field.form, sections_, address_bytes);
      if (field.attribute == index_of(dwarf::Attribute::StatementList)) line_table = value.number;
      if (field.attribute == index_of(dwarf::Attribute::CompilationDirectory)) directory = value.text;
    }
    if (line_table) info_.directories[*line_table] = directory;
  }

  const DebugSections& sections_;
  std::map<std::pair<std::size_t, std::uint32_t>, std::vector<Field>> unit_fields_;  // by table and code
  bool has_variables_ = false;
  bool has_types_ = false;
  bool has_inlined_calls_ = false;
  DebugInfo info_;
};

}  // namespace

bool DebugSections::add(std::string_view name, std::string_view content) {
  for (const auto& [own_name, own] :
       {std::pair(".debug_line", &line), std::pair(".debug_line_str", &line_strings),
        std::pair(".debug_info", &info), std::pair(".debug_abbrev", &abbreviations),
        std::pair(".debug_str", &strings)}) {
    if (name != own_name) continue;
    *own = content;
    return true;
  }
  return std::find(std::begin(kPartsOfDebugInfo), std::end(kPartsOfDebugInfo), name) !=
         std::end(kPartsOfDebugInfo);
}

std::uint64_t read_fixed(Cursor& in, std::size_t size) {
  if (size > 8) fail("a number has " + std::to_string(size) + " bytes");
  std::uint64_t value = 0;
  for (unsigned i = 0; i < size; ++i) value |= std::uint64_t{in.byte()} << 8 * i;
  return value;
}

std::string_view read_c_string(Cursor& in) {
  const std::size_t size = Cursor(in).bytes(std::min(in.remaining(), kMaxPathBytes + 1)).find('\0');
  if (size == std::string_view::npos) fail("a string has no end, or is too long for a path");
  return in.bytes(size + 1).substr(0, size);
}

Cursor read_dwarf_unit(Cursor& in) {
  const std::uint32_t size = in.word();
  if (size == UINT32_MAX) fail("it is in DWARF's 64-bit format, which reloop does not read");
  return Cursor(in.bytes(size));
}

FormValue read_form(Cursor& in, std::uint32_t form, const DebugSections& sections, unsigned address_bytes) {
  using dwarf::Form;
  switch (static_cast<Form>(form <= UINT8_MAX ? form : 0)) {
    case Form::Address: return {read_fixed(in, address_bytes)};
    case Form::Data1:
    case Form::Flag: return {in.byte()};
    case Form::Data2: return {read_fixed(in, 2)};
    case Form::Data4:
    case Form::Reference4:
    case Form::SectionOffset: return {in.word()};
    case Form::Data8: return {read_fixed(in, 8)};
    case Form::Data16: in.bytes(16); return {};
    case Form::Block:
    case Form::Expression: in.part(); return {};
    case Form::Unsigned: return {in.u32()};
    case Form::String: return {0, read_c_string(in)};
    case Form::StringOffset: return {0, string_at(sections.strings, in.word())};
    case Form::LineStringOffset: return {0, string_at(sections.line_strings, in.word())};
    case Form::FlagPresent:
    case Form::ImplicitConstant: return {};
  }
  fail("a value has the form " + std::to_string(form) + ", which reloop does not read");
}

DebugInfo read_debug_info(const DebugSections& sections) { return DebugInfoReader(sections).read(); }

}  // namespace reloop::wasm
