#include "passes/memory/places.h"

#include <algorithm>

#include "ir/statics.h"
#include "passes/memory/stack_frame.h"
#include "support/failure.h"

namespace reloop::passes {
namespace {

constexpr std::uint64_t kBytesInPage = 65'536;
constexpr std::uint64_t kMostMemoryBytes = UINT32_MAX - ir::kStackAlignment;
constexpr std::uint64_t kFirstAddress = 16;
constexpr std::uint64_t kDefaultStackBytes = 65'536;
constexpr std::string_view kHeapBase = "__heap_base";

ir::Initializer number_initializer(std::uint32_t number) { return {ir::Operation::of(Op::I32Const, number)}; }

template <class Segment>
std::uint64_t end_of_segment(const Segment& segment, std::size_t size) {
  if (segment.offset.size() == 1 && segment.offset[0].op == Op::I32Const)
    return segment.offset[0].bits() + size;
  fail("addresses cannot be chosen beside a segment whose offset is not a number");
}

bool holds_only_zeros(const ir::Static& item) {
  return item.pointers.empty() && ir::trimmed_bytes(item).empty();
}

// Writes data segments, in the order of their addresses, and leaves out the longer runs of zeros.
class SegmentWriter {
 public:
  explicit SegmentWriter(std::vector<ir::DataSegment>& segments) : segments_(segments) {}

  void put(std::uint32_t address, std::string_view bytes) {
    constexpr std::uint32_t kSegmentOverhead = 10;
    constexpr std::size_t kMostSegments = 90'000;  // Engines allow 100,000.
    for (const char byte : bytes) {
      if (byte != 0) {
        if (end_ == 0 || (address - end_ > kSegmentOverhead && segments_.size() < kMostSegments))
          open(address);
        segments_.back().bytes.append(address - end_, '\0').push_back(byte);
        end_ = address + 1;
      }
      ++address;
    }
  }

  void open(std::uint32_t address) {
    segments_.emplace_back().offset = number_initializer(address);
    end_ = address;
  }

 private:
  std::vector<ir::DataSegment>& segments_;
  std::uint32_t end_ = 0;
};

}  // namespace

Places::Places(ir::Module& module, const std::vector<bool>& is_addressed,
               std::optional<std::uint32_t> stack_pointer, std::optional<std::uint32_t> stack_size)
    : module_(module),
      slots_(module.functions.size()),
      addresses_(module.statics.size()),
      globals_(module.statics.size(), kNone) {
  fill_table(is_addressed);
  if (module.statics.empty() && !stack_pointer) return;
  if (stack_pointer && module.globals[*stack_pointer].import)
    fail("'__stack_pointer' is imported, but a module lays out its own stack: use --emit object");
  divide_memory(stack_pointer.has_value(), stack_size);
  if (stack_pointer) module.globals[*stack_pointer].init = number_initializer(heap_base_);
  link_with_host();
  write_contents();
}

// The slots that a table declares stay the module's own, if the table can be made larger.
void Places::fill_table(const std::vector<bool>& is_addressed) {
  const auto count = static_cast<std::uint64_t>(std::count(is_addressed.begin(), is_addressed.end(), true));
  if (count == 0) return;
  if (module_.tables.empty()) module_.tables.emplace_back();
  ir::TableDecl& table = module_.tables[0];
  if (table.type != Type::FuncRef || table.limits.is_64)
    fail("the address of a function needs the first table to be a 32-bit one of funcref");
  const std::uint64_t most = table.import ? table.limits.min : table.limits.max.value_or(UINT32_MAX);
  std::uint64_t slot = std::max<std::uint64_t>(1, table.limits.min + count <= most ? table.limits.min : 0);
  for (const ir::ElementSegment& segment : module_.elements) {
    if (segment.mode == ir::SegmentMode::Active && segment.table == 0)
      slot = std::max(slot, end_of_segment(segment, segment.items.size()));
  }
  if (slot + count > most) {
    fail("the addresses of functions need a table of " + std::to_string(slot + count) +
         " slots, and it has " + std::to_string(most));
  }
  ir::ElementSegment& segment = module_.elements.emplace_back();
  segment.offset = number_initializer(slot);
  for (std::uint32_t function = 0; function < slots_.size(); ++function) {
    if (!is_addressed[function]) continue;
    slots_[function] = slot++;
    segment.items.push_back(ir::Operation::of(Op::RefFunc, function));
  }
  table.limits.min = std::max<std::uint64_t>(table.limits.min, slot);
}

std::uint64_t Places::place_statics(std::uint64_t start) {
  std::uint64_t end = start;
  for (const std::uint32_t index : order_) {
    const ir::Static& item = module_.statics[index];
    end = aligned(end, item.align);
    addresses_[index] = static_cast<std::uint32_t>(end);
    end += std::max(item.size, 1U);
  }
  return aligned(end, ir::kStackAlignment);
}

// The pages that a memory declares stay the module's own, if the memory can be made larger.
void Places::divide_memory(bool has_stack, std::optional<std::uint32_t> stack_size) {
  ir::Memory& memory = module_.memories[0];
  if (memory.limits.is_64) fail("statics and stack slots need the first memory to be a 32-bit one");
  if (memory.is_shared)
    fail("statics and a stack in a shared memory need a linker to set up each thread: use --emit object");
  for (const bool of_zeros : {false, true}) {
    for (std::uint32_t i = 0; i < module_.statics.size(); ++i) {
      if (!module_.statics[i].import && holds_only_zeros(module_.statics[i]) == of_zeros) order_.push_back(i);
    }
  }
  std::uint64_t first = kFirstAddress;
  for (const ir::DataSegment& segment : module_.data) {
    if (segment.mode == ir::SegmentMode::Active && segment.memory == 0)
      first = std::max(first, end_of_segment(segment, segment.bytes.size()));
  }
  std::uint64_t largest = 0;
  for (const ir::Function& function : module_.functions) {
    if (function.has_stack) largest = std::max(largest, most_frame_bytes(function.body));
  }
  const std::uint64_t stack =
      has_stack ? aligned(stack_size ? *stack_size : kDefaultStackBytes + largest, ir::kStackAlignment) : 0;
  const std::uint64_t pages = memory.import ? memory.limits.min : memory.limits.max.value_or(kBytesInPage);
  const std::uint64_t most =
      std::min(pages * kBytesInPage, kMostMemoryBytes / ir::kStackAlignment * ir::kStackAlignment);

  std::uint64_t limit = place_statics(std::max(first, memory.limits.min * kBytesInPage));
  if (limit + stack > most) limit = place_statics(first);
  // A stack whose size nobody chose makes do with the room that there is.
  const std::uint64_t least = limit + (stack_size ? stack : largest);
  if (least > most) {
    fail("the statics and the stack need " + std::to_string(least) + " bytes of memory, and it has " +
         std::to_string(most));
  }
  stack_limit_ = static_cast<std::uint32_t>(limit);
  heap_base_ = static_cast<std::uint32_t>(std::min(limit + stack, most));
  memory.limits.min =
      std::max<std::uint64_t>(memory.limits.min, aligned(heap_base_, kBytesInPage) / kBytesInPage);
}

// A static's address passes to and from the host as an immutable global.
void Places::link_with_host() {
  for (std::uint32_t index = 0; index < module_.statics.size(); ++index) {
    const ir::Static& item = module_.statics[index];
    const std::uint32_t global = size_of(module_.globals);
    if (item.import && item.import->name == kHeapBase) {
      addresses_[index] = heap_base_;
    } else if (item.import) {
      globals_[index] = global;
      module_.globals.push_back({{item.name, item.import}, Type::I32});
    } else if (!item.exports.empty()) {
      module_.globals.push_back({{item.name}, Type::I32, false, number_initializer(addresses_[index])});
      for (const std::string& name : item.exports)
        module_.exports.push_back({name, ir::EntityKind::Global, global});
    }
  }
}

// A memory from the host may have been used before, so there the zeros are written too.
void Places::write_contents() {
  if (order_.empty()) return;
  SegmentWriter writer(module_.data);
  const bool writes_zeros = module_.memories[0].import.has_value();
  const std::uint32_t first = addresses_[order_.front()];
  if (writes_zeros) {
    writer.open(first);
    module_.data.back().bytes.resize(stack_limit_ - first);
  }
  for (const std::uint32_t index : order_) {
    ir::Static& item = module_.statics[index];
    for (const auto& [offset, address] : item.pointers) {
      if (address.op == Op::Address && globals_[address.static_index()] != kNone) {
        fail("static " + quote(item.name) + " points to the imported " +
             quote(module_.statics[address.static_index()].name) +
             ", which needs a linker: use --emit object");
      }
      item.bytes.resize(std::max<std::size_t>(item.bytes.size(), offset + ir::kPointerBytes));
      for (std::uint32_t i = 0; i < ir::kPointerBytes; ++i)
        item.bytes[offset + i] = static_cast<char>(number_of(address) >> 8 * i);
    }
    if (writes_zeros) {
      module_.data.back().bytes.replace(addresses_[index] - first, item.bytes.size(), item.bytes);
    } else {
      writer.put(addresses_[index], item.bytes);
    }
  }
}

std::uint32_t Places::number_of(const ir::Operation& address) const {
  if (address.op == Op::FunctionAddress) return slots_[address.function()];
  return addresses_[address.static_index()] + static_cast<std::uint32_t>(address.addend());
}

void Places::resolve_addresses(Editor& edit) const {
  const ir::Body& body = edit.body();
  for (BlockId id = 0; id < body.blocks.size(); ++id) {
    ir::InstList code;
    for (const Value inst : body.blocks[id].code) {
      const ir::Operation operation = body[inst];
      if (operation.op == Op::Address || operation.op == Op::FunctionAddress) {
        const Value number = edit.constant(Type::I32, number_of(operation));
        const std::uint32_t global = operation.op == Op::Address ? globals_[operation.static_index()] : kNone;
        if (global == kNone) {
          edit.replace(inst, number);
        } else {
          const Value base = code.push_back(edit.make(ir::Operation::of(Op::GlobalGet, global), Type::I32));
          edit.rewrite(inst, ir::Operation::of(Op::I32Add), std::array{base, number});
        }
      }
      code.push_back(inst);
    }
    edit.set_code(id, std::move(code));
  }
}

}  // namespace reloop::passes
