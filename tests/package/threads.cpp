// Separate engines and modules on separate threads, for ThreadSanitizer. Every thread must get the same
// output.
#include <reloop/builder.h>
#include <reloop/reloop.h>

#include <algorithm>
#include <iostream>
#include <thread>

namespace {

constexpr std::uint32_t kStates = 12;

// Each state leads to two others, which makes loops with several entries.
std::uint32_t successor(std::uint32_t state, std::uint32_t edge) {
  return (state * 5 + edge * 3 + 1) % kStates;
}

std::string compile_machines() {
  using reloop::Type;
  reloop::Module module;
  for (int copy = 0; copy < 8; ++copy) {
    reloop::Function f = module.add_function("machine" + std::to_string(copy), {Type::I32});
    module.add_export(f, std::to_string(copy));
    std::vector<reloop::Block> states(kStates);
    for (reloop::Block& state : states) state = f.add_block();
    f.jump(states[copy]);
    for (std::uint32_t state = 0; state < kStates; ++state) {
      f.enter(states[state]);
      f.set(f.param(0), f.emit("i32.div_u", {state + 100, f.param(0)}));
      f.branch(f.param(0), states[successor(state, 0)], states[successor(state, 1)]);
    }
  }
  const auto binary = module.compile({.level = 2, .jobs = 2});
  const auto text = module.compile({.jobs = 2, .format = reloop::Format::Text});
  return binary && text ? binary->bytes + text->bytes : "";
}

std::string structure_machine() {
  reloop_engine* engine = reloop_engine_create(nullptr);
  for (std::uint32_t state = 0; state < kStates; ++state) {
    reloop_engine_add_block(engine, RELOOP_IF, 8);
    for (const std::uint32_t edge : {0, 1})
      reloop_engine_add_edge(engine, state, successor(state, edge), false, 1);
  }
  reloop_plan plan;
  reloop_engine_structure(engine, 0, false, &plan);
  std::string steps;
  for (const reloop_step& step : std::span(plan.steps, plan.step_count))
    steps += std::to_string(step.kind) + " ";
  reloop_engine_destroy(engine);
  return steps;
}

}  // namespace

int main() {
  std::vector<std::pair<std::string, std::string>> outputs(4);
  std::vector<std::thread> threads;
  threads.reserve(outputs.size());
  for (auto& output : outputs)
    threads.emplace_back([&output] { output = {compile_machines(), structure_machine()}; });
  for (std::thread& thread : threads) thread.join();
  const bool agree = std::equal(outputs.begin() + 1, outputs.end(), outputs.begin());
  std::cout << (agree && !outputs[0].first.empty() && !outputs[0].second.empty() ? "same" : "wrong") << '\n';
}
