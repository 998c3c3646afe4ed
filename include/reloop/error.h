// Errors are values: no function of the public interface throws, prints, aborts or exits on bad input.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace reloop {

/// A mistake, with as much of its place as is known. Unknown parts are empty.
struct Error {
  std::string cause;
  std::optional<std::string> function;
  std::optional<std::string> block;
  std::string word;                     ///< The offending word.
  std::string suggestion;               ///< What `word` was probably meant to be.
  std::string text;                     ///< The line of code or of JSON that holds the mistake.
  std::uint32_t text_column = 0;        ///< The mistake's byte in `text`, from 1.
  std::uint32_t line = 0;               ///< In the input file, from 1.
  std::uint32_t column = 0;             ///< In the input file, from 1.
  std::optional<std::uint64_t> offset;  ///< The byte in the input file, from 0.

  /// The place, the cause and the suggestion, on one line.
  [[nodiscard]] std::string message() const;
};

/// A value, or the error that prevented it.
template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)) {}
  Result(Error error) : error_(std::move(error)) {}

  explicit operator bool() const { return !error_; }

  /// The value; an empty one after an error.
  T& operator*() { return value_; }
  const T& operator*() const { return value_; }
  T* operator->() { return &value_; }
  const T* operator->() const { return &value_; }

  /// The error; an empty one after success.
  [[nodiscard]] Error error() const { return error_.value_or(Error{}); }

 private:
  T value_{};
  std::optional<Error> error_;
};

}  // namespace reloop
