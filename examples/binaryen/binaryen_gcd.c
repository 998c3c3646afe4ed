/* A program for Binaryen's Relooper, moved to reloop by one #include:  binaryen_gcd > gcd.wasm */
#include <binaryen-c.h>
#include <reloop/binaryen_compat.h>
#include <stdio.h>
#include <stdlib.h>

enum { A, B, REST, LABEL }; /* the function's locals */

static BinaryenExpressionRef get(BinaryenModuleRef module, BinaryenIndex local) {
  return BinaryenLocalGet(module, local, BinaryenTypeInt32());
}

int main(void) {
  BinaryenModuleRef module = BinaryenModuleCreate();
  BinaryenExpressionRef step_code[] = {
      BinaryenLocalSet(module, REST,
                       BinaryenBinary(module, BinaryenRemUInt32(), get(module, A), get(module, B))),
      BinaryenLocalSet(module, A, get(module, B)),
      BinaryenLocalSet(module, B, get(module, REST)),
  };

  RelooperRef relooper = RelooperCreate(module);
  RelooperBlockRef test = RelooperAddBlock(relooper, BinaryenNop(module));
  RelooperBlockRef step =
      RelooperAddBlock(relooper, BinaryenBlock(module, NULL, step_code, 3, BinaryenTypeNone()));
  RelooperBlockRef done = RelooperAddBlock(relooper, BinaryenReturn(module, get(module, A)));
  RelooperAddBranch(test, step, get(module, B), NULL);
  RelooperAddBranch(test, done, NULL, NULL);
  RelooperAddBranch(step, test, NULL, NULL);
  BinaryenExpressionRef body = RelooperRenderAndDispose(relooper, test, LABEL);

  BinaryenType i32s[] = {BinaryenTypeInt32(), BinaryenTypeInt32()};
  BinaryenAddFunction(module, "gcd", BinaryenTypeCreate(i32s, 2), BinaryenTypeInt32(), i32s, 2, body);
  BinaryenAddFunctionExport(module, "gcd", "gcd");
  const BinaryenModuleAllocateAndWriteResult wasm = BinaryenModuleAllocateAndWrite(module, NULL);
  fwrite(wasm.binary, 1, wasm.binaryBytes, stdout);
  free(wasm.binary);
  BinaryenModuleDispose(module);
  return 0;
}
