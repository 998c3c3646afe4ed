// Times Binaryen's Relooper through its C API, and prints the milliseconds from RelooperCreate to
// RelooperRenderAndDispose, summed over the graphs on standard input.
//
// A graph is its number of blocks, and then for each block its number of successors and those, all different.
// Block 0 is the entry. Blocks and conditions are made before the clock starts.
#include <binaryen-c.h>

#include <chrono>
#include <iostream>
#include <vector>

namespace {

struct PeerBlock {
  std::vector<BinaryenIndex> successors;
  BinaryenExpressionRef code = nullptr;
  BinaryenExpressionRef condition = nullptr;
};

std::vector<PeerBlock> read_blocks(BinaryenModuleRef module, std::size_t count) {
  std::vector<PeerBlock> blocks(count);
  for (PeerBlock& block : blocks) {
    std::size_t successors = 0;
    std::cin >> successors;
    block.successors.resize(successors);
    for (BinaryenIndex& successor : block.successors) std::cin >> successor;
    block.code = successors == 0 ? BinaryenReturn(module, nullptr) : BinaryenNop(module);
    if (successors > 1) block.condition = BinaryenLocalGet(module, 0, BinaryenTypeInt32());
  }
  return blocks;
}

void reloop(BinaryenModuleRef module, const std::vector<PeerBlock>& blocks) {
  RelooperRef relooper = RelooperCreate(module);
  std::vector<RelooperBlockRef> added;
  added.reserve(blocks.size());
  for (const PeerBlock& block : blocks) {
    added.push_back(block.successors.size() > 2
                        ? RelooperAddBlockWithSwitch(relooper, block.code, block.condition)
                        : RelooperAddBlock(relooper, block.code));
  }
  for (std::size_t from = 0; from < blocks.size(); ++from) {
    const std::vector<BinaryenIndex>& successors = blocks[from].successors;
    for (BinaryenIndex i = 0; i < successors.size(); ++i) {
      const bool is_default = i + 1 == successors.size();
      if (successors.size() > 2) {
        RelooperAddBranchForSwitch(added[from], added[successors[i]], &i, is_default ? 0 : 1, nullptr);
      } else {
        RelooperAddBranch(added[from], added[successors[i]], is_default ? nullptr : blocks[from].condition,
                          nullptr);
      }
    }
  }
  RelooperRenderAndDispose(relooper, added.front(), 1);
}

}  // namespace

int main() {
  std::chrono::duration<double, std::milli> total{};
  for (std::size_t count = 0; std::cin >> count;) {
    BinaryenModuleRef module = BinaryenModuleCreate();
    const std::vector<PeerBlock> blocks = read_blocks(module, count);
    const auto start = std::chrono::steady_clock::now();
    reloop(module, blocks);
    total += std::chrono::steady_clock::now() - start;
    BinaryenModuleDispose(module);
  }
  std::cout << total.count() << '\n';
}
