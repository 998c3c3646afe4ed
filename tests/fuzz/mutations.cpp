#include "mutations.h"

#include <algorithm>
#include <cctype>
#include <vector>

#include "ir/opcode.h"

extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t most);

namespace reloop::fuzz {
namespace {

constexpr const char* kEdgeWords[] = {"0",
                                      "-1",
                                      "1.0",
                                      "1e400",
                                      "-0",
                                      "65536",
                                      "65537",
                                      "2147483648",
                                      "4294967295",
                                      "4294967296",
                                      "18446744073709551616",
                                      "0x",
                                      "nan",
                                      "+nan:0x1",
                                      "0x1p-1080",
                                      "null",
                                      "true",
                                      "[]",
                                      "{}",
                                      "\"\"",
                                      "i64",
                                      "f32",
                                      "v128",
                                      "externref",
                                      "\\u0000",
                                      "\\n",
                                      "\\\"",
                                      "*/",
                                      "</script>",
                                      "\\ud83d\\ude00",
                                      "=",
                                      ":",
                                      "(",
                                      ")",
                                      ",",
                                      ""};
constexpr const char* kKeys[] = {
    "comment",    "version",     "entry",     "cost",   "weight", "start", "custom_sections",
    "debug_name", "inline",      "import",    "export", "init",   "items", "mode",
    "shared",     "base64",      "after",     "table",  "memory", "name",  "params",
    "args",       "unreachable", "tail_call", "type",   "max"};

bool is_in_word(char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '.' || byte == '_' || byte == '-';
}

// The word at or after a random place.
std::string_view some_word(std::string_view text, Choices& choices) {
  auto first = std::find_if(text.begin() + choices.below(text.size()), text.end(), is_in_word);
  while (first != text.begin() && is_in_word(first[-1])) --first;
  return {first, std::find_if_not(first, text.end(), is_in_word)};
}

// The JSON value after a random colon, if brackets and commas in strings do not mislead.
std::string_view some_value(std::string_view text, Choices& choices) {
  const std::size_t first = std::min(text.find("\":", choices.below(text.size())), text.size() - 2) + 2;
  std::size_t end = first;
  for (int depth = 0; end < text.size(); ++end) {
    depth += text[end] == '[' || text[end] == '{' ? 1 : text[end] == ']' || text[end] == '}' ? -1 : 0;
    if (depth < 0 || (depth == 0 && text[end] == ',')) break;
  }
  return text.substr(first, end - first);
}

std::string replaced(std::string_view text, std::string_view part, std::string_view by) {
  return std::string(text).replace(part.data() - text.data(), part.size(), by);
}

std::size_t take_size(std::string_view& bytes) {
  std::size_t size = 0;
  for (unsigned shift = 0; !bytes.empty() && shift < 35; shift += 7) {
    const auto byte = static_cast<unsigned char>(bytes.front());
    bytes.remove_prefix(1);
    size |= std::size_t{byte & 0x7fU} << shift;
    if (byte < 0x80) break;
  }
  return size;
}

std::string with_size(const std::string& content) {
  std::string bytes;
  std::size_t size = content.size();
  for (; size >= 0x80; size >>= 7) bytes += static_cast<char>(size | 0x80);
  return bytes + static_cast<char>(size) + content;
}

struct SizedPart {
  std::string_view whole;  // with its size
  std::string_view content;
};

// The parts that follow one another in `bytes`, each with `header` bytes before its size.
std::vector<SizedPart> sized_parts(std::string_view bytes, std::size_t header) {
  std::vector<SizedPart> parts;
  while (bytes.size() > header) {
    bytes.remove_prefix(header);
    const char* start = bytes.data();
    const std::size_t size = take_size(bytes);
    if (size > bytes.size()) break;
    parts.push_back({{start, bytes.data() + size}, bytes.substr(0, size)});
    bytes.remove_prefix(size);
  }
  return parts;
}

}  // namespace

std::string mutate_bytes(std::string_view input, Choices& choices) {
  std::string bytes(input);
  bytes.resize(input.size() + choices.pick({1, 4, 64}));
  bytes.resize(LLVMFuzzerMutate(bytes.data(), input.size(), bytes.size()));
  return bytes;
}

std::string mutate_words(std::string_view input, Choices& choices) {
  const std::string_view word = some_word(input, choices), value = some_value(input, choices);
  const std::string_view other_value =
      choices.chance(50) ? some_value(input, choices) : choices.pick(kEdgeWords);
  switch (choices.below(8)) {
    case 0:
    case 1: return replaced(input, word, some_word(input, choices));
    case 2: return replaced(input, word, choices.pick(kEdgeWords));
    case 3: return replaced(input, word, choices.pick(ir::all_ops()).name);
    case 4: return replaced(input, value, other_value);
    case 5:
      return replaced(input, value,
                      std::string(value) + ", \"" + choices.pick(kKeys) + "\": " + std::string(other_value));
    default: return mutate_bytes(input, choices);
  }
}

std::string mutate_module(std::string_view input, Choices& choices) {
  constexpr std::size_t kHeaderBytes = 8;
  constexpr char kCodeSection = 10;
  const std::vector<SizedPart> sections = sized_parts(input.substr(kHeaderBytes), 1);
  if (sections.empty() || choices.chance(10)) return mutate_bytes(input, choices);
  const auto code = std::find_if(sections.begin(), sections.end(), [](const SizedPart& section) {
    return section.whole.data()[-1] == kCodeSection;
  });
  std::string_view after_count = code == sections.end() ? "" : code->content;
  take_size(after_count);
  const std::vector<SizedPart> bodies = sized_parts(after_count, 0);
  if (bodies.empty() || choices.chance(35)) {
    const SizedPart section = choices.pick(sections);
    return replaced(input, section.whole, with_size(mutate_bytes(section.content, choices)));
  }
  const SizedPart body = choices.pick(bodies);
  return replaced(
      input, code->whole,
      with_size(replaced(code->content, body.whole, with_size(mutate_bytes(body.content, choices)))));
}

}  // namespace reloop::fuzz
