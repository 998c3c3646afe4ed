// From C's arguments to C++'s, and from errors to messages.
#pragma once

#include <cstring>
#include <type_traits>

#include "reloop/engine.h"
#include "reloop/reloop.h"
#include "support/failure.h"

namespace reloop::capi {

// C lets an enum hold any integer, which C++ must not read as the enum.
template <class Enum>
std::underlying_type_t<Enum> number_in(const Enum& value) {
  std::underlying_type_t<Enum> number = 0;
  std::memcpy(&number, &value, sizeof number);
  return number;
}

// Throws Failure past `last`.
template <class To, class From>
To checked_enum(const From& value, From last, const char* what) {
  const auto number = number_in(value);
  if (static_cast<unsigned>(number) > static_cast<unsigned>(last)) {
    fail("unknown " + std::string(what) + " " + std::to_string(number));
  }
  return static_cast<To>(number);
}

inline std::string_view text_of(const char* text) { return text != nullptr ? text : ""; }

// Throws Failure if there should be items and there is no array.
template <class Item>
std::span<const Item> array_of(const Item* items, std::size_t count) {
  if (items == nullptr && count != 0) fail("an array is NULL, but its count is " + std::to_string(count));
  return {items, count};
}

template <class Item, class Convert>
auto convert_each(const Item* items, std::size_t count, const Convert& convert) {
  std::vector<decltype(convert(*items))> converted;
  for (const Item& item : array_of(items, count)) converted.push_back(convert(item));
  return converted;
}

EngineOptions engine_options(const reloop_engine_options& options);

// The message of `error`, kept in `storage`; null without an error.
const char* report(const std::optional<Error>& error, std::string& storage) noexcept;

}  // namespace reloop::capi
