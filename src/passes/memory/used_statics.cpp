#include "passes/memory/used_statics.h"

#include <map>

#include "ir/statics.h"
#include "passes/helpers/functions.h"

namespace reloop::passes {
namespace {

class StaticFinder {
 public:
  explicit StaticFinder(const ModuleContext& context)
      : is_used(context.module.statics.size()),
        is_addressed(context.module.functions.size()),
        context_(context),
        is_live_(is_addressed.size()) {}

  std::vector<bool> is_used;
  std::vector<bool> is_addressed;

  void run(bool drops_functions) {
    ir::Module& module = context_.module;
    for_each_entry_point(module, [&](std::uint32_t function, auto) { keep_function(function); });
    for (std::uint32_t i = 0; !drops_functions && i < is_live_.size(); ++i) keep_function(i);
    for (std::uint32_t i = 0; i < is_used.size(); ++i) {
      if (!module.statics[i].exports.empty()) keep_static(i);
    }
    while (!functions_.empty() || !statics_.empty()) {
      if (!functions_.empty()) {
        visit_function(functions_.pop_back());
        continue;
      }
      for (const ir::Pointer& pointer : module.statics[statics_.pop_back()].pointers) visit(pointer.address);
    }
  }

 private:
  void keep_function(std::uint32_t function) {
    if (!is_live_[function]) functions_.push_back(function);
    is_live_[function] = true;
  }

  void keep_static(std::uint32_t index) {
    if (!is_used[index]) statics_.push_back(index);
    is_used[index] = true;
  }

  void visit(const ir::Operation& operation) {
    if (operation.op == Op::Address) keep_static(operation.static_index());
    if (ir::info(operation.op).immediate != ir::Immediate::Function) return;
    keep_function(operation.function());
    if (operation.op == Op::FunctionAddress) is_addressed[operation.function()] = true;
  }

  void visit_function(std::uint32_t function) {
    const ir::Body& body = context_.body(function);
    for (const ir::Block& block : body.blocks) {
      for (const Value inst : block.code) visit(body[inst]);
    }
  }

  const ModuleContext& context_;
  std::vector<bool> is_live_;
  Worklist<std::uint32_t> functions_;
  Worklist<std::uint32_t> statics_;
};

// Equal for statics that hold the same. Of the statics that it points to, those that came before it go by
// their new numbers, so that tables of equal strings are equal.
std::string contents_key(const ir::Static& item, const std::vector<std::uint32_t>& number) {
  std::string key = std::to_string(item.size);
  for (const auto& [offset, address] : item.pointers) {
    key += " " + std::to_string(offset);
    if (address.op == Op::FunctionAddress) {
      key += "f" + std::to_string(address.function());
      continue;
    }
    const std::uint32_t target = address.static_index();
    key += target < number.size() ? "s" + std::to_string(number[target]) : "l" + std::to_string(target);
    key += "+" + std::to_string(address.addend());
  }
  return key.append(":").append(ir::trimmed_bytes(item));
}

ir::Operation renamed_address(const UsedStatics& used, const ir::Operation& address) {
  return ir::Operation::of_address(used.number[address.static_index()], address.addend());
}

}  // namespace

UsedStatics keep_used_statics(const ModuleContext& context, bool drops_functions) {
  StaticFinder finder(context);
  finder.run(drops_functions);
  UsedStatics used{{}, std::move(finder.is_addressed)};
  std::vector<ir::Static> kept;
  std::map<std::string, std::uint32_t> first_with;
  for (ir::Static& item : context.module.statics) {
    std::uint32_t number = finder.is_used[used.number.size()] ? size_of(kept) : kNone;
    if (number != kNone && item.is_read_only && !item.import && item.exports.empty())
      number = first_with.emplace(contents_key(item, used.number), number).first->second;
    used.number.push_back(number);
    if (number == kept.size()) {
      kept.push_back(std::move(item));
    } else if (number != kNone) {
      kept[number].align = std::max(kept[number].align, item.align);
    }
  }
  for (ir::Static& item : kept) {
    for (ir::Pointer& pointer : item.pointers) {
      if (pointer.address.op == Op::Address) pointer.address = renamed_address(used, pointer.address);
    }
  }
  context.module.statics = std::move(kept);
  return used;
}

// The address of what was dropped stands only in code that never runs, and becomes 0.
void rename_statics(const UsedStatics& used, Editor& edit) {
  const ir::Body& body = edit.body();
  for (const ir::Block& block : body.blocks) {
    for (const Value inst : block.code) {
      if (body[inst].op != Op::Address) continue;
      if (used.number[body[inst].static_index()] == kNone) {
        edit.replace(inst, edit.constant(Type::I32, 0));
      } else {
        edit.set_operation(inst, renamed_address(used, body[inst]));
      }
    }
  }
  edit.finish();
}

}  // namespace reloop::passes
