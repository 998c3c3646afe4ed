// The C interface, under random calls: mostly sensible ones, so that some modules compile, and misuse of
// every kind that reloop/reloop.h promises to report.
#include <array>
#include <cmath>
#include <cstring>
#include <memory>
#include <vector>

#include "ir/opcode.h"
#include "oracle.h"
#include "passes/pass.h"
#include "reloop/engine.h"
#include "reloop/reloop.h"
#include "targets.h"

namespace reloop::fuzz {
namespace {

// The text of a module must assemble, so it has only the types that wabt knows.
constexpr unsigned kWabtTypes = index_of(ir::Type::ExnRef);

// A C caller can pass any number as an enum.
template <class Enum>
Enum as_enum(std::uint32_t number) {
  Enum value;
  std::memcpy(&value, &number, sizeof value);
  return value;
}

class Caller {
 protected:
  explicit Caller(Choices& choices) : choices_(choices), misuse_percent_(choices.pick({0, 0, 1, 10})) {}

  bool errs() { return choices_.chance(misuse_percent_); }
  std::uint32_t below(std::size_t limit) {
    return errs() ? choices_.pick<std::uint32_t>({7, 200, RELOOP_NONE}) : choices_.below(limit);
  }
  float fraction() {
    return errs() ? choices_.pick<float>({-1, NAN, INFINITY}) : choices_.pick<float>({1, 0, 0.25, 30, 3e38});
  }

  reloop_engine_options engine_options() {
    reloop_engine_options options = reloop_default_engine_options();
    options.algorithm = as_enum<reloop_algorithm>(below(2));
    options.irreducible = as_enum<reloop_irreducible>(below(3));
    options.growth_budget = fraction();
    options.dead_end_budget = fraction();
    options.max_copied_blocks = choices_.pick({2000, 2000, 0, 5});
    return options;
  }

  Choices& choices_;
  unsigned misuse_percent_;
};

class EngineCaller : Caller {
 public:
  explicit EngineCaller(Choices& choices) : Caller(choices) {}

  void run() {
    const reloop_engine_options options = engine_options();
    reloop_engine* engine = errs() ? nullptr : reloop_engine_create(choices_.chance(90) ? &options : nullptr);
    for (unsigned i = 1 + choices_.below(3); i > 0; --i) structure(engine, describe(engine));
    reloop_engine_destroy(engine);
  }

 private:
  Graph describe(reloop_engine* engine) {
    Graph graph;
    const unsigned size = choices_.below(choices_.pick({6, 12, 16}));
    for (unsigned block = 0; block < size; ++block) {
      const std::uint32_t exit = choices_.chance(70) ? choices_.below(3) : below(5);
      const auto cost = choices_.pick<std::uint32_t>({8, 0, 1, 300, UINT32_MAX});
      reloop_engine_add_block(engine, as_enum<reloop_terminator>(exit), cost);
      graph.add_block({static_cast<Terminator>(exit), cost});
      const unsigned edges = errs() || exit == RELOOP_SWITCH ? 1 + choices_.below(5)
                             : exit < RELOOP_SWITCH          ? exit + 1
                                                             : 0;
      for (unsigned i = 0; i < edges; ++i) {
        const Graph::Edge edge{errs() ? below(size) : block, below(size), choices_.chance(30), fraction()};
        reloop_engine_add_edge(engine, edge.from, edge.to, edge.has_code, edge.weight);
        graph.add_edge(edge);
      }
    }
    graph.set_entry(below(size));
    graph.set_has_results(choices_.chance(50));
    return graph;
  }

  static void structure(reloop_engine* engine, const Graph& graph) {
    reloop_plan given;
    if (const char* message = reloop_engine_structure(engine, graph.entry(), graph.has_results(), &given)) {
      if (std::strlen(message) == 0 || given.step_count != 0) report("a bad refusal");
      return;
    }
    Plan plan{.dispatchers = given.dispatchers, .copied_blocks = given.copied_blocks};
    for (const reloop_step& step : std::span(given.steps, given.step_count)) {
      const std::uint32_t depth = step.depth_count == 0 ? step.depth : size_of(plan.tables);
      plan.steps.push_back({static_cast<StepKind>(step.kind), step.negate, step.implicit, step.id, depth});
      plan.tables.push_back(step.depth_count);
      plan.tables.insert(plan.tables.end(), step.depths, step.depths + step.depth_count);
    }
    if (const std::optional<Error> error = check_plan(graph, plan))
      report("a wrong plan: " + error->message());
  }
};

class BuilderCaller : Caller {
 public:
  explicit BuilderCaller(Choices& choices) : Caller(choices) {}

  void run() {
    module_ = errs() ? nullptr : reloop_module_create();
    memory_ = keep(reloop_add_memory(module_, below(3), errs() ? 0 : 4, choices_.chance(10)));
    table_ = keep(reloop_add_table(module_, name(), errs() ? type() : RELOOP_FUNCREF, below(3), RELOOP_NONE));
    global_ = keep(
        reloop_add_global(module_, name(), errs() ? type() : RELOOP_I32, !errs(), or_any(reloop_int(1))));
    for (unsigned i = 1 + choices_.below(3); i > 0; --i) {
      add_function();
      for (unsigned k = choices_.below(3); k > 0; --k) declare();
      if (i == 1 || choices_.chance(20)) compile();
    }
    reloop_module_destroy(module_);
  }

 private:
  using Refs = std::vector<reloop_ref>;

  reloop_type type() { return as_enum<reloop_type>(choices_.chance(50) ? below(kWabtTypes) : 0); }
  const char* name() {
    return choices_.pick<const char*>({"a", nullptr, "", "b c", "\"\n", errs() ? "\xff" : "é"});
  }
  reloop_ref keep(reloop_ref ref) { return all_.emplace_back(ref); }
  reloop_ref or_any(reloop_ref ref) { return errs() ? choices_.pick(all_) : ref; }

  reloop_ref operand(ir::Type type) {
    const bool is_number = ir::is_number(type) && choices_.chance(25);
    if (is_number)
      return or_any(ir::is_integer(type) ? reloop_int(choices_.below(4) - 1LL) : reloop_float(fraction()));
    return or_any(choices_.pick(values_[index_of(type)]));
  }

  void declare() {
    const reloop_ref function = or_any(choices_.pick(functions_));
    const std::string unique = "e" + std::to_string(all_.size());
    switch (choices_.below(5)) {
      case 0:
        return reloop_add_export(module_, keep(or_any(choices_.pick({function, memory_, table_, global_}))),
                                 errs() ? name() : unique.c_str());
      case 1:
        return reloop_place(module_, or_any(keep(reloop_add_data(module_, "text", below(5) % 5))),
                            or_any(memory_), or_any(reloop_int(8)));
      case 2:
        return reloop_place(module_, or_any(keep(reloop_add_elements(module_, &function, 1))), or_any(table_),
                            or_any(reloop_int(0)));
      case 3:
        return reloop_add_import(module_,
                                 or_any(keep(reloop_function_ref(
                                     reloop_add_function(module_, unique.c_str(), nullptr, 0, nullptr, 0)))),
                                 name(), name());
      default: return errs() ? reloop_set_start(module_, function) : void();
    }
  }

  // Every function takes an i32 and gives two, and every block but the entry takes one.
  void add_function() {
    const std::array<reloop_type, 2> types{errs() ? type() : RELOOP_I32, RELOOP_I32};
    const std::string unique = "f" + std::to_string(functions_.size());
    function_ =
        reloop_add_function(module_, errs() ? name() : unique.c_str(), types.data(), 1, types.data(), 2);
    functions_.push_back(keep(reloop_function_ref(function_)));
    reloop_add_export(module_, functions_.back(), unique.c_str());
    for (std::uint32_t i = 0; i < kWabtTypes; ++i) {
      values_[i] = {keep(reloop_add_variable(function_, errs() ? type() : as_enum<reloop_type>(i), name()))};
    }
    values_[0].push_back(keep(reloop_param(function_, below(1))));
    Refs params;
    blocks_.clear();
    for (unsigned i = choices_.below(6); i > 0; --i) {
      blocks_.push_back(keep(reloop_add_block(function_, name())));
      params.push_back(
          keep(reloop_add_param(function_, or_any(blocks_.back()), errs() ? type() : RELOOP_I32)));
    }
    const auto variables = values_;
    for (std::size_t i = 0; i <= blocks_.size(); ++i) {
      if (!errs()) values_ = variables;  // or else values are used where they may not have been defined
      if (i > 0) reloop_enter(function_, or_any(blocks_[i - 1])), values_[0].push_back(params[i - 1]);
      for (unsigned k = choices_.below(6); k > 0; --k) add_instruction();
      if (errs() || reloop_is_open(function_) != errs()) end_block();
    }
  }

  reloop_ref emit(const std::string& instruction, Refs operands) {
    if (errs()) operands.resize(choices_.below(5), all_.back());
    return keep(
        reloop_emit(function_, errs() ? name() : instruction.c_str(), operands.data(), operands.size()));
  }

  void add_instruction() {
    using enum ir::Type;
    const auto any = static_cast<ir::Type>(choices_.below(kWabtTypes));
    Refs& integers = values_[0];
    switch (choices_.below(10)) {
      case 0: return reloop_set(function_, or_any(values_[index_of(any)][0]), operand(any));
      case 1:
        return values_[index_of(any)].push_back(
            keep(reloop_get(function_, or_any(values_[index_of(any)][0]))));
      case 2:
        return integers.push_back(reloop_result(
            function_, emit("call", {or_any(choices_.pick(functions_)), operand(I32)}), below(2)));
      case 3:
        return integers.push_back(
            emit("call_indirect (param i32) (result i32)", {or_any(table_), operand(I32), operand(I32)}));
      case 4: return void(emit("global.set", {or_any(global_), operand(I32)}));
      case 5:
        return values_[index_of(any)].push_back(
            emit("select", {values_[index_of(any)][0], operand(any), operand(I32)}));
      default: break;
    }
    const ir::OpInfo& row = ir::all_ops()[choices_.below(ir::all_ops().size())];
    const bool is_plain = row.immediate == ir::Immediate::None || row.immediate == ir::Immediate::MemArg;
    if (!(row.has_signature && is_plain) && !errs()) return;
    if (row.feature == ir::Feature::Gc || row.feature == ir::Feature::RelaxedSimd) return;
    Refs operands;
    for (unsigned i = 0; i < row.arity; ++i) operands.push_back(operand(row.params[i]));
    const reloop_ref result = emit(std::string(row.name) + (errs() ? " offset=1 2" : ""), operands);
    if (row.result != Void) values_[index_of(row.result)].push_back(result);
  }

  void end_block() {
    const Refs args{operand(ir::Type::I32), operand(ir::Type::I32), operand(ir::Type::I32)};
    const auto edge = [&] {
      return reloop_edge{or_any(choices_.pick(blocks_)), &args[choices_.below(2)], errs() ? 2U : 1U,
                         fraction()};
    };
    switch (blocks_.empty() ? 0 : choices_.below(8)) {
      case 0: return reloop_ret(function_, args.data(), errs() ? 3 : 2);
      case 1:
        return errs() ? reloop_jump(function_, reloop_edge_to(blocks_[0])) : reloop_unreachable(function_);
      case 2: return void(emit("return_call", {or_any(functions_[0]), args[0]}));
      case 3: return reloop_jump(function_, edge());
      case 4: {
        std::vector<reloop_case> cases(choices_.below(6));
        std::int64_t value = -2;
        for (reloop_case& one : cases)
          one = {errs() ? choices_.pick<std::int64_t>({0, INT64_MIN}) : value += 1 + choices_.below(3),
                 edge()};
        return reloop_switch_on(function_, args[2], cases.data(), cases.size(), edge());
      }
      default: return reloop_branch(function_, args[2], edge(), edge());
    }
  }

  void compile() {
    reloop_compile_options options = reloop_default_compile_options();
    const reloop_engine_options engine = engine_options();
    const std::string pass(choices_.pick(passes::all_passes())->name);
    const char* const names = errs() ? name() : pass.c_str();
    options.level = static_cast<int>(below(3));
    if (choices_.chance(30)) options.passes = &names, options.pass_count = 1;
    if (choices_.chance(50)) options.engine = &engine;
    options.jobs = 1;
    options.text = choices_.chance(20);
    options.remarks = choices_.chance(30);
    reloop_compiled compiled;
    if (const char* message = reloop_module_compile(module_, &options, &compiled)) {
      const bool is_limit = std::strstr(message, "copied") != nullptr;
      if (std::strlen(message) == 0 || compiled.size != 0 || (misuse_percent_ == 0 && !is_limit))
        report(message);
      return;
    }
    for (const reloop_remark& remark : std::span(compiled.remarks, compiled.remark_count)) {
      if (std::strlen(remark.pass) == 0 || std::strlen(remark.text) == 0) report("an empty remark");
    }
    const std::string bytes(compiled.bytes, compiled.size);
    if (const auto why = find_invalidity(options.text ? assemble(bytes) : bytes))
      report("invalid output: " + *why);
  }

  reloop_module* module_ = nullptr;
  reloop_function* function_ = nullptr;
  reloop_ref memory_{}, table_{}, global_{};
  Refs all_{reloop_ref{}, reloop_int(INT64_MIN), reloop_float(1e300)}, functions_, blocks_;
  std::array<Refs, kWabtTypes> values_;  // that the current block may use; first, a variable
};

}  // namespace

void check_c_calls(std::string_view input) {
  Choices choices(input);
  choices.chance(35) ? EngineCaller(choices).run() : BuilderCaller(choices).run();
}

}  // namespace reloop::fuzz
