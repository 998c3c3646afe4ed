#include "wasm/write/layout.h"

#include <algorithm>
#include <tuple>

#include "ir/survey.h"
#include "ir/typing.h"
#include "support/failure.h"
#include "support/parallel.h"
#include "support/wasm_limits.h"
#include "wasm/write/type_order.h"

namespace reloop::wasm {
namespace {

void check_signature_size(const ir::Module& module, std::uint32_t type, std::uint32_t user) {
  const ir::Signature& signature = module.types.signature(type);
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
        type = module.types.intern(std::move(signature));
        check_signature_size(module, type, function);
      }
    }
  }
}

// The defined types that a body may name other than by an index: each that a local could have once, and that
// of each cast or test.
std::vector<ir::Type> find_named_types(const ir::Body& body) {
  std::vector<ir::Type> types;
  const auto add = [&](ir::Type type) {
    if (ir::is_defined(type)) types.push_back(type);
  };
  for (const ir::Variable& variable : body.variables) {
    if (variable.has_own_local) add(variable.type);
  }
  for (const ir::Block& block : body.blocks) {
    for (const ir::Value param : block.params) add(body[param].type);
    for (const ir::Value inst : block.code) add(body[inst].type);
    ir::for_each_use(body, block, [&](ir::Value value) { add(body[value].type); });
  }
  std::sort(types.begin(), types.end());
  types.erase(std::unique(types.begin(), types.end()), types.end());
  for (const ir::Block& block : body.blocks) {
    for (const ir::Value inst : block.code) {
      if (ir::info(body[inst].op).immediate == ir::Immediate::CastType) add(body[inst].named_type());
    }
  }
  return types;
}

// What the parts of a module refer to.
struct Usage {
  std::vector<std::uint32_t> types;  // how often each is named
  std::vector<bool> references;      // the functions that a ref.func names
  bool data_segments = false;

  Usage(const ir::Module& module, unsigned jobs, std::span<const ir::Survey> surveys)
      : types(module.types.size()), references(module.functions.size()) {
    visit_declarations(module);
    std::vector<std::vector<ir::Type>> named_types(module.functions.size());
    if (module.features.has(ir::Feature::Gc)) {
      parallel_for(named_types.size(), jobs,
                   [&](std::size_t i) { named_types[i] = find_named_types(module.functions[i].body); });
    }
    for (std::uint32_t function = 0; function < module.functions.size(); ++function) {
      const auto use_type = [&](std::uint32_t type) {
        if (types[type]++ == 0 && module.types[type].kind == ir::TypeKind::Function)
          check_signature_size(module, type, function);
      };
      use_type(module.functions[function].type);
      for (const ir::Type type : named_types[function]) use(type);
      for (const ir::Mention& mention : surveys[function].mentions) {
        if (mention.space == ir::Space::Type) use_type(mention.index);
        if (mention.space == ir::Space::Data) data_segments = true;
        if (mention.op == ir::Op::RefFunc) references[mention.index] = true;
      }
    }
  }

 private:
  void use(ir::Type type) {
    if (ir::is_defined(type)) ++types[ir::defined_index(type)];
  }

  void visit_declarations(const ir::Module& module) {
    for (const ir::Tag& tag : module.tags) {
      for (const std::uint32_t type : {tag.type, tag.payload_types[0], tag.payload_types[1]}) {
        if (type != kNone) ++types[type];
      }
    }
    for (const ir::Global& global : module.globals) use(global.type);
    for (const ir::TableDecl& table : module.tables) use(table.type);
    for (const ir::ElementSegment& segment : module.elements) use(segment.type);
    ir::for_each_initializer(module, [&](const ir::Initializer& code) {
      for (const ir::Operation& operation : code) {
        if (operation.op == ir::Op::RefNull) use(operation.named_type());
        if (ir::info(operation.op).effects.allocates) ++types[operation.type_index()];
      }
    });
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

Layout::Layout(ir::Module& module, unsigned jobs, std::span<const ir::Survey> surveys) {
  find_imports(ir::EntityKind::Function, module.functions);
  find_imports(ir::EntityKind::Table, module.tables);
  find_imports(ir::EntityKind::Memory, module.memories);
  find_imports(ir::EntityKind::Global, module.globals);
  find_imports(ir::EntityKind::Tag, module.tags);
  number_entities();

  add_payload_types(module);
  std::vector<ir::Survey> made(surveys.empty() ? module.functions.size() : 0);
  parallel_for(made.size(), jobs, [&](std::size_t i) { made[i] = ir::Survey(module.functions[i].body); });
  const Usage usage(module, jobs, surveys.empty() ? made : surveys);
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

void Layout::number_types(const ir::Module& module, const std::vector<std::uint32_t>& uses) {
  types_.number.assign(uses.size(), kNone);
  for (const std::uint32_t type : order_types(module.types, uses)) {
    types_.add(type);
    if (module.types.group_of(type).first == type) type_groups_.push_back(module.types.group_of(type));
  }
  for (std::uint32_t type = 0; type < uses.size(); ++type)
    types_.number[type] = types_.number[module.types.canonical(type)];
}

}  // namespace reloop::wasm
