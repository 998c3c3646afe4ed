#include "wasm/read/declaration_reader.h"

#include "ir/verify.h"
#include "support/wasm_limits.h"
#include "wasm/read/decoder.h"

namespace reloop::wasm {
namespace {

class DeclarationReader {
 public:
  DeclarationReader(Cursor& in, ir::Module& module) : in_(in), module_(module) {}

  void read(Section id) {
    switch (id) {
      case Section::Type: return in_.list([&] { read_signature(); });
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
  std::vector<ir::Type> read_types(std::uint32_t limit, const char* what) {
    std::vector<ir::Type> types(in_.count());
    if (types.size() > limit) {
      fail("a type has " + std::to_string(types.size()) + " " + what + "; engines allow at most " +
           std::to_string(limit));
    }
    for (ir::Type& type : types) type = in_.value_type();
    return types;
  }

  void read_signature() {
    const std::uint8_t form = in_.byte();
    // Recursive groups, subtypes, arrays and structs.
    if ((form >= 0x4e && form <= 0x50) || form == 0x5e || form == 0x5f) unsupported(kGarbageCollection);
    if (form != kFunctionTypeCode) fail("unknown kind of type " + hex_byte(form));
    ir::Signature& signature = module_.types.emplace_back();
    signature.params = read_types(kMaxParams, "parameters");
    signature.results = read_types(kMaxResults, "results");
  }

  ir::EntityKind read_kind() {
    const std::uint8_t kind = in_.byte();
    if (kind > index_of(ir::EntityKind::Tag)) fail("unknown kind of import or export " + hex_byte(kind));
    return static_cast<ir::EntityKind>(kind);
  }

  // Returns the flags.
  std::uint8_t read_limits(ir::Limits& limits, std::uint8_t allowed_flags) {
    const std::uint8_t flags = in_.byte();
    if (flags >= kIndex64 && flags < 2 * kIndex64) unsupported("64-bit memories or tables (memory64)");
    if ((flags & ~allowed_flags) != 0) fail("unknown flags of limits " + hex_byte(flags));
    limits.min = in_.u32();
    if ((flags & kHasMaximum) != 0) limits.max = in_.u32();
    return flags;
  }

  ir::Initializer read_initializer() {
    ir::Initializer code;
    for (ir::Operation next = read_immediates(in_, read_opcode(in_)); next.op != ir::Op::End;
         next = read_immediates(in_, read_opcode(in_))) {
      code.push_back(next);
      if (ir::info(next.op).is_structural) break;  // it cannot be read on from, and the verifier refuses it
    }
    return code;
  }

  void read_function(ir::Function& function) {
    function.id = size_of(module_.functions) - 1;
    function.type = in_.u32();
    if (function.type >= module_.types.size()) fail("unknown type " + std::to_string(function.type));
  }

  void read_table(ir::TableDecl& table) {
    constexpr std::uint8_t kHasInitializer = 0x40;
    if (in_.peek() == kHasInitializer) unsupported(kFunctionReferences);
    table.type = in_.reference_type();
    read_limits(table.limits, kHasMaximum);
    ir::verify_table(table);
  }

  void read_memory(ir::Memory& memory) {
    if (module_.memories.size() > 1) unsupported(kMultipleMemories);
    memory.is_shared = (read_limits(memory.limits, kHasMaximum | kShared) & kShared) != 0;
    ir::verify_memory(memory);
  }

  void read_global(ir::Global& global) {
    global.type = in_.value_type();
    const std::uint8_t mutability = in_.byte();
    if (mutability > 1) fail("unknown mutability " + hex_byte(mutability));
    global.is_mutable = mutability == 1;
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

  ir::Operation read_element_expression() {
    const ir::Initializer code = read_initializer();
    if (code.size() != 1) fail("type mismatch: an element must be one ref.func, ref.null or global.get");
    return code.front();
  }

  void read_element() {
    ir::ElementSegment& segment = module_.elements.emplace_back();
    segment.input_offset = in_.offset();
    const std::uint32_t flags = in_.u32();
    if (flags >= 2 * kHasExpressions) fail("unknown kind of element segment " + std::to_string(flags));
    const bool is_explicit = (flags & kExplicitIndex) != 0;
    const bool has_expressions = (flags & kHasExpressions) != 0;
    if ((flags & kNotActive) != 0) {
      segment.mode = is_explicit ? ir::SegmentMode::Declared : ir::SegmentMode::Passive;
    } else {
      if (is_explicit) segment.table = in_.u32();
      segment.offset = read_initializer();
    }
    if (is_explicit || segment.mode != ir::SegmentMode::Active) {
      if (has_expressions) segment.type = in_.reference_type();
      if (!has_expressions && in_.byte() != 0) fail("unknown kind of element");
    }
    in_.list([&] {
      segment.items.push_back(has_expressions ? read_element_expression()
                                              : ir::Operation::of(ir::Op::RefFunc, in_.u32()));
    });
    ir::verify_element(module_, segment);
  }

  void read_data() {
    ir::DataSegment& segment = module_.data.emplace_back();
    segment.input_offset = in_.offset();
    const std::uint32_t flags = in_.u32();
    if (flags > kExplicitIndex) fail("unknown kind of data segment " + std::to_string(flags));
    if (flags == kExplicitIndex && in_.u32() != 0) unsupported(kMultipleMemories);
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
