// A line table is a program for a small machine, which adds rows: from this address on, the code has this
// position. The rows come in sequences, each for one stretch of code.
#include "wasm/read/line_table_reader.h"

#include <algorithm>

#include "support/table.h"
#include "wasm/dwarf.h"

namespace reloop::wasm {
namespace {

bool is_absolute_path(std::string_view path) {
  return path.starts_with('/') || path.starts_with('\\') || (path.size() > 2 && path[1] == ':') ||
         path.find("://") != std::string_view::npos;
}

std::string joined_path(std::string_view directory, std::string_view path) {
  if (directory.empty() || is_absolute_path(path)) return std::string(path);
  return std::string(directory).append(directory.ends_with('/') ? "" : "/").append(path);
}

class LineTableReader {
 public:
  LineTableReader(const DebugSections& sections, const DebugInfo& info, const Cursor& code)
      : sections_(sections), info_(info), code_(code) {}

  ir::MarkedOffsets read() {
    for (Cursor in(sections_.line); !in.at_end();) {
      const std::size_t offset = in.offset();
      amend_mistakes([&] { read_unit(read_dwarf_unit(in), offset); },
                     [&](Error& mistake) {
                       mistake.cause.insert(
                           0, "in the table at byte " + std::to_string(offset) + " of the section: ");
                       mistake.offset.reset();
                     });
    }
    std::stable_sort(sequences_.begin(), sequences_.end(),
                     [&](Sequence a, Sequence b) { return rows_[a.first].offset < rows_[b.first].offset; });
    std::vector<ir::Mark>& marks = result_.marks;
    marks.reserve(rows_.size());
    for (const Sequence sequence : sequences_) {
      if (marks.empty() || marks.back().offset <= rows_[sequence.first].offset)
        marks.insert(marks.end(), rows_.begin() + sequence.first, rows_.begin() + sequence.end);
    }
    return std::move(result_);
  }

 private:
  struct Entry {
    std::string_view path;
    std::uint64_t directory = 0;
    std::uint32_t file = kNone;  // in the result, once a row is in it
  };

  struct Header {
    std::uint8_t address_step;
    int line_base;
    std::uint8_t line_range;
    std::uint8_t opcode_base;
    std::string_view operand_counts;
    std::vector<Entry> directories;  // The others are relative to the first.
    std::vector<Entry> files;
  };

  struct Registers {
    std::uint64_t address = 0;
    std::uint32_t file = 1;
    std::uint32_t line = 1;
    std::uint32_t column = 0;
  };

  // A run of rows_.
  struct Sequence {
    std::uint32_t first;
    std::uint32_t end;
  };

  void read_unit(Cursor in, std::size_t offset) {
    const std::uint64_t version = read_fixed(in, 2);
    if (version < 2 || version > 5)
      fail("its version is " + std::to_string(version) + ", and not from 2 to 5");
    if (version == 5) in.bytes(2);  // the sizes of an address and of a segment
    Cursor head = read_dwarf_unit(in);
    header_.address_step = head.byte();
    head.bytes(version >= 4 ? 2 : 1);  // operations in an instruction, and whether rows start as statements
    header_.line_base = (head.byte() ^ 0x80) - 0x80;
    header_.line_range = head.byte();
    header_.opcode_base = head.byte();
    if (header_.line_range == 0 || header_.opcode_base == 0) fail("its line range or its opcode base is 0");
    header_.operand_counts = head.bytes(header_.opcode_base - 1);
    if (version == 5) {
      header_.directories = read_entries(head);
      header_.files = read_entries(head);
    } else {
      const auto directory = info_.directories.find(offset);
      read_older_entries(head, directory == info_.directories.end() ? "" : directory->second);
    }
    while (!in.at_end()) read_sequence(in);
  }

  [[nodiscard]] std::vector<Entry> read_entries(Cursor& in) const {
    constexpr std::uint32_t kPath = 1;
    constexpr std::uint32_t kDirectory = 2;
    std::vector<std::pair<std::uint32_t, std::uint32_t>> fields(in.byte());  // each a meaning and a form
    for (auto& field : fields) field = {in.u32(), in.u32()};
    std::vector<Entry> entries(in.count());
    for (Entry& entry : entries) {
      for (const auto& [meaning, form] : fields) {
        // The others may be the whole text of a file, which is longer than any path.
        const bool is_wanted = meaning == kPath || form != index_of(dwarf::Form::LineStringOffset);
        const FormValue value = read_form(in, is_wanted ? form : index_of(dwarf::Form::Data4), sections_, 4);
        if (meaning == kPath) entry.path = value.text;
        if (meaning == kDirectory) entry.directory = value.number;
      }
    }
    return entries;
  }

  void read_older_entries(Cursor& in, std::string_view directory) {
    header_.directories = {{directory}};
    while (in.peek() != 0) header_.directories.push_back({read_c_string(in)});
    in.byte();
    header_.files = {{}};  // They count from 1.
    while (in.peek() != 0) {
      header_.files.push_back({read_c_string(in), in.u32()});
      in.signed_int(64);  // its time
      in.signed_int(64);  // its size
    }
  }

  void read_sequence(Cursor& in) {
    pending_.clear();
    Registers registers;
    while (!run_instruction(in, registers)) {
    }
    // A linker gives the functions that it drops the address 0, or one past all code.
    if (pending_.empty() || pending_.front().address == 0 || pending_.front().address >= code_.remaining())
      return;
    if (registers.address > code_.remaining()) fail("a sequence goes past the end of the code");
    const std::uint32_t first = size_of(rows_);
    pending_.push_back({.address = registers.address, .line = 0});
    for (const Registers& row : pending_) {
      if (row.address > registers.address || (&row != pending_.data() && row.address < (&row - 1)->address))
        fail("the addresses of a sequence go backwards");
      rows_.push_back({static_cast<std::uint32_t>(code_.offset() + row.address), position_of(row)});
    }
    sequences_.push_back({first, size_of(rows_)});
  }

  // Returns whether it ends the sequence.
  bool run_instruction(Cursor& in, Registers& registers) {
    using dwarf::LineOp;
    const auto advance = [&](std::uint64_t steps) { registers.address += steps * header_.address_step; };
    const std::uint8_t opcode = in.byte();
    if (opcode >= header_.opcode_base) {
      const int special = opcode - header_.opcode_base;
      advance(special / header_.line_range);
      registers.line += header_.line_base + special % header_.line_range;
      pending_.push_back(registers);
      return false;
    }
    switch (static_cast<LineOp>(opcode)) {
      case LineOp::Extended: {
        Cursor operands = in.part();
        const auto extended = static_cast<dwarf::ExtendedLineOp>(operands.byte());
        if (extended == dwarf::ExtendedLineOp::SetAddress)
          registers.address = read_fixed(operands, operands.remaining());
        return extended == dwarf::ExtendedLineOp::EndSequence;
      }
      case LineOp::Copy: pending_.push_back(registers); break;
      case LineOp::AdvancePc: advance(in.u32()); break;
      case LineOp::AdvanceLine: registers.line += static_cast<std::uint32_t>(in.signed_int(64)); break;
      case LineOp::SetFile: registers.file = in.u32(); break;
      case LineOp::SetColumn: registers.column = in.u32(); break;
      case LineOp::ConstAddPc: advance((UINT8_MAX - header_.opcode_base) / header_.line_range); break;
      case LineOp::FixedAdvancePc: registers.address += read_fixed(in, 2); break;
      default:
        for (auto left = static_cast<std::uint8_t>(header_.operand_counts[opcode - 1]); left > 0; --left)
          in.u32();
    }
    return false;
  }

  ir::Position position_of(const Registers& row) {
    if (row.line == 0 || row.line > ir::kMaxLineOrColumn) return ir::Position::None;
    if (row.file >= header_.files.size() || header_.files[row.file].path.empty())
      fail("a row is in file " + std::to_string(row.file) + ", which the table does not list");
    Entry& entry = header_.files[row.file];
    if (entry.file == kNone) entry.file = result_.positions.add_file(path_of(entry));
    return result_.positions.add({entry.file, row.line, row.column > ir::kMaxLineOrColumn ? 0 : row.column});
  }

  std::string path_of(const Entry& file) {
    const std::vector<Entry>& directories = header_.directories;
    if (file.directory >= directories.size())
      fail("the file " + quote(file.path) + " is in an unknown directory");
    const std::string_view own =
        file.directory == 0 ? "" : directories[static_cast<std::size_t>(file.directory)].path;
    std::string path = joined_path(directories[0].path, joined_path(own, file.path));
    constexpr std::size_t kMostPathBytes = 1U << 28;
    path_bytes_ += path.size();
    if (path_bytes_ > kMostPathBytes)
      fail("its paths take more than " + std::to_string(kMostPathBytes) + " bytes");
    return path;
  }

  const DebugSections& sections_;
  const DebugInfo& info_;
  const Cursor& code_;
  Header header_{};
  std::vector<Registers> pending_;  // the rows of the sequence at hand
  std::vector<ir::Mark> rows_;
  std::vector<Sequence> sequences_;
  std::size_t path_bytes_ = 0;
  ir::MarkedOffsets result_;
};

}  // namespace

ir::MarkedOffsets read_line_table(const DebugSections& sections, const DebugInfo& info, const Cursor& code) {
  return LineTableReader(sections, info, code).read();
}

}  // namespace reloop::wasm
