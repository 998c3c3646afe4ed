#include "passes/helpers/inline_cost.h"

#include "passes/helpers/cost.h"
#include "passes/helpers/objects.h"
#include "passes/helpers/queries.h"

namespace reloop::passes {

CalleeSummary::CalleeSummary(const ir::Body& body, Analyses& analyses) {
  const ValueMap<std::uint32_t> uses = count_uses(body);
  ValueMap<std::uint8_t> is_slot(body.value_count());
  ValueMap<bool> is_opened(body.value_count());
  int returns = 0;
  bool jumps_back = false;
  for (const ir::Block& block : body.blocks) {
    for (const Value inst : block.code) {
      bytes_ += operation_bytes(body[inst]);
      if (ir::info(body[inst].op).immediate == ir::Immediate::Indirect)
        is_slot[body.operands(inst).back()] = 1;
      if (ir::info(body[inst].op).feature != ir::Feature::Gc) continue;
      const Value object = is_cast(body[inst].op) ? body.operands(inst)[0] : dereferenced_by(body, inst);
      if (object != Value::None) is_opened[object] = true;
    }
    ir::for_each_use(body, block, [&](Value value) {
      if (uses[value] > 1 || body.is_constant(value) || body[value].op == Op::Param)
        bytes_ += push_bytes(body, value);
    });
    for (const ir::Edge& edge : block.edges) {
      bytes_ += kBranchBytes + static_cast<int>(edge.args.size());
      for (const Value arg : edge.args) {
        if (body.is_constant(arg) && body[arg].bits() == 0)
          unshared_frame_bytes_ += slot_bytes(body[arg].type);
      }
      jumps_back |= &body.blocks[edge.to] <= &block;
    }
    if (block.exit == ir::Exit::Return || block.exit == ir::Exit::TailCall) {
      ++returns;
      join_bytes_ += 1 + kLocalBytes * static_cast<int>(block.operands.size());
    }
  }
  analyses.reset(body);
  has_loop_ = jumps_back && analyses.dominators().has_cycles();
  join_bytes_ = returns > 1 ? join_bytes_ + kScopeBytes : 0;
  for (const Value param : body.blocks[0].params)
    params_.push_back({uses[param], is_slot[param] != 0, is_opened[param]});
}

int CalleeSummary::bytes_as_function() const {
  constexpr int kFrameBytes = 4;  // its type, its size, its count of locals and its end
  return bytes_ + kFrameBytes;
}

int CalleeSummary::growth(const ir::Body& caller, Value call) const {
  int bytes = bytes_ + join_bytes_ - operation_bytes(caller[call]);
  const Param* param = params_.data();
  for (const Value arg : caller.operands(call)) {
    const auto uses = static_cast<int>((param++)->uses);
    if (caller.is_constant(arg)) {
      bytes += (push_bytes(caller, arg) - kLocalBytes) * uses - push_bytes(caller, arg);
    } else if (caller[arg].op == Op::Param || (uses == 1 && !has_loop_)) {
      bytes -= kLocalBytes;
    }
  }
  return bytes;
}

int CalleeSummary::least_growth() const {
  constexpr int kLongestConstant = 18;
  int bytes = bytes_ + join_bytes_;
  for (const Param& param : params_) bytes -= param.uses == 0 ? kLongestConstant : kLocalBytes;
  return bytes;
}

bool CalleeSummary::gets_closure(const ir::Body& caller, Value call) const {
  for (std::size_t i = 0; i < params_.size(); ++i) {
    if (params_[i].is_slot && caller.is_constant(caller.operands(call)[i])) return true;
  }
  return false;
}

bool CalleeSummary::opens_new_object(const ir::Body& caller, Value call) const {
  for (std::size_t i = 0; i < params_.size(); ++i) {
    if (params_[i].is_opened && ir::info(caller[caller.operands(call)[i]].op).effects.allocates) return true;
  }
  return false;
}

}  // namespace reloop::passes
