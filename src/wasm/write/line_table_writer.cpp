#include "wasm/write/line_table_writer.h"

#include <algorithm>
#include <utility>

#include "support/table.h"
#include "wasm/dwarf.h"

namespace reloop::wasm {
namespace {

using dwarf::Attribute;
using dwarf::Form;
using dwarf::LineOp;

constexpr unsigned kDwarfVersion = 4;
constexpr unsigned kAddressBytes = 4;
// A debugger shows variables only in a language that it knows.
constexpr unsigned kLanguageC99 = 0x0c;

// A special opcode moves the line by kLineBase ... kLineBase + kLineRange - 1. These are LLVM's numbers too.
constexpr int kLineBase = -5;
constexpr int kLineRange = 14;
constexpr std::string_view kStandardOperandCounts("\0\1\1\1\1\0\0\0\1\0\0\1", 12);
constexpr unsigned kOpcodeBase = kStandardOperandCounts.size() + 1;

enum SectionNumber : std::uint8_t { kAbbreviations, kInfo, kRanges, kLines };
enum Abbreviation : std::uint8_t {
  kUnit = 1,
  kNamedFunction,
  kUnnamedFunction,
  kFunctionWithLocals,
  kParameter,
  kVariable,
  kNumberType
};

struct NumberType {
  ir::Type type;
  std::string_view name;
  std::uint8_t bytes;
  std::uint8_t encoding;  // 4 for a float, 5 for a signed integer
};

constexpr NumberType kNumberTypes[] = {{ir::Type::I32, "i32", 4, 5},
                                       {ir::Type::I64, "i64", 8, 5},
                                       {ir::Type::F32, "f32", 4, 4},
                                       {ir::Type::F64, "f64", 8, 4}};
constexpr std::uint32_t kNumberTypeEntryBytes =
    7;  // an abbreviation, a name with its zero, a size and an encoding

struct SectionWriter : DebugSection {
  template <class Code>
  void byte(Code value) {
    bytes.push_back(static_cast<char>(value));
  }
  void fixed(std::uint32_t value, unsigned size) {
    for (unsigned i = 0; i < size; ++i) byte(value >> 8 * i);
  }
  void unsigned_leb(std::uint32_t value) {
    for (; value >= 0x80; value >>= 7) byte(value | 0x80);
    byte(value);
  }
  void signed_leb(std::int64_t value) {
    for (; value < -0x40 || value >= 0x40; value >>= 7) byte(value | 0x80);
    byte(value & 0x7f);
  }
  void string(std::string_view text) {
    bytes += text.substr(0, text.find('\0'));
    byte(0);
  }
  void start_of(SectionNumber section) {
    relocations.push_back({RelocationKind::SectionOffset, size_of(bytes), section});
    fixed(0, 4);
  }
  // Four bytes of length, and what `write` appends.
  template <class Write>
  void sized(const Write& write) {
    fixed(0, 4);
    const std::size_t start = bytes.size();
    write();
    for (unsigned i = 0; i < 4; ++i)
      bytes[start - 4 + i] = static_cast<char>((bytes.size() - start) >> 8 * i);
  }
};

class LineTableWriter {
 public:
  LineTableWriter(const ir::Positions& positions, std::span<const MarkedFunction> functions)
      : positions_(positions), functions_(functions), file_numbers_(positions.files().size()) {
    for (std::uint32_t function = 0; function < functions.size(); ++function) {
      if (functions[function].marks.empty()) continue;
      marked_.push_back(function);
      has_locals_ |= !functions[function].locals.empty();
      for (const ir::Mark& mark : functions[function].marks) {
        if (mark.position != ir::Position::None) number_file(positions[mark.position].file);
      }
    }
  }

  [[nodiscard]] std::vector<DebugSection> run() const {
    if (files_.empty()) return {};
    std::vector<DebugSection> sections(kLines + 1);
    sections[kAbbreviations] = abbreviations();
    sections[kInfo] = info();
    sections[kRanges] = ranges();
    sections[kLines] = lines();
    return sections;
  }

 private:
  void number_file(std::uint32_t file) {
    if (file_numbers_[file] != 0) return;
    files_.push_back(positions_.files()[file].path);
    file_numbers_[file] = size_of(files_);
  }

  void address(SectionWriter& out, std::uint32_t function, std::uint32_t addend = 0) const {
    out.relocations.push_back({RelocationKind::FunctionOffset, size_of(out.bytes), functions_[function].index,
                               static_cast<std::int32_t>(addend)});
    out.fixed(functions_[function].address + addend, kAddressBytes);
  }

  [[nodiscard]] DebugSection abbreviations() const {
    SectionWriter out{{".debug_abbrev"}};
    const auto declare = [&](Abbreviation code, dwarf::Tag tag,
                             std::initializer_list<std::pair<Attribute, Form>> fields) {
      out.byte(code);
      out.byte(tag);
      out.byte(code == kUnit || code == kFunctionWithLocals ? 1 : 0);  // whether it has children
      for (const auto& [attribute, form] : fields) {
        out.byte(attribute);
        out.byte(form);
      }
      out.fixed(0, 2);
    };
    const std::pair start(Attribute::LowPc, Form::Address);
    const std::pair size(Attribute::HighPc, Form::Data4);
    const std::pair name(Attribute::Name, Form::String);
    declare(kUnit, dwarf::Tag::CompileUnit,
            {{Attribute::Producer, Form::String},
             {Attribute::Language, Form::Data1},
             name,
             {Attribute::StatementList, Form::SectionOffset},
             start,
             {Attribute::Ranges, Form::SectionOffset}});
    declare(kNamedFunction, dwarf::Tag::Subprogram, {start, size, name});
    declare(kUnnamedFunction, dwarf::Tag::Subprogram, {start, size});
    if (has_locals_) {
      const std::pair type(Attribute::Type, Form::Reference4);
      const std::pair location(Attribute::Location, Form::Expression);
      declare(kFunctionWithLocals, dwarf::Tag::Subprogram, {start, size, name});
      declare(kParameter, dwarf::Tag::FormalParameter, {name, type, location});
      declare(kVariable, dwarf::Tag::Variable, {name, type, location});
      declare(kNumberType, dwarf::Tag::BaseType,
              {name, {Attribute::ByteSize, Form::Data1}, {Attribute::Encoding, Form::Data1}});
    }
    out.byte(0);
    return out;
  }

  [[nodiscard]] DebugSection info() const {
    SectionWriter out{{".debug_info"}};
    out.sized([&] {
      out.fixed(kDwarfVersion, 2);
      out.start_of(kAbbreviations);
      out.byte(kAddressBytes);
      out.byte(kUnit);
      out.string("reloop");
      out.byte(kLanguageC99);
      out.string(files_.front());
      out.start_of(kLines);
      out.fixed(0, kAddressBytes);  // The ranges count from here.
      out.start_of(kRanges);
      const std::uint32_t first_type = size_of(out.bytes);
      for (const NumberType& type : std::span(kNumberTypes, has_locals_ ? std::size(kNumberTypes) : 0)) {
        out.byte(kNumberType);
        out.string(type.name);
        out.byte(type.bytes);
        out.byte(type.encoding);
      }
      for (const std::uint32_t function : marked_) function_entry(out, function, first_type);
      out.byte(0);
    });
    return out;
  }

  void function_entry(SectionWriter& out, std::uint32_t function, std::uint32_t first_type) const {
    const MarkedFunction& own = functions_[function];
    const Abbreviation kind = !own.locals.empty() ? kFunctionWithLocals
                              : own.name.empty()  ? kUnnamedFunction
                                                  : kNamedFunction;
    out.byte(kind);
    address(out, function);
    out.fixed(own.size, 4);
    if (kind != kUnnamedFunction) out.string(own.name);
    for (const NamedLocal& local : own.locals) local_entry(out, local, first_type);
    if (kind == kFunctionWithLocals) out.byte(0);
  }

  static void local_entry(SectionWriter& out, const NamedLocal& local, std::uint32_t first_type) {
    constexpr unsigned kWasmLocation = 0xed;
    constexpr unsigned kInLocal = 0;
    constexpr unsigned kIsValue = 0x9f;  // and not its address
    const auto* const type = std::find_if(std::begin(kNumberTypes), std::end(kNumberTypes),
                                          [&](const NumberType& one) { return one.type == local.type; });
    SectionWriter location;
    location.byte(kWasmLocation);
    location.byte(kInLocal);
    location.unsigned_leb(local.index);
    location.byte(kIsValue);
    out.byte(local.is_param ? kParameter : kVariable);
    out.string(local.name);
    out.fixed(first_type + static_cast<std::uint32_t>(type - kNumberTypes) * kNumberTypeEntryBytes, 4);
    out.byte(location.bytes.size());
    out.bytes += location.bytes;
  }

  // Each function has a range and a sequence of its own, so that a linker can drop it.
  [[nodiscard]] DebugSection ranges() const {
    SectionWriter out{{".debug_ranges"}};
    for (const std::uint32_t function : marked_) {
      address(out, function);
      address(out, function, functions_[function].size);
    }
    out.bytes.append(std::size_t{2} * kAddressBytes, '\0');
    return out;
  }

  [[nodiscard]] DebugSection lines() const {
    SectionWriter out{{".debug_line"}};
    out.sized([&] {
      out.fixed(kDwarfVersion, 2);
      out.sized([&] { line_header(out); });
      for (const std::uint32_t function : marked_) sequence(out, function);
    });
    return out;
  }

  void line_header(SectionWriter& out) const {
    out.byte(1);  // Addresses move by single bytes,
    out.byte(1);  // an instruction is one operation,
    out.byte(1);  // and each row is a place for a breakpoint.
    out.byte(kLineBase);
    out.byte(kLineRange);
    out.byte(kOpcodeBase);
    out.bytes += kStandardOperandCounts;
    out.byte(0);  // There are no directories.
    for (const std::string_view file : files_) {
      out.string(file);
      out.fixed(0, 3);  // its directory, time and size
    }
    out.byte(0);
  }

  void sequence(SectionWriter& out, std::uint32_t function) const {
    const auto extended = [&](dwarf::ExtendedLineOp op, unsigned operand_bytes) {
      out.byte(LineOp::Extended);
      out.byte(1 + operand_bytes);
      out.byte(op);
    };
    const auto set = [&](LineOp op, std::uint32_t& state, std::uint32_t value) {
      if (std::exchange(state, value) == value) return;
      out.byte(op);
      out.unsigned_leb(value);
    };
    extended(dwarf::ExtendedLineOp::SetAddress, kAddressBytes);
    address(out, function);
    ir::Place row{.file = 1, .line = 1, .column = 0};
    std::uint32_t offset = 0;
    for (const ir::Mark& mark : functions_[function].marks) {
      const bool is_known = mark.position != ir::Position::None;
      if (is_known) set(LineOp::SetFile, row.file, file_numbers_[positions_[mark.position].file]);
      set(LineOp::SetColumn, row.column, is_known ? positions_[mark.position].column : 0);
      const std::uint32_t line = is_known ? positions_[mark.position].line : 0;
      add_row(out, mark.offset - offset, std::int64_t{line} - row.line);
      offset = mark.offset;
      row.line = line;
    }
    out.byte(LineOp::AdvancePc);
    out.unsigned_leb(functions_[function].size - offset);
    extended(dwarf::ExtendedLineOp::EndSequence, 0);
  }

  static void add_row(SectionWriter& out, std::uint32_t more_bytes, std::int64_t more_lines) {
    constexpr std::uint32_t kMostBytes = (256 - kOpcodeBase) / kLineRange - 1;
    if (more_lines < kLineBase || more_lines >= kLineBase + kLineRange) {
      out.byte(LineOp::AdvanceLine);
      out.signed_leb(std::exchange(more_lines, 0));
    }
    if (more_bytes > kMostBytes) {
      out.byte(LineOp::AdvancePc);
      out.unsigned_leb(std::exchange(more_bytes, 0));
    }
    out.byte(kOpcodeBase + more_bytes * kLineRange + (more_lines - kLineBase));
  }

  const ir::Positions& positions_;
  std::span<const MarkedFunction> functions_;
  std::vector<std::uint32_t> marked_;
  bool has_locals_ = false;
  std::vector<std::uint32_t> file_numbers_;  // from 1; 0 for a file that no mark is in
  std::vector<std::string_view> files_;
};

}  // namespace

std::vector<DebugSection> write_line_table(const ir::Positions& positions,
                                           std::span<const MarkedFunction> functions) {
  return LineTableWriter(positions, functions).run();
}

}  // namespace reloop::wasm
