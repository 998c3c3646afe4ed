// Fills a JsonDocument from the events of nlohmann's SAX parser.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "formats/read/json.h"
#include "support/table.h"
#include "support/tuning.h"

namespace reloop::formats {
namespace {

[[noreturn, gnu::noinline]] void fail_at(std::size_t offset, std::string cause) {
  throw Failure(Error{.cause = std::move(cause), .offset = offset});
}

// The cause of the mistakes that people make most, from the text at which parsing stopped. Else empty.
std::string_view usual_syntax_cause(std::string_view before, std::string_view rest, bool is_nested) {
  const std::size_t last = before.find_last_not_of(" \t\r\n");
  const bool is_start = last == std::string_view::npos;
  if (rest.empty())
    return is_start ? "the input is empty" : "the JSON ends too early; the file may be cut short";
  if (is_start && (rest[0] == '(' || rest.starts_with(";;"))) {
    return "this looks like WebAssembly's text format; give CFG JSON, or assemble it to a .wasm first";
  }
  if (rest.starts_with("//") || rest.starts_with("/*") || rest[0] == '#') {
    return "JSON has no comments; use a \"comment\" key";
  }
  if (!is_start && before[last] == ',' && (rest[0] == ']' || rest[0] == '}')) {
    return "JSON allows no trailing comma before a closing bracket";
  }
  if (rest.starts_with("```")) return "this is a Markdown code fence; keep only the JSON inside it";
  if (rest[0] == '\'' || rest.starts_with("\xe2\x80\x9c")) return "JSON strings need straight double quotes";
  if (rest.starts_with("NaN") || rest.starts_with("Infinity") || rest.starts_with("-Infinity")) {
    return R"(JSON has no NaN or Infinity; write the string "+nan", "+inf" or "-inf")";
  }
  if (rest.starts_with("True") || rest.starts_with("False"))
    return "JSON writes true and false in lower case";
  if (is_start) return {};
  if (before[last] == '0' && (rest[0] | 0x20) == 'x')
    return "JSON has no hexadecimal numbers; put this one in double quotes";
  if (rest.starts_with("\xc2\xa0")) return "this is a no-break space, and JSON allows only ordinary ones";
  const bool follows_value = std::string_view("{[,:").find(before[last]) == std::string_view::npos;
  if (follows_value && (rest[0] == '"' || rest[0] == '{') && is_nested)
    return "a comma or a colon is missing before this";
  if (!follows_value && (rest[0] | 0x20) >= 'a' && (rest[0] | 0x20) <= 'z')
    return "a key or a string needs double quotes";
  return {};
}

// The parser's own words, without its code, position and echo of the input.
std::string parser_cause(std::string_view message) {
  const std::size_t dash = message.find(" - ");
  message.remove_prefix(dash != std::string_view::npos ? dash + 3 : message.find("] ") + 2);
  constexpr std::size_t kLongest = 200;
  return "malformed JSON: " + std::string(message.substr(0, std::min(message.find("; last read"), kLongest)));
}

// Every node but the root follows a comma, a colon or an opening bracket. A compiler makes vector code of a
// loop of a fixed length.
std::size_t most_nodes(std::string_view source) {
  constexpr std::size_t kChunk = 128;
  std::size_t count = 1;
  for (; source.size() >= kChunk; source.remove_prefix(kChunk)) {
    std::uint8_t in_chunk = 0;
    for (std::size_t i = 0; i < kChunk; ++i) {
      const char c = source[i];
      in_chunk += (c == ',' ? 1 : 0) + (c == ':' ? 1 : 0) + (c == '[' ? 1 : 0) + (c == '{' ? 1 : 0);
    }
    count += in_chunk;
  }
  return count + source.size();
}

}  // namespace

// The parser reports no positions, so this follows it through the text, token by token.
class JsonDocument::Builder {
 public:
  Builder(JsonDocument& document, std::uint32_t max_depth)
      : document_(document), source_(document.source_), max_depth_(max_depth) {
    if (source_.starts_with("\xef\xbb\xbf")) first_ = at_ = 3;
  }

  bool null() { return token(JsonKind::Null, 4); }
  bool boolean(bool value) { return token(JsonKind::Boolean, value ? 4 : 5); }
  bool number_integer(std::int64_t) { return integer(); }
  bool number_unsigned(std::uint64_t) { return integer(); }
  bool number_float(double, const std::string& spelling) { return token(JsonKind::Number, spelling.size()); }
  bool key(const std::string& text) { return string(text); }
  static bool binary(const nlohmann::json::binary_t&) { return false; }
  bool start_object(std::size_t) { return open(JsonKind::Object); }
  bool start_array(std::size_t) { return open(JsonKind::Array); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool string(const std::string& text) {
    const std::size_t start = skip_separators() + 1;
    // Only strings hold backslashes, and the first escape in one starts before its text would end.
    const bool is_escaped = next_backslash_ < start + text.size();
    at_ = is_escaped ? skip_escaped(start) : start + text.size() + 1;
    add(JsonKind::String, start, is_escaped ? document_.unescaped_starts_.size() - 1 : text.size(),
        is_escaped);
    if (is_escaped) document_.unescaped_starts_.push_back(size_of(document_.unescaped_.append(text)));
    return true;
  }

  [[gnu::noinline]] bool parse_error(std::size_t position, const std::string&, const std::exception& error) {
    const std::size_t token = skip_separators();
    const bool ran_out = position > source_.size();
    const bool in_string = token < source_.size() && source_[token] == '"' &&
                           std::string_view(error.what()).find("invalid string") != std::string_view::npos;
    const std::size_t at = in_string ? std::min(position - 1, source_.size()) : token;
    const std::string_view usual =
        usual_syntax_cause(source_.substr(first_, at - first_), source_.substr(at), !open_.empty());
    fail_at(at, usual.empty() || (in_string && !ran_out) ? parser_cause(error.what()) : std::string(usual));
  }

  // The parser takes a zero byte for the end.
  void finish() {
    if (skip_separators() != source_.size()) fail_at(at_, "malformed JSON: a zero byte follows the document");
  }

 private:
  std::size_t skip_separators() {
    const auto separates = [](char c) {
      return c == ',' || c == ':' || c == ' ' || c == '\n' || c == '\r' || c == '\t';
    };
    while (at_ < source_.size() && separates(source_[at_])) ++at_;
    return at_;
  }

  // Returns where a string ends, after its closing quote.
  [[gnu::noinline]] std::size_t skip_escaped(std::size_t at) {
    while (source_[at] != '"') at += source_[at] == '\\' ? 2 : 1;
    next_backslash_ = source_.find('\\', at);
    return at + 1;
  }

  void add(JsonKind kind, std::size_t offset, std::size_t extent, bool is_escaped = false) {
    constexpr std::size_t kMaxExtent = (1U << 28) - 1;
    if (extent > kMaxExtent || document_.nodes_.size() == kMaxExtent) {
      fail_at(offset, "a document may hold 268435455 values, and a string as many bytes");
    }
    document_.nodes_.push_back({static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(kind),
                                is_escaped ? 1U : 0U, static_cast<std::uint32_t>(extent)});
  }

  bool token(JsonKind kind, std::size_t size) {
    add(kind, skip_separators(), size);
    at_ += size;
    return true;
  }

  bool integer() {
    std::size_t end = skip_separators() + 1;
    while (end < source_.size() && source_[end] >= '0' && source_[end] <= '9') ++end;
    return token(JsonKind::Number, end - at_);
  }

  bool open(JsonKind kind) {
    if (open_.size() == max_depth_) {
      fail_at(skip_separators(), "the JSON is nested deeper than the limit of " + std::to_string(max_depth_) +
                                     " levels; raise it with --max-depth");
    }
    open_.push_back(size_of(document_.nodes_));
    return token(kind, 1);
  }

  bool close() {
    at_ = skip_separators() + 1;
    document_.nodes_[open_.back()].extent = size_of(document_.nodes_) - open_.back();
    open_.pop_back();
    return true;
  }

  JsonDocument& document_;
  std::string_view source_;
  std::uint32_t max_depth_;
  std::size_t first_ = 0;
  std::size_t at_ = 0;
  std::size_t next_backslash_ = source_.find('\\');
  std::vector<std::uint32_t> open_;
};

// g++ would take minutes to flatten the parser, so CMakeLists.txt raises its limits for this file instead.
#ifdef __clang__
RELOOP_FLATTEN
#endif
JsonDocument::JsonDocument(std::string_view source, std::uint32_t max_depth) : source_(source) {
  if (source.starts_with("\xff\xfe") || source.starts_with("\xfe\xff") ||
      (source.size() > 1 && (source[0] == 0) != (source[1] == 0) && source.size() % 2 == 0)) {
    reloop::fail("the input looks like UTF-16; save it as UTF-8");
  }
  // Growing the list instead would triple its memory for a while.
  nodes_.reserve(std::min(most_nodes(source), 1 + source.size() / 3));
  // With a type that no other file can name, the compiler sees that this is the only call of sax_parse, and
  // leaves out its readers of binary formats, which are twice as large as the one of JSON.
  struct LocalBuilder : Builder {
    using Builder::Builder;
  };
  LocalBuilder builder(*this, max_depth);
  nlohmann::json::sax_parse(source.data(), source.data() + source.size(), &builder);
  builder.finish();
}

}  // namespace reloop::formats
