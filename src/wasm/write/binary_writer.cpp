#include "ir/function_lists.h"
#include "ir/typing.h"
#include "support/failure.h"
#include "support/wasm_limits.h"
#include "wasm/write/bodies.h"
#include "wasm/write/encoder.h"
#include "wasm/write/line_table_writer.h"
#include "wasm/write/linking.h"
#include "wasm/write/writer.h"

namespace reloop::wasm {
namespace {

using ir::EntityKind;

// An index and its name.
using NameMap = std::vector<std::pair<std::uint32_t, std::string_view>>;

void write_name_map(Encoder& out, const NameMap& names) {
  out.list(names, [&](const auto& entry) { out.u32(entry.first), out.sized(entry.second); });
}

template <class NameOf>
NameMap collect_names(std::size_t count, const NameOf& name_of) {
  NameMap names;
  for (std::uint32_t i = 0; i < count; ++i) {
    const std::string_view name = name_of(i);
    if (!name.empty()) names.emplace_back(i, name);
  }
  return names;
}

class BinaryWriter {
 public:
  BinaryWriter(ir::Module& module, const WriteOptions& options)
      : module_(module),
        layout_(module, options.jobs, options.surveys),
        renumbering_(module, layout_[EntityKind::Function].number),
        out_(layout_) {}

  std::string run(const WriteOptions& options, GeneratorStats& stats) {
    const auto defined = layout_[EntityKind::Function].defined();
    if (options.is_object) linking_.emplace(module_, layout_, options.jobs);
    bodies_.resize(defined.size());
    generate_bodies(module_, defined, options, stats,
                    [&](std::uint32_t i, const Code& code) { bodies_[i] = encode_body(defined[i], code); });

    if (linking_) return write_object();
    names_ = name_section();
    out_.bytes = kPreamble;
    write_custom_sections(0, 0);
    for (const Section id : kSectionOrder) {
      if (id == Section::Code && options.branch_hints) write_branch_hints();
      write_section(id);
      if (id == Section::Code) code_end_ = size_of(out_.bytes);
      write_custom_sections(index_of(id), index_of(id));
    }
    for (const DebugSection& section : debug_sections()) write_custom_section(section.name, section.bytes);
    if (!names_.empty()) write_custom_section("name", names_);
    write_custom_sections(index_of(Section::Tag) + 1, UINT8_MAX);
    if (!module_.source_map_url.empty()) {
      Encoder url(layout_);
      url.sized(module_.source_map_url);
      write_custom_section("sourceMappingURL", url.bytes);
    }
    return std::move(out_.bytes);
  }

  // After `run`. In a source map a position lasts until the next mark, so each function ends with one.
  [[nodiscard]] std::vector<ir::Mark> marks() const {
    const std::vector<MarkedFunction> functions = marked_functions();
    const std::uint32_t code_start =
        functions.empty() ? 0 : code_end_ - functions.back().address - functions.back().size;
    std::vector<ir::Mark> marks;
    for (const MarkedFunction& function : functions) {
      const std::uint32_t start = code_start + function.address;
      for (const ir::Mark& mark : function.marks) marks.push_back({start + mark.offset, mark.position});
      if (!function.marks.empty()) marks.push_back({start + function.size, ir::Position::None});
    }
    // Node gives a map's last entry the position before it if it has none, so that entry must cover no code.
    if (!marks.empty() && marks.back().offset != code_end_) marks.push_back({code_end_, ir::Position::None});
    return marks;
  }

 private:
  struct EncodedBody {
    std::string code;
    std::string local_names;  // the function's entry in the name section, if it has one
    BranchHints hints;
    std::vector<ir::Mark> marks;
    std::vector<NamedLocal> debug_locals;
    Relocations relocations;
  };

  // With their addresses in the code section.
  [[nodiscard]] std::vector<MarkedFunction> marked_functions() const {
    std::vector<MarkedFunction> functions;
    Encoder lengths(layout_);
    lengths.u32(bodies_.size());
    std::uint32_t code_before = 0;
    for (const std::uint32_t function : layout_[EntityKind::Function].defined()) {
      const EncodedBody& body = bodies_[functions.size()];
      lengths.u32(body.code.size());
      functions.push_back({function, module_.functions[function].name, size_of(lengths.bytes) + code_before,
                           size_of(body.code), body.marks, body.debug_locals});
      code_before += size_of(body.code);
    }
    return functions;
  }

  [[nodiscard]] std::vector<DebugSection> debug_sections() const {
    if (!module_.has_line_table) return {};
    return write_line_table(module_.positions, marked_functions());
  }

  // The locals that hold a variable truly throughout the function, and whose type DWARF can express.
  [[nodiscard]] std::vector<NamedLocal> debug_locals(std::uint32_t function, const Code& code) const {
    if (module_.debugging != ir::Debugging::Steps) return {};
    const ir::Body& body = module_.functions[function].body;
    std::vector<NamedLocal> locals;
    for (std::uint32_t i = 0; i < code.locals.size(); ++i) {
      const Local& local = code.locals[i];
      if (!body.has_own_local(local.variable) || !ir::is_number(local.type)) continue;
      locals.push_back({std::string(local_name(body, local)), local.type, i,
                        i < module_.signature(function).params.size()});
    }
    return locals;
  }

  [[nodiscard]] EncodedBody encode_body(std::uint32_t function, const Code& code) const {
    Encoder body(layout_);
    Relocations relocations;
    if (linking_) {
      body.relocations = &relocations;
      body.relocates_tables = linking_->has_table_symbols();
    }
    std::vector<ir::Mark> marks;
    BranchHints hints = body.body(code, module_.signature(function).params.size(),
                                  module_.debugging == ir::Debugging::None ? nullptr : &marks);
    if (marks.size() == 1 && marks[0].position == ir::Position::None) marks.clear();
    if (body.bytes.size() > kMaxBodyBytes) {
      fail("its code takes " + std::to_string(body.bytes.size()) +
           " bytes; engines allow a function at most " + std::to_string(kMaxBodyBytes));
    }
    const NameMap locals = collect_names(code.locals.size(), [&](std::uint32_t i) {
      return local_name(module_.functions[function].body, code.locals[i]);
    });
    return {std::move(body.bytes), encode_local_names(function, locals), std::move(hints),
            std::move(marks),      debug_locals(function, code),         std::move(relocations)};
  }

  // Symbols take the place of exports and names. The linker would not renumber branch hints.
  std::string write_object() {
    out_.bytes = kPreamble;
    for (const Section id : kSectionOrder) {
      if (id != Section::Export) write_section(id);
    }
    for (const EncodedBody& body : bodies_) linking_->add_body(body.code.size(), body.relocations);
    linking_->write_data_section(out_);
    for (const ir::CustomSection& section : module_.custom_sections) {
      if (section.name != "producers" && section.name != "target_features")
        write_custom_section(section.name, section.bytes);
    }
    for (DebugSection& section : debug_sections()) linking_->write_debug_section(out_, std::move(section));
    linking_->write_sections(out_);
    return std::move(out_.bytes);
  }

  [[nodiscard]] std::string encode_local_names(std::uint32_t function, const NameMap& locals) const {
    if (locals.empty()) return {};
    Encoder names(layout_);
    names.entity(EntityKind::Function, function);
    write_name_map(names, locals);
    return std::move(names.bytes);
  }

  void write_section(Section id) {
    // An empty list needs no section.
    const auto section = [&](const auto& items, const auto& write) {
      if (!items.empty()) out_.part(index_of(id), [&] { out_.list(items, write); });
    };
    const auto definitions = [&](EntityKind kind) {
      section(layout_[kind].defined(), [&](std::uint32_t index) { write_entity(kind, index); });
    };
    switch (id) {
      case Section::Type:
        return section(layout_.type_groups(), [&](ir::TypeGroup group) { write_type_group(group); });
      case Section::Import: return section(layout_.imports(), [&](const auto& item) { write_import(item); });
      case Section::Function: return definitions(EntityKind::Function);
      case Section::Table: return definitions(EntityKind::Table);
      case Section::Memory: return definitions(EntityKind::Memory);
      case Section::Tag: return definitions(EntityKind::Tag);
      case Section::Global: return definitions(EntityKind::Global);
      case Section::Export: return section(module_.exports, [&](const auto& item) { write_export(item); });
      case Section::Element: return section(module_.elements, [&](const auto& item) { write_element(item); });
      case Section::Code: return section(bodies_, [&](const auto& body) { out_.sized(body.code); });
      case Section::Data: return section(module_.data, [&](const auto& item) { write_data(item); });
      case Section::Start:
        if (module_.start)
          out_.part(index_of(id), [&] { out_.entity(EntityKind::Function, *module_.start); });
        return;
      case Section::DataCount:
        if (layout_.needs_data_count()) out_.part(index_of(id), [&] { out_.u32(module_.data.size()); });
        return;
      default: return;
    }
  }

  void write_type_group(ir::TypeGroup group) {
    if (group.size() > 1) {
      out_.byte(kGroupCode);
      out_.u32(group.size());
    }
    for (std::uint32_t type = group.first; type < group.end; ++type) write_type(module_.types[type]);
  }

  void write_type(const ir::DefinedType& type) {
    if (!type.is_final || type.supertype != kNone) {
      out_.byte(type.is_final ? kFinalSubtypeCode : kOpenSubtypeCode);
      out_.u32(type.supertype == kNone ? 0 : 1);
      if (type.supertype != kNone) out_.u32(layout_.types().number[type.supertype]);
    }
    out_.byte(kTypeKindCodes[index_of(type.kind)]);
    if (type.kind == ir::TypeKind::Function) {
      for (const auto* types : {&type.signature.params, &type.signature.results})
        out_.list(*types, [&](ir::Type one) { out_.type(one); });
    }
    if (type.kind == ir::TypeKind::Struct) out_.u32(type.fields.size());
    for (const ir::Field& field : type.fields) {
      out_.type(field.type);
      out_.byte(field.is_mutable ? 1 : 0);
    }
  }

  void write_limits(const ir::Limits& limits, bool is_shared) {
    out_.byte((limits.max ? kHasMaximum : 0) | (is_shared ? kShared : 0) | (limits.is_64 ? kIndex64 : 0));
    out_.u64(limits.min);
    if (limits.max) out_.u64(*limits.max);
  }

  void write_table(const ir::TableDecl& table) {
    if (!table.init.empty()) out_.bytes += {static_cast<char>(kHasInitializer), '\0'};
    out_.type(table.type);
    write_limits(table.limits, false);
    if (!table.init.empty()) out_.expression(table.init);
  }

  void write_entity(EntityKind kind, std::uint32_t index) {
    switch (kind) {
      case EntityKind::Function: return out_.u32(layout_.types().number[module_.functions[index].type]);
      case EntityKind::Table: return write_table(module_.tables[index]);
      case EntityKind::Memory:
        return write_limits(module_.memories[index].limits, module_.memories[index].is_shared);
      case EntityKind::Tag:
        out_.byte(0);  // The only kind of tag is that of an exception.
        return out_.u32(layout_.types().number[module_.tags[index].type]);
      case EntityKind::Global:
        const ir::Global& global = module_.globals[index];
        out_.type(global.type);
        out_.byte(global.is_mutable ? 1 : 0);
        if (!global.import) out_.expression(global.init);
    }
  }

  void write_import(const ImportRef& item) {
    out_.sized(item.import->module);
    out_.sized(item.import->name);
    out_.byte(index_of(item.kind));
    write_entity(item.kind, item.index);
  }

  void write_export(const ir::Export& item) {
    out_.sized(item.name);
    out_.byte(index_of(item.kind));
    out_.entity(item.kind, item.index);
  }

  void write_element(const ir::ElementSegment& segment) {
    const bool holds_indices = is_function_list(segment);
    const bool is_active = segment.mode == ir::SegmentMode::Active;
    const std::uint32_t table = is_active ? layout_[EntityKind::Table].number[segment.table] : 0;
    const bool names_table =
        is_active && (table != 0 || (!holds_indices && segment.type != ir::Type::FuncRef));
    out_.byte((is_active ? 0 : kNotActive) | (holds_indices ? 0 : kHasExpressions) |
              (names_table || segment.mode == ir::SegmentMode::Declared ? kExplicitIndex : 0));
    if (names_table) out_.u32(table);
    if (is_active) out_.expression(segment.offset);
    if (holds_indices) {
      if (names_table || !is_active) out_.byte(0);
      return out_.list(segment.items, [&](const ir::Operation& item) {
        out_.entity(EntityKind::Function, item.function());
      });
    }
    if (names_table || !is_active) out_.type(segment.type);
    out_.list(ir::split_elements(module_, segment), [&](auto element) { out_.expression(element); });
  }

  void write_data(const ir::DataSegment& segment) {
    const bool is_active = segment.mode == ir::SegmentMode::Active;
    const std::uint32_t memory = is_active ? layout_[EntityKind::Memory].number[segment.memory] : 0;
    out_.byte((is_active ? 0 : kNotActive) | (memory == 0 ? 0 : kExplicitIndex));
    if (memory != 0) out_.u32(memory);
    if (is_active) out_.expression(segment.offset);
    out_.sized(segment.bytes);
  }

  void write_custom_section(std::string_view name, std::string_view content) {
    out_.part(index_of(Section::Custom), [&] { out_.sized(name), out_.bytes += content; });
  }

  void write_branch_hints() {
    std::vector<std::uint32_t> hinted;
    for (std::uint32_t i = 0; i < bodies_.size(); ++i) {
      if (!bodies_[i].hints.empty()) hinted.push_back(i);
    }
    Encoder hints(layout_);
    hints.list(hinted, [&](std::uint32_t i) {
      hints.entity(EntityKind::Function, layout_[EntityKind::Function].defined()[i]);
      hints.list(bodies_[i].hints, [&](BranchHint hint) {
        hints.u32(hint.offset), hints.u32(1), hints.byte(hint.is_taken ? 1 : 0);
      });
    });
    if (!hinted.empty()) write_custom_section(kBranchHintSection, hints.bytes);
  }

  // Those that follow a section with an id in this range.
  void write_custom_sections(unsigned first, unsigned last) {
    for (const ir::CustomSection& section : module_.custom_sections) {
      // The tool conventions put these two after the name section, and LLVM's tools refuse any other order.
      const bool follows_names =
          !names_.empty() && (section.name == "producers" || section.name == "target_features");
      const unsigned after = follows_names ? UINT8_MAX : section.after;
      if (after >= first && after <= last) write_custom_section(section.name, renumbering_.bytes_of(section));
    }
  }

  template <class Entity>
  [[nodiscard]] NameMap entity_names(EntityKind kind, const std::vector<Entity>& entities) const {
    return collect_names(entities.size(),
                         [&](std::uint32_t i) -> auto& { return entities[layout_[kind].items[i]].name; });
  }

  template <class Item>
  static NameMap item_names(const std::vector<Item>& items) {
    return collect_names(items.size(), [&](std::uint32_t i) -> auto& { return items[i].name; });
  }

  // The name section's entry for each function that names a parameter or a local.
  [[nodiscard]] std::vector<std::string> local_name_entries() const {
    const IndexSpace& functions = layout_[EntityKind::Function];
    std::vector<std::string> entries;
    for (const std::uint32_t function : std::span(functions.items).first(functions.imported)) {
      const std::vector<std::string>& params = module_.functions[function].param_names;
      entries.push_back(encode_local_names(
          function, collect_names(params.size(), [&](std::uint32_t i) -> auto& { return params[i]; })));
    }
    for (const EncodedBody& body : bodies_) entries.push_back(body.local_names);
    std::erase(entries, "");
    return entries;
  }

  // The same for each type that names a field.
  [[nodiscard]] std::vector<std::string> field_name_entries() const {
    std::vector<std::string> entries;
    for (const std::uint32_t type : layout_.types().items) {
      const NameMap fields = item_names(module_.types[type].fields);
      if (fields.empty()) continue;
      Encoder entry(layout_);
      entry.u32(layout_.types().number[type]);
      write_name_map(entry, fields);
      entries.push_back(std::move(entry.bytes));
    }
    return entries;
  }

  // Empty if nothing has a name.
  [[nodiscard]] std::string name_section() const {
    Encoder names(layout_);
    const auto subsection = [&](NameKind kind, const NameMap& map) {
      if (!map.empty()) names.part(index_of(kind), [&] { write_name_map(names, map); });
    };
    if (!module_.name.empty()) names.part(index_of(NameKind::Module), [&] { names.sized(module_.name); });
    subsection(NameKind::Function, entity_names(EntityKind::Function, module_.functions));
    const auto nested_subsection = [&](NameKind kind, const std::vector<std::string>& entries) {
      if (entries.empty()) return;
      names.part(index_of(kind),
                 [&] { names.list(entries, [&](const auto& entry) { names.bytes += entry; }); });
    };
    nested_subsection(NameKind::Local, local_name_entries());
    const std::vector<std::uint32_t>& types = layout_.types().items;
    subsection(NameKind::Type, collect_names(types.size(), [&](std::uint32_t i) -> auto& {
                 return module_.types[types[i]].name;
               }));
    subsection(NameKind::Table, entity_names(EntityKind::Table, module_.tables));
    subsection(NameKind::Memory, entity_names(EntityKind::Memory, module_.memories));
    subsection(NameKind::Global, entity_names(EntityKind::Global, module_.globals));
    subsection(NameKind::Element, item_names(module_.elements));
    subsection(NameKind::Data, item_names(module_.data));
    nested_subsection(NameKind::Field, field_name_entries());
    subsection(NameKind::Tag, entity_names(EntityKind::Tag, module_.tags));
    return std::move(names.bytes);
  }

  ir::Module& module_;
  Layout layout_;
  ir::SectionRenumbering renumbering_;
  Encoder out_;
  std::optional<Linking> linking_;  // of an object
  std::vector<EncodedBody> bodies_;
  std::string names_;
  std::uint32_t code_end_ = 0;
};

}  // namespace

std::string write_binary(ir::Module& module, const WriteOptions& options, GeneratorStats& stats,
                         std::vector<ir::Mark>* marks) {
  BinaryWriter writer(module, options);
  std::string bytes = writer.run(options, stats);
  if (marks != nullptr) *marks = writer.marks();
  return bytes;
}

}  // namespace reloop::wasm
