#include "formats/read/json.h"

#include <algorithm>
#include <array>
#include <functional>

#include "formats/literals.h"

namespace reloop::formats {
namespace {

constexpr std::array kKindNames = {"null", "true or false", "a number", "a string", "a list", "an object"};

bool continues_character(char byte) { return (byte & 0xc0) == 0x80; }

}  // namespace

std::uint32_t Json::Children::count() const {
  std::uint32_t count = 0;
  for (Children child = *this; child != end(); ++child) ++count;
  return count;
}

std::uint32_t Json::count() const {
  const std::optional<Integer> number = parse_integer(expect(JsonKind::Number).text());
  if (!number || (number->negative && number->magnitude != 0) || number->magnitude > UINT32_MAX) {
    fail("expected an integer from 0 to 4294967295, not " + quote(text()), text());
  }
  return static_cast<std::uint32_t>(number->magnitude);
}

Json Json::find(std::string_view key) const {
  if (!is(JsonKind::Object)) return {};
  for (const Json own : keys()) {
    if (own.text() == key) return own.value();
  }
  return {};
}

bool Json::holds_text(std::string_view part) const {
  for (std::uint32_t at = node_; *this && at < end(); ++at) {
    const Json inner(document_, at);
    if (inner.is(JsonKind::String) && inner.text().find(part) != std::string_view::npos) return true;
  }
  return false;
}

void Json::fail(std::string cause, std::string_view word, std::string_view suggestion) const {
  Error error{.cause = std::move(cause), .word = std::string(word), .suggestion = std::string(suggestion)};
  if (*this) {  // the builder's instructions stand in no document
    const std::string_view source = document_->source_;
    const bool in_source = !word.empty() && std::greater_equal<>()(word.data(), source.data()) &&
                           std::less<>()(word.data(), source.data() + source.size());
    error.offset = in_source ? static_cast<std::uint64_t>(word.data() - source.data()) : node().offset;
  }
  throw Failure(std::move(error));
}

void Json::fail_kind(JsonKind expected) const { fail_kind(kKindNames[static_cast<unsigned>(expected)]); }

void Json::fail_kind(const char* expected) const {
  const std::string wanted = std::string("expected ") + expected;
  // A string's node starts after its opening quote.
  const bool has_key = node_ > 0 && document_->source_[document_->source_.find_last_not_of(
                                        " \t\r\n", node().offset - (is(JsonKind::String) ? 2 : 1))] == ':';
  const std::string place = has_key ? " for " + quote(Json(document_, node_ - 1).text()) : "";
  if (is_container()) fail(wanted + place + ", not " + kKindNames[node().kind]);
  fail(wanted + place + ", not " +
           (is(JsonKind::String) ? "the string " + quote(text()) : std::string(text())),
       text());
}

void place_errors(std::string_view source, std::vector<Error>& errors) {
  constexpr std::size_t kContext = 70;  // bytes to show on each side, of a long line
  for (Error& error : errors) {
    if (!error.offset || error.line != 0) continue;
    const auto at = static_cast<std::size_t>(std::min<std::uint64_t>(*error.offset, source.size()));
    const std::string_view before = source.substr(0, at);
    std::size_t start = before.rfind('\n') + 1;
    if (start == 0 && before.starts_with("\xef\xbb\xbf")) start = 3;
    std::size_t end = std::min(source.find_first_of("\r\n", at), source.size());
    error.line = 1 + std::count(before.begin(), before.end(), '\n');
    error.column = 1 + at - start - std::count_if(before.begin() + start, before.end(), continues_character);
    if (end - start > 2 * kContext) {
      start = std::max(start + kContext, at) - kContext;
      end = std::min(end, at + kContext);
      while (start < at && continues_character(source[start])) ++start;
      while (end > at && end < source.size() && continues_character(source[end])) --end;
    }
    error.text = source.substr(start, end - start);
    error.text_column = 1 + at - start;
  }
}

}  // namespace reloop::formats
