// The sparse analyses in the passes, against the dense solver on random graphs.
#include <doctest/doctest.h>

#include <random>

#include "passes/helpers/versions.h"
#include "passes/passes.h"
#include "reloop/dataflow.h"

namespace reloop::passes {
namespace {

// One function with a random graph, a mutable global, and no code yet. Every block but the entry has
// `params`.
struct RandomSubject {
  RandomSubject(std::mt19937& random, std::uint32_t params) {
    module.globals.emplace_back().is_mutable = true;
    const std::uint32_t count = 2 + random() % 10;
    body.blocks.resize(count);
    const Value selector = body.add_param(0, Type::I32);
    for (ir::Block& block : body.blocks) {
      block.edges.resize(random() % 8 == 0 ? 1 : 2);
      for (ir::Edge& edge : block.edges) edge.to = 1 + random() % (count - 1);
      block.exit = block.edges.size() == 1 ? ir::Exit::Goto : ir::Exit::If;
      block.operands.assign(block.edges.size() - 1, selector);
    }
    ir::remove_unreachable_blocks(body);
    for (BlockId id = 0; id < body.blocks.size(); ++id) {
      graph.add_block({});
      for (const ir::Edge& edge : body.blocks[id].edges) graph.add_edge({id, edge.to});
      for (std::uint32_t i = 0; id != 0 && i < params; ++i) body.add_param(id, Type::I32);
    }
    problem.gen.resize(body.blocks.size());
    problem.kill.resize(body.blocks.size());
    analyses.reset(body);
  }

  FunctionContext context() {
    return {module, 0, body, edit, Goal::Named, analyses, nullptr, frame, nullptr};
  }

  ir::Module module;
  ir::Body body;
  Analyses analyses;
  Editor edit{body, &analyses};
  FrameBudget frame;
  Graph graph;
  dataflow::GenKill problem;
};

TEST_CASE("two reads see one version exactly when the first is available at the second") {
  std::mt19937 random(7);
  int available_reads = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    RandomSubject subject(random, 0);
    const std::uint32_t count = size_of(subject.body.blocks);
    // Each block reads, and then perhaps writes. The fact `b` is the read of block `b`.
    std::vector<Value> reads;
    for (BlockId id = 0; id < count; ++id) {
      reads.push_back(subject.body.append(id, ir::Operation::of(Op::GlobalGet), Type::I32));
      if (random() % 5 != 0) {
        subject.problem.gen[id].insert(id);
        continue;
      }
      subject.body.append(id, ir::Operation::of(Op::GlobalSet), Type::Void, {reads.back()});
      for (BlockId read = 0; read < count; ++read) subject.problem.kill[id].insert(read);
    }
    subject.problem.meet = dataflow::Meet::Intersection;
    const auto solution = dataflow::solve(subject.graph, subject.problem);
    const Versions versions(subject.context());
    const graph::Dominators& dominators = subject.analyses.dominators();
    for (BlockId id = 1; id < count; ++id) {
      for (BlockId above = dominators.immediate(id); above != kNone; above = dominators.immediate(above)) {
        const bool same = versions.read_by(reads[above]) == versions.read_by(reads[id]);
        // In an irreducible loop the versions may miss a chance, but never invent one.
        if (same || dominators.reducible())
          REQUIRE_MESSAGE(same == solution->in[id].contains(above), "trial ", trial);
        available_reads += same ? 1 : 0;
      }
    }
  }
  CHECK(available_reads > 1000);
}

TEST_CASE("dead-code keeps a variable's parameter exactly where the variable is live") {
  std::mt19937 random(8);
  for (int trial = 0; trial < 2000; ++trial) {
    RandomSubject subject(random, 1);
    ir::Body& body = subject.body;
    for (BlockId id = 0; id < body.blocks.size(); ++id) {
      Value variable = body.blocks[id].params[0];
      if (random() % 5 == 0) {
        body.append(id, ir::Operation::of(Op::Call), Type::Void, {variable});
        subject.problem.gen[id].insert(0);
      }
      if (random() % 3 == 0) {
        variable = body.constant(Type::I32, id);
        subject.problem.kill[id].insert(0);
      }
      for (ir::Edge& edge : body.blocks[id].edges) edge.args = {variable};
    }
    subject.problem.direction = dataflow::Direction::Backward;
    const auto solution = dataflow::solve(subject.graph, subject.problem);
    remove_dead_code(subject.context());
    subject.edit.finish();
    for (BlockId id = 1; id < body.blocks.size(); ++id) {
      REQUIRE_MESSAGE(body.blocks[id].params.empty() != solution->in[id].contains(0), "trial ", trial);
    }
  }
}

}  // namespace
}  // namespace reloop::passes
