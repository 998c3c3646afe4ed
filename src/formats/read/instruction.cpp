// Reads an instruction's name and immediates, as WebAssembly's text format spells them.
#include <algorithm>
#include <bit>

#include "formats/literals.h"
#include "formats/read/line.h"
#include "formats/read/missing_features.h"
#include "formats/read/statics.h"
#include "ir/statics.h"

namespace reloop::formats {
namespace {

using ir::Immediate;
using ir::Op;

constexpr std::string_view kLikely = "likely=";

[[noreturn]] void fail_unknown_instruction(Json source, std::string_view word) {
  refuse_missing_instruction(source, word);
  if (word.find("\xc2\xa0") != std::string_view::npos) {
    source.fail(quote(word) + " holds a no-break space, which does not separate words", word);
  }
  if (word.find('=') != std::string_view::npos) {
    source.fail("the '=' in " + quote(word) + " must be a word by itself, with a space on each side", word);
  }
  std::vector<std::string_view> known;
  for (const ir::OpInfo& row : ir::all_ops()) {
    if (!row.is_structural) known.push_back(row.name);
  }
  source.fail("unknown instruction " + quote(word), word, nearest(word, known));
}

// The text from one word of a line to a later one.
std::string_view spanning(std::string_view first, std::string_view last) {
  return {&first.front(), static_cast<std::size_t>(&last.back() - &first.front() + 1)};
}

class InstructionParser {
 public:
  InstructionParser(Json source, Words words, const ModuleNames& names)
      : source_(source), name_(words[0]), rest_(words.subspan(1)), names_(names) {}

  ParsedInstruction parse() {
    const std::optional<Op> op = ir::find_op(name_);
    if (!op) fail_unknown_instruction(source_, name_);
    if (ir::info(*op).is_structural) {
      source_.fail(quote(name_) + " is not allowed in a line: terminators and variables do its job", name_);
    }
    operation_.op = *op;
    read_immediates(ir::info(*op));
    return {operation_, rest_, std::move(signature_), type_};
  }

 private:
  void read_immediates(const ir::OpInfo& row) {
    const Op op = operation_.op;
    if (ir::starts_with_type(op)) return type_immediates(row);
    switch (row.immediate) {
      case Immediate::I32:
      case Immediate::I64:
      case Immediate::F32:
      case Immediate::F64: operation_ = ir::Operation::of_bits(op, number(row.result)); break;
      case Immediate::V128: operation_ = ir::Operation::of_vector(op, vector()); break;
      case Immediate::Shuffle: operation_ = ir::Operation::of_vector(op, shuffle()); break;
      case Immediate::MemArg: memory_argument(row, 0); break;
      case Immediate::MemArgLane: memory_argument(row, 1); [[fallthrough]];
      case Immediate::Lane: operation_.set_lane(lane()); break;
      case Immediate::Memory:
      case Immediate::TwoMemories: memories(row); break;
      case Immediate::Function: set_indices(index(names_.functions)); break;
      case Immediate::Static: operation_ = parse_address(source_, take_symbol(), names_); break;
      case Immediate::Slot: stack_slot(); break;
      case Immediate::Tag: set_indices(index(names_.tags)); break;
      case Immediate::Global: set_indices(index(names_.globals)); break;
      case Immediate::Element: set_indices(index(names_.elements)); break;
      case Immediate::DataMemory: {
        const std::uint32_t memory = optional_index(names_.memories, row.arity + 1U);
        set_indices(index(names_.data), memory);
        break;
      }
      case Immediate::Data: set_indices(index(names_.data)); break;
      case Immediate::Table: set_indices(optional_index(names_.tables, table_arity())); break;
      case Immediate::TwoTables:
        if (rest_.size() > row.arity + 1U) {
          const std::uint32_t destination = index(names_.tables);
          set_indices(destination, index(names_.tables));
        }
        break;
      case Immediate::ElementTable: {
        const std::uint32_t table = optional_index(names_.tables, row.arity + 1U);
        set_indices(index(names_.elements), table);
        break;
      }
      case Immediate::Indirect:
        if (rest_.size() > 1 && !rest_[0].starts_with('(') && !is_likely_next())
          set_indices(0, index(names_.tables));
        likely_callees();
        signature();
        break;
      case Immediate::RefType: operation_.set_named_type(heap_type()); break;
      case Immediate::CastType:
        operation_.set_named_type(parse_type(source_, take_bracketed("a type"), names_));
        break;
      default:
        if (op == Op::Select) select_type();
    }
  }

  void memories(const ir::OpInfo& row) {
    const std::size_t words = rest_.size();
    const std::uint32_t first = optional_index(names_.memories, row.arity + 1U);
    const bool has_first = rest_.size() != words;
    const std::uint32_t last = optional_index(names_.memories, row.arity);
    set_indices(has_first ? first : last, row.immediate == Immediate::TwoMemories ? last : 0);
  }

  void type_immediates(const ir::OpInfo& row) {
    const std::uint32_t type = index(names_.types);
    std::uint32_t second = 0;
    switch (row.immediate) {
      case Immediate::Field: second = index(names_.fields[type]); break;
      case Immediate::TypeLength: second = integer(take("a length"), 32, false, "length"); break;
      case Immediate::TypeData: second = index(names_.data); break;
      case Immediate::TypeElement: second = index(names_.elements); break;
      case Immediate::TwoTypes: second = index(names_.types); break;
      default: break;
    }
    set_indices(names_.canonical(type), second);
  }

  // One word, or all from a '(' to the first that ends in a ')'.
  std::string_view take_bracketed(std::string_view what) {
    const std::string_view first = take(what);
    std::string_view last = first;
    while (first.starts_with('(') && !last.ends_with(')')) last = take("a ')'");
    return spanning(first, last);
  }

  // In the order of the binary format.
  void set_indices(std::uint32_t first, std::uint32_t second = 0) {
    operation_ = ir::Operation::of(operation_.op, first, second);
  }

  std::string_view take(std::string_view what) {
    if (rest_.empty()) source_.fail(std::string(name_) + " lacks " + std::string(what), name_);
    const std::string_view word = rest_[0];
    rest_ = rest_.subspan(1);
    return word;
  }

  std::uint32_t index(const Namespace& space) {
    return space.resolve(source_, take("its " + std::string(space.kind)));
  }

  // The first, unless there is a word besides the `following` ones.
  std::uint32_t optional_index(const Namespace& space, std::size_t following) {
    const bool is_given = rest_.size() > following && (&space != &names_.memories || is_digits(rest_[0]) ||
                                                       space.find(rest_[0]) != kNone);
    return is_given ? index(space) : 0;
  }

  [[nodiscard]] unsigned table_arity() const {
    const Op op = operation_.op;
    return op == Op::TableSize ? 0 : op == Op::TableGet ? 1 : op == Op::TableFill ? 3 : 2;
  }

  std::uint64_t number(ir::Type type) {
    const std::string_view word = take("a number");
    const std::optional<std::uint64_t> bits = parse_number(word, type);
    if (!bits) source_.fail(bad_number_cause(word, type), word);
    return *bits;
  }

  std::uint64_t integer(std::string_view word, unsigned width, bool is_signed, const char* what) const {
    const std::optional<Integer> number = parse_integer(word);
    const auto bits = number && (is_signed || !number->negative) ? number->bits(width) : std::nullopt;
    if (!bits) source_.fail(quote(word) + " is not a valid " + what, word);
    return *bits;
  }

  std::uint8_t lane() { return integer(take("a lane index"), 8, false, "lane index"); }

  ir::Vector shuffle() {
    ir::Vector lanes{};
    for (std::uint8_t& one : lanes) one = lane();
    return lanes;
  }

  ir::Vector vector() {
    constexpr std::array<std::string_view, 6> kShapes = {"i8x16", "i16x8", "i32x4",
                                                         "i64x2", "f32x4", "f64x2"};
    const std::string_view word = take("a shape such as i32x4");
    const auto shape =
        static_cast<unsigned>(std::find(kShapes.begin(), kShapes.end(), word) - kShapes.begin());
    if (shape == kShapes.size())
      source_.fail("unknown vector shape " + quote(word), word, nearest(word, kShapes));
    const unsigned width = 8U << (shape < 4 ? shape : shape - 2);
    ir::Vector bytes{};
    for (unsigned first = 0; first < bytes.size(); first += width / 8) {
      const std::uint64_t bits = shape < 4 ? integer(take("a number"), width, true, "value for this lane")
                                           : number(width == 32 ? ir::Type::F32 : ir::Type::F64);
      for (unsigned i = 0; i < width / 8; ++i) bytes[first + i] = static_cast<std::uint8_t>(bits >> 8 * i);
    }
    return bytes;
  }

  void memory_argument(const ir::OpInfo& row, unsigned lanes) {
    const auto is_setting = [](std::string_view word) {
      return word.find('=') != std::string_view::npos && !word.starts_with('"');
    };
    const std::uint32_t memory = optional_index(
        names_.memories, row.arity + lanes + std::count_if(rest_.begin(), rest_.end(), is_setting));
    std::optional<std::uint64_t> offset, align;
    while (!rest_.empty() && is_setting(rest_[0])) {
      const std::string_view word = take("");
      const std::string_view key = word.substr(0, word.find('='));
      std::optional<std::uint64_t>& setting = key == "offset" ? offset : align;
      if (key != "offset" && key != "align")
        source_.fail("expected offset=N or align=N, not " + quote(word), word);
      if (setting) source_.fail(quote(key) + " is given twice", word);
      setting = integer(word.substr(key.size() + 1), 64, false, key == "offset" ? "offset" : "alignment");
      if (key == "align" && std::popcount(*align) != 1)
        source_.fail(quote(word) + " is not a power of two", word);
    }
    const auto power = static_cast<std::uint8_t>(std::countr_zero(align.value_or(row.width)));
    operation_ = ir::Operation::of_access(operation_.op, {memory, offset.value_or(0), power});
  }

  // A name in quotes may have spaces in it, and `+N` after it.
  std::string_view take_symbol() {
    const std::string_view first = take("a static or a function");
    if (!first.starts_with('"') || rest_.empty()) return first;
    return spanning(first, std::exchange(rest_, {}).back());
  }

  void stack_slot() {
    constexpr std::string_view kAlign = "align=";
    const auto size = static_cast<std::uint32_t>(integer(take("a size"), 32, false, "size"));
    const bool has_align = !rest_.empty() && rest_[0].starts_with(kAlign);
    set_indices(size, has_align ? integer(take("").substr(kAlign.size()), 32, false, "alignment")
                                : ir::natural_alignment(size));
  }

  void likely_callees() {
    for (std::uint32_t i = 0; i < ir::Operation::kMostLikelyCallees && is_likely_next(); ++i)
      operation_.add_likely_callee(names_.functions.resolve(source_, take("").substr(kLikely.size())));
    if (is_likely_next()) source_.fail("a call has at most two likely targets", rest_[0]);
  }

  [[nodiscard]] bool is_likely_next() const { return !rest_.empty() && rest_[0].starts_with(kLikely); }

  ir::Type heap_type() {
    const std::string_view word = take("a heap type, such as 'func', 'extern' or 'none'");
    const std::optional<ir::Type> type = ir::find_type(word);
    return type && ir::is_reference(*type) ? *type : parse_heap_type(source_, word, names_);
  }

  // Takes one `(param TYPE...)`, `(result TYPE...)` or `(type NAME)` off `text`, which ends in a ')'.
  void signature_part(std::string_view& text) {
    std::size_t close = 0;
    for (int depth = 0; close + 1 < text.size(); ++close) {
      depth += text[close] == '(' ? 1 : text[close] == ')' ? -1 : 0;
      if (text[close] == ')' && depth <= 0) break;
    }
    std::string_view inside = text.substr(1, close - 1);
    const std::string_view keyword = text[0] == '(' ? take_type(inside) : "";
    if (keyword == "type") {
      type_ = names_.types.resolve(source_, inside);
    } else if (keyword == "param" || keyword == "result") {
      std::vector<ir::Type>& types = keyword == "param" ? signature_.params : signature_.results;
      while (!inside.empty()) types.push_back(parse_type(source_, take_type(inside), names_));
    } else {
      source_.fail("expected (param ...) or (result ...), or else (type NAME)", text.substr(0, close + 1));
    }
    text.remove_prefix(std::min(text.find_first_not_of(" ,\t\r\n", close + 1), text.size()));
  }

  void signature() {
    if (rest_.empty() || !rest_[0].starts_with('(')) return;
    std::size_t count = rest_.size();
    while (count > 0 && !rest_[count - 1].ends_with(')')) --count;
    if (count == 0) source_.fail("this '(' has no ')'", rest_[0]);
    // The words lie in one line, which for the builder is in no document.
    const char* const start = &rest_[0].front();
    std::string_view text(start, &rest_[count - 1].back() - start + 1);
    rest_ = rest_.subspan(count);
    while (!text.empty()) signature_part(text);
    if (type_ != kNone && (signature_ != ir::Signature{} || operation_.op == Op::Select))
      source_.fail("(type NAME) stands alone, in an indirect call", name_);
  }

  void select_type() {
    signature();
    if (signature_ == ir::Signature{}) return;
    if (!signature_.params.empty() || signature_.results.size() != 1)
      source_.fail("select has one result", name_);
    operation_ = ir::Operation::of_type(Op::SelectTyped, signature_.results[0]);
  }

  Json source_;
  std::string_view name_;
  Words rest_;
  const ModuleNames& names_;
  ir::Operation operation_;
  ir::Signature signature_;
  std::uint32_t type_ = kNone;
};

}  // namespace

ParsedInstruction parse_instruction(Json source, Words words, const ModuleNames& names) {
  return InstructionParser(source, words, names).parse();
}

}  // namespace reloop::formats
