#include "support/failure.h"

#include "support/bits.h"

namespace reloop {

void fail(std::string cause) { throw Failure(Error{.cause = std::move(cause)}); }

std::vector<Error> mistakes_of(Task work) {
  try {
    work();
    return {};
  } catch (Failure& failure) {
    return std::move(failure.errors);
  }
}

std::vector<Error> errors_of(Task work) {
  std::vector<Error> errors;
  if (std::optional<Error> error = catch_failure([&] { errors = mistakes_of(work); }))
    return {std::move(*error)};
  return errors;
}

std::optional<Error> catch_failure(Task work) {
  try {
    work();
    return std::nullopt;
  } catch (Failure& failure) {
    return std::move(failure.errors.front());
  } catch (const std::bad_alloc&) {
    return Error{.cause = "out of memory"};
  }
}

void in_function(const std::string& function, Task work) {
  amend_mistakes(work, [&](Error& mistake) {
    if (!mistake.function) mistake.function = function;
  });
}

std::string quote(std::string_view text) {
  constexpr std::size_t kLongest = 200;
  std::string quoted = "'";
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    const bool starts_character = (byte & 0xc0) != 0x80;
    if (quoted.size() > kLongest && starts_character) return quoted + "...'";
    if (byte < 0x20 || byte == 0x7f) {
      quoted += "\\x" + hex_digits(byte);
    } else {
      quoted += character;
    }
  }
  return quoted + "'";
}

std::string Error::message() const {
  std::string place;
  const auto add = [&](const std::string& part) { place += (place.empty() ? "" : ", ") + part; };
  if (line != 0) add("line " + std::to_string(line) + ", column " + std::to_string(column));
  if (function) add("function " + quote(*function));
  if (block) add("block " + quote(*block));
  if (offset && line == 0) add("byte offset " + std::to_string(*offset));
  std::string whole = place.empty() ? cause : place + ": " + cause;
  if (!suggestion.empty()) whole += "; did you mean " + quote(suggestion) + "?";
  return whole;
}

}  // namespace reloop
