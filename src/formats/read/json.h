// A parsed JSON text, as a flat list of eight-byte nodes that point into the text. Numbers keep their
// spelling, objects keep their repeated keys, and every value knows where it stands.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/failure.h"

namespace reloop::formats {

enum class JsonKind : std::uint8_t { Null, Boolean, Number, String, Array, Object };

class Json;

class JsonDocument {
 public:
  // `source` must outlive the document. Throws a Failure with the offset of a mistake.
  JsonDocument(std::string_view source, std::uint32_t max_depth);
  JsonDocument(const JsonDocument&) = delete;
  JsonDocument& operator=(const JsonDocument&) = delete;

  [[nodiscard]] Json root() const;

 private:
  friend class Json;
  class Builder;

  // In preorder; a member is its key's node and then its value's.
  struct Node {
    std::uint32_t offset;
    std::uint32_t kind : 3;
    std::uint32_t is_escaped : 1;
    std::uint32_t extent : 28;  // of a container, its nodes; of an escaped string, its number; else its bytes
  };

  std::string_view source_;
  std::vector<Node> nodes_;
  std::string unescaped_;
  std::vector<std::uint32_t> unescaped_starts_{0};
};

// A value in a document, or none. The accessors that name a type throw a Failure for any other.
class Json {
 public:
  // Walks the items of an array, or the keys of an object.
  class Children {
   public:
    Children(const JsonDocument* document, std::uint32_t at, std::uint32_t end, bool keyed)
        : document_(document), at_(at), end_(end), keyed_(keyed) {}
    [[nodiscard]] Children begin() const { return *this; }
    [[nodiscard]] static int end() { return 0; }
    bool operator!=(int) const { return at_ != end_; }
    Json operator*() const { return {document_, at_}; }
    void operator++() { at_ = Json(document_, at_ + (keyed_ ? 1 : 0)).end(); }
    [[nodiscard]] std::uint32_t count() const;

   private:
    const JsonDocument* document_;
    std::uint32_t at_;
    std::uint32_t end_;
    bool keyed_;
  };

  Json() = default;
  Json(const JsonDocument* document, std::uint32_t node) : document_(document), node_(node) {}

  explicit operator bool() const { return document_ != nullptr; }
  [[nodiscard]] bool is(JsonKind kind) const { return *this && node().kind == static_cast<unsigned>(kind); }
  [[nodiscard]] bool is_container() const { return is(JsonKind::Array) || is(JsonKind::Object); }

  // A string's content, or another scalar's spelling.
  [[nodiscard]] std::string_view text() const {
    const JsonDocument::Node& own = node();
    if (!own.is_escaped) return {document_->source_.data() + own.offset, own.extent};
    const std::uint32_t* start = &document_->unescaped_starts_[own.extent];
    return {document_->unescaped_.data() + start[0], start[1] - start[0]};
  }

  [[nodiscard]] std::string_view string() const { return expect(JsonKind::String).text(); }
  // The text of a string or a number.
  [[nodiscard]] std::string_view word() const {
    if (!is(JsonKind::Number) && !is(JsonKind::String)) fail_kind("a string or a number");
    return text();
  }
  // False for none.
  [[nodiscard]] bool boolean() const { return *this && expect(JsonKind::Boolean).text() == "true"; }
  [[nodiscard]] std::uint32_t count() const;

  // Both are empty for none.
  [[nodiscard]] Children items() const { return children(JsonKind::Array); }
  [[nodiscard]] Children keys() const { return children(JsonKind::Object); }
  // Of a key.
  [[nodiscard]] Json value() const { return {document_, node_ + 1}; }
  // None, unless this is an object with that key.
  [[nodiscard]] Json find(std::string_view key) const;

  // Whether any string in it, however deep, has `part` in it.
  [[nodiscard]] bool holds_text(std::string_view part) const;

  // Where it stands in the text.
  [[nodiscard]] std::uint32_t offset() const { return node().offset; }

  // A mistake in this value; with `word`, in that part of its text.
  [[noreturn]] void fail(std::string cause, std::string_view word = {},
                         std::string_view suggestion = {}) const;

 private:
  [[nodiscard]] const JsonDocument::Node& node() const { return document_->nodes_[node_]; }
  [[nodiscard]] std::uint32_t end() const { return node_ + (is_container() ? node().extent : 1); }
  [[nodiscard]] const Json& expect(JsonKind kind) const {
    if (!is(kind)) fail_kind(kind);
    return *this;
  }
  [[nodiscard]] Children children(JsonKind kind) const {
    if (!*this) return {nullptr, 0, 0, false};
    return {document_, node_ + 1, expect(kind).end(), kind == JsonKind::Object};
  }
  [[noreturn]] void fail_kind(JsonKind expected) const;
  [[noreturn]] void fail_kind(const char* expected) const;

  const JsonDocument* document_ = nullptr;
  std::uint32_t node_ = 0;
};

inline Json JsonDocument::root() const { return {this, 0}; }

// Gives the errors that have an offset their line, column and text.
void place_errors(std::string_view source, std::vector<Error>& errors);

}  // namespace reloop::formats
