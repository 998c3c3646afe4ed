#include "wasm/read/declaration_reader.h"

#include "ir/verify.h"
#include "wasm/read/decoder.h"
#include "wasm/read/type_reader.h"

namespace reloop::wasm {
namespace {

class DeclarationReader {
 public:
  DeclarationReader(Cursor& in, ir::Module& module) : in_(in), module_(module) {}

  void read(Section id) {
    switch (id) {
      case Section::Type: return in_.list([&] { read_type_group(in_, module_.types); });
      case Section::Import: return in_.list([&] { read_import(); });
      case Section::Function: return read_definitions(ir::EntityKind::Function);
      case Section::Table: return read_definitions(ir::EntityKind::Table);
      case Section::Memory: return read_definitions(ir::EntityKind::Memory);
      case Section::Tag: return read_definitions(ir::EntityKind::Tag);
      case Section::Global: return read_definitions(ir::EntityKind::Global);
      case Section::Export: return in_.list([&] { read_export(); }), ir::verify_exports(module_);
      case Section::Start: return module_.start = in_.u32(), ir::verify_start(module_);
      case Section::Element: return in_.list([&] { read_element(); });
      case Section::Data: return in_.list([&] { read_data(); });
      default: return;
    }
  }

 private:
  ir::EntityKind read_kind() {
    const std::uint8_t kind = in_.byte();
    if (kind > index_of(ir::EntityKind::Tag)) fail("unknown kind of import or export " + hex_byte(kind));
    return static_cast<ir::EntityKind>(kind);
  }

  // Returns the flags.
  std::uint8_t read_limits(ir::Limits& limits, std::uint8_t allowed_flags) {
    const std::uint8_t flags = in_.byte();
    if ((flags & ~(allowed_flags | kIndex64)) != 0) fail("unknown flags of limits " + hex_byte(flags));
    limits.is_64 = (flags & kIndex64) != 0;
    limits.min = in_.address(limits.is_64);
    if ((flags & kHasMaximum) != 0) limits.max = in_.address(limits.is_64);
    return flags;
  }

  ir::Initializer read_initializer() {
    ir::Initializer code;
    for (ir::Operation next = read_immediates(in_, read_opcode(in_), module_); next.op != ir::Op::End;
         next = read_immediates(in_, read_opcode(in_), module_)) {
      code.push_back(next);
      if (ir::info(next.op).is_structural) break;  // it cannot be read on from, and the verifier refuses it
    }
    return code;
  }

  void read_function(ir::Function& function) {
    function.id = size_of(module_.functions) - 1;
    function.type = in_.u32();
    ir::verify_function_type(module_, function.type);
  }

  void read_table(ir::TableDecl& table) {
    const bool has_initializer = !table.import && in_.peek() == kHasInitializer;
    if (has_initializer && in_.bytes(2)[1] != 0) fail("unknown kind of table");
    table.type = read_reference_type(in_, module_.types);
    read_limits(table.limits, kHasMaximum);
    if (has_initializer) {
      table.init = read_initializer();
      ir::verify_initializer(module_, table.init, table.type);
    }
    ir::verify_table(module_, table);
  }

  void read_memory(ir::Memory& memory) {
    memory.is_shared = (read_limits(memory.limits, kHasMaximum | kShared) & kShared) != 0;
    ir::verify_memory(memory);
  }

  void read_global(ir::Global& global) {
    global.type = read_value_type(in_, module_.types);
    global.is_mutable = read_mutability(in_);
    if (!global.import) global.init = read_initializer();
    ir::verify_global(module_, size_of(module_.globals) - 1);
  }

  void read_tag(ir::Tag& tag) {
    if (const std::uint8_t attribute = in_.byte(); attribute != 0)
      fail("unknown kind of tag " + hex_byte(attribute));
    tag.type = in_.u32();
    ir::verify_tag(module_, tag);
  }

  void read_entity(ir::EntityKind kind, std::optional<ir::Import> import) {
    const auto add_to = [&](auto& entities) -> auto& {
      entities.emplace_back().import = std::move(import);
      return entities.back();
    };
    switch (kind) {
      case ir::EntityKind::Function: return read_function(add_to(module_.functions));
      case ir::EntityKind::Table: return read_table(add_to(module_.tables));
      case ir::EntityKind::Memory: return read_memory(add_to(module_.memories));
      case ir::EntityKind::Tag: return read_tag(add_to(module_.tags));
      case ir::EntityKind::Global: return read_global(add_to(module_.globals));
    }
  }

  void read_definitions(ir::EntityKind kind) {
    in_.list([&] { read_entity(kind, std::nullopt); });
  }

  void read_import() {
    ir::Import import{.position = imports_++};
    import.module = in_.name();
    import.name = in_.name();
    read_entity(read_kind(), std::move(import));
  }

  void read_export() {
    ir::Export& item = module_.exports.emplace_back();
    item.name = in_.name();
    item.kind = read_kind();
    item.index = in_.u32();
  }

  void read_element_expression(ir::ElementSegment& segment) {
    const ir::Initializer code = read_initializer();
    ir::verify_initializer(module_, code, segment.type);
    segment.items.insert(segment.items.end(), code.begin(), code.end());
  }

  void read_element() {
    ir::ElementSegment& segment = module_.elements.emplace_back();
    segment.input_offset = in_.offset();
    const std::uint32_t flags = in_.u32();
    if (flags >= 2 * kHasExpressions) fail("unknown kind of element segment " + std::to_string(flags));
    const bool is_explicit = (flags & kExplicitIndex) != 0;
    const bool has_expressions = (flags & kHasExpressions) != 0;
    if (!has_expressions) segment.type = ir::non_null(ir::Type::FuncRef);
    if ((flags & kNotActive) != 0) {
      segment.mode = is_explicit ? ir::SegmentMode::Declared : ir::SegmentMode::Passive;
    } else {
      if (is_explicit) segment.table = in_.u32();
      segment.offset = read_initializer();
    }
    if (is_explicit || segment.mode != ir::SegmentMode::Active) {
      if (has_expressions) segment.type = read_reference_type(in_, module_.types);
      if (!has_expressions && in_.byte() != 0) fail("unknown kind of element");
    }
    in_.list([&] {
      if (has_expressions) return read_element_expression(segment);
      segment.items.push_back(ir::Operation::of(ir::Op::RefFunc, in_.u32()));
    });
    ir::verify_element(module_, segment);
  }

  void read_data() {
    ir::DataSegment& segment = module_.data.emplace_back();
    segment.input_offset = in_.offset();
    const std::uint32_t flags = in_.u32();
    if (flags > kExplicitIndex) fail("unknown kind of data segment " + std::to_string(flags));
    if (flags == kExplicitIndex) segment.memory = in_.u32();
    if (flags == kNotActive) {
      segment.mode = ir::SegmentMode::Passive;
    } else {
      segment.offset = read_initializer();
    }
    segment.bytes = in_.bytes(in_.count());
    ir::verify_data(module_, segment);
  }

  Cursor& in_;
  ir::Module& module_;
  std::uint32_t imports_ = 0;
};

}  // namespace

void read_declarations(Section id, Cursor& in, ir::Module& module) { DeclarationReader(in, module).read(id); }

}  // namespace reloop::wasm
