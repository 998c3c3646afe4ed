// The locals of a function that is being read. A local becomes a variable at its first use, so a declaration
// of billions costs nothing.
#pragma once

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "ir/body.h"
#include "wasm/read/type_reader.h"

namespace reloop::wasm {

class DeclaredLocals {
 public:
  // Reads the declarations at the start of a body. The parameters become the first variables.
  void read(Cursor& in, const ir::TypeStore& types, ir::Body& body, std::span<const ir::Type> params) {
    body_ = &body;
    runs_.clear();
    if (!far_.empty()) far_ = decltype(far_)();
    std::uint64_t total = params.size();
    in.list([&] {
      total += in.u32();
      if (total > UINT32_MAX) fail("too many locals");
      runs_.push_back({static_cast<std::uint32_t>(total), read_value_type(in, types)});
    });
    near_.assign(std::min<std::uint64_t>(total, params.size() + in.remaining()), kNone);
    for (std::size_t i = 0; i < params.size(); ++i) near_[i] = body.add_variable(params[i]);
  }

  std::uint32_t variable(std::uint32_t local) {
    return local < near_.size() && near_[local] != kNone ? near_[local] : find_or_add(local);
  }

  // Does nothing if the local was never used.
  void set_name(std::uint32_t local, std::string_view name) {
    if (local < near_.size() ? near_[local] != kNone : far_.contains(local))
      body_->variables[variable(local)].name = name;
  }

 private:
  struct Run {
    std::uint32_t end;
    ir::Type type;
  };

  [[gnu::noinline]] std::uint32_t find_or_add(std::uint32_t local) {
    std::uint32_t& slot = local < near_.size() ? near_[local] : far_.try_emplace(local, kNone).first->second;
    if (slot == kNone) slot = body_->add_variable(declared_type(local));
    return slot;
  }

  [[nodiscard]] ir::Type declared_type(std::uint32_t local) const {
    const auto run =
        std::partition_point(runs_.begin(), runs_.end(), [&](const Run& next) { return next.end <= local; });
    if (run == runs_.end()) fail("unknown local " + std::to_string(local));
    return run->type;
  }

  ir::Body* body_ = nullptr;
  std::vector<Run> runs_;
  std::vector<std::uint32_t> near_;  // variables by local, for no more locals than the body has bytes
  std::unordered_map<std::uint32_t, std::uint32_t> far_;
};

}  // namespace reloop::wasm
