// Inside the library a mistake travels as an exception. Each public entry point turns it into an Error value.
#pragma once

#include <exception>
#include <new>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "reloop/error.h"

namespace reloop {

class Failure : public std::exception {
 public:
  explicit Failure(Error error) : errors{std::move(error)} {}
  explicit Failure(std::vector<Error> all) : errors(std::move(all)) {}
  [[nodiscard]] const char* what() const noexcept override { return errors.front().cause.c_str(); }

  std::vector<Error> errors;  // never empty
};

[[noreturn]] void fail(std::string cause);

// `text` between single quotes, with control characters escaped and a very long text cut short.
std::string quote(std::string_view text);

// Runs `work`, and returns the first mistake that it throws.
template <class Work>
std::optional<Error> catch_failure(Work&& work) {
  try {
    std::forward<Work>(work)();
    return std::nullopt;
  } catch (Failure& failure) {
    return std::move(failure.errors.front());
  } catch (const std::bad_alloc&) {
    return Error{.cause = "out of memory"};
  }
}

// Runs `work`, and names `function` in the mistakes that it throws.
template <class Work>
decltype(auto) in_function(const std::string& function, Work&& work) {
  try {
    return std::forward<Work>(work)();
  } catch (Failure& failure) {
    for (Error& error : failure.errors) {
      if (!error.function) error.function = function;
    }
    throw;
  }
}

}  // namespace reloop
