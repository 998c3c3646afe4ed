// Puts each block's instructions into stack order. A value is computed right where it is first used, if its
// whole expression can move there without passing an effect that it depends on; otherwise it waits in a
// local. Linear time.
#pragma once

#include <array>

#include "ir/cfg.h"

namespace reloop::wasm {

// An index into StackForm::items. Blocks lie in reverse postorder.
using Position = std::uint32_t;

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
  Position begin;
  Position operands;  // from here on, the terminator's operands are pushed
  Position exit;
};

struct StackForm {
  List<Item> items;
  std::vector<BlockItems> blocks;
  ir::ValueMap<std::uint32_t> uses;  // without the arguments of parameters that nothing uses
};

class Stackifier {
 public:
  // It may swap the operands of an instruction that commutes.
  void run(ir::Body& body, const ir::Cfg& cfg, StackForm& form);

 private:
  struct ValueState {
    BlockId block = kNone;           // of an instruction with one result that is not placed yet
    std::uint32_t index = 0;         // in its block's code
    std::uint32_t waiting = 0;       // its uses in that block that are not placed yet
    ir::Effects effects = 0;         // of its whole expression
    std::uint32_t deadline = kNone;  // the next instruction to replace a variable that its expression reads
  };

  struct ParamPlace {
    BlockId block = kNone;
    std::uint32_t index = 0;
  };

  void count_uses(const ir::Cfg& cfg);
  void survey(BlockId block);
  void find_deadlines(const ir::Block& block);
  void order_block(BlockId block);
  void place_operands(std::span<const ir::Value> operands);
  void place_instruction(ir::Value value);
  bool can_move_here(const ValueState& state);

  ir::Body* body_ = nullptr;
  StackForm* form_ = nullptr;
  ir::ValueMap<ValueState> values_;
  ir::ValueMap<ParamPlace> params_;
  List<ir::Value> pending_;
  std::vector<std::uint32_t> next_write_;  // by variable; kNone between blocks

  // A block is ordered from its end backwards.
  BlockId block_ = 0;
  List<std::uint16_t> unplaced_;  // for each instruction: 0 once placed, else its effects and a flag
  std::array<std::uint32_t, 9>
      ends_{};  // for each of those bits: no unplaced instruction from here on has it
};

}  // namespace reloop::wasm
