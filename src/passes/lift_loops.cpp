// Moves outermost loops into functions of their own. The header stays behind as a call, and a switch over the
// loop's exits.
//
// Engines optimise a function at a time, so at -O2 this is for a small, hot loop in a huge function.
#include "passes/helpers/queries.h"
#include "passes/helpers/regions.h"
#include "passes/passes.h"
#include "support/failure.h"
#include "support/wasm_limits.h"

namespace reloop::passes {
namespace {

constexpr std::uint32_t kLeastValuesOfHugeFunction = 10'000;

class LoopLifter {
 public:
  LoopLifter(const ModuleContext& context, std::uint32_t function, Editor& edit, Analyses& analyses,
             std::vector<ir::Function>& lifted)
      : context_(context),
        function_(function),
        edit_(edit),
        body_(edit.body()),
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
    if (lifted_.size() > before) edit_.remove_unreachable_blocks();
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
    if (region.has_handlers) return "not lifted: it has handlers";
    if (context_.module.functions[function_].has_stack)
      return "not lifted: the stack slots are not laid out yet";
    if (inputs.size() + body_.blocks[region.blocks.front()].params.size() > kMaxParams ||
        region.outputs.size() >= kMaxResults || !Regions::can_afford_copy(region)) {
      return "not lifted: too many values go in or out";
    }
    if (region.outputs.size() + (region.exits.size() > 1 ? 1 : 0) > 1 &&
        !context_.module.features.has(ir::Feature::Multivalue))
      return "not lifted: its function would need the feature multivalue";
    const auto has_no_zero = [this](Value value) { return ir::is_non_null(body_[value].type); };
    if (region.exits.size() > 1 && std::any_of(region.outputs.begin(), region.outputs.end(), has_no_zero))
      return "not lifted: an exit may lack a reference that cannot be null";
    if (context_.module.functions.size() + lifted_.size() >= kMaxFunctions)
      return "not lifted: the module has too many functions";
    if (context_.goal != Goal::Speed) return nullptr;
    if (size_ < kLeastValuesOfHugeFunction) return "not lifted: the function is small enough to tier up soon";
    if (region.values.size() * kLeastTimesLarger > size_)
      return "not lifted: the loop is much of its function";
    const auto is_call = [this](Value value) { return ir::info(body_[value].op).family == ir::Family::Call; };
    if (context_.memos[function_].frame.is_limited() &&
        std::any_of(region.values.begin(), region.values.end(), is_call))
      return "not lifted: a recursion through it would take two frames for one";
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
    Editor in_callee(callee.body);
    const ir::Signature signature = write_callee(region, inputs, in_callee);
    callee.type = context_.module.types.intern(signature);

    leave_call(region, inputs, index, signature);
  }

  // Turns the header into the call, and a switch over the exits.
  void leave_call(const Region& region, std::span<const Value> inputs, std::uint32_t callee,
                  const ir::Signature& signature) {
    const BlockId header = region.blocks.front();
    ir::ValueList params;
    for (const Value param : body_.blocks[header].params) params.push_back(edit_.clone(body_, param));
    ir::ValueList args = params;
    args.append(inputs.begin(), inputs.end());
    const Value call = edit_.make(ir::Operation::of(Op::Call, callee), signature.results, args);
    std::uint32_t results = 0;
    for (const Value output : region.outputs) edit_.replace(output, ir::Body::result(call, results++));
    ir::Ending ending;
    for (const ir::EdgeRef exit : region.exits) {
      if (!ending.edges.empty()) ending.cases.push_back({ending.cases.size(), size_of(ending.cases)});
      ending.edges.push_back(body_[exit]);
      ending.exit = ending.cases.empty() ? ir::Exit::Goto : ir::Exit::Switch;
    }
    if (ending.exit == ir::Exit::Switch) ending.operands.push_back(ir::Body::result(call, results));

    const std::uint32_t name = body_.blocks[header].name;
    edit_.clear_block(header);
    edit_.set_name(header, name);
    for (const Value param : params) edit_.add_param(header, param);
    edit_.append(header, call);
    edit_.set_ending(header, std::move(ending));
  }

  ir::Signature write_callee(const Region& region, std::span<const Value> inputs, Editor& callee) {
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
    callee.set_goto(entry, std::move(into));

    const BlockId after = regions_.copy(region, region.outputs, region.exits.size() > 1, copier_, callee);
    const ir::ValueList& results = callee.body().blocks[after].params;
    for (const Value result : results) signature.results.push_back(callee.body()[result].type);
    callee.set_ending(after, ir::Ending::returning(results));
    callee.remove_unreachable_blocks();  // An endless loop never comes to `after`.
    return signature;
  }

  const ModuleContext& context_;
  std::uint32_t function_;
  Editor& edit_;
  const ir::Body& body_;
  const graph::LoopForest& loops_;
  std::vector<ir::Function>& lifted_;  // they wait here, since adding to the module would move `body_`
  Regions regions_;
  ir::BlockCopier copier_;
  ValueMap<LoopId> input_of_;
  std::uint32_t size_;
  std::vector<float> frequencies_;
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
    if (!analyses.dominators().has_cycles()) continue;
    context.edit(function,
                 [&](Editor& edit) { LoopLifter(context, function, edit, analyses, lifted).run(); });
  }
  for (ir::Function& function : lifted) functions.push_back(std::move(function));
}

}  // namespace reloop::passes
