/* Sends a program's calls to Binaryen's Relooper to reloop instead. Include it in every file that makes such
 * calls, before or after binaryen-c.h, or compile with `-include reloop/binaryen_compat.h`. */
#ifndef RELOOP_BINARYEN_COMPAT_H
#define RELOOP_BINARYEN_COMPAT_H

#include "reloop/binaryen.h"

#define RelooperCreate reloop_RelooperCreate
#define RelooperAddBlock reloop_RelooperAddBlock
#define RelooperAddBranch reloop_RelooperAddBranch
#define RelooperAddBlockWithSwitch reloop_RelooperAddBlockWithSwitch
#define RelooperAddBranchForSwitch reloop_RelooperAddBranchForSwitch
#define RelooperRenderAndDispose reloop_RelooperRenderAndDispose

#endif
