#include "wasm/write/linking.h"

#include <algorithm>
#include <bit>

#include "ir/features_used.h"
#include "ir/statics.h"
#include "ir/target_features.h"
#include "support/failure.h"

namespace reloop::wasm {
namespace {

// The flags of a symbol.
constexpr std::uint32_t kWeakSymbol = 0x1;
constexpr std::uint32_t kLocalSymbol = 0x2;
constexpr std::uint32_t kHiddenSymbol = 0x4;
constexpr std::uint32_t kUndefinedSymbol = 0x10;
constexpr std::uint32_t kExportedSymbol = 0x20 | 0x80;  // and kept, though nothing uses it
constexpr std::uint32_t kExplicitName = 0x40;

// The subsections of the section `linking`.
constexpr unsigned kSegmentInfo = 5;
constexpr unsigned kInitFunctions = 6;
constexpr unsigned kSymbolTable = 8;
constexpr unsigned kLinkingVersion = 2;

std::uint32_t leb_size(std::size_t number) { return (70 - std::countl_zero(std::uint64_t{number} | 1)) / 7; }

std::uint32_t linkage_flags(ir::Linkage linkage) {
  return (linkage.is_weak ? kWeakSymbol : 0) |
         (linkage.visibility == ir::Visibility::Hidden ? kHiddenSymbol : 0) |
         (linkage.visibility == ir::Visibility::Exported ? kExportedSymbol : 0);
}

// The linker gathers segments by the start of their names, and writes no bytes for those of `.bss`.
std::string segment_name(const ir::Static& item) {
  const bool is_zeros = item.pointers.empty() && ir::trimmed_bytes(item).empty();
  return (is_zeros ? ".bss." : item.is_read_only ? ".rodata." : ".data.") + item.name;
}

// How many sections of `module` come before the one that is wanted, or how many there are.
std::uint32_t sections_before(std::string_view module, std::optional<Section> wanted) {
  std::uint32_t position = 0;
  for (std::size_t at = kPreamble.size(); at < module.size() && static_cast<Section>(module[at]) != wanted;
       ++position) {
    ++at;
    std::size_t size = 0;
    unsigned shift = 0;
    for (bool has_more = true; has_more; shift += 7) {
      has_more = (module[at] & 0x80) != 0;
      size |= static_cast<std::size_t>(module[at++] & 0x7f) << shift;
    }
    at += size;
  }
  return position;
}

bool has_addend(RelocationKind kind) {
  return kind == RelocationKind::StaticAddress || kind == RelocationKind::StaticPointer ||
         kind == RelocationKind::FunctionOffset || kind == RelocationKind::SectionOffset;
}

template <class Write>
void custom_section(Encoder& out, std::string_view name, const Write& write) {
  out.part(index_of(Section::Custom), [&] {
    out.sized(name);
    write();
  });
}

}  // namespace

Linking::Linking(const ir::Module& module, const Layout& layout, unsigned jobs)
    : module_(module),
      layout_(layout),
      features_(ir::features_used(module, jobs) | ir::listed_features(module)),
      code_size_(leb_size(layout[ir::EntityKind::Function].defined().size())) {
  for (const ir::Feature feature : {ir::Feature::Gc, ir::Feature::Memory64}) {
    if (features_.has(feature)) fail("an object cannot use the feature " + quote(name_of(feature)));
  }
  add_entities(ir::EntityKind::Function, SymbolKind::Function, module.functions);
  add_entities(ir::EntityKind::Global, SymbolKind::Global, module.globals);
  add_entities(ir::EntityKind::Tag, SymbolKind::Tag, module.tags);
  if (has_table_symbols()) add_entities(ir::EntityKind::Table, SymbolKind::Table, module.tables);
  for (const ir::Static& item : module.statics) {
    const Symbol symbol{SymbolKind::Data, 0, size_of(segments_), item.name, item.size};
    if (!item.import) segments_.push_back(size_of(static_symbols_));
    static_symbols_.push_back(add_symbols(symbol, item, item.exports));
  }
  if (module.has_line_table) add_body_symbols();
}

// Through a weak symbol, the linker would give this object's lines to the function that replaces it.
void Linking::add_body_symbols() {
  body_symbols_ = entity_symbols_[index_of(ir::EntityKind::Function)];
  for (const std::uint32_t function : layout_[ir::EntityKind::Function].defined()) {
    const Symbol own = symbols_[body_symbols_[function]];
    if ((own.flags & kWeakSymbol) == 0) continue;
    body_symbols_[function] = size_of(symbols_);
    symbols_.push_back({SymbolKind::Function, kLocalSymbol, own.number, ".L" + own.name});
  }
}

template <class Entity>
void Linking::add_entities(ir::EntityKind kind, SymbolKind symbol_kind, const std::vector<Entity>& entities) {
  std::vector<std::vector<std::string>> exports(entities.size());
  for (const ir::Export& one : module_.exports) {
    if (one.kind != kind) continue;
    if (entities[one.index].import) fail("an object cannot export " + quote(one.name) + ", which it imports");
    exports[one.index].push_back(one.name);
  }
  for (std::uint32_t i = 0; i < entities.size(); ++i) {
    const Symbol symbol{symbol_kind, 0, layout_[kind].number[i], entities[i].name};
    entity_symbols_[index_of(kind)].push_back(add_symbols(symbol, entities[i], exports[i]));
  }
}

// Returns the first, which is the one that the object's own code names.
std::uint32_t Linking::add_symbols(Symbol symbol, const ir::Entity& entity,
                                   std::span<const std::string> exports) {
  const std::uint32_t first = size_of(symbols_);
  if (entity.import) {
    // What comes from the host under another module's name has the symbol that wasi-libc gives it.
    const bool is_from_host = entity.import->module != "env" && symbol.kind != SymbolKind::Data;
    symbol.flags = kUndefinedSymbol | (linkage_flags(entity.linkage) & ~kExportedSymbol) |
                   (is_from_host ? kExplicitName : 0);
    symbol.name = (is_from_host ? "__imported_" + entity.import->module + "_" : "") + entity.import->name;
    symbols_.push_back(symbol);
  } else if (exports.empty()) {
    symbol.flags = kLocalSymbol;
    if (symbol.name.empty()) symbol.name = ".L" + std::to_string(first);
    symbols_.push_back(symbol);
  }
  for (const std::string& name : exports) {
    symbol.flags = linkage_flags(entity.linkage);
    symbol.name = name;
    symbols_.push_back(symbol);
  }
  return first;
}

void Linking::add_body(std::size_t size, const Relocations& relocations) {
  code_size_ += leb_size(size);
  for (const Relocation& relocation : relocations)
    code_relocations_.emplace_back(relocation).offset += code_size_;
  code_size_ += size;
}

void Linking::write_data_section(Encoder& out) {
  if (segments_.empty()) return;
  // An object spells out its zeros, which may be many megabytes. The spare room is for the sections that
  // follow.
  std::size_t size = out.bytes.size();
  for (const std::uint32_t index : segments_) size += module_.statics[index].size;
  out.bytes.reserve(size + size / 4);
  out.part(index_of(Section::Data), [&] {
    const std::size_t start = out.bytes.size();
    std::uint32_t address = 0;
    out.list(segments_, [&](std::uint32_t index) {
      const ir::Static& item = module_.statics[index];
      address += (0 - address) & (item.align - 1);
      out.byte(0);
      out.expression(std::array{ir::Operation::of(ir::Op::I32Const, address)});
      out.u32(item.size);
      for (const auto& [offset, target] : item.pointers) {
        const auto at = static_cast<std::uint32_t>(out.bytes.size() - start + offset);
        data_relocations_.push_back(
            target.op == ir::Op::Address
                ? Relocation{RelocationKind::StaticPointer, at, target.static_index(), target.addend()}
                : Relocation{RelocationKind::FunctionPointer, at, target.function()});
      }
      out.bytes.append(item.bytes).append(item.size - item.bytes.size(), '\0');
      address += item.size;
    });
  });
  std::sort(data_relocations_.begin(), data_relocations_.end(),
            [](const Relocation& a, const Relocation& b) { return a.offset < b.offset; });
}

void Linking::write_debug_section(Encoder& out, DebugSection section) {
  const std::uint32_t position = sections_before(out.bytes, std::nullopt);
  custom_section(out, section.name, [&] { out.bytes += section.bytes; });
  section_symbols_.push_back(size_of(symbols_));
  symbols_.push_back({SymbolKind::Section, kLocalSymbol, position, {}});
  debug_sections_.push_back({section.name, position, std::move(section.relocations)});
}

void Linking::write_sections(Encoder& out) const {
  custom_section(out, "linking", [&] { write_linking(out); });
  write_relocations(out, {"CODE", sections_before(out.bytes, Section::Code), code_relocations_});
  write_relocations(out, {"DATA", sections_before(out.bytes, Section::Data), data_relocations_});
  for (const Relocated& section : debug_sections_) write_relocations(out, section);
  for (const ir::CustomSection& section : module_.custom_sections) {
    if (section.name == "producers") custom_section(out, section.name, [&] { out.bytes += section.bytes; });
  }
  custom_section(out, ir::kTargetFeatures, [&] { write_features(out); });
}

void Linking::write_linking(Encoder& out) const {
  out.u32(kLinkingVersion);
  out.part(kSymbolTable,
           [&] { out.list(symbols_, [&](const Symbol& symbol) { write_symbol(out, symbol); }); });
  out.part(kSegmentInfo, [&] {
    out.list(segments_, [&](std::uint32_t index) {
      out.sized(segment_name(module_.statics[index]));
      out.u32(std::countr_zero(module_.statics[index].align));
      out.u32(0);
    });
  });
  out.part(kInitFunctions, [&] {
    out.list(module_.constructors, [&](ir::Constructor constructor) {
      out.u32(constructor.priority);
      out.u32(symbol_of({RelocationKind::FunctionIndex, 0, constructor.function}));
    });
  });
}

void Linking::write_symbol(Encoder& out, const Symbol& symbol) {
  const bool is_defined = (symbol.flags & kUndefinedSymbol) == 0;
  out.byte(index_of(symbol.kind));
  out.u32(symbol.flags);
  if (symbol.kind == SymbolKind::Section) return out.u32(symbol.number);
  if (symbol.kind != SymbolKind::Data) {
    out.u32(symbol.number);
    if (is_defined || (symbol.flags & kExplicitName) != 0) out.sized(symbol.name);
    return;
  }
  out.sized(symbol.name);
  if (!is_defined) return;
  out.u32(symbol.number);
  out.u32(0);  // its offset in that segment
  out.u32(symbol.size);
}

// A type has no symbol, and goes by its index.
std::uint32_t Linking::symbol_of(const Relocation& relocation) const {
  const auto of = [&](ir::EntityKind kind) { return entity_symbols_[index_of(kind)][relocation.index]; };
  switch (relocation.kind) {
    case RelocationKind::FunctionIndex:
    case RelocationKind::FunctionAddress:
    case RelocationKind::FunctionPointer: return of(ir::EntityKind::Function);
    case RelocationKind::StaticAddress:
    case RelocationKind::StaticPointer: return static_symbols_[relocation.index];
    case RelocationKind::FunctionOffset: return body_symbols_[relocation.index];
    case RelocationKind::SectionOffset: return section_symbols_[relocation.index];
    case RelocationKind::GlobalIndex: return of(ir::EntityKind::Global);
    case RelocationKind::TagIndex: return of(ir::EntityKind::Tag);
    case RelocationKind::TableIndex: return of(ir::EntityKind::Table);
    case RelocationKind::TypeIndex: break;
  }
  return layout_.number({ir::Space::Type, relocation.index});
}

void Linking::write_relocations(Encoder& out, const Relocated& section) const {
  if (section.relocations.empty()) return;
  custom_section(out, "reloc." + std::string(section.name), [&] {
    out.u32(section.position);
    out.list(section.relocations, [&](const Relocation& relocation) {
      out.byte(index_of(relocation.kind));
      out.u32(relocation.offset);
      out.u32(symbol_of(relocation));
      if (has_addend(relocation.kind)) out.s32(relocation.addend);
    });
  });
}

// No other tool knows our name for the standard encoding of exceptions.
void Linking::write_features(Encoder& out) const {
  std::vector<std::string_view> names;
  (features_ - ir::Features{ir::Feature::Core, ir::Feature::Exnref}).for_each([&](ir::Feature feature) {
    names.push_back(name_of(feature));
  });
  out.list(names, [&](std::string_view name) {
    out.byte('+');
    out.sized(name);
  });
}

}  // namespace reloop::wasm
