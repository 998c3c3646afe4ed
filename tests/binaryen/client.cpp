// One client of the Relooper's C calls, built twice: against Binaryen's own, and against the drop-in.
//
// It reads graphs as client.mjs writes them, and writes a module to standard output and the milliseconds from
// RelooperCreate to RelooperRenderAndDispose to standard error. With an argument, it validates the module
// too.
#include <binaryen-c.h>

#include <chrono>
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

namespace {

enum Kind { kConditions, kSwitch, kReturn, kTrap, kRunsOff };
enum Local : BinaryenIndex { kAnswer, kLabel };

struct Branch {
  std::size_t to = 0;
  int note = 0;                       // if not 0, the branch's code passes it to env.note
  std::vector<BinaryenIndex> values;  // the cases, or the bits that the condition tests; none for the default
};

struct Node {
  int kind = kConditions;
  bool has_code = true;
  std::vector<Branch> branches;
};

template <class T>
T read() {
  T value{};
  std::cin >> value;
  return value;
}

std::vector<Node> read_graph() {
  std::vector<Node> blocks(read<std::size_t>());
  for (Node& block : blocks) {
    std::cin >> block.kind >> block.has_code;
    block.branches.resize(read<std::size_t>());
    for (Branch& branch : block.branches) {
      std::cin >> branch.to >> branch.note;
      branch.values.resize(read<std::size_t>());
      for (BinaryenIndex& value : branch.values) std::cin >> value;
    }
  }
  return blocks;
}

struct Client {
  BinaryenModuleRef module = BinaryenModuleCreate();

  [[nodiscard]] BinaryenExpressionRef number(std::size_t value) const {
    return BinaryenConst(module, BinaryenLiteralInt32(static_cast<std::int32_t>(value)));
  }

  [[nodiscard]] BinaryenExpressionRef answer() const {
    return BinaryenLocalGet(module, kAnswer, BinaryenTypeInt32());
  }

  [[nodiscard]] BinaryenExpressionRef code_of(const Node& block, std::size_t id) const {
    if (!block.has_code) return BinaryenNop(module);
    BinaryenExpressionRef argument = number(id);
    BinaryenExpressionRef code[] = {
        BinaryenLocalSet(module, kAnswer, BinaryenCall(module, "visit", &argument, 1, BinaryenTypeInt32())),
        nullptr};
    if (block.kind != kReturn && block.kind != kTrap) return code[0];
    code[1] = block.kind == kReturn ? BinaryenReturn(module, nullptr) : BinaryenUnreachable(module);
    return BinaryenBlock(module, nullptr, code, 2, BinaryenTypeAuto());
  }

  [[nodiscard]] BinaryenExpressionRef code_of(const Branch& branch) const {
    if (branch.note == 0) return nullptr;
    BinaryenExpressionRef argument = number(branch.note);
    return BinaryenCall(module, "note", &argument, 1, BinaryenTypeNone());
  }

  // The drop-in reads a local again where it must keep any other value, so switches have both kinds.
  [[nodiscard]] BinaryenExpressionRef value_of(std::size_t id) const {
    return id % 2 == 0 ? answer() : BinaryenBinary(module, BinaryenOrInt32(), answer(), number(0));
  }

  // No bits stand for "the answer is 0".
  [[nodiscard]] BinaryenExpressionRef condition_of(const Branch& branch) const {
    if (branch.values.empty()) return nullptr;
    if (branch.values[0] == 0) return BinaryenUnary(module, BinaryenEqZInt32(), answer());
    if (branch.values[0] == UINT32_MAX) return answer();
    return BinaryenBinary(module, BinaryenAndInt32(), answer(), number(branch.values[0]));
  }

  [[nodiscard]] BinaryenExpressionRef structure(std::vector<Node>& blocks) const {
    RelooperRef relooper = RelooperCreate(module);
    std::vector<RelooperBlockRef> refs;
    for (const Node& block : blocks) {
      BinaryenExpressionRef code = code_of(block, refs.size());
      refs.push_back(block.kind == kSwitch ? RelooperAddBlockWithSwitch(relooper, code, value_of(refs.size()))
                                           : RelooperAddBlock(relooper, code));
    }
    for (std::size_t from = 0; from < blocks.size(); ++from) {
      for (Branch& branch : blocks[from].branches) {
        if (blocks[from].kind == kSwitch) {
          RelooperAddBranchForSwitch(refs[from], refs[branch.to], branch.values.data(), branch.values.size(),
                                     code_of(branch));
        } else {
          RelooperAddBranch(refs[from], refs[branch.to], condition_of(branch), code_of(branch));
        }
      }
    }
    return RelooperRenderAndDispose(relooper, refs.front(), kLabel);
  }
};

}  // namespace

int main(int argc, char**) {
  std::ios::sync_with_stdio(false);
  const Client client;
  BinaryenType i32s[] = {BinaryenTypeInt32(), BinaryenTypeInt32()};
  BinaryenAddFunctionImport(client.module, "visit", "env", "visit", i32s[0], i32s[0]);
  BinaryenAddFunctionImport(client.module, "note", "env", "note", i32s[0], BinaryenTypeNone());

  std::chrono::duration<double, std::milli> spent{};
  const auto count = read<std::size_t>();
  for (std::size_t i = 0; i < count; ++i) {
    std::vector<Node> blocks = read_graph();
    const auto start = std::chrono::steady_clock::now();
    BinaryenExpressionRef body = client.structure(blocks);
    spent += std::chrono::steady_clock::now() - start;
    const std::string name = "f" + std::to_string(i);
    BinaryenAddFunction(client.module, name.c_str(), BinaryenTypeNone(), BinaryenTypeNone(), i32s, 2, body);
    BinaryenAddFunctionExport(client.module, name.c_str(), name.c_str());
  }
  if (argc > 1 && !BinaryenModuleValidate(client.module)) return 1;

  const BinaryenModuleAllocateAndWriteResult wasm = BinaryenModuleAllocateAndWrite(client.module, nullptr);
  std::cout.write(static_cast<const char*>(wasm.binary), static_cast<std::streamsize>(wasm.binaryBytes));
  std::cerr << spent.count() << '\n';
  std::free(wasm.binary);
  BinaryenModuleDispose(client.module);
}
