#include "integer.h"

#include "calls.h"

namespace llvm2wasm {
namespace {

std::string_view comparison_name(Predicate predicate) {
  constexpr std::array<std::string_view, 10> kNames{"eq",   "ne",   "gt_u", "ge_u", "lt_u",
                                                    "le_u", "gt_s", "ge_s", "lt_s", "le_s"};
  return kNames[predicate - Predicate::FIRST_ICMP_PREDICATE];
}

}  // namespace

Integer Integer::masked() const {
  Integer result = *this;
  if (spare_bits() != 0)
    result.words_.back() = op("and", {words_.back(), llvm::maskTrailingOnes<std::uint64_t>(bits_ % 64)});
  return result;
}

Integer Integer::filled(Sign sign) const {
  const unsigned spare = spare_bits();
  Integer result(*code_, bits_ + spare, words_);
  if (spare == 0 || sign == Sign::Unsigned) return result;
  Operand& top = result.words_.back();
  switch (bits_ % 64) {
    case 1: top = op("sub", {0, top}); break;
    case 8: top = op("extend8_s", {top}); break;
    case 16: top = op("extend16_s", {top}); break;
    default: top = op("shr_s", {op("shl", {top, spare}), spare});
  }
  return result;
}

Integer Integer::resized(unsigned bits, Sign sign) const {
  if (bits == bits_) return *this;
  const bool extends_sign = sign == Sign::Signed && bits > bits_;
  Integer result = extends_sign ? filled(sign) : *this;
  result.bits_ = bits;
  Parts& words = result.words_;
  if (result.word() != word()) {
    const char* name = bits < bits_ ? "wrap_i64" : extends_sign ? "extend_i32_s" : "extend_i32_u";
    words[0] = result.op(name, {words[0]});
  }
  const std::size_t count = llvm::divideCeil(bits, 64);
  words.resize(count, extends_sign && count > words.size() ? result.op("shr_s", {words.back(), 63}) : 0);
  return bits < bits_ || extends_sign ? result.masked() : result;
}

Integer Integer::apply(std::string_view name) const {
  Integer result = *this;
  for (Operand& word : result.words_) word = op(name, {word});
  return result;
}

Integer Integer::apply(std::string_view name, const Integer& other) const {
  Integer result = *this;
  for (const auto [word, second] : llvm::zip(result.words_, other.words_)) word = op(name, {word, second});
  return result;
}

// A word carries if its result lies on the wrong side of it, or equals it although there was a carry into it.
Integer Integer::sum(std::string_view name, const Integer& other) const {
  Parts words = apply(name, other);
  Operand carries = 0;
  for (std::size_t i = 1; i < words.size(); ++i) {
    const Operand has_wrapped = op(name == "add" ? "lt_u" : "gt_u", {words[i - 1], words_[i - 1]});
    carries = i == 1
                  ? has_wrapped
                  : code_->select(Type::I32, op("eq", {words[i - 1], words_[i - 1]}), carries, has_wrapped);
    words[i] = op(name, {words[i], op("extend_i32_u", {carries})});
  }
  return with(words).masked();
}

// One instruction, or for two words a routine of compiler-rt.
Integer Integer::arithmetic(std::string_view name, const char* routine, const Integer& other,
                            Sign sign) const {
  if (bits_ > 128) refuse("this for more than 128 bits");
  Parts words = filled(sign);
  words.append(other.filled(sign));
  if (!is_wide()) return with({op(name, {words[0], words[1]})});
  llvm::Type* type = llvm::Type::getInt128Ty(code_->symbols.context());
  return with(call_runtime(*code_, routine, type, {type, type}, words));
}

Integer Integer::operator*(const Integer& other) const {
  return arithmetic("mul", "__multi3", other, Sign::Unsigned).masked();
}

Integer Integer::quotient(const Integer& divisor, Sign sign) const {
  return sign == Sign::Signed ? arithmetic("div_s", "__divti3", divisor, sign).masked()
                              : arithmetic("div_u", "__udivti3", divisor, sign);
}

Integer Integer::remainder(const Integer& divisor, Sign sign) const {
  return sign == Sign::Signed ? arithmetic("rem_s", "__modti3", divisor, sign).masked()
                              : arithmetic("rem_u", "__umodti3", divisor, sign);
}

// Moves the words towards the front of the list by `count / 64` places, in one step for each bit of that.
void Integer::shift_words(Parts& words, Operand count, Operand fill) const {
  for (std::size_t step = 1; step < words.size(); step *= 2) {
    const Operand moves = op("ne", {op("and", {count, 64 * step}), 0});
    for (std::size_t i = 0; i < words.size(); ++i)
      words[i] = code_->select(Type::I64, moves, i + step < words.size() ? words[i + step] : fill, words[i]);
  }
}

// WebAssembly takes a count modulo 64. The bits that pass from one word to the next move in two steps, so
// that a count of 0 moves none.
Integer Integer::operator<<(const Integer& count) const {
  Parts words;
  for (std::size_t i = words_.size(); i-- > 0;) {
    words.push_back(op("shl", {words_[i], count.low()}));
    if (i == 0) break;
    const Operand passed = op("shr_u", {op("shr_u", {words_[i - 1], 1}), op("xor", {count.low(), 63})});
    words.back() = op("or", {words.back(), passed});
  }
  shift_words(words, count.low(), 0);
  std::reverse(words.begin(), words.end());
  return with(words).masked();
}

Integer Integer::shifted_right(const Integer& count, Sign sign) const {
  const bool is_signed = sign == Sign::Signed;
  Parts words = filled(sign);
  for (std::size_t i = 0; i + 1 < words.size(); ++i) {
    const Operand passed = op("shl", {op("shl", {words[i + 1], 1}), op("xor", {count.low(), 63})});
    words[i] = op("or", {op("shr_u", {words[i], count.low()}), passed});
  }
  words.back() = op(is_signed ? "shr_s" : "shr_u", {words.back(), count.low()});
  if (is_wide()) shift_words(words, count.low(), is_signed ? op("shr_s", {words.back(), 63}) : 0);
  return is_signed ? with(words).masked() : with(words);
}

// The highest words that differ decide, and only the top ones have a sign.
Integer Integer::is(Predicate predicate, const Integer& other) const {
  const Sign sign{llvm::CmpInst::isSigned(predicate)};
  const Parts a = filled(sign);
  const Parts b = other.filled(sign);
  Operand holds = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const Predicate own = i + 1 == a.size() ? predicate : llvm::ICmpInst::getUnsignedPredicate(predicate);
    const Operand by_word = op(comparison_name(own), {a[i], b[i]});
    holds = i == 0 ? by_word : code_->select(Type::I32, op("eq", {a[i], b[i]}), holds, by_word);
  }
  return {*code_, 1, {holds}};
}

Integer Integer::choose(const Integer& then, const Integer& otherwise) const {
  Integer result = then;
  for (const auto [word, second] : llvm::zip(result.words_, otherwise.words_))
    word = code_->select(then.word(), low(), word, second);
  return result;
}

}  // namespace llvm2wasm
