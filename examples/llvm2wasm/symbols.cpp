#include "symbols.h"

#include "data.h"

namespace llvm2wasm {
namespace {

std::string_view name_of(const llvm::GlobalValue& global) {
  return llvm::GlobalValue::dropLLVMManglingEscape(global.getName());
}

// The text of a function's attribute, such as "wasm-import-module".
std::string_view attribute(const llvm::GlobalValue& global, llvm::StringRef key, std::string_view otherwise) {
  const auto* function = llvm::dyn_cast<llvm::Function>(&global);
  if (function == nullptr || !function->hasFnAttribute(key)) return otherwise;
  return function->getFnAttribute(key).getValueAsString();
}

// Runs `declare`, and names `global` in the error that it throws.
template <class Declare>
void declaring(const llvm::GlobalValue& global, const Declare& declare) try {
  declare();
} catch (const std::runtime_error& error) {
  const std::string kind = global.getValueType()->isFunctionTy() ? "function '" : "variable '";
  throw std::runtime_error(kind + global.getName().str() + "': " + error.what());
}

}  // namespace

Symbols::Symbols(llvm::Module& source, reloop::Module& module)
    : abi(source.getDataLayout()),
      table(module.add_table("functions", Type::FuncRef, {})),
      source_(source),
      module_(module) {
  module.add_memory({});
  for (llvm::Function& function : source) {
    if (function.isDeclarationForLinker()) continue;
    declaring(function, [&] {
      definitions.emplace_back(&function, add_function(function, function.getFunctionType()));
    });
  }
  for (const llvm::GlobalVariable& variable : source.globals()) {
    if (variable.isDeclarationForLinker() || variable.hasAppendingLinkage()) continue;
    if (variable.getSection() != "llvm.metadata") declaring(variable, [&] { add_variable(variable); });
  }
  for (const llvm::GlobalAlias& alias : source.aliases()) declaring(alias, [&] { add_alias(alias); });
  for (const auto& [holder, offset, target, addend] : pointers_)
    module.add_pointer(holder, offset, find(*target).entity, addend);
  add_constructors("llvm.global_ctors", false);
  add_constructors("llvm.global_dtors", true);
}

Symbol Symbols::find(const llvm::GlobalValue& global, llvm::FunctionType* called_as) {
  if (const auto known = symbols_.find(&global); known != symbols_.end()) return known->second;
  if (const auto* function = llvm::dyn_cast<llvm::Function>(&global)) {
    llvm::FunctionType* type = function->getFunctionType();
    if (function->hasFnAttribute("no-prototype"))
      type = called_as != nullptr ? called_as
                                  : llvm::FunctionType::get(type->getReturnType(), type->params(), false);
    add_function(*function, type);
  } else {
    link(global, (symbols_[&global] = {module_.add_static(name_of(global))}).entity);
  }
  return symbols_[&global];
}

Symbol Symbols::find_runtime(const std::string& name, llvm::FunctionType* type) {
  return find(*llvm::cast<llvm::GlobalValue>(source_.getOrInsertFunction(name, type).getCallee()), type);
}

Type Symbols::signature(const llvm::FunctionType* type) {
  if (const auto known = signatures_.find(type); known != signatures_.end()) return known->second;
  const auto [params, results] = abi.signature_of(type);
  return signatures_[type] = module_.add_signature("", params, results);
}

reloop::Function Symbols::add_function(const llvm::Function& function, const llvm::FunctionType* type) {
  const auto [params, results] = abi.signature_of(type);
  const reloop::Function added = module_.add_function(name_of(function), params, results);
  if (function.hasFnAttribute(llvm::Attribute::NoInline)) module_.forbid_inlining(added);
  symbols_[&function] = {added, type};
  link(function, added);
  return added;
}

void Symbols::add_variable(const llvm::GlobalVariable& variable) {
  if (variable.hasSection()) refuse("a variable in a section of its own");
  const Data data = lay_out(abi, *variable.getInitializer());
  const reloop::Entity added = module_.add_static(
      name_of(variable),
      {.bytes = data.bytes,
       .size = abi.size_of(variable.getValueType()),
       .align = static_cast<std::uint32_t>(abi.layout.getPreferredAlign(&variable).value()),
       // Equal read-only statics may share their address.
       .read_only = variable.isConstant() && variable.hasGlobalUnnamedAddr()});
  for (const auto& [offset, address] : data.pointers)
    pointers_.push_back({added, offset, address.base, address.addend});
  symbols_[&variable] = {added};
  link(variable, added);
}

// An alias is a second name. A weak one may be replaced while its target stays, so it needs a function of its
// own, which passes the call on.
void Symbols::add_alias(const llvm::GlobalAlias& alias) {
  const llvm::GlobalObject* object = alias.getAliaseeObject();
  if (alias.getAliasee()->stripPointerCastsAndAliases() != object) refuse("an alias of a part of a variable");
  if (object->isWeakForLinker()) refuse("an alias of a weak definition");
  const Symbol target = find(*object);
  symbols_[&alias] = target;
  if (alias.hasLocalLinkage()) return;
  if (!alias.isWeakForLinker()) return module_.add_export(target.entity, name_of(alias));
  if (target.type == nullptr) refuse("a weak alias of a variable");

  const auto [params, results] = abi.signature_of(target.type);
  reloop::Function forwarder = module_.add_function(name_of(alias), params, results);
  reloop::Operands operands{target.entity};
  for (std::uint32_t i = 0; i < params.size(); ++i) operands.emplace_back(forwarder.param(i));
  const reloop::Value result = forwarder.emit("call", operands);
  forwarder.ret(reloop::Operands(results.size(), result));
  symbols_[&alias].entity = forwarder;
  link(alias, forwarder);
}

void Symbols::link(const llvm::GlobalValue& global, reloop::Entity entity) {
  if (global.hasLocalLinkage()) return;
  reloop::Linkage linkage{.weak = global.isWeakForLinker()};
  if (global.hasHiddenVisibility()) linkage.visibility = reloop::Visibility::Hidden;
  const std::string_view name = name_of(global);
  if (global.isDeclarationForLinker()) {
    module_.add_import(entity, attribute(global, "wasm-import-module", "env"),
                       attribute(global, "wasm-import-name", name));
  } else {
    module_.add_export(entity, name);
  }
  if (const std::string_view outer_name = attribute(global, "wasm-export-name", {}); !outer_name.empty()) {
    linkage.visibility = reloop::Visibility::Exported;
    if (outer_name != name) module_.add_export(entity, outer_name);
  }
  module_.set_linkage(entity, linkage);
}

// Each entry of such a list is a priority and a function. A destructor gets a constructor that gives it to
// `atexit`.
void Symbols::add_constructors(llvm::StringRef list, bool runs_at_exit) {
  const llvm::GlobalVariable* entries = source_.getNamedGlobal(list);
  if (entries == nullptr) return;
  for (const llvm::Use& use : entries->getInitializer()->operands()) {
    const auto* entry = llvm::cast<llvm::Constant>(use);
    const auto* priority = llvm::cast<llvm::ConstantInt>(entry->getOperand(0));
    const auto* function = llvm::cast<llvm::GlobalValue>(entry->getOperand(1));
    reloop::Entity constructor = find(*function).entity;
    if (runs_at_exit) {
      auto* type = llvm::FunctionType::get(priority->getType(), {function->getType()}, false);
      reloop::Function registrar = module_.add_function("register." + function->getName().str());
      registrar.emit("call", {find_runtime("atexit", type).entity, registrar.address(constructor)});
      registrar.ret();
      constructor = registrar;
    }
    module_.add_constructor(constructor, priority->getZExtValue());
  }
}

}  // namespace llvm2wasm
