// Inside the library a mistake travels as an exception. Each public entry point turns it into an Error value.
//
// What goes into the npm package catches only through the functions here, as most of it is compiled without
// landing pads: see cmake/Emscripten.cmake.
#pragma once

#include <exception>
#include <new>
#include <optional>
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

// A reference to a lambda without parameters.
class Task {
 public:
  template <class Work>
  Task(const Work& work) : work_(&work), call_([](const void* own) { (*static_cast<const Work*>(own))(); }) {}
  void operator()() const { call_(work_); }

 private:
  const void* work_;
  void (*call_)(const void*);
};

// Runs `work`, and returns the mistakes that it throws.
std::vector<Error> mistakes_of(Task work);

// The same for an entry point, where running out of memory is an error too.
std::vector<Error> errors_of(Task work);

// The first of those, for which it needs no memory.
std::optional<Error> catch_failure(Task work);

// Runs `work`, and lets `amend` change each mistake that it throws.
template <class Amend>
void amend_mistakes(Task work, const Amend& amend) {
  std::vector<Error> mistakes = mistakes_of(work);
  if (mistakes.empty()) return;
  for (Error& mistake : mistakes) amend(mistake);
  throw Failure(std::move(mistakes));
}

// Runs `work`, and names `function` in the mistakes that it throws.
void in_function(const std::string& function, Task work);

}  // namespace reloop
