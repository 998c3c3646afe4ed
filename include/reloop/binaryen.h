/* The six calls of Binaryen's Relooper, with the same signatures, on reloop's engine. Link reloop::binaryen.
 * To keep the old names, include reloop/binaryen_compat.h instead.
 *
 * A relooper and its blocks last until reloop_RelooperRenderAndDispose, and must not be passed to Binaryen's
 * own Relooper. Expressions belong to the module; give each to one call only. No call throws or aborts. */
#ifndef RELOOP_BINARYEN_H
#define RELOOP_BINARYEN_H

#include <binaryen-c.h>

#ifdef __cplusplus
extern "C" {
#endif

RelooperRef reloop_RelooperCreate(BinaryenModuleRef module);

/* `code` may be NULL. A block without branches whose code runs to its end leaves the rendered expression, and
 * gives it the code's value if there is one. */
RelooperBlockRef reloop_RelooperAddBlock(RelooperRef relooper, BinaryenExpressionRef code);

/* Conditions are tried in the order given, until one holds. The one branch with a NULL condition is taken if
 * none does; without it, that traps. `code` may be NULL. Several branches may lead to one block. */
void reloop_RelooperAddBranch(RelooperBlockRef from, RelooperBlockRef to, BinaryenExpressionRef condition,
                              BinaryenExpressionRef code);

/* `condition` is an i32, evaluated once, after `code`. */
RelooperBlockRef reloop_RelooperAddBlockWithSwitch(RelooperRef relooper, BinaryenExpressionRef code,
                                                   BinaryenExpressionRef condition);

/* `indexes` are copied, and may be any 32-bit values. Of two branches with one index, the later is taken. The
 * one branch without indexes is the default; without it, other values trap. */
void reloop_RelooperAddBranchForSwitch(RelooperBlockRef from, RelooperBlockRef to, BinaryenIndex* indexes,
                                       BinaryenIndex numIndexes, BinaryenExpressionRef code);

/* `labelHelper` is an i32 local that nothing else uses; irreducible loops and sparse switches need it.
 * Returns NULL after a mistake, or when memory runs out. */
BinaryenExpressionRef reloop_RelooperRenderAndDispose(RelooperRef relooper, RelooperBlockRef entry,
                                                      BinaryenIndex labelHelper);

/* Not in Binaryen: the first mistake in the calls so far, or NULL. The message names the block by its place
 * among those added, from 0, and lasts as long as the relooper. */
const char* reloop_RelooperGetError(RelooperRef relooper);

#ifdef __cplusplus
}
#endif

#endif
