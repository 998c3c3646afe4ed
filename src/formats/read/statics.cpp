#include "formats/read/statics.h"

#include <algorithm>

#include "formats/literals.h"
#include "formats/read/fields.h"
#include "ir/statics.h"

namespace reloop::formats {
namespace {

std::optional<std::uint32_t> parse_distance(std::string_view word) {
  const std::optional<Integer> number = parse_integer(word);
  if (!number || number->negative || number->magnitude > INT32_MAX) return std::nullopt;
  return static_cast<std::uint32_t>(number->magnitude);
}

// `x = stack` alone reads a variable of that name.
bool takes_address(std::string_view line) {
  const std::size_t sign = line.find('=');
  if (sign == std::string_view::npos) return false;
  line.remove_prefix(sign + 1);
  while (line.starts_with(' ') || line.starts_with('\t')) line.remove_prefix(1);
  if (!line.starts_with("stack") && !line.starts_with("address")) return false;
  std::vector<std::string_view> words;
  split_words(line, words);
  return words.size() > 1 && ir::find_op(words[0]);
}

bool has_line_with_address(const FunctionSource& function) {
  if (!function.blocks.is(JsonKind::Array)) return false;
  for (const Json block : function.blocks.items()) {
    const Json code = block.find("code");
    if (!code.is(JsonKind::Array)) continue;
    for (const Json line : code.items()) {
      if (line.is(JsonKind::String) && takes_address(line.text())) return true;
    }
  }
  return false;
}

void read_pointers_of(Json object, const ir::Module& module, const ModuleNames& names, ir::Static& item) {
  for (const Json key : object.find("pointers").keys()) {
    if (key.text() == "comment") continue;
    const std::optional<std::uint32_t> offset = parse_distance(key.text());
    if (!offset) key.fail("a key of 'pointers' is an offset, not " + quote(key.text()), key.text());
    const ir::Operation address = parse_address(key.value(), key.value().string(), names);
    if (address.op == ir::Op::Address) check_addend(key.value(), module, address);
    item.pointers.push_back({*offset, address});
  }
  if (const std::optional<Error> error = catch_failure([&] { ir::verify_static(module, item); }))
    object.fail("static " + quote(item.name) + ": " + error->cause);
}

}  // namespace

ir::Operation parse_address(Json source, std::string_view word, const ModuleNames& names) {
  const auto is_known = [&](std::string_view name) {
    return names.statics.find(name) != kNone || names.functions.find(name) != kNone;
  };
  std::string_view name = word;
  std::optional<std::uint32_t> addend;
  if (const std::size_t plus = word.rfind('+'); plus != std::string_view::npos && !is_known(word)) {
    addend = parse_distance(word.substr(plus + 1));
    if (addend) name = word.substr(0, plus);
  }
  if (const std::uint32_t index = names.statics.find(name); index != kNone)
    return ir::Operation::of_address(index, static_cast<std::int32_t>(addend.value_or(0)));
  if (!is_known(name) && !is_digits(name)) {
    const std::string near = names.statics.suggestion_for(name);
    source.fail("unknown static or function " + quote(name), name,
                near.empty() ? names.functions.suggestion_for(name) : near);
  }
  if (addend) source.fail("nothing can be added to the address of a function", word);
  return ir::Operation::of(ir::Op::FunctionAddress, names.functions.resolve(source, name));
}

void check_addend(Json source, const ir::Module& module, const ir::Operation& address) {
  const ir::Static& item = module.statics[address.static_index()];
  if (item.import || static_cast<std::uint32_t>(address.addend()) <= item.size) return;
  source.fail("the offset " + std::to_string(address.addend()) + " lies outside the static " +
              quote(item.name) + ", which has " + std::to_string(item.size) + " bytes");
}

void read_pointers(const Document& document, ir::Module& module, const ModuleNames& names) {
  Mistakes mistakes;
  std::uint32_t next = 0;
  for (const Json object : document.statics.items())
    mistakes.attempt([&] { read_pointers_of(object, module, names, module.statics[next++]); });
  mistakes.finish();
}

void add_implied_declarations(const Document& document, bool is_for_object, ir::Module& module,
                              ModuleNames& names) {
  if (!module.memories.empty() && !module.tables.empty()) return;
  const std::vector<FunctionSource>& functions = document.functions;
  if (!is_for_object && module.statics.empty() &&
      std::none_of(functions.begin(), functions.end(), has_line_with_address))
    return;
  if (module.memories.empty()) {
    ir::add_default_memory(module);
    names.memories.names.skip();
  }
  const auto calls_indirectly = [](const FunctionSource& one) {
    return one.blocks.holds_text("call_indirect");
  };
  if (module.tables.empty() && std::any_of(functions.begin(), functions.end(), calls_indirectly)) {
    module.tables.emplace_back();
    names.tables.names.skip();
  }
}

}  // namespace reloop::formats
