#pragma once

#include <cstdint>
#include <initializer_list>

namespace reloop {

// A set of the members of a small enumeration, as one bit each. `Enum::Count` is their number.
template <class Enum, class Bits = std::uint32_t>
class EnumSet {
  static constexpr unsigned kCount = static_cast<unsigned>(Enum::Count);
  static_assert(kCount < 8 * sizeof(Bits), "the enumeration has outgrown its bits");

 public:
  constexpr EnumSet() = default;
  constexpr EnumSet(std::initializer_list<Enum> members) {
    for (const Enum member : members) add(member);
  }
  static constexpr EnumSet all() { return from_bits((Bits{1} << kCount) - 1); }

  [[nodiscard]] constexpr bool empty() const { return bits_ == 0; }
  [[nodiscard]] constexpr bool has(Enum member) const { return (bits_ & bit(member)) != 0; }
  [[nodiscard]] constexpr bool meets(EnumSet other) const { return (bits_ & other.bits_) != 0; }
  constexpr void add(Enum member) { bits_ |= bit(member); }

  constexpr EnumSet operator|(EnumSet other) const { return from_bits(bits_ | other.bits_); }
  constexpr EnumSet operator-(EnumSet other) const { return from_bits(bits_ & ~other.bits_); }
  constexpr EnumSet& operator|=(EnumSet other) { return *this = *this | other; }
  constexpr bool operator==(const EnumSet&) const = default;

  // Calls `visit` with each member, in the order of the enumeration.
  template <class Visit>
  constexpr void for_each(const Visit& visit) const {
    for (unsigned rest = bits_; rest != 0; rest &= rest - 1) visit(static_cast<Enum>(__builtin_ctz(rest)));
  }

 private:
  static constexpr Bits bit(Enum member) { return Bits{1} << static_cast<unsigned>(member); }
  static constexpr EnumSet from_bits(Bits bits) {
    EnumSet set;
    set.bits_ = bits;
    return set;
  }

  Bits bits_ = 0;
};

}  // namespace reloop
