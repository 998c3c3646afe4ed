// What -g, --strip and the options for source maps do to a compile. All of it throws Failure.
#pragma once

#include <span>

#include "service/job.h"

namespace reloop::service {

// Says in the module what its output is to tell a debugger. Refuses options that contradict each other.
void choose_debugging(Job& job, ir::Module& module);

// Leaves out the names, and the custom sections that no engine or loader needs.
void strip(ir::Module& module);

// Adds the section that tells a browser where the source map is.
void link_source_map(const Options& options, ir::Module& module);

// Refuses a source map for any other output of `structure` than JavaScript.
void check_js_map_options(const Options& options);

// The last line of JavaScript, which says where its source map is.
std::string js_map_comment(const Options& options);

// `marks` are by offsets into the binary module.
std::string source_map_of(const ir::Positions& positions, std::span<const ir::Mark> marks);

}  // namespace reloop::service
