#include "function.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/Support/Path.h>

#include "calls.h"
#include "data.h"
#include "instructions.h"
#include "integer.h"

namespace llvm2wasm {
namespace {

class FunctionTranslator {
 public:
  FunctionTranslator(Symbols& symbols, reloop::Function out) : code_(symbols, out), out_(out) {}

  const llvm::Instruction* current = nullptr;  // for a message

  void run(const llvm::Function& function) {
    if (function.getFnAttribute("target-features").getValueAsString().contains("+atomics"))
      refuse("code for threads");
    // In this order each value is defined before it is used, and what nothing reaches is left out.
    const llvm::ReversePostOrderTraversal<const llvm::Function*> order(&function);
    receive_arguments(code_, function);
    const reloop::Block prologue = out_.add_block();
    out_.jump(prologue);
    for (const llvm::BasicBlock* block : order) declare(*block);
    for (const llvm::BasicBlock* block : order) fill(*block);

    out_.enter(prologue);
    out_.set_position({}, 0);
    code_.allocate_call_area();
    out_.jump(blocks_[&function.getEntryBlock()]);
  }

 private:
  void declare(const llvm::BasicBlock& block) {
    const reloop::Block added = blocks_[&block] = out_.add_block();
    for (const llvm::PHINode& phi : block.phis()) {
      current = &phi;
      Parts params;
      for (const Part& part : code_.abi.parts_of(phi.getType()))
        params.push_back(out_.add_param(added, part.type));
      code_.define(&phi, params);
    }
  }

  void fill(const llvm::BasicBlock& block) {
    out_.enter(blocks_[&block]);
    for (const llvm::Instruction& instruction : block) {
      if (llvm::isa<llvm::PHINode, llvm::DbgInfoIntrinsic>(instruction)) continue;
      current = &instruction;
      set_position(instruction.getDebugLoc().get());
      for (const llvm::Value* operand : instruction.operand_values()) expand_constant(code_, operand);
      instruction.isTerminator() ? end_block(instruction) : translate_instruction(code_, instruction);
    }
  }

  void set_position(const llvm::DILocation* location) {
    if (std::exchange(location_, location) == location) return;
    if (location == nullptr) return out_.set_position({}, 0);
    llvm::SmallString<256> path;
    if (!llvm::sys::path::is_absolute(location->getFilename())) path = location->getDirectory();
    llvm::sys::path::append(path, location->getFilename());
    out_.set_position(path.str(), location->getLine(), location->getColumn());
  }

  // One for each successor, in LLVM's order.
  llvm::SmallVector<reloop::Edge, 2> edges_of(const llvm::Instruction& exit) {
    llvm::SmallVector<std::uint32_t> weights;
    if (exit.hasMetadataOtherThanDebugLoc()) llvm::extractBranchWeights(exit, weights);
    llvm::SmallVector<reloop::Edge, 2> edges;
    llvm::SmallDenseMap<const llvm::BasicBlock*, std::size_t> first_edge;
    for (const llvm::BasicBlock* target : llvm::successors(&exit)) {
      const auto [first, is_new] = first_edge.try_emplace(target, edges.size());
      reloop::Operands arguments =
          is_new ? arguments_of(exit.getParent(), *target) : edges[first->second].args;
      const float weight = edges.size() < weights.size() ? weights[edges.size()] : 1;
      edges.emplace_back(blocks_[target], std::move(arguments), weight);
    }
    return edges;
  }

  reloop::Operands arguments_of(const llvm::BasicBlock* from, const llvm::BasicBlock& to) {
    reloop::Operands arguments;
    for (const llvm::PHINode& phi : to.phis()) {
      const llvm::Value* value = phi.getIncomingValueForBlock(from);
      expand_constant(code_, value);
      llvm::append_range(arguments, code_.parts(value));
    }
    return arguments;
  }

  void end_block(const llvm::Instruction& exit) {
    switch (exit.getOpcode()) {
      case llvm::Instruction::Br: {
        const auto edges = edges_of(exit);
        if (edges.size() == 1) return out_.jump(edges[0]);
        return out_.branch(code_.scalar(llvm::cast<llvm::BranchInst>(exit).getCondition()), edges[0],
                           edges[1]);
      }
      case llvm::Instruction::Switch: return end_with_switch(llvm::cast<llvm::SwitchInst>(exit));
      case llvm::Instruction::IndirectBr: return end_with_goto(llvm::cast<llvm::IndirectBrInst>(exit));
      case llvm::Instruction::Ret: return translate_return(code_, llvm::cast<llvm::ReturnInst>(exit));
      case llvm::Instruction::Unreachable: return out_.unreachable();
      case llvm::Instruction::CallBr: refuse("inline assembly");
      default: refuse("exceptions");
    }
  }

  // A switch on several words becomes one on the position of the case that matches.
  void end_with_switch(const llvm::SwitchInst& exit) {
    const auto edges = edges_of(exit);
    const Integer value(code_, exit.getCondition());
    Operand chooser = value.is_wide() ? 0 : value.low();
    std::vector<reloop::Case> cases;
    for (const auto& item : exit.cases()) {
      const llvm::APInt& key = item.getCaseValue()->getValue();
      const unsigned position = item.getSuccessorIndex();
      if (value.is_wide())
        chooser =
            code_.select(Type::I32, value.is(Predicate::ICMP_EQ, value.number(key)).low(), position, chooser);
      cases.push_back(
          {static_cast<std::int64_t>(value.is_wide() ? position : key.getZExtValue()), edges[position]});
    }
    out_.switch_on(chooser, cases, edges[0]);
  }

  void end_with_goto(const llvm::IndirectBrInst& exit) {
    const auto edges = edges_of(exit);
    if (edges.empty()) return out_.unreachable();
    std::vector<reloop::Case> cases;
    llvm::SmallPtrSet<const llvm::BasicBlock*, 32> listed;
    for (unsigned i = 0; i < edges.size(); ++i) {
      const llvm::BasicBlock* target = exit.getDestination(i);
      if (target->hasAddressTaken() && listed.insert(target).second)
        cases.push_back({label_number(*target), edges[i]});
    }
    out_.switch_on(code_.scalar(exit.getAddress()), cases, edges.back());
  }

  Emitter code_;
  reloop::Function out_;
  llvm::DenseMap<const llvm::BasicBlock*, reloop::Block> blocks_;
  const llvm::DILocation* location_ = nullptr;
};

}  // namespace

void translate_function(Symbols& symbols, const llvm::Function& function, reloop::Function out) {
  FunctionTranslator translator(symbols, out);
  try {
    translator.run(function);
  } catch (const std::runtime_error& error) {
    std::string message = "function '" + function.getName().str() + "': " + error.what();
    if (translator.current != nullptr) llvm::raw_string_ostream(message) << ":\n" << *translator.current;
    throw std::runtime_error(message);
  }
}

}  // namespace llvm2wasm
