// Checks what clients pass as handles, types and numbers. `user` says, for a message, what was given them.
#pragma once

#include "ir/operation.h"
#include "ir/type_store.h"
#include "reloop/builder.h"
#include "support/failure.h"

namespace reloop::builder {

[[noreturn]] void fail_user(std::string_view user, const std::string& complaint);
[[noreturn]] void fail_needs(std::string_view user, std::string_view needed, std::string_view given);

// "a block", "an integer", and so on.
std::string_view describe(Kind kind);
void expect_kind(Handle handle, Kind kind, std::string_view user);

constexpr bool is_number(Handle handle) {
  return handle.kind == Kind::Signed || handle.kind == Kind::Unsigned || handle.kind == Kind::Float;
}

// The instruction that gives `number` as a `type`.
ir::Operation constant_of(Handle number, ir::Type type, const ir::TypeStore& types, std::string_view user);

}  // namespace reloop::builder
