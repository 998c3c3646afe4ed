#include "formats/write/cfg_writer.h"

#include <algorithm>
#include <array>
#include <map>

#include "formats/read/statics.h"
#include "formats/write/code_writer.h"
#include "ir/function_lists.h"
#include "ir/spelling.h"
#include "ir/typing.h"
#include "support/parallel.h"

namespace reloop::formats {
namespace {

void add_bytes(JsonList& object, std::string_view bytes) {
  const bool is_text =
      std::all_of(bytes.begin(), bytes.end(), [](char c) { return (c >= ' ' && c <= '~') || c == '\n'; });
  is_text ? object.add_string("text", bytes) : object.add_string("base64", to_base64(bytes));
}

void add_limits(JsonList& object, const ir::Limits& limits) {
  if (limits.is_64) object.add_string("address", "i64");
  object.add_number("min", limits.min);
  if (limits.max) object.add_number("max", *limits.max);
}

JsonList named(const std::string& name, const Mentions& mentions, std::uint32_t index) {
  JsonList object;
  if (!name.empty()) object.add_string(mentions.owns_name[index] ? "name" : "debug_name", name);
  return object;
}

class ModuleWriter {
 public:
  explicit ModuleWriter(const ir::Module& module) : module_(module), spelling_{module}, renumbering_(module) {
    for (const std::uint32_t type : spelling_.types.declared) {
      if (module.types.group_of(type).first == type) type_groups_.push_back(module.types.group_of(type));
    }
    for (const ir::Export& one : module.exports) exports_[{one.kind, one.index}].push_back(one.name);
    // Imports need no positions if the order of the lists gives the same.
    std::uint32_t last = 0;
    const auto check_order = [&](const ir::Entity& entity) {
      if (entity.import && std::exchange(last, entity.import->position) > entity.import->position)
        numbers_imports_ = true;
    };
    std::for_each(module.functions.begin(), module.functions.end(), check_order);
    std::for_each(module.tables.begin(), module.tables.end(), check_order);
    std::for_each(module.memories.begin(), module.memories.end(), check_order);
    std::for_each(module.globals.begin(), module.globals.end(), check_order);
    std::for_each(module.tags.begin(), module.tags.end(), check_order);
  }

  [[nodiscard]] std::string write(unsigned jobs) const {
    std::string text = "{\"version\": 1";
    if (!module_.name.empty()) text += ", \"name\": " + json_string(module_.name);
    if (module_.start) text += ", \"start\": " + json_string(spelling_.functions.words[*module_.start]);
    if (const JsonList order = export_order(); !order.empty())
      text += ",\n\"export_order\": " + order.array();
    const auto list = [&](const char* key, std::size_t count,
                          JsonList (ModuleWriter::*write_one)(std::uint32_t) const) {
      std::vector<std::string> items(count);
      parallel_for(count, jobs, [&](std::size_t i) { items[i] = (this->*write_one)(i).object(); });
      for (std::size_t i = 0; i < count; ++i) {
        text.append(i == 0 ? std::string(",\n\"") + key + "\": [\n  " : ",\n  ")
            .append(std::exchange(items[i], {}));
      }
      if (count != 0) text += "\n]";
    };
    list("types", type_groups_.size(), &ModuleWriter::type_group);
    list("memories", module_.memories.size(), &ModuleWriter::memory);
    list("tables", module_.tables.size(), &ModuleWriter::table);
    list("globals", module_.globals.size(), &ModuleWriter::global);
    list("tags", module_.tags.size(), &ModuleWriter::tag);
    list("statics", module_.statics.size(), &ModuleWriter::static_data);
    list("functions", module_.functions.size(), &ModuleWriter::function);
    list("elements", module_.elements.size(), &ModuleWriter::element_segment);
    list("data", module_.data.size(), &ModuleWriter::data_segment);
    list("custom_sections", module_.custom_sections.size(), &ModuleWriter::custom_section);
    text += "}\n";
    return text;
  }

  [[nodiscard]] JsonList function(std::uint32_t index) const {
    JsonList object = entity(module_.functions[index], spelling_.functions, ir::EntityKind::Function, index);
    if (!module_.functions[index].may_inline) object.add("inline", "false");
    for (const ir::Constructor constructor : module_.constructors) {
      if (constructor.function == index) object.add_number("init_priority", constructor.priority);
    }
    write_function_code(spelling_, index, object);
    return object;
  }

 private:
  // Empty if the order of the lists gives the same.
  [[nodiscard]] JsonList export_order() const {
    const auto place = [](const ir::Export& one) {
      constexpr std::array kPlaces = {0, 2, 1, 3, 4};  // memories are read before tables
      return std::pair(kPlaces[index_of(one.kind)], one.index);
    };
    const auto precedes = [&](const ir::Export& a, const ir::Export& b) { return place(a) < place(b); };
    JsonList names;
    if (std::is_sorted(module_.exports.begin(), module_.exports.end(), precedes)) return names;
    for (const ir::Export& one : module_.exports) names.add(json_string(one.name));
    return names;
  }

  void add_linkage(JsonList& object, const ir::Entity& entity) const {
    if (entity.import) {
      JsonList import;
      import.add(json_string(entity.import->module)).add(json_string(entity.import->name));
      if (numbers_imports_) import.add(std::to_string(entity.import->position));
      object.add("import", import.array());
    }
    if (entity.linkage.is_weak) object.add("weak", "true");
    if (entity.linkage.visibility != ir::Visibility::Default)
      object.add_string("visibility", kVisibilities[index_of(entity.linkage.visibility)]);
  }

  [[nodiscard]] JsonList entity(const ir::Entity& entity, const Mentions& mentions, ir::EntityKind kind,
                                std::uint32_t index) const {
    JsonList object = named(entity.name, mentions, index);
    add_linkage(object, entity);
    if (const auto exported = exports_.find({kind, index}); exported != exports_.end()) {
      JsonList names;
      for (const std::string_view name : exported->second) names.add(json_string(name));
      object.add("export", exported->second.size() == 1 ? names.inside() : names.array());
    }
    return object;
  }

  [[nodiscard]] std::string initializer(std::span<const ir::Operation> steps) const {
    if (steps.size() == 1 && steps[0].op == ir::Op::I32Const) return ir::spell_constant(steps[0]);
    JsonList list;
    for (const ir::Operation& step : steps) list.add(json_string(spelling_(step)));
    return steps.size() == 1 ? list.inside() : list.array();
  }

  void add_placement(JsonList& object, ir::SegmentMode mode, const ir::Initializer& offset) const {
    if (mode == ir::SegmentMode::Active) {
      object.add("offset", initializer(offset));
    } else {
      object.add_string("mode", mode == ir::SegmentMode::Passive ? "passive" : "declared");
    }
  }

  [[nodiscard]] std::string field(std::uint32_t type, std::uint32_t index) const {
    const ir::Field& own = module_.types[type].fields[index];
    const std::string stored = (own.is_mutable ? "mut " : "") + spelling_.types.spell(own.type);
    if (spelling_.types.fields[type].owns_name[index]) return json_string(own.name + ": " + stored);
    if (own.name.empty()) return json_string(stored);
    return JsonList().add_string("debug_name", own.name).add_string("type", stored).object();
  }

  [[nodiscard]] JsonList type(std::uint32_t index) const {
    const ir::DefinedType& own = module_.types[index];
    JsonList object;
    if (!own.name.empty())
      object.add_string(spelling_.types.owns_name[index] ? "name" : "debug_name", own.name);
    if (own.supertype != kNone) object.add_string("extends", spelling_.types.spell.words[own.supertype]);
    if (!own.is_final) object.add("final", "false");
    if (own.kind == ir::TypeKind::Array) return object.add("array", field(index, 0));
    if (own.kind == ir::TypeKind::Function)
      return object.add("params", spelling_.type_list(own.signature.params))
          .add("results", spelling_.type_list(own.signature.results));
    JsonList fields;
    for (std::uint32_t i = 0; i < own.fields.size(); ++i) fields.add(field(index, i));
    return object.add("struct", fields.array());
  }

  [[nodiscard]] JsonList type_group(std::uint32_t position) const {
    const ir::TypeGroup group = type_groups_[position];
    if (group.size() == 1) return type(group.first);
    JsonList members;
    for (std::uint32_t index = group.first; index < group.end; ++index) members.add(type(index).object());
    return JsonList().add("group", members.array());
  }

  [[nodiscard]] JsonList memory(std::uint32_t index) const {
    const ir::Memory& memory = module_.memories[index];
    JsonList object = entity(memory, spelling_.memories, ir::EntityKind::Memory, index);
    add_limits(object, memory.limits);
    if (memory.is_shared) object.add("shared", "true");
    return object;
  }

  [[nodiscard]] JsonList table(std::uint32_t index) const {
    const ir::TableDecl& table = module_.tables[index];
    JsonList object = entity(table, spelling_.tables, ir::EntityKind::Table, index);
    add_limits(object.add_string("type", spelling_.types.spell(table.type)), table.limits);
    if (!table.init.empty()) object.add("init", initializer(table.init));
    return object;
  }

  [[nodiscard]] JsonList global(std::uint32_t index) const {
    const ir::Global& global = module_.globals[index];
    JsonList object = entity(global, spelling_.globals, ir::EntityKind::Global, index);
    object.add_string("type", spelling_.types.spell(global.type));
    if (global.is_mutable) object.add("mutable", "true");
    if (!global.import) object.add("init", initializer(global.init));
    return object;
  }

  [[nodiscard]] JsonList tag(std::uint32_t index) const {
    JsonList object = entity(module_.tags[index], spelling_.tags, ir::EntityKind::Tag, index);
    spelling_.add_function_type(object, module_.tags[index].type);
    return object.add("params", spelling_.type_list(module_.tag_values(index)));
  }

  [[nodiscard]] JsonList static_data(std::uint32_t index) const {
    const ir::Static& item = module_.statics[index];
    JsonList object;
    add_linkage(object.add_string("name", item.name), item);
    if (item.import) return object;
    JsonList exports, pointers;
    for (const std::string& name : item.exports) exports.add(json_string(name));
    if (!exports.empty()) object.add("export", exports.array());
    if (!item.bytes.empty()) add_bytes(object, item.bytes);
    object.add_number("size", item.size).add_number("align", item.align);
    if (item.is_read_only) object.add("read_only", "true");
    for (const auto& [offset, address] : item.pointers) {
      const std::string line = spelling_(address);
      pointers.add_string(std::to_string(offset), line.substr(line.find(' ') + 1));
    }
    if (!pointers.empty()) object.add("pointers", pointers.object());
    return object;
  }

  [[nodiscard]] JsonList element_segment(std::uint32_t index) const {
    const ir::ElementSegment& segment = module_.elements[index];
    JsonList object = named(segment.name, spelling_.elements, index);
    if (segment.type != ir::Type::FuncRef && !ir::is_function_list(segment))
      object.add_string("type", spelling_.types.spell(segment.type));
    if (segment.table != 0) object.add_string("table", spelling_.tables.words[segment.table]);
    add_placement(object, segment.mode, segment.offset);
    const bool only_functions = ir::is_function_list(segment);
    JsonList items;
    for (const std::span<const ir::Operation> element : ir::split_elements(module_, segment))
      items.add(only_functions ? json_string(spelling_.functions.words[element[0].function()])
                               : initializer(element));
    return object.add(only_functions ? "functions" : "items", items.array());
  }

  [[nodiscard]] JsonList data_segment(std::uint32_t index) const {
    const ir::DataSegment& segment = module_.data[index];
    JsonList object = named(segment.name, spelling_.data, index);
    if (segment.memory != 0) object.add_string("memory", spelling_.memories.words[segment.memory]);
    add_placement(object, segment.mode, segment.offset);
    add_bytes(object, segment.bytes);
    return object;
  }

  [[nodiscard]] JsonList custom_section(std::uint32_t index) const {
    const ir::CustomSection& section = module_.custom_sections[index];
    JsonList object;
    object.add_string("name", section.name);
    if (section.after != UINT8_MAX) object.add_number("after", section.after);
    add_bytes(object, renumbering_.bytes_of(section));
    return object;
  }

  const ir::Module& module_;
  Spelling spelling_;
  ir::SectionRenumbering renumbering_;
  std::map<std::pair<ir::EntityKind, std::uint32_t>, std::vector<std::string_view>> exports_;
  std::vector<ir::TypeGroup> type_groups_;
  bool numbers_imports_ = false;
};

}  // namespace

std::string write_cfg(const ir::Module& module, unsigned jobs, std::optional<std::uint32_t> only) {
  const ModuleWriter writer(module);
  return only ? "{\"version\": 1, \"functions\": [\n  " + writer.function(*only).object() + "\n]}\n"
              : writer.write(jobs);
}

}  // namespace reloop::formats
