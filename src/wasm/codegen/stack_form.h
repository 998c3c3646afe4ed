// Puts each block's instructions into stack order. A value is computed right where it is first used, if its
// whole expression can move there without passing an effect that it depends on; otherwise it waits in a
// local. Linear time.
#pragma once

#include <array>

#include "ir/cfg.h"
#include "ir/module.h"

namespace reloop::wasm {

// An index into StackForm::items. Blocks lie in reverse postorder.
using ItemIndex = std::uint32_t;

struct Item {
  enum Kind : std::uint8_t {
    Begin,    // a block's parameters are assigned
    Compute,  // an instruction or a constant
    Get,
    Set,
    Tee,
    Drop,
    Exit,  // the edges' arguments are read
  };

  ir::Value value;
  Kind kind;
};

struct BlockItems {
  ItemIndex begin;
  ItemIndex operands;  // from here on, the terminator's operands are pushed
  ItemIndex exit;
  // Where the block chooses its edge: at the call or throw that its handlers cover, and otherwise at `exit`.
  ItemIndex branch;
};

struct StackForm {
  List<Item> items;
  std::vector<BlockItems> blocks;
  ir::ValueMap<std::uint32_t> uses;  // without the arguments of parameters that nothing uses
};

class Stackifier {
 public:
  void run(const ir::Module& module, const ir::Body& body, const ir::Cfg& cfg, StackForm& form);

 private:
  struct ValueState {
    BlockId block = kNone;           // of an instruction with one result that is not placed yet
    std::uint32_t index = 0;         // in its block's code
    std::uint32_t waiting = 0;       // its uses in that block that are not placed yet
    ir::Effects effects;             // of its whole expression
    std::uint32_t deadline = kNone;  // the next instruction to replace a variable that its expression reads
    bool is_swapped = false;  // It commutes, and takes its operands in the order in which they are made.
  };

  struct Slot {
    ir::Effects effects;
    bool is_placed = false;
  };

  // For each kind of instruction that can be in the way, a position in the block from which on all of that
  // kind are placed. These only fall, which keeps the searches linear in all.
  struct Ends {
    std::uint32_t any;
    std::array<std::uint32_t, ir::kStateCount> readers;
    std::array<std::uint32_t, ir::kStateCount> writers;
    std::uint32_t traps;
    std::uint32_t observable;  // writes, and traps that are not those of loads
  };

  struct ParamPlace {
    BlockId block = kNone;
    std::uint32_t index = 0;
  };

  void count_uses(const ir::Cfg& cfg);
  void survey(BlockId block);
  void find_deadlines(const ir::Block& block);
  void order_block(BlockId block);
  void place_operands(std::span<const ir::Value> operands, bool may_move_throws);
  void place_instruction(ir::Value value);
  bool can_move_here(const ValueState& state);

  const ir::Module* module_ = nullptr;
  const ir::Body* body_ = nullptr;
  StackForm* form_ = nullptr;
  bool has_handlers_ = false;
  bool keeps_order_ = false;
  ir::ValueMap<ValueState> values_;
  ir::ValueMap<ParamPlace> params_;
  List<ir::Value> pending_;
  std::vector<std::uint32_t> next_write_;  // by variable; kNone between blocks

  // A block is ordered from its end backwards.
  BlockId block_ = 0;
  List<Slot> slots_;  // for each instruction
  Ends ends_{};
};

}  // namespace reloop::wasm
