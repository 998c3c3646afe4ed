// Removes the functions, tables, globals and segments that no export, start function or import leads to.
//
// An active segment counts as used if its table or memory is, or if it may trap when the module is
// instantiated. Imports stay unless the user asks, as some hosts bind them by position.
#include <utility>

#include "passes/helpers/declarations.h"
#include "passes/helpers/functions.h"
#include "passes/memory/object_form.h"
#include "passes/passes.h"

namespace reloop::passes {
namespace {

using ir::Reference;
using ir::Space;

class UseFinder {
 public:
  explicit UseFinder(const ModuleContext& context) : context_(context), module_(context.module) {
    for (const Space space : kRemovableSpaces) is_used_[index_of(space)].resize(module_.size(space));
    is_used_[index_of(Space::Function)].resize(module_.functions.size());
    segments_of_table_.fill(size_of(module_.tables), [&](const auto& add) {
      for (std::uint32_t i = 0; i < module_.elements.size(); ++i) {
        if (module_.elements[i].mode == ir::SegmentMode::Active) add(module_.elements[i].table, i);
      }
    });
    use_roots();
    while (!pending_.empty()) follow(pending_.pop_back());
  }

  [[nodiscard]] const std::vector<bool>& used(Space space) const { return is_used_[index_of(space)]; }

 private:
  void use(Reference reference) {
    std::vector<bool>& is_used = is_used_[index_of(reference.space)];
    if (reference.is_hint || reference.index >= is_used.size() || is_used[reference.index]) return;
    is_used[reference.index] = true;
    pending_.push_back(reference);
  }

  template <class Entity>
  void use_imports(Space space, const std::vector<Entity>& entities) {
    for (std::uint32_t i = 0; i < entities.size(); ++i) {
      if (entities[i].import && !context_.removes_unused_imports) use({space, i});
    }
  }

  // The layout gives functions their slots in the first table, and writes the code of stack frames.
  void use_what_layout_needs() {
    use({Space::Table, 0});
    for (std::uint32_t i = 0; i < module_.globals.size(); ++i) {
      if (module_.globals[i].name == kStackPointer) use({Space::Global, i});
    }
  }

  void use_roots() {
    if (module_.start) use({Space::Function, *module_.start});
    for (const ir::Constructor& constructor : module_.constructors)
      use({Space::Function, constructor.function});
    for (const ir::Static& item : module_.statics) {
      for (const ir::Pointer& pointer : item.pointers)
        pointer.address.for_each_reference([&](Reference reference) { use(reference); });
    }
    for (const ir::Export& entry : module_.exports) use({ir::space_of(entry.kind), entry.index});
    if (context_.awaits_layout) use_what_layout_needs();
    use_imports(Space::Function, module_.functions);
    use_imports(Space::Table, module_.tables);
    use_imports(Space::Global, module_.globals);
    for (std::uint32_t i = 0; i < module_.elements.size(); ++i) {
      const ir::ElementSegment& segment = module_.elements[i];
      if (segment.mode == ir::SegmentMode::Active &&
          (module_.tables[segment.table].import || !fixed_offset(module_, segment)))
        use({Space::Element, i});
    }
    const std::vector<bool> is_seen = find_seen_memories(module_);
    for (std::uint32_t i = 0; i < module_.data.size(); ++i) {
      const ir::DataSegment& segment = module_.data[i];
      if (segment.mode == ir::SegmentMode::Active &&
          ((is_seen[segment.memory] && !segment.bytes.empty()) || !fixed_offset(module_, segment)))
        use({Space::Data, i});
    }
  }

  void follow(Reference item) {
    for_each_operation_of(module_, item, [&](const ir::Operation& operation) {
      operation.for_each_reference([&](Reference reference) { use(reference); });
    });
    if (item.space == Space::Function) {
      for (const ir::Mention& mention : context_.survey(item.index).mentions) use(mention);
    } else if (item.space == Space::Table) {
      for (const std::uint32_t segment : segments_of_table_[item.index]) use({Space::Element, segment});
    } else if (item.space == Space::Element && module_.elements[item.index].mode == ir::SegmentMode::Active) {
      use({Space::Table, module_.elements[item.index].table});
    }
  }

  const ModuleContext& context_;
  ir::Module& module_;
  std::array<std::vector<bool>, ir::kSpaceCount> is_used_;  // empty for a space whose items all stay
  Buckets<std::uint32_t> segments_of_table_;
  Worklist<Reference> pending_;
};

}  // namespace

void remove_dead_functions(const ModuleContext& context) {
  const UseFinder finder(context);
  std::vector<std::uint32_t> target(context.module.functions.size(), kNone);
  for (std::uint32_t function = 0; function < target.size(); ++function) {
    if (finder.used(Space::Function)[function]) {
      target[function] = function;
    } else {
      context.remark(function, kNone, "removed: nothing uses it");
      context.set_body(function, {});
    }
  }
  for (const Space space : kRemovableSpaces) remove_declarations(context, space, finder.used(space));
  redirect_functions(context, target);
}

}  // namespace reloop::passes
