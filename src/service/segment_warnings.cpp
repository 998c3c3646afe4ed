#include "service/segment_warnings.h"

#include <algorithm>

#include "ir/typing.h"
#include "support/failure.h"
#include "support/wasm_limits.h"

namespace reloop::service {
namespace {

// What is known of an i32 before instantiation: it is `addend` more than the imported global `base`, or with
// kNone, `addend` itself.
struct KnownOffset {
  std::uint32_t base = kNone;
  std::uint32_t addend = 0;
};

using MaybeOffset = std::optional<KnownOffset>;

MaybeOffset combine_offsets(ir::Op op, MaybeOffset a, MaybeOffset b) {
  if (!a || !b) return std::nullopt;
  if (op == ir::Op::I32Add && a->base == kNone) std::swap(a, b);
  if (b->base != kNone) return std::nullopt;
  if (op == ir::Op::I32Add) return KnownOffset{a->base, a->addend + b->addend};
  if (op == ir::Op::I32Sub) return KnownOffset{a->base, a->addend - b->addend};
  if (op == ir::Op::I32Mul && a->base == kNone) return KnownOffset{kNone, a->addend * b->addend};
  return std::nullopt;
}

// `code` is a valid constant expression that gives an i32.
MaybeOffset evaluate_offset(const ir::Initializer& code, const std::vector<MaybeOffset>& globals) {
  std::vector<MaybeOffset> stack;
  for (const ir::Operation& operation : code) {
    if (operation.op == ir::Op::I32Const) {
      stack.emplace_back(KnownOffset{kNone, static_cast<std::uint32_t>(operation.bits())});
    } else if (operation.op == ir::Op::GlobalGet) {
      stack.push_back(globals[operation.global()]);
    } else {
      const MaybeOffset right = stack.back();
      stack.pop_back();
      stack.back() = combine_offsets(operation.op, stack.back(), right);
    }
  }
  return stack.back();
}

std::vector<MaybeOffset> evaluate_globals(const ir::Module& module) {
  std::vector<MaybeOffset> values(module.globals.size());
  for (std::uint32_t i = 0; i < values.size(); ++i) {
    if (module.globals[i].import) values[i] = KnownOffset{i, 0};
  }
  for (std::uint32_t i = 0; i < values.size(); ++i) {
    const ir::Global& global = module.globals[i];
    if (!global.import && global.type == ir::Type::I32) values[i] = evaluate_offset(global.init, values);
  }
  return values;
}

std::string describe_item(const char* kind, const std::string& name, std::size_t position) {
  return kind + (" " + (name.empty() ? std::to_string(position) : quote(name)));
}

// A memory or a table.
struct SegmentTarget {
  std::string label;
  const char* unit;
  std::uint64_t capacity;  // the most that it can hold at instantiation
  const char* limit;       // the key that sets that
  bool is_64;              // Its offsets are not followed.
};

// The host may give an import any size up to its maximum.
template <class Declaration>
SegmentTarget target_of(const Declaration& declared, std::string label, const char* unit,
                        std::uint64_t scale) {
  constexpr std::uint64_t kAddressable = std::uint64_t{1} << 32;
  const ir::Limits& limits = declared.limits;
  const auto scaled = [&](std::uint64_t count) { return scale * std::min(count, kAddressable); };
  if (!declared.import) return {std::move(label), unit, scaled(limits.min), "min", limits.is_64};
  return {std::move(label), unit, limits.max ? scaled(*limits.max) : kAddressable, "max", limits.is_64};
}

struct PlacedSegment {
  std::string label;
  std::optional<std::uint64_t> input_offset;
  std::uint32_t target;
  MaybeOffset start;
  std::uint64_t size;

  [[nodiscard]] std::uint64_t end() const { return start->addend + size; }
};

void check_fit(const PlacedSegment& segment, const SegmentTarget& target, std::vector<Error>& found) {
  const bool is_fixed = segment.start && segment.start->base == kNone;
  const std::uint64_t needed = is_fixed ? segment.end() : segment.size;
  if (needed <= target.capacity) return;
  found.push_back({.cause = segment.label + " does not fit, so the module cannot be instantiated: it needs " +
                            std::to_string(needed) + " " + target.unit + ", and the '" + target.limit +
                            "' of " + target.label + " gives " + std::to_string(target.capacity),
                   .offset = segment.input_offset});
}

void check_overlaps(std::vector<PlacedSegment>& segments, const std::vector<SegmentTarget>& targets,
                    std::vector<Error>& found) {
  std::erase_if(segments, [](const PlacedSegment& segment) { return !segment.start || segment.size == 0; });
  const auto region = [](const PlacedSegment& segment) {
    return std::pair(segment.target, segment.start->base);
  };
  std::stable_sort(segments.begin(), segments.end(), [&](const PlacedSegment& a, const PlacedSegment& b) {
    return std::pair(region(a), a.start->addend) < std::pair(region(b), b.start->addend);
  });
  const PlacedSegment* furthest = nullptr;
  for (const PlacedSegment& segment : segments) {
    const bool has_neighbour = furthest != nullptr && region(*furthest) == region(segment);
    if (has_neighbour && segment.start->addend < furthest->end()) {
      found.push_back({.cause = segment.label + " overlaps " + furthest->label + " in " +
                                targets[segment.target].label + ", from offset " +
                                std::to_string(segment.start->addend) + " on",
                       .offset = segment.input_offset});
    }
    if (!has_neighbour || segment.end() > furthest->end()) furthest = &segment;
  }
}

}  // namespace

std::vector<Error> find_misplaced_segments(const ir::Module& module) {
  std::vector<SegmentTarget> targets;  // the tables, and then the memories
  targets.reserve(module.tables.size() + module.memories.size());
  for (const ir::TableDecl& table : module.tables)
    targets.push_back(target_of(table, describe_item("table", table.name, targets.size()), "entries", 1));
  const std::uint32_t first_memory = size_of(targets);
  for (const ir::Memory& memory : module.memories) {
    targets.push_back(target_of(memory, describe_item("memory", memory.name, targets.size() - first_memory),
                                "bytes", kPageBytes));
  }

  const std::vector<MaybeOffset> globals = evaluate_globals(module);
  std::vector<PlacedSegment> segments;
  const auto place = [&](const auto& segment, const char* kind, std::size_t position, std::uint32_t target,
                         std::size_t size) {
    if (segment.mode != ir::SegmentMode::Active) return;
    segments.push_back({describe_item(kind, segment.name, position), segment.input_offset, target,
                        targets[target].is_64 ? std::nullopt : evaluate_offset(segment.offset, globals),
                        size});
  };
  for (std::size_t i = 0; i < module.elements.size(); ++i)
    place(module.elements[i], "element segment", i, module.elements[i].table,
          ir::count_elements(module, module.elements[i]));
  for (std::size_t i = 0; i < module.data.size(); ++i)
    place(module.data[i], "data segment", i, first_memory + module.data[i].memory,
          module.data[i].bytes.size());

  std::vector<Error> found;
  for (const PlacedSegment& segment : segments) check_fit(segment, targets[segment.target], found);
  check_overlaps(segments, targets, found);
  constexpr std::size_t kMostWarnings = 20;
  if (found.size() > kMostWarnings) {
    const std::size_t rest = found.size() - kMostWarnings;
    found.resize(kMostWarnings);
    found.push_back(
        {.cause = "segments do not fit, or overlap, in " + std::to_string(rest) + " more places"});
  }
  return found;
}

}  // namespace reloop::service
