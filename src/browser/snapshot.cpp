#include <deque>

#include "browser/page.h"
#include "formats/read/names.h"
#include "ir/cfg.h"

namespace reloop::browser {
namespace {

using formats::JsonList;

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

// A name outlasts the passes, where a number does not, and it is what ties the views together.
void name_blocks(ir::Body& body, const std::string& prefix) {
  UniqueNames unique;
  std::vector<std::string> names;
  names.reserve(body.blocks.size());
  for (BlockId block = 0; block < body.blocks.size(); ++block) {
    const bool is_named = body.blocks[block].name != kNone;
    names.push_back(unique.claim((is_named ? "" : prefix) + ir::block_label(body, block), block));
    body.blocks[block].name = block;
  }
  body.block_names = std::move(names);
}

void choose_function(const ir::Module& module, const std::optional<std::string>& wanted, Snapshot& snapshot) {
  std::vector<std::string_view> export_names(module.functions.size());
  for (const ir::Export& one : module.exports) {
    if (one.kind == ir::EntityKind::Function) export_names[one.index] = one.name;
  }
  UniqueNames unique;
  for (std::uint32_t i = 0; i < module.functions.size(); ++i) {
    const ir::Function& function = module.functions[i];
    if (function.import) continue;
    const bool goes_by_export = function.name.empty() && !export_names[i].empty();
    const std::string& name =
        unique.claim(goes_by_export ? std::string(export_names[i]) : module.function_label(i), i);
    snapshot.functions.add(function_json(name, i, size_of(function.body.blocks)));
    if (snapshot.position != kNone && name != wanted) continue;
    snapshot.position = i;
    snapshot.name = name;
  }
}

std::string stage_json(std::string_view pass, const ir::Body& body) {
  std::size_t instructions = 0;
  for (const ir::Block& block : body.blocks) instructions += block.code.size();
  JsonList object;
  object.add_string("pass", pass).add_number("blocks", body.blocks.size());
  return object.add_number("instructions", instructions).object();
}

}  // namespace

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
  Snapshot snapshot;
  ir::Module module = job.read_module();
  choose_function(module, job.options.function, snapshot);
  if (snapshot.position == kNone) return snapshot;
  name_blocks(module.functions[snapshot.position].body, "");
  // Passes renumber functions and remove some. An export keeps ours, and tells where it went.
  module.exports.push_back({"(shown on the page)", ir::EntityKind::Function, snapshot.position});

  std::uint32_t stages = 0;
  service::Options options = job.options;
  options.pipeline.after_pass = [&](std::string_view pass, const ir::Module& current) {
    snapshot.stages.add(stage_json(pass, current.functions[current.exports.back().index].body));
    if (stages++ == view.stage) snapshot.module = current;
  };
  options.pipeline.after_pass("", module);
  service::Job{job.request, options, job.response}.run_passes(module);
  if (view.stage >= stages) snapshot.module = std::move(module);

  snapshot.stage = std::min(view.stage, stages - 1);
  snapshot.function = snapshot.module.exports.back().index;
  snapshot.module.exports.pop_back();
  name_blocks(snapshot.module.functions[snapshot.function].body, "new");
  return snapshot;
}

}  // namespace reloop::browser
