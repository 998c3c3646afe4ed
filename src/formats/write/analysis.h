// The listings of `reloop analyze`, in the user's own names. docs/analyze.md describes their fields.
#pragma once

#include "formats/write/listing.h"
#include "graph/digraph.h"
#include "ir/module.h"

namespace reloop::formats {

// A function without its code.
struct NamedGraph {
  std::string name;
  graph::Digraph graph;
  graph::Node entry = 0;
  std::vector<std::string> labels;  // of the nodes
};

void list_order(Listing& listing, const NamedGraph& function);
void list_dominators(Listing& listing, const NamedGraph& function);
void list_loops(Listing& listing, const NamedGraph& function);

// These take a function in variable form.
void list_liveness(Listing& listing, const ir::Module& module, std::uint32_t function);
void list_reaching(Listing& listing, const ir::Module& module, std::uint32_t function);
void list_available(Listing& listing, const ir::Module& module, std::uint32_t function);

}  // namespace reloop::formats
