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
