#include "ir/operation.h"

#include <algorithm>

namespace reloop::ir {
namespace {

template <Space... kSpaces>
constexpr std::array kSpaceList{kSpaces...};

}  // namespace

std::span<const Space> spaces_of(Immediate immediate) {
  switch (immediate) {
    case Immediate::Memory: return kSpaceList<Space::Memory>;
    case Immediate::TwoMemories: return kSpaceList<Space::Memory, Space::Memory>;
    case Immediate::Global: return kSpaceList<Space::Global>;
    case Immediate::Tag: return kSpaceList<Space::Tag>;
    case Immediate::Function: return kSpaceList<Space::Function>;
    case Immediate::Indirect: return kSpaceList<Space::Type, Space::Table>;
    case Immediate::Table: return kSpaceList<Space::Table>;
    case Immediate::TwoTables: return kSpaceList<Space::Table, Space::Table>;
    case Immediate::ElementTable: return kSpaceList<Space::Element, Space::Table>;
    case Immediate::Element: return kSpaceList<Space::Element>;
    case Immediate::DataMemory: return kSpaceList<Space::Data, Space::Memory>;
    case Immediate::Data: return kSpaceList<Space::Data>;
    case Immediate::Type:
    case Immediate::Field:
    case Immediate::TypeLength: return kSpaceList<Space::Type>;
    case Immediate::TypeData: return kSpaceList<Space::Type, Space::Data>;
    case Immediate::TypeElement: return kSpaceList<Space::Type, Space::Element>;
    case Immediate::TwoTypes: return kSpaceList<Space::Type, Space::Type>;
    case Immediate::None:
    case Immediate::I32:
    case Immediate::I64:
    case Immediate::F32:
    case Immediate::F64:
    case Immediate::V128:
    case Immediate::Shuffle:
    case Immediate::Lane:
    case Immediate::MemArg:
    case Immediate::MemArgLane:
    case Immediate::Fence:
    case Immediate::Local:
    case Immediate::Static:
    case Immediate::Slot:
    case Immediate::RefType:
    case Immediate::CastType:
    case Immediate::CastBranch:
    case Immediate::SelectType:
    case Immediate::BlockType:
    case Immediate::Depth:
    case Immediate::TryTable:
    case Immediate::DepthTable: break;
  }
  return {};
}

Operation Operation::of_vector(Op op, const Vector& vector) {
  Operation made = of(op);
  for (unsigned i = 0; i < vector.size(); ++i) made.words_[i / 4] |= std::uint32_t{vector[i]} << (i % 4 * 8);
  return made;
}

Vector Operation::vector() const {
  RELOOP_ASSERT(has(Immediate::V128) || has(Immediate::Shuffle));
  Vector vector{};
  for (unsigned i = 0; i < vector.size(); ++i)
    vector[i] = static_cast<std::uint8_t>(words_[i / 4] >> (i % 4 * 8));
  return vector;
}

std::uint32_t Operation::index_in(Space space) const {
  const std::span<const Space> spaces = spaces_of(info(op).immediate);
  const auto found = std::find(spaces.begin(), spaces.end(), space);
  RELOOP_ASSERT(found != spaces.end());
  return words_[found - spaces.begin()];
}

List<std::uint32_t, Operation::kMostLikelyCallees> Operation::likely_callees() const {
  List<std::uint32_t, kMostLikelyCallees> callees;
  for_each_reference([&](Reference reference) {
    if (reference.is_hint) callees.push_back(reference.index);
  });
  return callees;
}

void Operation::add_likely_callee(std::uint32_t function) {
  RELOOP_ASSERT(has(Immediate::Indirect) && likely_callees().size() < kMostLikelyCallees);
  const std::span<std::uint32_t> hints = std::span(words_).last(kMostLikelyCallees);
  *std::find(hints.begin(), hints.end(), 0) = function + 1;
}

}  // namespace reloop::ir
