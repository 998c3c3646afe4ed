// Reads the binary format's values from a part of the input. Every read is checked against the part's end.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "support/failure.h"
#include "support/tuning.h"

namespace reloop::wasm {

// Refuses a proposal that the reader does not implement.
[[noreturn]] void unsupported(std::string_view feature);

// For messages: "0x7f".
std::string hex_byte(std::uint8_t byte);

// Runs `read`. A mistake without an offset gets what `offset` holds by then.
void locating(const std::size_t& offset, Task read);

class Cursor {
 public:
  explicit Cursor(std::string_view file) : file_(file.data()), at_(file_), end_(file_ + file.size()) {}

  [[nodiscard]] std::size_t offset() const { return at_ - file_; }
  [[nodiscard]] std::size_t remaining() const { return end_ - at_; }
  [[nodiscard]] bool at_end() const { return at_ == end_; }

  [[nodiscard]] RELOOP_ALWAYS_INLINE std::uint8_t peek() const {
    if (at_end()) fail_short();
    return static_cast<std::uint8_t>(*at_);
  }

  RELOOP_ALWAYS_INLINE std::uint8_t byte() {
    const std::uint8_t value = peek();
    ++at_;
    return value;
  }

  std::uint32_t u32() { return peek() < 0x80 ? byte() : static_cast<std::uint32_t>(leb(32, false)); }
  // An address, an offset or a size.
  std::uint64_t address(bool is_64) { return is_64 ? leb(64, false) : u32(); }
  std::int64_t signed_int(unsigned bits) {
    return peek() < 0x40 ? byte() : static_cast<std::int64_t>(leb(bits, true));
  }
  // Four bytes, little-endian.
  std::uint32_t word();

  // The length of a list whose items take at least a byte each, so it is safe to allocate for.
  std::uint32_t count();
  std::string_view bytes(std::size_t size);
  // A length and that many bytes.
  Cursor part();
  std::string_view name();

  // Fails if bytes are left in this `part`.
  void finish(std::string_view part) const;

  // Runs `read`. A failure without an offset gets the one at which `read` began.
  void locating(Task read) const { wasm::locating(offset(), read); }

  // Reads a count, and calls `read` that often.
  template <class Read>
  void list(const Read& read) {
    for (std::uint32_t left = count(); left > 0; --left) locating(read);
  }

 private:
  [[noreturn]] void fail_short() const;
  std::uint64_t leb(unsigned bits, bool is_signed);

  const char* file_;
  const char* at_;
  const char* end_;
};

}  // namespace reloop::wasm
