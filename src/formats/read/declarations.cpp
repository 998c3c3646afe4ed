#include "formats/read/declarations.h"

#include <algorithm>

#include "formats/json_text.h"
#include "formats/literals.h"
#include "formats/read/declaration_sources.h"
#include "formats/read/fields.h"
#include "formats/read/statics.h"
#include "formats/read/type_declarations.h"
#include "ir/statics.h"
#include "ir/verify.h"
#include "support/wasm_limits.h"

namespace reloop::formats {
namespace {

// Gives the place of `source` to the verifier's failures.
template <class Check>
void verify_at(Json source, const Check& check) {
  if (const std::optional<Error> error = catch_failure(check)) source.fail(error->cause);
}

std::string read_bytes(Json object, Json text, Json base64) {
  if (static_cast<bool>(text) == static_cast<bool>(base64))
    object.fail("expected exactly one of 'text' and 'base64'");
  if (text) return std::string(text.string());
  std::optional<std::string> bytes = from_base64(base64.string());
  if (!bytes) base64.fail("this is not valid base64");
  return std::move(*bytes);
}

std::uint64_t read_size(Json size, bool is_64) {
  if (!is_64 || !size.is(JsonKind::Number)) return size.count();
  const std::optional<Integer> number = parse_integer(size.text());
  if (!number || number->negative)
    size.fail("expected an integer from 0 to 2^64 - 1, not " + quote(size.text()), size.text());
  return number->magnitude;
}

ir::Limits read_limits(Json min, Json max, Json address) {
  if (address && address.string() != "i32" && address.text() != "i64")
    address.fail("an 'address' is i32 or i64", address.text());
  const bool is_64 = address && address.text() == "i64";
  return {min ? read_size(min, is_64) : 0, max ? std::optional(read_size(max, is_64)) : std::nullopt, is_64};
}

// The verifier reports a memory or a table that is missing.
template <class Declaration>
ir::Type address_type(const std::vector<Declaration>& declared, std::uint32_t index) {
  return index < declared.size() ? declared[index].limits.address_type() : ir::Type::I32;
}

ir::Import read_import(Json import) {
  std::vector<Json> parts;
  for (const Json part : import.items()) parts.push_back(part);
  if (parts.size() != 2 && parts.size() != 3)
    import.fail("an 'import' is a list of a module's name and a field's");
  return {std::string(parts[0].string()), std::string(parts[1].string()),
          parts.size() == 3 ? parts[2].count() : 0};
}

void read_linkage(const EntitySource& source, ir::Entity& entity) {
  if (source.import.is(JsonKind::Boolean)) {
    if (!source.import.boolean() || !source.name)
      source.import.fail("'import' is a list, or true beside a 'name'");
    entity.import = {"env", std::string(source.name.text())};
  } else if (source.import) {
    entity.import = read_import(source.import);
  }
  entity.linkage.is_weak = source.weak.boolean();
  if (!source.visibility) return;
  const std::string_view word = source.visibility.string();
  const auto* found = std::find(kVisibilities.begin(), kVisibilities.end(), word);
  if (found == kVisibilities.end())
    source.visibility.fail("unknown visibility " + quote(word), word, nearest(word, kVisibilities));
  entity.linkage.visibility = static_cast<ir::Visibility>(found - kVisibilities.begin());
}

// Calls `visit(place, name)`.
template <class Visit>
void for_each_export(const EntitySource& source, const Visit& visit) {
  const Json exports = source.exports;
  if (exports.is(JsonKind::Boolean)) {
    if (exports.boolean() && !source.name) exports.fail("\"export\": true needs a 'name'");
    if (exports.boolean()) visit(exports, source.name.text());
  } else if (exports.is(JsonKind::Array)) {
    for (const Json name : exports.items()) visit(name, name.string());
  } else if (exports) {
    visit(exports, exports.string());
  }
}

ir::SegmentMode read_mode(Json object, Json mode, Json offset) {
  constexpr std::array<std::string_view, 3> kModes = {"active", "passive", "declared"};
  const std::string_view word = mode ? mode.string() : kModes[0];
  const auto* found = std::find(kModes.begin(), kModes.end(), word);
  if (found == kModes.end()) mode.fail("unknown mode " + quote(word), word, nearest(word, kModes));
  if (found == kModes.begin() && !offset)
    object.fail("a segment needs an 'offset', or \"mode\": \"passive\"");
  if (found != kModes.begin() && offset) offset.fail("only an active segment has an 'offset'");
  return static_cast<ir::SegmentMode>(found - kModes.begin());
}

class DeclarationReader {
 public:
  DeclarationReader(ir::Module& module, ModuleNames& names) : module_(module), names_(names) {}

  void read(const Document& document, bool is_for_object) {
    read_type_declarations(document.types, module_.types, names_);
    for (const FunctionSource& source : document.functions) {
      mistakes_.attempt(
          [&] { in_function(source.label, [&] { function(source, document.is_one_function); }); });
    }
    each(document.memories, &DeclarationReader::memory);
    each(document.tables, &DeclarationReader::table);
    each(document.globals, &DeclarationReader::global);
    each(document.tags, &DeclarationReader::tag);
    each(document.statics, &DeclarationReader::static_data);
    mistakes_.finish();
    add_implied_declarations(document, is_for_object, module_, names_);
    read_pointers(document, module_, names_);
    std::uint32_t next = 0;
    for (const Json object : document.globals.items()) {
      mistakes_.attempt([&] { initialize(object, next++); });
    }
    next = 0;
    for (const Json object : document.tables.items())
      mistakes_.attempt([&] { initialize_table(object, module_.tables[next++]); });
    each(document.elements, &DeclarationReader::element_segment);
    each(document.data, &DeclarationReader::data_segment);
    each(document.custom_sections, &DeclarationReader::custom_section);
    mistakes_.finish();
    if (document.name) module_.name = document.name.string();
    if (document.start) {
      module_.start = names_.functions.resolve(document.start, document.start.word());
      verify_at(document.start, [&] { ir::verify_start(module_); });
    }
    if (document.export_order) order_exports(document.export_order);
    ir::verify_declarations(module_);
  }

 private:
  void each(Json list, void (DeclarationReader::*read_one)(Json)) {
    for (const Json object : list.items()) mistakes_.attempt([&] { (this->*read_one)(object); });
  }

  [[nodiscard]] ir::Type read_type(Json type, ir::Type otherwise) const {
    return type ? parse_type(type, type.string(), names_) : otherwise;
  }

  // The type of a function or a tag. If it names one, it still lists its parameters and results.
  std::uint32_t function_type(Json named, const ir::Signature& signature) {
    if (!named) return module_.types.intern(signature);
    const std::uint32_t type = names_.types.resolve(named, named.word());
    verify_at(named, [&] { ir::verify_function_type(module_, type); });
    const auto spell = [&](const ir::Signature& one) {
      return module_.types.describe(one.params) + " -> " + module_.types.describe(one.results);
    };
    if (module_.types.signature(type) != signature) {
      named.fail("type mismatch: type " + quote(named.text()) + " is " +
                     spell(module_.types.signature(type)) + ", and the 'params' and 'results' here are " +
                     spell(signature),
                 named.text());
    }
    return type;
  }

  static std::string add_name(Namespace& space, Json name, Json debug_name) {
    if (!name) space.names.skip();
    if (name && !space.names.add(name.string())) {
      name.fail("a second " + std::string(space.kind) + " is named " + quote(name.text()), name.text());
    }
    return std::string(debug_name ? debug_name.string() : name ? name.text() : "");
  }

  void add_export(Json source, std::string_view name, ir::EntityKind kind, std::uint32_t index) {
    if (!export_names_.add(name)) source.fail("two exports are named " + quote(name), name);
    module_.exports.push_back({std::string(name), kind, index});
  }

  void order_exports(Json names) {
    std::vector<ir::Export> ordered;
    std::vector<bool> is_placed(module_.exports.size());
    for (const Json name : names.items()) {
      const std::uint32_t index = export_names_.find(name.string());
      if (index == kNone) {
        name.fail("no export is named " + quote(name.text()), name.text(),
                  nearest(name.text(), export_names_.names()));
      }
      if (is_placed[index]) name.fail("'export_order' lists " + quote(name.text()) + " twice", name.text());
      is_placed[index] = true;
      ordered.push_back(module_.exports[index]);
    }
    for (std::size_t i = 0; i < is_placed.size(); ++i) {
      if (!is_placed[i]) ordered.push_back(module_.exports[i]);
    }
    module_.exports = std::move(ordered);
  }

  ir::Entity entity(const EntitySource& source, Namespace& space, ir::EntityKind kind) {
    const std::uint32_t index = size_of(space.names.names());
    ir::Entity entity{add_name(space, source.name, source.debug_name)};
    read_linkage(source, entity);
    for_each_export(source, [&](Json place, std::string_view name) { add_export(place, name, kind, index); });
    return entity;
  }

  void static_data(Json object) {
    const StaticSource source(object);
    const Json name = required(source.name, object, "a static", "name");
    if (names_.functions.names.find(name.string()) != kNone)
      name.fail("a function and a static are both named " + quote(name.text()), name.text());
    ir::Static& item = module_.statics.emplace_back();
    item.name = add_name(names_.statics, name, {});
    read_linkage(source, item);
    for_each_export(source, [&](Json, std::string_view exported) { item.exports.emplace_back(exported); });
    if (source.text || source.base64) item.bytes = read_bytes(object, source.text, source.base64);
    if (!item.import && !source.text && !source.base64 && !source.size)
      object.fail("a static needs 'text', 'base64', 'size' or 'import'");
    item.size = source.size ? source.size.count() : size_of(item.bytes);
    const bool is_plain_text = source.text && !source.size && !source.pointers;
    item.align = source.align ? source.align.count() : is_plain_text ? 1 : ir::natural_alignment(item.size);
    item.is_read_only = source.read_only.boolean();
  }

  void function(FunctionSource source, bool is_document) {
    const bool takes_default_name = is_document && !source.name;
    const bool exports_itself = is_document && (!source.exports || source.exports.is(JsonKind::Boolean));
    if (exports_itself) {
      if (!source.exports || source.exports.boolean()) {
        add_export(source.object, source.name ? source.name.text() : "main", ir::EntityKind::Function, 0);
      }
      source.exports = {};
    }
    ir::Function& function = module_.functions.emplace_back();
    static_cast<ir::Entity&>(function) = entity(source, names_.functions, ir::EntityKind::Function);
    function.id = size_of(module_.functions) - 1;
    function.may_inline = !source.may_inline || source.may_inline.boolean();
    if (takes_default_name) {
      names_.functions.names.clear();
      names_.functions.names.add("main");
      function.name = "main";
    }
    ir::Signature signature;
    for (const Json param : source.params.items()) {
      const Declaration declaration = parse_parameter(param, names_);
      signature.params.push_back(declaration.type);
      if (function.import) function.param_names.emplace_back(declaration.name);
    }
    for (const Json result : source.results.items())
      signature.results.push_back(parse_parameter(result, names_).type);
    if (signature.params.size() > kMaxParams) source.params.fail("engines allow at most 1000 parameters");
    if (signature.results.size() > kMaxResults) source.results.fail("engines allow at most 1000 results");
    function.type = function_type(source.type, signature);
    if (!source.init_priority) return;
    module_.constructors.push_back({function.id, source.init_priority.count()});
    verify_at(source.init_priority, [&] { ir::verify_constructor(module_, module_.constructors.back()); });
  }

  void memory(Json object) {
    const MemorySource source(object);

    module_.memories.push_back({entity(source, names_.memories, ir::EntityKind::Memory),
                                read_limits(source.min, source.max, source.address),
                                source.shared.boolean()});
    verify_at(object, [&] { ir::verify_memory(module_.memories.back()); });
  }

  void table(Json object) {
    const TableSource source(object);
    module_.tables.push_back({entity(source, names_.tables, ir::EntityKind::Table),
                              read_type(source.type, ir::Type::FuncRef),
                              read_limits(source.min, source.max, source.address)});
  }

  void initialize_table(Json object, ir::TableDecl& table) {
    if (const Json init = object.find("init")) table.init = initializer(init, table.type);
    verify_at(object, [&] { ir::verify_table(module_, table); });
  }

  void global(Json object) {
    const GlobalSource source(object);
    if (source.init && source.import) source.init.fail("an imported global has no 'init'");
    module_.globals.push_back({entity(source, names_.globals, ir::EntityKind::Global),
                               read_type(required(source.type, object, "a global", "type"), ir::Type::I32),
                               source.is_mutable.boolean()});
  }

  void tag(Json object) {
    const TagSource source(object);
    ir::Signature signature;
    for (const Json param : source.params.items())
      signature.params.push_back(parse_parameter(param, names_).type);
    if (signature.params.size() > kMaxParams) source.params.fail("engines allow at most 1000 parameters");
    module_.tags.push_back(
        {entity(source, names_.tags, ir::EntityKind::Tag), function_type(source.type, signature)});
  }

  void initialize(Json object, std::uint32_t index) {
    ir::Global& global = module_.globals[index];
    if (global.import) return;
    const Json init = object.find("init");
    ir::Body zero;
    global.init =
        init ? initializer(init, global.type) : ir::Initializer{zero[zero.constant(global.type, 0)]};
    verify_at(init ? init : object, [&] { ir::verify_global(module_, index); });
  }

  // A literal, or an instruction that takes its operands from the stack.
  ir::Operation constant_step(Json source, ir::Type type) {
    std::vector<std::string_view> words;
    split_words(source.word(), words);
    if (words.empty()) source.fail("expected a literal or a constant instruction");
    if (words.size() == 1 && (is_literal(words[0]) || parse_number(words[0], type))) {
      const std::optional<std::uint64_t> bits = parse_number(words[0], type);
      if (!bits) source.fail(bad_number_cause(words[0], type), words[0]);
      constexpr std::array kConstants = {ir::Op::I32Const, ir::Op::I64Const, ir::Op::F32Const,
                                         ir::Op::F64Const};
      return ir::Operation::of_bits(kConstants[index_of(type)], *bits);
    }
    const ParsedInstruction parsed = parse_instruction(source, words, names_);
    if (!parsed.operands.empty()) {
      source.fail("a constant expression is a list of instructions in stack order, without operands",
                  parsed.operands[0]);
    }
    return parsed.operation;
  }

  ir::Initializer initializer(Json source, ir::Type type) {
    if (!source.is(JsonKind::Array)) return {constant_step(source, type)};
    ir::Initializer steps;
    for (const Json step : source.items()) steps.push_back(constant_step(step, type));
    return steps;
  }

  void element_segment(Json object) {
    const ElementSource source(object);
    ir::ElementSegment segment{
        add_name(names_.elements, source.name, source.debug_name),
        read_mode(object, source.mode, source.offset),
        read_type(source.type, source.functions ? ir::non_null(ir::Type::FuncRef) : ir::Type::FuncRef)};
    if (source.table) segment.table = names_.tables.resolve(source.table, source.table.word());
    if (source.offset)
      segment.offset = initializer(source.offset, address_type(module_.tables, segment.table));
    if (static_cast<bool>(source.functions) == static_cast<bool>(source.items))
      object.fail("expected exactly one of 'functions' and 'items'");
    for (const Json function : source.functions.items()) {
      segment.items.push_back(
          ir::Operation::of(ir::Op::RefFunc, names_.functions.resolve(function, function.word())));
    }
    for (const Json item : source.items.items()) {
      const ir::Initializer steps = initializer(item, segment.type);
      verify_at(item, [&] { ir::verify_initializer(module_, steps, segment.type); });
      segment.items.insert(segment.items.end(), steps.begin(), steps.end());
    }
    verify_at(object, [&] { ir::verify_element(module_, segment); });
    segment.input_offset = object.offset();
    module_.elements.push_back(std::move(segment));
  }

  void data_segment(Json object) {
    const DataSource source(object);
    ir::DataSegment segment{add_name(names_.data, source.name, source.debug_name),
                            read_mode(object, source.mode, source.offset)};
    if (segment.mode == ir::SegmentMode::Declared) source.mode.fail("a data segment is active or passive");
    if (source.memory) segment.memory = names_.memories.resolve(source.memory, source.memory.word());
    if (source.offset)
      segment.offset = initializer(source.offset, address_type(module_.memories, segment.memory));
    segment.bytes = read_bytes(object, source.text, source.base64);
    verify_at(object, [&] { ir::verify_data(module_, segment); });
    segment.input_offset = object.offset();
    module_.data.push_back(std::move(segment));
  }

  void custom_section(Json object) {
    constexpr std::uint32_t kLastSectionId = 13;
    const CustomSectionSource source(object);
    ir::CustomSection section{std::string(required(source.name, object, "a custom section", "name").string()),
                              read_bytes(object, source.text, source.base64)};
    if (source.after && source.after.count() > kLastSectionId)
      source.after.fail("'after' is a section's id, from 0 to 13");
    if (source.after) section.after = source.after.count();
    module_.custom_sections.push_back(std::move(section));
  }

  ir::Module& module_;
  ModuleNames& names_;
  NameIndex export_names_;
  Mistakes mistakes_;
};

}  // namespace

void read_declarations(const Document& document, bool is_for_object, ir::Module& module, ModuleNames& names) {
  DeclarationReader(module, names).read(document, is_for_object);
}

}  // namespace reloop::formats
