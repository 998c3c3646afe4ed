// The drop-in's answers to calls that client.cpp does not make.
#include <doctest/doctest.h>

#include <string>

#include "reloop/binaryen_compat.h"

namespace {

struct OneBlock {
  BinaryenModuleRef module = BinaryenModuleCreate();
  RelooperRef relooper = RelooperCreate(module);
  RelooperBlockRef entry = RelooperAddBlock(relooper, nullptr);

  ~OneBlock() { BinaryenModuleDispose(module); }

  [[nodiscard]] BinaryenExpressionRef number(int value) const {
    return BinaryenConst(module, BinaryenLiteralInt32(value));
  }

  [[nodiscard]] BinaryenExpressionRef local(BinaryenIndex index) const {
    return BinaryenLocalGet(module, index, BinaryenTypeInt32());
  }

  // What a function with two i32 locals and this body returns, as Binaryen's optimizer works it out.
  [[nodiscard]] int folded_result(BinaryenExpressionRef body) const {
    BinaryenType locals[] = {BinaryenTypeInt32(), BinaryenTypeInt32()};
    BinaryenFunctionRef function =
        BinaryenAddFunction(module, "f", BinaryenTypeNone(), BinaryenTypeInt32(), locals, 2, body);
    REQUIRE(BinaryenModuleValidate(module));
    const char* passes[] = {"precompute-propagate", "dce", "remove-unused-brs", "vacuum"};
    for (int round = 0; round < 3; ++round) {
      BinaryenFunctionRunPasses(function, module, passes, 4);
      BinaryenFunctionOptimize(function, module);
    }
    REQUIRE(BinaryenExpressionGetId(BinaryenFunctionGetBody(function)) == BinaryenConstId());
    return BinaryenConstGetValueI32(BinaryenFunctionGetBody(function));
  }

  void check_refused(const std::string& message) const {
    REQUIRE(reloop_RelooperGetError(relooper) != nullptr);
    CHECK(reloop_RelooperGetError(relooper) == message);
    CHECK(RelooperRenderAndDispose(relooper, entry, 0) == nullptr);
  }
};

}  // namespace

TEST_CASE_FIXTURE(OneBlock, "drop-in: a mistake is reported, and nothing is rendered") {
  SUBCASE("two defaults") {
    RelooperAddBranch(entry, entry, nullptr, nullptr);
    RelooperAddBranch(entry, entry, nullptr, nullptr);
    check_refused("block '0': it has two default branches");
  }
  SUBCASE("a condition on a switch") {
    RelooperAddBranch(RelooperAddBlockWithSwitch(relooper, nullptr, number(1)), entry, number(1), nullptr);
    check_refused("block '1': it has a switch, so its branches need RelooperAddBranchForSwitch");
  }
  SUBCASE("a block of another relooper") {
    const OneBlock other;
    RelooperAddBranch(entry, other.entry, nullptr, nullptr);
    CHECK(RelooperRenderAndDispose(other.relooper, entry, 0) == nullptr);
    check_refused("block '0': a branch leads to no block of this relooper");
  }
  SUBCASE("no source") {
    RelooperAddBranch(nullptr, entry, nullptr, nullptr);
    check_refused("block '0': a branch to it comes from NULL");
  }
}

TEST_CASE_FIXTURE(OneBlock, "drop-in: a switch without branches falls out") {
  RelooperAddBranch(entry, RelooperAddBlockWithSwitch(relooper, BinaryenNop(module), number(1)), nullptr,
                    nullptr);
  BinaryenExpressionRef body[] = {RelooperRenderAndDispose(relooper, entry, 0), number(7)};
  CHECK(folded_result(BinaryenBlock(module, nullptr, body, 2, BinaryenTypeInt32())) == 7);
}

TEST_CASE_FIXTURE(OneBlock, "drop-in: a switch that Binaryen takes leaves labelHelper alone") {
  constexpr BinaryenIndex kHelper = 0;
  constexpr BinaryenIndex kValue = 1;
  BinaryenIndex far = 20;
  bool is_local = false;
  SUBCASE("on 1 and 20") {}
  SUBCASE("on 1 and the last slot of a table") { far = 65'518; }
  SUBCASE("on a local") { is_local = true; }
  BinaryenExpressionRef value = is_local ? local(kValue) : number(static_cast<int>(far));
  RelooperBlockRef choice = RelooperAddBlockWithSwitch(relooper, nullptr, value);
  RelooperAddBranch(entry, choice, nullptr, nullptr);
  for (BinaryenIndex index : {BinaryenIndex{1}, far}) {
    BinaryenExpressionRef result = index == far ? local(kHelper) : number(-1);
    RelooperAddBranchForSwitch(choice, RelooperAddBlock(relooper, BinaryenReturn(module, result)), &index, 1,
                               nullptr);
  }
  RelooperAddBranchForSwitch(choice, RelooperAddBlock(relooper, BinaryenReturn(module, number(-2))), nullptr,
                             0, nullptr);
  BinaryenExpressionRef body[] = {BinaryenLocalSet(module, kHelper, number(7)),
                                  BinaryenLocalSet(module, kValue, number(static_cast<int>(far))),
                                  RelooperRenderAndDispose(relooper, entry, kHelper)};
  CHECK(folded_result(BinaryenBlock(module, nullptr, body, 3, BinaryenTypeInt32())) == 7);
}

TEST_CASE_FIXTURE(OneBlock, "drop-in: the rendered expression can be the body of a function with a result") {
  BinaryenExpressionRef second = nullptr;
  SUBCASE("by returns") { second = BinaryenReturn(module, number(2)); }
  SUBCASE("by a value") { second = number(2); }
  RelooperAddBranch(entry, RelooperAddBlock(relooper, BinaryenReturn(module, number(1))), number(0), nullptr);
  RelooperAddBranch(entry, RelooperAddBlock(relooper, second), nullptr, nullptr);
  RelooperAddBlock(relooper, BinaryenNop(module));  // nothing reaches it, so it has no say in the type
  CHECK(reloop_RelooperGetError(relooper) == nullptr);
  BinaryenExpressionRef body = RelooperRenderAndDispose(relooper, entry, 0);
  BinaryenAddFunction(module, "f", BinaryenTypeNone(), BinaryenTypeInt32(), nullptr, 0, body);
  CHECK(BinaryenModuleValidate(module));
}
