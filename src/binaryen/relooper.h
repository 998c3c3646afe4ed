// What a client has described through the Relooper's calls.
#pragma once

#include <binaryen-c.h>

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "reloop/engine.h"

namespace reloop::binaryen {

struct ClientGraph;

struct Branch {
  BlockId to = kNone;
  BinaryenExpressionRef condition = nullptr;  // not in a switch, nor in the default
  BinaryenExpressionRef code = nullptr;
};

struct SwitchCase {
  std::int32_t value;
  std::uint32_t branch;  // in ClientBlock::branches
};

struct ClientBlock {
  ClientGraph* owner = nullptr;
  BlockId id = 0;
  BinaryenExpressionRef code = nullptr;
  BinaryenExpressionRef switch_value = nullptr;
  std::vector<Branch> branches;
  std::vector<SwitchCase> cases;
  std::optional<Branch> otherwise;
};

struct ClientGraph {
  BinaryenModuleRef module = nullptr;
  std::deque<ClientBlock> blocks;  // the client holds pointers to them
  std::string error;               // the first mistake
};

}  // namespace reloop::binaryen
