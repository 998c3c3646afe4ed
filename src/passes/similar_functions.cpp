// Makes one function of those that differ only in a few constants, which become its further parameters. Each
// of them is left as a call with its own constants. A constant in a loop stays a constant, as that may be
// what makes the loop fast.
#include <map>

#include "passes/helpers/cost.h"
#include "passes/helpers/function_words.h"
#include "passes/passes.h"
#include "support/wasm_limits.h"

namespace reloop::passes {
namespace {

constexpr std::size_t kMostNewParams = 4;

struct Member {
  std::uint32_t function;
  std::vector<ir::Operation> numbers;  // as describe_function lists them
};

bool is_number_constant(const ir::Body& body, Value value) {
  return body.is_constant(value) && ir::is_number(body[value].type);
}

class FamilyMerger {
 public:
  FamilyMerger(const ModuleContext& context, std::span<const Member> family, Analyses& analyses)
      : context_(context), family_(family), analyses_(analyses) {
    analyses.reset(context.body(family[0].function));
  }

  void run() {
    if (!choose_params() || varies_in_a_loop() || !pays()) return;
    const std::uint32_t shared = add_shared_function();
    for (const Member& member : family_) {
      std::vector<ir::Operation> own;
      own.reserve(places_.size());
      for (const std::size_t place : places_) own.push_back(member.numbers[place]);
      forward_to(context_, member.function, shared, own);
      context_.remark(
          member.function, kNone,
          "now calls a function that it shares with " + std::to_string(family_.size() - 1) + " more");
    }
  }

 private:
  // Places where the members have the same constants as at another place share its parameter.
  bool choose_params() {
    const auto agree = [&](std::size_t a, std::size_t b) {
      return std::all_of(family_.begin(), family_.end(),
                         [&](const Member& one) { return one.numbers[a] == one.numbers[b]; });
    };
    for (std::size_t place = 0; place < family_[0].numbers.size(); ++place) {
      const auto is_as_first = [&](const Member& one) {
        return one.numbers[place] == family_[0].numbers[place];
      };
      param_at_.push_back(kNone);
      if (std::all_of(family_.begin(), family_.end(), is_as_first)) continue;
      const auto found = std::find_if(places_.begin(), places_.end(),
                                      [&](std::size_t other) { return agree(place, other); });
      param_at_.back() = static_cast<std::uint32_t>(found - places_.begin());
      if (found == places_.end()) places_.push_back(place);
      if (places_.size() > kMostNewParams) return false;
    }
    return !places_.empty() && signature().params.size() + places_.size() <= kMaxParams;
  }

  [[nodiscard]] const ir::Signature& signature() const {
    return context_.module.signature(family_[0].function);
  }

  bool varies_in_a_loop() {
    const ir::Body& body = context_.body(family_[0].function);
    std::size_t place = 0;
    bool varies = false;
    for (const BlockId id : analyses_.cfg().order.nodes()) {
      const bool is_in_loop = analyses_.loops().loop_of(id) != graph::LoopForest::kRoot;
      ir::for_each_use(body, body.blocks[id], [&](Value value) {
        if (is_number_constant(body, value) && param_at_[place++] != kNone) varies |= is_in_loop;
      });
    }
    return varies;
  }

  // Beside its like, a function compresses to a small share of its size, while a new call hardly compresses.
  [[nodiscard]] bool pays() const {
    constexpr std::int64_t kBytesPerInstruction = 3;
    constexpr std::int64_t kCompression = 48;
    const auto count = static_cast<std::int64_t>(family_.size());
    std::int64_t saved =
        (count - 1) * kBytesPerInstruction * context_.survey(family_[0].function).instructions;
    if (context_.goal == Goal::Size) saved /= kCompression;
    const std::int64_t call =
        3 + kLocalBytes * static_cast<std::int64_t>(signature().params.size()) + 3 * std::ssize(places_);
    return context_.goal == Goal::Named || saved > count * call + 8;
  }

  std::uint32_t add_shared_function() {
    ir::Module& module = context_.module;
    const std::uint32_t first = family_[0].function;
    ir::Signature wider = signature();
    ir::Function shared{
        {module.functions[first].name.empty() ? "" : module.functions[first].name + ".shared"}};
    shared.body = module.functions[first].body;
    shared.has_stack = module.functions[first].has_stack;
    shared.never_throws = module.functions[first].never_throws;
    Editor edit(shared.body);
    if (!module.positions.empty()) {
      for (const Member& member : family_.subspan(1)) merge_positions(edit, context_.body(member.function));
    }
    ir::ValueList params;
    for (const std::size_t place : places_)
      params.push_back(
          edit.add_param(0, wider.params.emplace_back(ir::info(family_[0].numbers[place].op).result)));
    std::size_t place = 0;
    const auto take = [&](Value value) {
      const std::uint32_t param = is_number_constant(shared.body, value) ? param_at_[place++] : kNone;
      return param == kNone ? value : params[param];
    };
    for (const BlockId id : analyses_.cfg().order.nodes()) {
      for (const Value inst : shared.body.blocks[id].code) edit.map_operands(inst, take);
      edit.map_exit_uses(id, take);
    }
    shared.type = module.types.intern(std::move(wider));
    module.functions.push_back(std::move(shared));
    context_.memos.push_back({context_.memos[first].frame});
    return size_of(module.functions) - 1;
  }

  const ModuleContext& context_;
  std::span<const Member> family_;
  Analyses& analyses_;
  std::vector<std::size_t> places_;      // for each new parameter, the first place that it stands for
  std::vector<std::uint32_t> param_at_;  // for each place, its parameter or kNone
};

// A call of itself would have to pass the constants on, and a tail call must not gain a frame.
bool may_be_shared(const ModuleContext& context, std::uint32_t function) {
  const List<ir::Mention>& mentions = context.survey(function).mentions;
  return !context.module.functions[function].import && can_afford_forwarding(context, function) &&
         std::none_of(mentions.begin(), mentions.end(), [&](const ir::Mention& mention) {
           return ir::is_tail_call(mention.op) || (mention.is_direct_call() && mention.index == function);
         });
}

// The functions that agree in their measures and in what they name, which few do.
std::map<std::vector<std::uint32_t>, std::vector<std::uint32_t>> group_by_measures(
    const ModuleContext& context) {
  const std::uint32_t least = context.goal == Goal::Size ? 32 : 4;
  std::map<std::vector<std::uint32_t>, std::vector<std::uint32_t>> groups;
  for (std::uint32_t function = 0; function < context.module.functions.size(); ++function) {
    const ir::Survey& survey = context.survey(function);
    if (survey.instructions < least || !may_be_shared(context, function)) continue;
    std::vector<std::uint32_t> key{survey.size, survey.instructions};
    for (const ir::Mention& mention : survey.mentions) key.push_back(mention.index);
    std::sort(key.begin() + 2, key.end());
    groups[std::move(key)].push_back(function);
  }
  return groups;
}

}  // namespace

void merge_similar_functions(const ModuleContext& context) {
  if (context.goal == Goal::Speed) return;
  Analyses analyses;
  for (const auto& [measures, functions] : group_by_measures(context)) {
    if (functions.size() < 2) continue;
    std::map<std::vector<std::uint32_t>, std::vector<Member>> families;
    for (const std::uint32_t function : functions) {
      Member member{function};
      std::vector<std::uint32_t> callees;
      std::vector<std::uint32_t> words =
          describe_function(context.module, function, analyses, callees, &member.numbers);
      words.insert(words.end(), callees.begin(), callees.end());
      families[std::move(words)].push_back(std::move(member));
    }
    for (const auto& [words, family] : families) {
      if (family.size() > 1 && context.module.functions.size() < kMaxFunctions)
        FamilyMerger(context, family, analyses).run();
    }
  }
}

}  // namespace reloop::passes
