#include <algorithm>
#include <atomic>
#include <utility>

#include "ir/typing.h"
#include "wasm/branch_hints.h"
#include "wasm/write/bodies.h"
#include "wasm/write/text_code.h"
#include "wasm/write/writer.h"

namespace reloop::wasm {
namespace {

class TextWriter {
 public:
  TextWriter(ir::Module& module, const WriteOptions& options)
      : module_(module),
        layout_(module, options.jobs, options.surveys),
        printer_(module, layout_, options.branch_hints) {}

  std::string write_module(const WriteOptions& options, GeneratorStats& stats) {
    text_ = module_.name.empty() ? "(module\n" : "(module " + Identifiers({module_.name}).use(0) + "\n";
    for (const ir::TypeGroup group : layout_.type_groups()) write_type_group(group);
    for (const ImportRef& item : layout_.imports()) field(imported(item.kind, item.index, *item.import));
    for (const Kind kind : {Kind::Table, Kind::Memory, Kind::Tag, Kind::Global}) {
      for (const std::uint32_t index : layout_[kind].defined()) field(entity(kind, index));
    }
    for (const ir::Export& item : module_.exports) {
      field("export " + string_literal(item.name) + " (" + keyword(item.kind) +
            printer_.use(item.kind, item.index) + ")");
    }
    if (module_.start) field("start " + printer_.use(Kind::Function, *module_.start));
    write_functions(layout_[Kind::Function].defined(), options, stats, 2);
    for (std::uint32_t i = 0; i < module_.elements.size(); ++i) field(element_segment(i));
    for (std::uint32_t i = 0; i < module_.data.size(); ++i) field(data_segment(i));
    for (const ir::CustomSection& section : module_.custom_sections) {
      text_ += "  ;; custom section " + string_literal(section.name) + ", " +
               std::to_string(section.bytes.size()) + " bytes\n";
    }
    return std::move(text_) + ")\n";
  }

  std::string write_function(std::uint32_t function, const WriteOptions& options, GeneratorStats& stats) {
    if (const auto& from = module_.functions[function].import)
      return "(" + imported(Kind::Function, function, *from) + ")\n";
    write_functions({&function, 1}, options, stats, 0);
    return std::move(text_);
  }

 private:
  using Kind = ir::EntityKind;

  static const char* keyword(Kind kind) {
    return std::array{"func ", "table ", "memory ", "global ", "tag "}[index_of(kind)];
  }

  static std::string limits(const ir::Limits& limits) {
    return (limits.is_64 ? " i64 " : " ") + std::to_string(limits.min) +
           (limits.max ? " " + std::to_string(*limits.max) : "");
  }

  void field(const std::string& content) { text_.append("  (").append(content).append(")\n"); }

  void write_type_group(ir::TypeGroup group) {
    if (group.size() == 1) return field(printer_.type_definition(group.first));
    text_ += "  (rec\n";
    for (std::uint32_t type = group.first; type < group.end; ++type)
      text_ += "    (" + printer_.type_definition(type) + ")\n";
    text_ += "  )\n";
  }

  void write_functions(std::span<const std::uint32_t> functions, const WriteOptions& options,
                       GeneratorStats& stats, std::size_t indent) {
    std::vector<std::string> texts(functions.size());
    std::atomic<bool> has_hints = false;
    generate_bodies(module_, functions, options, stats, [&](std::uint32_t i, const Code& code) {
      texts[i] = printer_.function(functions[i], code, indent);
      const auto is_hinted = [](const Instruction& instruction) { return instruction.is_taken.has_value(); };
      if (std::any_of(code.instructions.begin(), code.instructions.end(), is_hinted)) has_hints = true;
    });
    for (std::string& text : texts) text_ += std::exchange(text, {});
    // wat2wasm refuses annotations unless it is told to read them.
    if (options.branch_hints && has_hints) {
      text_.append(indent, ' ')
          .append(";; custom section " + string_literal(kBranchHintSection) +
                  " is left out; the comments 'likely' and 'unlikely' show its branch hints\n");
    }
  }

  [[nodiscard]] std::string entity(Kind kind, std::uint32_t index) const {
    const std::string head = keyword(kind) + printer_.declaration(kind, index);
    switch (kind) {
      case Kind::Function:
        return head + printer_.type_use(module_.functions[index].type) + printer_.imported_signature(index);
      case Kind::Table:
        return head + limits(module_.tables[index].limits) + " " +
               printer_.types()(module_.tables[index].type) + printer_.expression(module_.tables[index].init);
      case Kind::Memory:
        return head + limits(module_.memories[index].limits) +
               (module_.memories[index].is_shared ? " shared" : "");
      case Kind::Tag:
        return head + printer_.type_use(module_.tags[index].type) +
               printer_.signature(module_.types.signature(module_.tags[index].type));
      case Kind::Global: break;
    }
    const ir::Global& global = module_.globals[index];
    const std::string type = printer_.types()(global.type);
    return head + (global.is_mutable ? " (mut " + type + ")" : " " + type) +
           (global.import ? "" : printer_.expression(global.init));
  }

  [[nodiscard]] std::string imported(Kind kind, std::uint32_t index, const ir::Import& from) const {
    return "import " + string_literal(from.module) + " " + string_literal(from.name) + " (" +
           entity(kind, index) + ")";
  }

  [[nodiscard]] std::string offset(const ir::Initializer& code) const {
    return code.size() == 1 ? printer_.expression(code) : " (offset" + printer_.expression(code) + ")";
  }

  [[nodiscard]] std::string element_segment(std::uint32_t index) const {
    const ir::ElementSegment& segment = module_.elements[index];
    std::string text = "elem " + printer_.elements().declaration(index);
    if (segment.mode == ir::SegmentMode::Declared) text += " declare";
    if (segment.mode == ir::SegmentMode::Active) {
      text += " (table " + printer_.use(Kind::Table, segment.table) + ")" + offset(segment.offset);
    }
    if (!is_function_list(segment)) {
      text += " " + printer_.types()(segment.type);
      for (const std::span<const ir::Operation> element : ir::split_elements(module_, segment))
        text += element.size() == 1 ? printer_.expression(element)
                                    : " (item" + printer_.expression(element) + ")";
      return text;
    }
    text += " func";
    for (const ir::Operation& item : segment.items)
      text.append(" ").append(printer_.use(Kind::Function, item.function()));
    return text;
  }

  [[nodiscard]] std::string data_segment(std::uint32_t index) const {
    const ir::DataSegment& segment = module_.data[index];
    std::string text = "data " + printer_.data().declaration(index);
    if (segment.mode == ir::SegmentMode::Active) {
      if (module_.memories.size() > 1) text += " (memory " + printer_.use(Kind::Memory, segment.memory) + ")";
      text += offset(segment.offset);
    }
    return text + " " + string_literal(segment.bytes, false);
  }

  ir::Module& module_;
  Layout layout_;
  CodePrinter printer_;
  std::string text_;
};

}  // namespace

std::string write_text(ir::Module& module, const WriteOptions& options, GeneratorStats& stats,
                       std::optional<std::uint32_t> only) {
  TextWriter writer(module, options);
  return only ? writer.write_function(*only, options, stats) : writer.write_module(options, stats);
}

}  // namespace reloop::wasm
