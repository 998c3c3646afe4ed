#include "ir/opcode.h"

#include <unordered_map>

#include "support/assert.h"
#include "support/table.h"

namespace reloop::ir {
namespace {

// The words of the column `effects`.
constexpr Effects kPure;
constexpr Effects kTraps{.trap = Trap::Otherwise};
constexpr Effects kReadsMemory{.reads = {State::Memory}};
constexpr Effects kReadsGlobal{.reads = {State::Globals}};
constexpr Effects kReadsTable{.reads = {State::Tables}};
constexpr Effects kWritesMemory{.writes = {State::Memory}};
constexpr Effects kWritesGlobal{.writes = {State::Globals}};
constexpr Effects kWritesTable{.writes = {State::Tables}};
constexpr Effects kLoads{.reads = {State::Memory}, .trap = Trap::AsLoad};
constexpr Effects kStores = kWritesMemory | kTraps;
constexpr Effects kReadsHeap{.reads = {State::Heap}, .trap = Trap::Otherwise};
constexpr Effects kWritesHeap{.writes = {State::Heap}, .trap = Trap::Otherwise};
constexpr Effects kAllocates{.allocates = true};
constexpr Effects kEveryEffect{States::all(), States::all(), Trap::Otherwise, true};
// Whoever catches it may read anything, and throw_ref traps on a null.
constexpr Effects kThrows{States::all(), {}, Trap::Otherwise, true};

// The words of the column `traits`.
enum class Trait : std::uint8_t { Leaves, Commutes, Signed, Shifts, Slow, IfLess, IfEqual, IfGreater, Count };

struct Traits {
  EnumSet<Trait> flags;
  Op narrow = Op::Nop;

  constexpr Traits operator|(Traits other) const {
    return {flags | other.flags, narrow == Op::Nop ? other.narrow : narrow};
  }
};

constexpr Traits kPlain;
constexpr Traits kLeaves{{Trait::Leaves}};
constexpr Traits kCommutes{{Trait::Commutes}};
constexpr Traits kSigned{{Trait::Signed}};
constexpr Traits kShifts{{Trait::Shifts}};
constexpr Traits kSlow{{Trait::Slow}};
constexpr Traits kIfLess{{Trait::IfLess}};
constexpr Traits kIfEqual{{Trait::IfEqual}};
constexpr Traits kIfGreater{{Trait::IfGreater}};
constexpr Traits kIfUnequal = kIfLess | kIfGreater;
constexpr Traits like(Op narrow) { return {{}, narrow}; }

constexpr Type type_of_letter(char letter) {
  return static_cast<Type>(std::string_view("ilfdv").find(letter));
}

constexpr void set_signature(OpInfo& row, std::string_view signature) {
  row.has_signature = signature != "*";
  row.result = Type::Void;
  if (!row.has_signature) return;
  for (; signature[row.arity] != ':'; ++row.arity)
    row.params[row.arity] = type_of_letter(signature[row.arity]);
  if (signature.back() != ':') row.result = type_of_letter(signature.back());
}

constexpr bool takes_addresses(Immediate immediate) {
  constexpr std::array kWithAddresses = {Immediate::MemArg,      Immediate::MemArgLane,  Immediate::Memory,
                                         Immediate::TwoMemories, Immediate::DataMemory,  Immediate::Table,
                                         Immediate::TwoTables,   Immediate::ElementTable};
  return std::find(kWithAddresses.begin(), kWithAddresses.end(), immediate) != kWithAddresses.end();
}

// Fills in the columns that follow from those of opcodes.def.
constexpr OpInfo complete_row(Op op, OpInfo row, std::string_view signature, Traits traits) {
  set_signature(row, signature);
  row.has_addresses = takes_addresses(row.immediate);
  const EnumSet<Trait> flags = traits.flags;
  const bool is_flow =
      row.family == Family::Scope || row.family == Family::ArmEnd || row.family == Family::Jump;
  row.is_structural = is_flow || row.family == Family::Local || row.family == Family::Plumbing;
  row.is_abstract = row.prefix == 0xff && !row.is_structural;
  row.has_indices = row.immediate != Immediate::None && row.immediate != Immediate::MemArg &&
                    row.immediate != Immediate::MemArgLane;
  row.leaves = flags.has(Trait::Leaves);
  row.is_control = is_flow || row.leaves;
  row.commutes = flags.has(Trait::Commutes);
  row.is_signed = flags.has(Trait::Signed);
  row.shifts = flags.has(Trait::Shifts);
  row.is_slow = flags.has(Trait::Slow);
  row.relation = {flags.has(Trait::IfLess), flags.has(Trait::IfEqual), flags.has(Trait::IfGreater)};
  row.narrow = traits.narrow == Op::Nop ? op : traits.narrow;
  row.wide = op;
  row.negated = row.mirrored = Op::Nop;
  return row;
}

using OpTable = std::array<OpInfo, index_of(Op::Count)>;

// The comparison with this relation, of the same type and signedness as `like`.
constexpr Op find_comparison(const OpTable& table, const OpInfo& like, Relation relation) {
  for (std::uint32_t op = 0; op < table.size(); ++op) {
    const OpInfo& row = table[op];
    if (row.family == Family::Comparison && row.relation == relation && row.params[0] == like.params[0] &&
        row.is_signed == like.is_signed)
      return static_cast<Op>(op);
  }
  return Op::Nop;
}

constexpr OpTable link_rows(OpTable table) {
  for (std::uint32_t op = 0; op < table.size(); ++op) {
    OpInfo& row = table[op];
    if (index_of(row.narrow) != op) table[index_of(row.narrow)].wide = static_cast<Op>(op);
    if (row.relation == Relation()) continue;
    const Relation own = row.relation;
    row.mirrored = find_comparison(table, row, {own.if_greater, own.if_equal, own.if_less});
    if (is_integer(row.params[0]) || row.commutes)
      row.negated = find_comparison(table, row, {!own.if_less, !own.if_equal, !own.if_greater});
  }
  return table;
}

}  // namespace

constexpr OpTable kOpTable = link_rows({
#define RELOOP_OP(id, name, prefix, code, immediate, signature, effects, width, family, feature, traits)     \
  complete_row(Op::id,                                                                                       \
               {name, prefix, code, Immediate::immediate, Family::family, Feature::feature, effects, width}, \
               signature, traits),
#include "ir/opcodes.def"
#undef RELOOP_OP
});

std::optional<Op> find_op(std::string_view name) {
  // Of two rows with one name, such as select's, the first is found.
  static const auto kByName = [] {
    std::unordered_map<std::string_view, Op> by_name;
    for (unsigned i = 0; i < kOpTable.size(); ++i) by_name.emplace(kOpTable[i].name, static_cast<Op>(i));
    return by_name;
  }();
  const auto found = kByName.find(name);
  return found == kByName.end() ? std::nullopt : std::optional(found->second);
}

Op as_tail_call(Op call) {
  RELOOP_ASSERT(info(call).family == Family::Call);
  if (info(call).immediate == Immediate::Type) return Op::ReturnCallRef;
  return info(call).immediate == Immediate::Function ? Op::ReturnCall : Op::ReturnCallIndirect;
}

Op as_plain_call(Op call) {
  RELOOP_ASSERT(info(call).family == Family::Call);
  if (info(call).immediate == Immediate::Type) return Op::CallRef;
  return info(call).immediate == Immediate::Function ? Op::Call : Op::CallIndirect;
}

}  // namespace reloop::ir
