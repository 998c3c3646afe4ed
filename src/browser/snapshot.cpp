#include <deque>
#include <utility>

#include "browser/page.h"
#include "formats/read/code_reader.h"
#include "formats/read/names.h"
#include "formats/write/cfg_writer.h"
#include "ir/cfg.h"

namespace reloop::browser {
namespace {

using formats::JsonList;

constexpr std::string_view kSsaStage = "(ssa)";

class UniqueNames {
 public:
  const std::string& claim(std::string wanted, std::uint32_t number) {
    std::string& name = names_.emplace_back(std::move(wanted));
    while (!taken_.add(name)) name += "." + std::to_string(number);
    return name;
  }

 private:
  std::deque<std::string> names_;
  formats::NameIndex taken_;
};

// A name outlasts the passes, where a number does not, and it is what ties the views and the stages together.
// The first `settled` names are from an earlier call, and stay with the first block that has each.
void name_blocks(ir::Body& body, const std::string& prefix, std::size_t settled) {
  UniqueNames unique;
  std::vector<std::string> names(body.blocks.size());
  std::vector<bool> is_kept(settled);
  std::vector<BlockId> others;
  for (BlockId block = 0; block < body.blocks.size(); ++block) {
    const std::uint32_t name = body.blocks[block].name;
    if (name < settled && !is_kept[name]) {
      is_kept[name] = true;
      names[block] = unique.claim(body.block_names[name], block);
    } else {
      others.push_back(block);
    }
  }
  for (const BlockId block : others) {
    const bool is_named = body.blocks[block].name != kNone;
    names[block] = unique.claim((is_named ? "" : prefix) + ir::block_label(body, block), block);
  }
  for (BlockId block = 0; block < body.blocks.size(); ++block) body.blocks[block].name = block;
  body.block_names = std::move(names);
}

std::vector<std::string> block_labels(const ir::Body& body) {
  std::vector<std::string> labels;
  labels.reserve(body.blocks.size());
  for (BlockId block = 0; block < body.blocks.size(); ++block) labels.push_back(ir::block_label(body, block));
  return labels;
}

void choose_function(const ir::Module& module, const std::optional<std::string>& wanted, Snapshot& snapshot) {
  std::vector<std::string_view> export_names(module.functions.size());
  for (const ir::Export& one : module.exports) {
    if (one.kind == ir::EntityKind::Function) export_names[one.index] = one.name;
  }
  UniqueNames unique;
  for (std::uint32_t i = 0; i < module.functions.size(); ++i) {
    const ir::Function& function = module.functions[i];
    const bool goes_by_export = function.name.empty() && !export_names[i].empty();
    const std::string& name =
        unique.claim(goes_by_export ? std::string(export_names[i]) : module.function_label(i), i);
    snapshot.functions.add(function_json(name, i, size_of(function.body.blocks)));
    if (function.import || (snapshot.position != kNone && name != wanted)) continue;
    snapshot.position = i;
    snapshot.name = name;
  }
}

std::string stage_json(std::string_view pass, const ir::Body& body, bool is_changed) {
  std::size_t instructions = 0;
  for (const ir::Block& block : body.blocks) instructions += block.code.size();
  JsonList object;
  object.add_string("pass", pass).add("changed", is_changed ? "true" : "false");
  return object.add_number("blocks", body.blocks.size()).add_number("instructions", instructions).object();
}

// Runs the passes, lists the stages, and keeps the one that is wanted. False if they remove the function.
bool record_stages(service::Job& job, const View& view, ir::Module module, Snapshot& snapshot) {
  if (snapshot.is_pinned)
    module.exports.push_back({"(shown on the page)", ir::EntityKind::Function, snapshot.position});
  std::optional<std::uint32_t> function;
  std::uint32_t stages = 0;
  std::size_t named_blocks = 0;
  std::string listing;
  const bool is_text = !job.has_binary_input();
  const std::vector<std::string> input_names = block_labels(module.functions[snapshot.position].body);
  const auto keep = [&](ir::Module kept, std::uint32_t stage) {
    if (snapshot.is_pinned) kept.exports.pop_back();
    snapshot.module = std::move(kept);
    snapshot.function = *function;
    snapshot.stage = stage;
    if (is_text && stage == 0) {
      snapshot.module.functions[*function].body.block_names = input_names;
    } else {
      snapshot.listing = formats::write_cfg(snapshot.module, 1, function);
    }
  };
  const auto add_stage = [&](std::string_view pass) {
    function = snapshot.is_pinned ? module.exports.back().index : module.find_function(snapshot.position);
    if (!function) return;
    ir::Body& body = module.functions[*function].body;
    name_blocks(body, stages == 0 ? "" : "new", named_blocks);
    named_blocks = body.blocks.size();
    const std::string before = std::exchange(listing, formats::write_cfg(module, 1, function));
    snapshot.stages.add(stage_json(pass, body, pass == kSsaStage || listing != before));
    if (stages == view.stage) {
      snapshot.previous_listing = pass == kSsaStage ? "" : before;
      keep(module, stages);
    }
    ++stages;
  };
  add_stage("");
  if (is_text) add_stage(kSsaStage);
  const std::uint32_t first_pass = stages;
  service::Options options = job.options;
  options.print_after.clear();  // a link may carry it, and its log would take the place of the stages
  options.pipeline.after_pass = [&](std::string_view pass, const ir::Module& /*module*/) { add_stage(pass); };
  service::Job{job.request, options, job.response}.run_passes(module);
  if (function && view.stage >= stages) keep(std::move(module), stages == first_pass ? 0 : stages - 1);
  return function.has_value();
}

}  // namespace

bool Snapshot::hides(BlockId block) const {
  return listing.empty() && block == 0 &&
         ir::block_label(module.functions[function].body, 0) == formats::kStartBlockName;
}

std::string function_json(std::string_view name, std::uint32_t position, std::uint32_t blocks) {
  return JsonList()
      .add_string("name", name)
      .add_number("position", position)
      .add_number("blocks", blocks)
      .object();
}

std::string callable_json(std::string_view name, const ir::Module& module, std::uint32_t function) {
  const ir::Signature& signature = module.signature(function);
  const ir::Body& body = module.functions[function].body;
  JsonList params;
  for (std::uint32_t i = 0; i < signature.params.size(); ++i) {
    const std::uint32_t variable = body.blocks.empty() ? kNone : body[body.blocks[0].params[i]].variable;
    const bool is_named = variable != kNone && !body.variables[variable].name.empty();
    JsonList param;
    param.add_string("name", is_named ? body.variables[variable].name : "#" + std::to_string(i));
    params.add(param.add_string("type", ir::name_of(signature.params[i])).object());
  }
  JsonList results;
  for (const ir::Type type : signature.results) results.add(formats::json_string(ir::name_of(type)));
  return JsonList()
      .add_string("name", name)
      .add("params", params.array())
      .add("results", results.array())
      .object();
}

Snapshot take_snapshot(service::Job& job, const View& view) {
  const auto take = [&](bool is_pinned) {
    Snapshot snapshot{.is_pinned = is_pinned};
    ir::Module module = job.read_module();
    choose_function(module, job.options.function, snapshot);
    const bool is_taken = snapshot.position == kNone || record_stages(job, view, std::move(module), snapshot);
    return is_taken ? std::optional(std::move(snapshot)) : std::nullopt;
  };
  if (std::optional<Snapshot> snapshot = take(false)) return std::move(*snapshot);
  return take(true).value();
}

}  // namespace reloop::browser
