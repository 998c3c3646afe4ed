#include "formats/read/source_map_reader.h"

#include <algorithm>
#include <array>

#include "formats/json_text.h"
#include "formats/read/fields.h"
#include "support/table.h"

namespace reloop::formats {
namespace {

class SourceMapReader {
 public:
  explicit SourceMapReader(std::size_t module_bytes) : module_bytes_(module_bytes) {}

  // Other tools add keys of their own, so an unknown one is no mistake.
  ir::MarkedOffsets read(Json map) {
    if (!map.is(JsonKind::Object)) map.fail("a source map is an object");
    const Json version = required(map.find("version"), map, "a source map", "version");
    if (version.text() != "3")
      version.fail("reloop reads source maps of version 3, not " + quote(version.text()));
    if (const Json sections = map.find("sections"))
      sections.fail("reloop does not read source maps with 'sections'");
    read_sources(map);
    for (const Json name : optional(map, "names").items())
      result_.positions.names.emplace_back(name.string());
    mappings_ = required(map.find("mappings"), map, "a source map", "mappings");
    read_mappings();
    const auto by_offset = [](ir::Mark a, ir::Mark b) { return a.offset < b.offset; };
    std::vector<ir::Mark>& marks = result_.marks;
    if (!std::is_sorted(marks.begin(), marks.end(), by_offset))
      std::stable_sort(marks.begin(), marks.end(), by_offset);
    return std::move(result_);
  }

 private:
  enum Field : std::uint8_t { kOffset, kSource, kLine, kColumn, kName, kFields };

  static Json optional(Json map, std::string_view key) {
    const Json value = map.find(key);
    return value.is(JsonKind::Null) ? Json() : value;
  }

  void read_sources(Json map) {
    const Json given_root = optional(map, "sourceRoot");
    std::string root(given_root ? given_root.string() : "");
    if (!root.empty() && !root.ends_with('/')) root += '/';
    for (const Json source : required(map.find("sources"), map, "a source map", "sources").items()) {
      const bool is_unknown = source.is(JsonKind::Null) || source.string().empty();
      const std::string path =
          is_unknown ? "<unknown " + std::to_string(files_.size()) + ">" : root + std::string(source.text());
      if (path.find('\0') != std::string::npos) source.fail("the name of a file cannot hold a zero byte");
      files_.push_back(result_.positions.add_file(path));
    }
    std::size_t source = 0;
    for (const Json content : optional(map, "sourcesContent").items()) {
      if (source < files_.size() && !content.is(JsonKind::Null))
        result_.positions.file(files_[source]).content = content.string();
      ++source;
    }
    for (const std::string_view key : {"ignoreList", "x_google_ignoreList"}) {
      for (const Json ignored : optional(map, key).items()) {
        if (ignored.count() < files_.size())
          result_.positions.file(files_[ignored.count()]).is_ignored = true;
      }
    }
  }

  void read_mappings() {
    std::string_view rest = mappings_.string();
    rest = rest.substr(0, rest.find_last_not_of(';') + 1);
    if (rest.find(';') != std::string_view::npos)
      mappings_.fail("the 'mappings' have several lines, as those of JavaScript do; a module is one line");
    while (!rest.empty()) {
      segment_ = rest.substr(0, rest.find(','));
      rest.remove_prefix(std::min(segment_.size() + 1, rest.size()));
      if (!segment_.empty()) read_segment();
    }
  }

  [[noreturn]] void reject(const std::string& cause) const {
    mappings_.fail("segment " + std::to_string(result_.marks.size() + 1) + " of the 'mappings', " +
                   quote(segment_) + ", " + cause);
  }

  // Each number is the difference from the last one of its field.
  void read_segment() {
    std::size_t count = 0;
    for (std::string_view digits = segment_; !digits.empty(); ++count) {
      if (count == kFields) reject("has more than 5 numbers");
      values_[count] += take_number(digits);
      if (values_[count] < 0 || values_[count] >= ir::kMaxLineOrColumn)
        reject("has a number that is out of range");
    }
    if (count == 2 || count == 3) reject("has " + std::to_string(count) + " numbers, and not 1, 4 or 5");
    const auto value = [&](Field field) { return static_cast<std::uint32_t>(values_[field]); };
    if (value(kOffset) > module_bytes_)
      reject("lies past the end of the module; is this the map of another one?");
    if (count > kSource && value(kSource) >= files_.size())
      reject("names a source that the map does not list");
    if (count > kName && value(kName) >= result_.positions.names.size())
      reject("has a name that the map does not list");
    ir::Position position = ir::Position::None;
    if (count > 1) {
      position = result_.positions.add({files_[value(kSource)], value(kLine) + 1, value(kColumn) + 1,
                                        count > kName ? value(kName) : kNone});
    }
    result_.marks.push_back({value(kOffset), position});
  }

  // Five bits to a digit, the lowest first, of which the very lowest is the sign.
  std::int64_t take_number(std::string_view& digits) const {
    std::int64_t bits = 0;
    for (unsigned shift = 0; shift < 35 && !digits.empty(); shift += 5) {
      const std::uint8_t digit = kBase64Values[static_cast<unsigned char>(digits.front())];
      if (digit == kNotBase64) reject("is not base64");
      digits.remove_prefix(1);
      bits |= static_cast<std::int64_t>(digit & 31) << shift;
      if (digit < 32) return (bits & 1) != 0 ? -(bits >> 1) : bits >> 1;
    }
    reject("has a number that does not end");
  }

  std::size_t module_bytes_;
  Json mappings_;
  std::string_view segment_;
  std::array<std::int64_t, kFields> values_{};
  std::vector<std::uint32_t> files_;  // for each of the map's sources
  ir::MarkedOffsets result_;
};

}  // namespace

ir::MarkedOffsets read_source_map(std::string_view text, std::size_t module_bytes) {
  constexpr std::uint32_t kMaxDepth = 64;
  // A server may put this line first, so that no page can run the map as a script.
  if (text.starts_with(")]}'")) text.remove_prefix(std::min(text.find('\n'), text.size()));
  ir::MarkedOffsets result;
  std::vector<Error> errors = mistakes_of([&] {
    const JsonDocument json(text, kMaxDepth);
    result = SourceMapReader(module_bytes).read(json.root());
  });
  if (errors.empty()) return result;
  place_errors(text, errors);
  fail("in the source map, " + errors.front().message());
}

}  // namespace reloop::formats
