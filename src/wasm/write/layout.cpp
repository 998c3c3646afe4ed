#include "wasm/write/layout.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "ir/survey.h"
#include "ir/typing.h"
#include "support/failure.h"
#include "support/parallel.h"
#include "support/wasm_limits.h"

namespace reloop::wasm {
namespace {

void check_signature_size(const ir::Module& module, std::uint32_t type, std::uint32_t user) {
  const ir::Signature& signature = module.types[type];
  if (signature.params.size() <= kMaxParams && signature.results.size() <= kMaxResults) return;
  throw Failure(Error{.cause = "a signature has " + std::to_string(signature.params.size()) +
                               " parameters and " + std::to_string(signature.results.size()) +
                               " results; engines allow at most " + std::to_string(kMaxParams) + " and " +
                               std::to_string(kMaxResults),
                      .function = module.function_label(user)});
}

// A block that receives several values from a handler needs a type to say so.
void add_payload_types(ir::Module& module) {
  if (module.tags.empty()) return;
  for (std::uint32_t function = 0; function < module.functions.size(); ++function) {
    const ir::Body& body = module.functions[function].body;
    for (const ir::Block& block : body.blocks) {
      for (std::uint32_t edge = block.first_handler(); edge < block.edges.size(); ++edge) {
        const std::span<const ir::Type> values = module.tag_values(block.tag_of(edge));
        const std::size_t refs = body.takes_exception(block.edges[edge]) ? 1 : 0;
        if (values.size() + refs < 2) continue;
        std::uint32_t& type = module.tags[block.tag_of(edge)].payload_types[refs];
        if (type != kNone) continue;
        ir::Signature signature{{}, {values.begin(), values.end()}};
        signature.results.insert(signature.results.end(), refs, ir::Type::ExnRef);
        type = size_of(module.types);
        module.types.push_back(std::move(signature));
        check_signature_size(module, type, function);
      }
    }
  }
}

// What the functions of a module refer to.
struct Usage {
  std::vector<std::uint32_t> types;  // how often each is named
  std::vector<bool> references;      // the functions that a ref.func names
  bool data_segments = false;

  Usage(const ir::Module& module, unsigned jobs)
      : types(module.types.size()), references(module.functions.size()) {
    for (const ir::Tag& tag : module.tags) {
      for (const std::uint32_t type : {tag.type, tag.payload_types[0], tag.payload_types[1]}) {
        if (type != kNone) ++types[type];
      }
    }
    std::vector<ir::Survey> surveys(module.functions.size());
    parallel_for(surveys.size(), jobs, [&](std::size_t i) {
      module.functions[i].body.prefetch();
      surveys[i] = ir::Survey(module.functions[i].body);
    });
    for (std::uint32_t function = 0; function < module.functions.size(); ++function) {
      const auto use_type = [&](std::uint32_t type) {
        if (types[type]++ == 0) check_signature_size(module, type, function);
      };
      use_type(module.functions[function].type);
      for (const ir::Mention& mention : surveys[function].mentions) {
        if (mention.space == ir::Space::Type) use_type(mention.index);
        if (mention.space == ir::Space::Data) data_segments = true;
        if (mention.op == ir::Op::RefFunc) references[mention.index] = true;
      }
    }
  }
};

void declare_references(ir::Module& module, const std::vector<bool>& referenced) {
  const std::vector<bool> declared = declared_functions(module);
  ir::ElementSegment segment{.mode = ir::SegmentMode::Declared};
  for (std::uint32_t function = 0; function < referenced.size(); ++function) {
    if (referenced[function] && !declared[function]) {
      segment.items.push_back(ir::Operation::of(ir::Op::RefFunc, function));
    }
  }
  if (!segment.items.empty()) module.elements.push_back(std::move(segment));
}

}  // namespace

bool is_function_list(const ir::ElementSegment& segment) {
  return segment.type == ir::Type::FuncRef &&
         std::all_of(segment.items.begin(), segment.items.end(),
                     [](const ir::Operation& item) { return item.op == ir::Op::RefFunc; });
}

Layout::Layout(ir::Module& module, unsigned jobs) {
  find_imports(ir::EntityKind::Function, module.functions);
  find_imports(ir::EntityKind::Table, module.tables);
  find_imports(ir::EntityKind::Memory, module.memories);
  find_imports(ir::EntityKind::Global, module.globals);
  find_imports(ir::EntityKind::Tag, module.tags);
  number_entities();

  add_payload_types(module);
  const Usage usage(module, jobs);
  number_types(module, usage.types);
  declare_references(module, usage.references);
  needs_data_count_ = usage.data_segments;
}

std::uint32_t Layout::number(ir::Reference reference) const {
  switch (reference.space) {
    case ir::Space::Function:
    case ir::Space::Table:
    case ir::Space::Memory:
    case ir::Space::Tag:
    case ir::Space::Global: return spaces_[index_of(reference.space)].number[reference.index];
    case ir::Space::Type: return types_.number[reference.index];
    case ir::Space::Element:
    case ir::Space::Data: break;
  }
  return reference.index;
}

template <class Entity>
void Layout::find_imports(ir::EntityKind kind, const std::vector<Entity>& entities) {
  spaces_[index_of(kind)].number.assign(entities.size(), kNone);
  for (std::uint32_t i = 0; i < entities.size(); ++i) {
    if (entities[i].import) imports_.push_back({kind, i, &*entities[i].import});
  }
}

void Layout::number_entities() {
  std::sort(imports_.begin(), imports_.end(), [](const ImportRef& a, const ImportRef& b) {
    return std::tie(a.import->position, a.kind, a.index) < std::tie(b.import->position, b.kind, b.index);
  });
  for (const ImportRef& import : imports_) spaces_[index_of(import.kind)].add(import.index);
  for (IndexSpace& space : spaces_) {
    space.imported = size_of(space.items);
    for (std::uint32_t i = 0; i < space.number.size(); ++i) {
      if (space.number[i] == kNone) space.add(i);
    }
  }
}

// The most used types come first, since the first 128 indices take one byte.
void Layout::number_types(const ir::Module& module, const std::vector<std::uint32_t>& uses) {
  std::map<std::string, std::uint32_t> first_with;
  std::vector<std::uint32_t> original(uses.size(), kNone);
  std::vector<std::uint32_t> total(uses.size());
  for (std::uint32_t type = 0; type < uses.size(); ++type) {
    if (uses[type] == 0) continue;
    const ir::Signature& signature = module.types[type];
    const std::string key = ir::describe_types(signature.params) + ir::describe_types(signature.results);
    original[type] = first_with.emplace(key, type).first->second;
    total[original[type]] += uses[type];
  }
  std::vector<std::uint64_t> keys;
  for (std::uint32_t type = 0; type < uses.size(); ++type) {
    if (original[type] == type) keys.push_back(std::uint64_t{~total[type]} << 32 | type);
  }
  std::sort(keys.begin(), keys.end());
  for (const std::uint64_t key : keys) types_.items.push_back(static_cast<std::uint32_t>(key));

  types_.number.assign(uses.size(), kNone);
  for (std::uint32_t i = 0; i < types_.items.size(); ++i) types_.number[types_.items[i]] = i;
  for (std::uint32_t type = 0; type < uses.size(); ++type) {
    if (uses[type] != 0) types_.number[type] = types_.number[original[type]];
  }
}

}  // namespace reloop::wasm
