// Gives each web a local, without an interference graph. Most get one by first_fit.h. In a crowded function
// the rest share further locals where their hulls are apart, by a linear scan.
#pragma once

#include <unordered_map>

#include "wasm/codegen/code.h"
#include "wasm/codegen/copies.h"
#include "wasm/codegen/first_fit.h"

namespace reloop::wasm {

class LocalAllocator {
 public:
  // Fills `locals`, and removes the copies of a zero into a local that still holds its first one.
  void run(const ir::Body& body, const StackForm& form, const LiveRanges& live, Webs& webs,
           std::vector<Copy>& copies, std::vector<Local>& locals);

  [[nodiscard]] std::uint32_t local_of_web(ir::Value web) const { return local_[web]; }

 private:
  void drop_first_zeros(const ir::Body& body, const StackForm& form, const LiveRanges& live, Webs& webs,
                        std::vector<Copy>& copies);
  std::vector<std::uint32_t>& free_locals(ir::Type type) {
    return index_of(type) < free_.size() ? free_[index_of(type)] : free_references_[type];
  }
  void fit_first(const ir::Body& body, const StackForm& form, const LiveRanges& live, Webs& webs,
                 std::vector<Local>& locals);
  void scan(const ir::Body& body, const Webs& webs, std::vector<Local>& locals);

  FirstFit first_fit_;
  std::vector<FirstFit::Request> requests_;
  ir::ValueMap<std::uint32_t> local_;
  std::vector<std::uint64_t> starts_;                      // of the webs: a position, and below that the web
  std::vector<std::pair<ItemIndex, std::uint32_t>> busy_;  // a heap of locals, by when they come free
  // Heaps of the free locals of each type, lowest first.
  std::array<std::vector<std::uint32_t>, static_cast<unsigned>(ir::Type::FuncRef)> free_;
  std::unordered_map<ir::Type, std::vector<std::uint32_t>> free_references_;
};

// Drops the locals that the code does not use, and numbers the rest: the most used where an index is one
// byte, and otherwise by type, which shortens their declaration.
void renumber_locals(Code& code, std::uint32_t param_count);

}  // namespace reloop::wasm
