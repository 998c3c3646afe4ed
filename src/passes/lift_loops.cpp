// Moves outermost loops into functions of their own. The header stays behind as a call, and a switch over the
// loop's exits.
//
// Engines optimise a function at a time, so at -O2 this is for a small, hot loop in a huge function.
#include "passes/helpers/edit.h"
#include "passes/helpers/regions.h"
#include "passes/passes.h"
#include "support/failure.h"
#include "support/wasm_limits.h"

namespace reloop::passes {
namespace {

constexpr std::uint32_t kLeastValuesOfHugeFunction = 10'000;

class LoopLifter {
 public:
  LoopLifter(const ModuleContext& context, std::uint32_t function, Analyses& analyses,
             std::vector<ir::Function>& lifted)
      : context_(context),
        function_(function),
        body_(context.module.functions[function].body),
        loops_(analyses.loops()),
        lifted_(lifted),
        regions_(body_, analyses, Regions::Kind::Outermost),
        copier_(body_),
        input_of_(body_.value_count(), kNoLoop),
        size_(count_instructions(body_)) {
    if (context.goal == Goal::Speed) frequencies_ = estimate_block_frequencies(body_, analyses);
  }

  void run() {
    const std::size_t before = lifted_.size();
    for (LoopId loop = loops_.size(); loop-- > 1;) {
      if (!regions_.has(loop)) continue;
      const Region region = regions_.describe(loop);
      const std::vector<Value> inputs = find_inputs(region);
      if (const char* obstacle = find_obstacle(region, inputs)) {
        context_.remark(function_, region.blocks.front(), obstacle);
      } else {
        lift(region, inputs);
      }
    }
    if (lifted_.size() == before) return;
    ir::remove_unreachable_blocks(body_);
    substitution_.apply(body_);
    context_.body_changed(function_);
  }

 private:
  // What a region reads from outside. The arguments of its exits stay with the caller.
  std::vector<Value> find_inputs(const Region& region) {
    std::vector<Value> inputs;
    const auto note = [&](std::span<const Value> values) {
      for (const Value value : values) {
        if (body_.is_constant(value) || regions_.makes(region.loop, value)) continue;
        if (std::exchange(input_of_[value], region.loop) != region.loop) inputs.push_back(value);
      }
    };
    for (const BlockId id : region.blocks) {
      const ir::Block& block = body_.blocks[id];
      for (const Value inst : block.code) note(body_.operands(inst));
      note(block.operands);
      for (const ir::Edge& edge : block.edges) {
        if (regions_.holds(region.loop, edge.to)) note(edge.args);
      }
    }
    return inputs;
  }

  [[nodiscard]] const char* find_obstacle(const Region& region, std::span<const Value> inputs) const {
    constexpr std::uint32_t kLeastTimesLarger = 8;
    constexpr float kLeastTurns = 16;
    if (!loops_.is_natural(region.loop)) return kSeveralEntries;
    if (inputs.size() + body_.blocks[region.blocks.front()].params.size() > kMaxParams ||
        region.outputs.size() >= kMaxResults || !Regions::can_afford_copy(region)) {
      return "not lifted: too many values go in or out";
    }
    if (context_.module.functions.size() + lifted_.size() >= kMaxFunctions)
      return "not lifted: the module has too many functions";
    if (context_.goal != Goal::Speed) return nullptr;
    if (size_ < kLeastValuesOfHugeFunction) return "not lifted: the function is small enough to tier up soon";
    if (region.values.size() * kLeastTimesLarger > size_)
      return "not lifted: the loop is much of its function";
    const bool is_hot = std::any_of(region.blocks.begin(), region.blocks.end(),
                                    [this](BlockId id) { return frequencies_[id] >= kLeastTurns; });
    return is_hot ? nullptr : "not lifted: neither an inner loop nor weights say that it is hot";
  }

  void lift(const Region& region, std::span<const Value> inputs) {
    const BlockId header = region.blocks.front();
    const auto index = size_of(context_.module.functions) + size_of(lifted_);
    ir::Function& callee = lifted_.emplace_back();
    const std::string& name = context_.module.functions[function_].name;
    if (!name.empty()) callee.name = name + ".loop" + std::to_string(index);
    context_.remark(function_, header,
                    "lifted into " + quote(name.empty() ? std::to_string(index) : callee.name));
    const ir::Signature signature = write_callee(region, inputs, callee.body);
    callee.type = size_of(context_.module.types);
    context_.module.types.push_back(signature);

    ir::Block stub;
    stub.name = body_.blocks[header].name;
    for (const Value param : body_.blocks[header].params) stub.params.push_back(body_.clone(body_, param));
    ir::ValueList args = stub.params;
    args.append(inputs.begin(), inputs.end());
    const Value call = body_.make(ir::Operation::of(Op::Call, index), signature.results, args);
    stub.code.push_back(call);
    std::uint32_t results = 0;
    for (const Value output : region.outputs)
      substitution_.replace(output, ir::Body::result(call, results++));
    for (const ir::EdgeRef exit : region.exits) {
      if (!stub.edges.empty()) stub.cases.push_back({stub.cases.size(), size_of(stub.cases)});
      stub.edges.push_back(edge_at(body_, exit));
      stub.exit = stub.cases.empty() ? ir::Exit::Goto : ir::Exit::Switch;
    }
    if (stub.exit == ir::Exit::Switch) stub.operands.push_back(ir::Body::result(call, results));
    body_.blocks[header] = std::move(stub);
  }

  ir::Signature write_callee(const Region& region, std::span<const Value> inputs, ir::Body& callee) {
    ir::Signature signature;
    const BlockId entry = callee.add_block();
    const auto add_param = [&](Value like) {
      return callee.add_param(entry, signature.params.emplace_back(body_[like].type));
    };
    ir::Edge into{entry + 1};
    copier_.start(callee);
    for (const Value param : body_.blocks[region.blocks.front()].params)
      into.args.push_back(add_param(param));
    for (const Value input : inputs) copier_.bind(input, add_param(input));
    callee.blocks[entry].set_goto(std::move(into));

    const BlockId after = regions_.copy(region, region.outputs, region.exits.size() > 1, copier_, callee);
    ir::Block& last = callee.blocks[after];
    last.exit = ir::Exit::Return;
    last.operands = last.params;
    for (const Value result : last.params) signature.results.push_back(callee[result].type);
    if (region.exits.empty()) callee.blocks.pop_back();
    return signature;
  }

  const ModuleContext& context_;
  std::uint32_t function_;
  ir::Body& body_;
  const graph::LoopForest& loops_;
  std::vector<ir::Function>& lifted_;  // they wait here, since adding to the module would move `body_`
  Regions regions_;
  BlockCopier copier_;
  ValueMap<LoopId> input_of_;
  std::uint32_t size_;
  std::vector<float> frequencies_;
  Substitution substitution_;
};

}  // namespace

void lift_loops(const ModuleContext& context) {
  std::vector<ir::Function>& functions = context.module.functions;
  Analyses analyses;
  std::vector<ir::Function> lifted;
  for (std::uint32_t function = 0; function < functions.size(); ++function) {
    const ir::Body& body = functions[function].body;
    const bool only_if_huge = context.goal == Goal::Speed && context.remarks == nullptr;
    if (body.blocks.empty() || (only_if_huge && body.value_count() < kLeastValuesOfHugeFunction)) continue;
    analyses.reset(body);
    if (analyses.dominators().has_cycles()) LoopLifter(context, function, analyses, lifted).run();
  }
  for (ir::Function& function : lifted) functions.push_back(std::move(function));
}

}  // namespace reloop::passes
