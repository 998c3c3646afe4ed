#include "ir/features_used.h"

#include "ir/cfg.h"
#include "ir/target_features.h"
#include "ir/typing.h"
#include "support/failure.h"
#include "support/parallel.h"

namespace reloop::ir {
namespace {

// Collects the features that the parts of a module need, and refuses those that are `forbidden`.
class FeatureFinder {
 public:
  FeatureFinder(const Module& module, Features forbidden) : module_(module), forbidden_(forbidden) {}

  Features used;

  void visit_function(std::uint32_t function) {
    in_function(module_.function_label(function), [&] {
      visit_signature(module_.signature(function));
      const Body& body = module_.functions[function].body;
      BlockId block = 0;
      const auto visit_blocks = [&] {
        for (; block < body.blocks.size(); ++block) visit_block(body, body.blocks[block]);
      };
      amend_mistakes(visit_blocks, [&](Error& mistake) { mistake.block = block_label(body, block); });
    });
  }

  void visit_declarations() {
    visit_each(Space::Table, module_.tables, [&](const TableDecl& table, std::size_t index) {
      if (index > 0) need(Feature::ReferenceTypes, "a second table");
      if (table.type != Type::FuncRef) visit_type(table.type);
    });
    visit_each(Space::Tag, module_.tags, [&](const Tag& tag, std::size_t) {
      need(Feature::Exceptions, "a tag");
      visit_signature(module_.types[tag.type]);
    });
    visit_each(Space::Memory, module_.memories, [&](const Memory& memory, std::size_t) {
      if (memory.is_shared) need(Feature::Atomics, "a shared memory");
    });
    visit_each(Space::Global, module_.globals, [&](const Global& global, std::size_t) {
      visit_type(global.type);
      visit_initializer(global.init);
      if (global.is_mutable && global.import) need(Feature::MutableGlobals, "importing a mutable global");
    });
    visit_each(Space::Element, module_.elements,
               [&](const ElementSegment& segment, std::size_t) { visit_elements(segment); });
    visit_each(Space::Data, module_.data, [&](const DataSegment& segment, std::size_t) {
      if (segment.mode == SegmentMode::Passive) need(Feature::BulkMemory, "a passive segment");
      visit_initializer(segment.offset);
    });
    for (const Export& item : module_.exports) {
      if (item.kind == EntityKind::Global && module_.globals[item.index].is_mutable)
        need(Feature::MutableGlobals, "exporting the mutable global " + quote(item.name));
    }
  }

 private:
  void need(Feature feature, std::string_view what) {
    used.add(feature);
    if (forbidden_.has(feature))
      fail(std::string(what) + " needs the feature " + quote(name_of(feature)) + ", which is disabled");
  }

  void need_exnref(std::string_view what) {
    need(Feature::Exceptions, what);
    need(Feature::Exnref, what);
  }

  template <class Item, class Visit>
  void visit_each(Space space, const std::vector<Item>& items, const Visit& visit) {
    for (std::size_t i = 0; i < items.size(); ++i) {
      amend_mistakes([&] { visit(items[i], i); },
                     [&](Error& mistake) {
                       const std::string label =
                           items[i].name.empty() ? std::to_string(i) : quote(items[i].name);
                       mistake.cause.insert(0, std::string(name_of(space)) + " " + label + ": ");
                     });
    }
  }

  void visit_type(Type type) {
    if (is_number(type) || type == Type::Void) return;
    if (type == Type::ExnRef) return need_exnref("exnref");
    need(type == Type::V128 ? Feature::Simd : Feature::ReferenceTypes, name_of(type));
  }

  void visit_signature(const Signature& signature) {
    for (const Type type : signature.params) visit_type(type);
    for (const Type type : signature.results) visit_type(type);
    if (signature.results.size() > 1) need(Feature::Multivalue, "a signature with several results");
  }

  void visit_operation(const Operation& operation) {
    const OpInfo& row = info(operation.op);
    if (row.feature != Feature::Core) need(row.feature, row.name);
    if (row.immediate == Immediate::Indirect) visit_signature(callee_signature(module_, operation));
  }

  void visit_block(const Body& body, const Block& block) {
    if (!block.tags.empty()) need_exnref("a handler");
    for (const Value param : block.params) visit_type(body[param].type);
    for (const Value inst : block.code) {
      visit_operation(body[inst]);
      visit_type(body[inst].type);
    }
  }

  void visit_initializer(const Initializer& code) {
    for (const Operation& operation : code) {
      visit_operation(operation);
      if (info(operation.op).family == Family::Arithmetic)
        need(Feature::ExtendedConst, "arithmetic in an initialiser");
      if (operation.op == Op::GlobalGet && !module_.globals[operation.global()].import)
        need(Feature::Gc, "reading a global of the module in an initialiser");
    }
  }

  void visit_elements(const ElementSegment& segment) {
    if (segment.mode == SegmentMode::Passive) need(Feature::BulkMemory, "a passive segment");
    if (segment.mode == SegmentMode::Declared) need(Feature::ReferenceTypes, "a declarative segment");
    if (segment.type != Type::FuncRef) visit_type(segment.type);
    visit_initializer(segment.offset);
    for (const Operation& item : segment.items) {
      if (item.op != Op::RefFunc) visit_initializer({item});
    }
  }

  const Module& module_;
  Features forbidden_;
};

// Engines that know only `try` would refuse the output, so writing `try_table` in its place must be asked
// for.
void refuse_older_exceptions(const Module& module) {
  for (std::uint32_t function = 0; function < module.functions.size(); ++function) {
    if (!module.functions[function].has_older_exceptions) continue;
    throw Failure(Error{.cause = "it has the older encoding of exceptions (try and catch), and reloop writes "
                                 "only the standard one (try_table), "
                                 "which Chrome 137, Firefox 131, Safari 18.4, a recent Node 24 and their "
                                 "successors load; pass --enable exnref to convert it",
                        .function = module.function_label(function)});
  }
}

}  // namespace

void choose_features(Module& module, const FeatureChoice& choice, unsigned jobs) {
  const Features disabled = with_parts(choice.disabled) - with_parts(choice.enabled - choice.disabled);
  FeatureFinder finder(module, disabled);
  finder.visit_declarations();
  std::vector<Features> in_functions(module.functions.size());
  parallel_for(in_functions.size(), jobs, [&](std::size_t i) {
    FeatureFinder own(module, disabled);
    own.visit_function(static_cast<std::uint32_t>(i));
    in_functions[i] = own.used;
  });
  Features all =
      Features{Feature::Core} | choice.given | choice.enabled | finder.used | listed_features(module);
  for (std::size_t i = 0; i < in_functions.size(); ++i)
    all |= module.functions[i].has_older_exceptions ? in_functions[i] - Features{Feature::Exnref}
                                                    : in_functions[i];
  if (!all.has(Feature::Exnref)) refuse_older_exceptions(module);
  module.features = with_parts(all) - disabled;
  amend_listed_features(module, choice.enabled - disabled, disabled);
}

void verify_features(const Module& module, std::uint32_t function) {
  FeatureFinder(module, Features::all() - module.features).visit_function(function);
}

}  // namespace reloop::ir
