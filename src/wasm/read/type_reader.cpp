#include "wasm/read/type_reader.h"

#include <algorithm>

#include "support/wasm_limits.h"
#include "wasm/binary.h"

namespace reloop::wasm {
namespace {

void refuse_later_proposal(std::uint8_t code) {
  if (code == 0x5d || code == 0x68 || code == 0x75) unsupported("stack switching");
  if (code == 0x65) unsupported("shared-everything threads");
  if (code == 0x67) unsupported("strings (stringref)");
  if (code == 0x4c || code == 0x4d || code == 0x62) unsupported("custom descriptors");
}

class TypeReader {
 public:
  // `coming` types may be mentioned before the store has them.
  TypeReader(Cursor& in, const ir::TypeStore& types, std::uint32_t coming = 0)
      : in_(in), types_(types), coming_(coming) {}

  ir::Type value_type() {
    const ir::Type type = storage_type();
    if (ir::is_packed(type)) fail("only a field can have the type " + ir::name_of(type));
    return type;
  }

  ir::Type heap_type() {
    if (!is_type_code(in_.peek())) {
      const std::uint32_t index = checked_index(in_.signed_int(33));
      return index < types_.size() ? types_.reference_to(index) : ir::defined_type(index);
    }
    const ir::Type type = type_of_code(in_.byte());
    if (!ir::is_reference(type)) fail("expected a heap type, not " + ir::name_of(type));
    return type;
  }

  ir::DefinedType definition() {
    ir::DefinedType type;
    if (in_.peek() == kOpenSubtypeCode || in_.peek() == kFinalSubtypeCode) {
      type.is_final = in_.byte() == kFinalSubtypeCode;
      const std::uint32_t supertypes = in_.u32();
      if (supertypes > 1) fail("a type has at most one supertype");
      if (supertypes == 1) type.supertype = checked_index(in_.u32());
    }
    const std::uint8_t form = in_.byte();
    const auto kind = std::find(kTypeKindCodes.begin(), kTypeKindCodes.end(), form);
    refuse_later_proposal(form);
    if (kind == kTypeKindCodes.end()) fail("unknown kind of type " + hex_byte(form));
    type.kind = static_cast<ir::TypeKind>(kind - kTypeKindCodes.begin());
    if (type.kind == ir::TypeKind::Function) {
      type.signature.params = value_types();
      type.signature.results = value_types();
      return type;
    }
    for (std::uint32_t left = type.kind == ir::TypeKind::Array ? 1 : in_.count(); left > 0; --left) {
      const ir::Type stored = storage_type();
      type.fields.push_back({stored, read_mutability(in_)});
    }
    return type;
  }

 private:
  static ir::Type type_of_code(std::uint8_t code) {
    const auto type =
        static_cast<ir::Type>(std::find(kTypeCodes.begin(), kTypeCodes.end(), code) - kTypeCodes.begin());
    if (index_of(type) < kTypeCodes.size() && type != ir::Type::Void) return type;
    refuse_later_proposal(code);
    fail("unknown value type " + hex_byte(code));
  }

  ir::Type storage_type() {
    const std::uint8_t code = in_.byte();
    if (code == kNonNullCode) return ir::non_null(heap_type());
    return code == kNullableCode ? heap_type() : type_of_code(code);
  }

  std::vector<ir::Type> value_types() {
    std::vector<ir::Type> types(in_.count());
    for (ir::Type& type : types) type = value_type();
    return types;
  }

  [[nodiscard]] std::uint32_t checked_index(std::int64_t index) const {
    if (index < 0 || index >= types_.size() + coming_) fail("unknown type " + std::to_string(index));
    return static_cast<std::uint32_t>(index);
  }

  Cursor& in_;
  const ir::TypeStore& types_;
  std::uint32_t coming_;
};

}  // namespace

ir::Type read_value_type(Cursor& in, const ir::TypeStore& types) {
  return TypeReader(in, types).value_type();
}

ir::Type read_heap_type(Cursor& in, const ir::TypeStore& types) { return TypeReader(in, types).heap_type(); }

ir::Type read_reference_type(Cursor& in, const ir::TypeStore& types) {
  const ir::Type type = read_value_type(in, types);
  if (!ir::is_reference(type)) fail("expected a reference type, not " + ir::name_of(type));
  return type;
}

bool read_mutability(Cursor& in) {
  const std::uint8_t mutability = in.byte();
  if (mutability > 1) fail("unknown mutability " + hex_byte(mutability));
  return mutability == 1;
}

void read_type_group(Cursor& in, ir::TypeStore& types) {
  std::uint32_t count = 1;
  if (in.peek() == kGroupCode) {
    in.byte();
    count = in.count();
  }
  if (count > kMaxTypes)
    fail("a recursion group has " + std::to_string(count) + " types; engines allow at most " +
         std::to_string(kMaxTypes));
  std::vector<ir::DefinedType> members;
  TypeReader reader(in, types, count);
  while (members.size() < count) in.locating([&] { members.push_back(reader.definition()); });
  types.add_group(std::move(members));
}

}  // namespace reloop::wasm
