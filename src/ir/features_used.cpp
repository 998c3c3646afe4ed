#include "ir/features_used.h"

#include "ir/cfg.h"
#include "ir/target_features.h"
#include "ir/typing.h"
#include "support/failure.h"
#include "support/parallel.h"

namespace reloop::ir {
namespace {

// A quick answer for nearly all instructions. An indirect call needs what its signature does.
bool needs_nothing(const Inst& inst) {
  const Type type = inst.type == Type::Void ? Type::I32 : inst.type;
  return info(inst.op).feature == Feature::Core && inst.op != Op::CallIndirect && is_number(type);
}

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
      // Constants belong to no block.
      body.for_each_constant([&](Value constant) {
        if (body[constant].op == Op::RefNull && body[constant].type > Type::ExnRef)
          visit_type(body[constant].type);
      });
    });
  }

  void visit_declarations() {
    for (std::uint32_t type = 0; type < module_.types.size(); ++type) {
      if (module_.types.is_plain(type)) continue;
      need(Feature::Gc, "type " + module_.types.label(type));
      visit_signature(module_.types.signature(type));
      for (const Field& field : module_.types[type].fields) visit_type(unpacked(field.type));
    }
    visit_each(Space::Table, module_.tables, [&](const TableDecl& table, std::size_t index) {
      if (index > 0) need(Feature::ReferenceTypes, "a second table");
      if (table.type != Type::FuncRef) visit_type(table.type);
      if (table.limits.is_64) need(Feature::Memory64, "a 64-bit table");
      if (!table.init.empty()) need(Feature::Gc, "an initial value");
      visit_initializer(table.init);
    });
    visit_each(Space::Tag, module_.tags, [&](const Tag& tag, std::size_t) {
      need(Feature::Exceptions, "a tag");
      visit_signature(module_.types.signature(tag.type));
    });
    visit_each(Space::Memory, module_.memories, [&](const Memory& memory, std::size_t index) {
      if (index > 0) need(Feature::MultiMemory, "a second memory");
      if (memory.limits.is_64) need(Feature::Memory64, "a 64-bit memory");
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
    const std::string_view what = type < Type::Void ? type_words()[index_of(type)] : "a typed reference";
    if (type == Type::V128) return need(Feature::Simd, what);
    if (module_.types.top_of(type) == Type::ExnRef) need_exnref(what);
    if (type != Type::ExnRef) need(Feature::ReferenceTypes, what);
    if (type > Type::ExnRef) need(Feature::Gc, what);
  }

  void visit_signature(const Signature& signature) {
    for (const Type type : signature.params) visit_type(type);
    for (const Type type : signature.results) visit_type(type);
    if (signature.results.size() > 1) need(Feature::Multivalue, "a signature with several results");
  }

  void visit_operation(const Operation& operation) {
    const OpInfo& row = info(operation.op);
    if (row.feature != Feature::Core) need(row.feature, row.name);
    if (row.feature == Feature::RelaxedSimd) need(Feature::Simd, row.name);
    if (operation.op == Op::ReturnCallRef) need(Feature::TailCall, row.name);
    if (row.immediate == Immediate::RefType || row.immediate == Immediate::CastType)
      visit_type(operation.named_type());
    if (row.family == Family::Call && row.immediate != Immediate::Function)
      visit_signature(callee_signature(module_, operation));
  }

  void visit_block(const Body& body, const Block& block) {
    if (!block.tags.empty()) need_exnref("a handler");
    for (const Value param : block.params) visit_type(body[param].type);
    for (const Value inst : block.code) {
      if (needs_nothing(body[inst])) continue;
      visit_operation(body[inst]);
      if (body[inst].op != Op::RefFunc) visit_type(body[inst].type);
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
    if (segment.type != Type::FuncRef && !is_function_list(segment)) visit_type(segment.type);
    visit_initializer(segment.offset);
    for (const Operation& item : segment.items) {
      if (item.op != Op::RefFunc) visit_initializer({item});
    }
  }

  const Module& module_;
  Features forbidden_;
};

// A ref.func gives a typed reference, and no local may have that type where there are none.
void forget_function_types(Body& body) {
  for (const Block& block : body.blocks) {
    for (const Value inst : block.code) {
      if (body[inst].op == Op::RefFunc) body[inst].type = Type::FuncRef;
    }
  }
}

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

Features features_of(const Module& module, std::uint32_t function) {
  FeatureFinder finder(module, {});
  finder.visit_function(function);
  return finder.used;
}

void choose_features(Module& module, const FeatureChoice& choice, std::span<const Features> in_functions) {
  const Features disabled = with_parts(choice.disabled) - with_parts(choice.enabled - choice.disabled);
  FeatureFinder finder(module, disabled);
  finder.visit_declarations();
  for (std::uint32_t function = 0; function < in_functions.size(); ++function) {
    if (in_functions[function].meets(disabled)) finder.visit_function(function);  // It fails at the place.
  }
  Features all =
      Features{Feature::Core} | choice.given | choice.enabled | finder.used | listed_features(module);
  for (std::size_t i = 0; i < in_functions.size(); ++i)
    all |= module.functions[i].has_older_exceptions ? in_functions[i] - Features{Feature::Exnref}
                                                    : in_functions[i];
  if (!all.has(Feature::Exnref)) refuse_older_exceptions(module);
  module.features = with_parts(all) - disabled;
  for (std::size_t i = 0; i < in_functions.size() && !module.features.has(Feature::Gc); ++i) {
    if (in_functions[i].has(Feature::ReferenceTypes)) forget_function_types(module.functions[i].body);
  }
  amend_listed_features(module, choice.enabled - disabled, disabled);
}

Features features_used(const Module& module, unsigned jobs) {
  FeatureFinder finder(module, {});
  finder.visit_declarations();
  std::vector<Features> in_functions(module.functions.size());
  parallel_for(in_functions.size(), jobs, [&](std::uint32_t i) { in_functions[i] = features_of(module, i); });
  for (const Features features : in_functions) finder.used |= features;
  return finder.used;
}

void verify_features(const Module& module, std::uint32_t function) {
  FeatureFinder(module, Features::all() - module.features).visit_function(function);
}

}  // namespace reloop::ir
