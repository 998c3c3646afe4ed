#include "wasm/read/cursor.h"

#include "support/bits.h"
#include "support/utf8.h"

namespace reloop::wasm {

void unsupported(std::string_view feature) {
  fail("the module uses " + std::string(feature) + ", a feature that reloop does not support");
}

void locating(const std::size_t& offset, Task read) {
  amend_mistakes(read, [&](Error& mistake) {
    if (!mistake.offset) mistake.offset = offset;
  });
}

std::string hex_byte(std::uint8_t byte) { return "0x" + hex_digits(byte); }

void Cursor::fail_short() const {
  throw Failure(
      Error{.cause = "unexpected end: the file, section or function is cut short", .offset = end_ - file_});
}

std::uint64_t Cursor::leb(unsigned bits, bool is_signed) {
  std::uint64_t value = 0;
  for (unsigned shift = 0;; shift += 7) {
    const std::uint8_t next = byte();
    value |= std::uint64_t{next & 0x7fU} << shift;
    if (shift + 7 >= bits) {
      // The last byte's spare bits are zero, or else copies of the sign.
      const unsigned kept = bits - shift - (is_signed ? 1 : 0);
      const unsigned spare = next >> kept;
      if (spare != 0 && !(is_signed && spare == 0x7fU >> kept)) {
        fail("an integer does not fit in " + std::to_string(bits) + " bits");
      }
    }
    if (next >= 0x80) continue;
    if (is_signed && next >= 0x40 && shift + 7 < 64) value |= UINT64_MAX << (shift + 7);
    return value;
  }
}

std::uint32_t Cursor::word() {
  std::uint32_t value = 0;
  for (unsigned shift = 0; shift < 32; shift += 8) value |= std::uint32_t{byte()} << shift;
  return value;
}

std::uint32_t Cursor::count() {
  const std::uint32_t items = u32();
  if (items > remaining()) {
    fail("unexpected end: a length of " + std::to_string(items) + " is given where " +
         std::to_string(remaining()) + " bytes are left");
  }
  return items;
}

std::string_view Cursor::bytes(std::size_t size) {
  if (size > remaining()) fail_short();
  at_ += size;
  return {at_ - size, size};
}

Cursor Cursor::part() {
  const std::uint32_t size = count();
  Cursor inner = *this;
  inner.end_ = at_ += size;
  return inner;
}

std::string_view Cursor::name() {
  const std::string_view text = bytes(count());
  if (!is_utf8(text)) fail("a name is not valid UTF-8");
  return text;
}

void Cursor::finish(std::string_view part) const {
  if (at_end()) return;
  throw Failure(Error{
      .cause = std::to_string(remaining()) + " bytes are left over at the end of the " + std::string(part),
      .offset = offset()});
}

}  // namespace reloop::wasm
