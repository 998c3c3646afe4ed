// Builds a module from blocks and instructions, and compiles it to WebAssembly. Link reloop::reloop.
//
// The calls that build return no errors. A module remembers its first mistake and ignores the calls after it;
// Module::compile returns that mistake, with its function and block.
#pragma once

#include <concepts>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reloop/engine.h"
#include "reloop/error.h"

namespace reloop {

namespace builder {  // Not part of the interface, and neither are the members named `handle`.

class ModuleState;
class FunctionState;

enum class Kind : std::uint32_t { None, Entity, Block, Value, Variable, Signed, Unsigned, Float, Type };

struct Handle {
  const void* owner = nullptr;  // only ever compared
  std::uint64_t bits = 0;
  Kind kind = Kind::None;
};

}  // namespace builder

/// An open set: later releases may add types, and Module::add_struct, add_array and add_signature give one
/// each. The references that are named here may be null. I8 and I16 are only for fields and the elements of
/// arrays.
enum class Type : std::uint32_t {
  I32,
  I64,
  F32,
  F64,
  V128,
  FuncRef,
  ExternRef,
  ExnRef,
  AnyRef,
  EqRef,
  I31Ref,
  StructRef,
  ArrayRef,
  NullRef,
  NullFuncRef,
  NullExternRef,
  NullExnRef,
  I8 = 18,
  I16,
};

/// The same type of reference, without and with null among its values.
constexpr Type non_null(Type reference) { return Type{static_cast<std::uint32_t>(reference) | 1U << 30}; }
constexpr Type nullable(Type reference) { return Type{static_cast<std::uint32_t>(reference) & ~(1U << 30)}; }

/// A function, memory, global, table, tag, static, data segment or element segment of one module.
struct Entity {
  builder::Handle handle;
};

/// A basic block of one function.
struct Block {
  builder::Handle handle;
};

/// An instruction's result or a block's parameter. It may be used wherever its definition is sure to have
/// run.
struct Value {
  builder::Handle handle;
};

/// A mutable variable of one function. It is zero until it is set, and may be read and set in any block. If
/// its type is a reference that cannot be null, using it before it is set traps.
struct Variable {
  builder::Handle handle;
};

/// What an instruction, a terminator or an edge reads.
struct Operand {
  Operand(Value value) : handle(value.handle) {}
  /// What the variable holds when the operand is read.
  Operand(Variable variable) : handle(variable.handle) {}
  /// What an instruction names: the callee of `call`, the global of `global.get`.
  Operand(Entity entity) : handle(entity.handle) {}
  /// The type of `struct.new`, `ref.cast` or `call_ref`.
  Operand(Type type) : handle{nullptr, static_cast<std::uint64_t>(type), builder::Kind::Type} {}
  /// A number takes the type that its place needs. An n-bit integer lies in -2^(n-1) ... 2^n - 1, and the
  /// integer 0 also serves as a vector of zeros or a null reference.
  template <std::integral Integer>
  Operand(Integer number)
      : handle{nullptr, static_cast<std::uint64_t>(number),
               std::signed_integral<Integer> ? builder::Kind::Signed : builder::Kind::Unsigned} {}
  template <std::floating_point Float>
  Operand(Float number) : handle{nullptr, 0, builder::Kind::Float} {
    const auto wide = static_cast<double>(number);
    std::memcpy(&handle.bits, &wide, sizeof wide);
  }

  builder::Handle handle;
};

using Operands = std::vector<Operand>;

struct Edge {
  /// `arguments` has one operand for each parameter of `target`. `frequency` is relative to the other edges
  /// of the same terminator.
  Edge(Block target, Operands arguments = {}, float frequency = 1)
      : to(target), args(std::move(arguments)), weight(frequency) {}

  Block to;
  Operands args;
  float weight;
};

struct Case {
  std::int64_t value;  ///< Of an i32, signed or unsigned.
  Edge edge;
};

/// Where an exception goes. The parameters of `to` get `args`, as they are when it is thrown; then the values
/// of `tag`; and then, with `ref`, the exception itself as an ExnRef.
struct Catch {
  Block to;
  std::optional<Entity> tag = {};  ///< Without one, it takes every exception.
  Operands args = {};
  bool ref = false;
  float weight = 0;  ///< On the scale where returning from the call is 1.
};

/// Adds code to one function of a module. Its copies are the same function, and are valid as long as the
/// module is. Code goes to the end of the current block: at first the entry, to which no edge can lead.
class Function : public Entity {
 public:
  /// The variable that holds a parameter of the function.
  Variable param(std::uint32_t position);
  /// Names are for messages, the name section and the text format. They need not be unique.
  Variable add_variable(Type type, std::string_view name = {});
  void set_param_name(std::uint32_t position, std::string_view name);
  Block add_block(std::string_view name = {});
  /// Add a block's parameters before any edge to it.
  Value add_param(Block block, Type type);

  /// Makes `block` the current one. Blocks may be filled in any order, and left and entered again.
  void enter(Block block);
  /// Whether the current block still lacks its terminator.
  [[nodiscard]] bool is_open() const;

  /// Says where in the source the code comes from that this function gets from here on, in any block. Lines
  /// and columns count from 1. Column 0 is an unknown column, and line 0 is no position.
  void set_position(std::string_view file, std::uint32_t line, std::uint32_t column = 0);

  /// Adds an instruction, spelled as in the text format, and returns its first result. The entities and types
  /// that it names come first among `operands`; the rest are in stack order.
  ///
  ///     emit("i64.add", {x, 1})        emit("i32.load8_u offset=4", {p})     emit("global.get", {sp})
  ///     emit("call", {gcd, a, b})      emit("call_indirect (param i32) (result i32)", {table, x, slot})
  ///
  ///     emit("throw", {tag, code})     emit("throw_ref", {exception})
  ///     emit("struct.get x", {point, p})     emit("ref.cast", {point, object})     emit("call_ref",
  ///     {signature, x, f})
  ///
  /// The tail calls, `throw` and `throw_ref` end the block.
  Value emit(std::string_view instruction, const Operands& operands = {});
  Value emit(std::string_view instruction, std::initializer_list<Operand> operands);
  /// Where a static is, plus `addend`; or a function's slot in the module's first table, which is never 0.
  Value address(Entity target, std::int32_t addend = 0);
  /// The address of `size` bytes that last until the function returns, throws or makes a tail call. They are
  /// the same bytes each time that control passes here.
  Value stack(std::uint32_t size, std::uint32_t align);
  /// Another result of the call that gave `first`.
  Value result(Value first, std::uint32_t position);
  /// What the variable holds now, whatever it is set to later.
  Value get(Variable variable);
  void set(Variable variable, Operand value);

  /// Covers the calls and throws that are added to the current block from here on, but for tail calls. The
  /// first handler that matches wins. Each block starts without any.
  void set_handlers(const std::vector<Catch>& handlers);

  // Every block ends with one of these.
  void jump(const Edge& edge);
  /// On an i32; non-zero takes `then`.
  void branch(Operand condition, const Edge& then, const Edge& otherwise);
  /// On an i32 or i64. The cases may be sparse, and in any order.
  void switch_on(Operand value, const std::vector<Case>& cases, const Edge& otherwise);
  void ret(const Operands& results = {});
  void unreachable();

 private:
  friend class Module;
  Function(Entity entity, builder::FunctionState* state) : Entity(entity), state_(state) {}

  builder::FunctionState* state_;
};

/// The size of a memory in pages, or of a table in elements.
struct Limits {
  std::uint64_t min = 0;
  std::optional<std::uint64_t> max = {};
  bool is_64 = false;  ///< Whether its addresses are i64.
};

enum class Mutability : std::uint8_t { Constant, Mutable };
enum class Sharing : std::uint8_t { Unshared, Shared };
/// An Object is for wasm-ld.
enum class Format : std::uint8_t { Binary, Text, Object };

/// Data whose address reloop or the linker chooses.
struct Static {
  std::string_view bytes = {};  ///< They are copied.
  std::uint32_t size = 0;       ///< If it is more than the bytes take, zeros follow them.
  std::uint32_t align = 1;
  bool read_only = false;  ///< Equal read-only statics may share their address.
};

/// Whether the linked module exports a symbol: if the linker is asked to, never, or always.
enum class Visibility : std::uint8_t { Default, Hidden, Exported };

/// What an object tells the linker of an export or an import.
struct Linkage {
  bool weak = false;  ///< Another definition wins over this one. A weak import may stay undefined.
  Visibility visibility = Visibility::Default;
};

struct CompileOptions {
  int level = 1;  ///< 0: no passes. 1: the smallest download. 2: those that trade size for speed too.
  std::optional<std::vector<std::string>> passes = {};  ///< Exactly these, in place of the level's.
  /// If absent, the defaults; at level 2, `growth_budget` is 0.25.
  std::optional<EngineOptions> engine = {};
  unsigned jobs = 0;  ///< Threads; 0 for one per core. The output is the same for every number.
  Format format = Format::Binary;
  bool remarks = false;  ///< Whether to fill Compiled::remarks.
  /// The output may use what the module uses, and WebAssembly 2.0. These add features to that and take some
  /// away, by names such as "sign-ext". A module that needs a disabled feature is refused.
  std::vector<std::string> enable = {};
  std::vector<std::string> disable = {};
  std::vector<std::string> skip_passes = {};  ///< Passes to leave out.
  /// The calls to functions whose name matches one of these are kept. `*` stands for any text.
  std::vector<std::string> no_inline = {};
  /// Writes the positions as DWARF. At level 0, each named variable also gets a local of its own.
  bool debug = false;
  /// If set, Compiled::source_map is filled, and the module says that it is at this URL, unless that is
  /// empty.
  std::optional<std::string> source_map_url = {};
  bool strip = false;  ///< Leaves out names, and the custom sections that no engine or loader needs.
  /// Bytes of memory for a module's stack slots. If absent, 65536 more than the largest frame takes.
  std::optional<std::uint32_t> stack_size = {};
  /// Level 1 aims at the smallest download. With this it aims at the fewest bytes before compression, as -Oz
  /// does.
  bool fewest_bytes = false;
  bool remove_unused_imports = false;  ///< They stay by default, as some hosts bind imports by position.
};

struct CompileStats {
  std::uint64_t functions = 0;  ///< As built, without the imported ones.
  std::uint64_t blocks = 0;     ///< As built, without the unreachable ones.
  std::uint64_t dispatchers = 0;
  std::uint64_t copied_blocks = 0;
  double passes_ms = 0;
  double structure_ms = 0;  ///< Summed over threads.
  double write_ms = 0;
};

/// What a pass did at one place, or why it did not.
struct Remark {
  std::string pass;
  std::string function;
  std::optional<std::string> block;
  std::string text;  ///< For a person to read. Its wording may change.
};

struct Compiled {
  std::string bytes;  ///< The module, in the format that the options ask for.
  CompileStats stats;
  std::vector<Remark> remarks;
  /// What is valid but can hardly be meant, such as a segment that does not fit. For a person to read.
  std::vector<std::string> warnings;
  std::string source_map;  ///< As JSON, if the options ask for one.
};

/// Use a module and its functions from one thread at a time. Separate modules share nothing.
class Module {
 public:
  Module() noexcept;
  /// Handles and functions go with the contents, and `other` is left empty.
  Module(Module&& other) noexcept;
  Module& operator=(Module&& other) noexcept;
  ~Module();

  /// These three declare a type, and give the reference to it that cannot be null. Types may mention each
  /// other in any order. The first use of one outside such declarations completes all that are declared by
  /// then, so the four calls after these must come before that.
  Type add_struct(std::string_view name);
  Type add_array(std::string_view name, Type element, Mutability mutability);
  Type add_signature(std::string_view name, const std::vector<Type>& params,
                     const std::vector<Type>& results);
  void add_field(Type owner, std::string_view name, Type type, Mutability mutability = Mutability::Constant);
  /// The supertype is declared first. A struct starts with the same fields as its supertype.
  void extend(Type subtype, Type supertype);
  /// Lets a type be extended after it is complete.
  void allow_subtypes(Type type);
  /// To WebAssembly, types with equal definitions are one type. This makes those that were declared from
  /// `first` to `last` a recursion group, whose members a cast can tell apart.
  void group_types(Type first, Type last);

  Function add_function(std::string_view name, const std::vector<Type>& params = {},
                        const std::vector<Type>& results = {});
  /// A function whose type is from add_signature.
  Function add_typed_function(std::string_view name, Type signature);
  /// Add a memory before the instructions that use it. One that names no memory uses the first.
  Entity add_memory(const Limits& pages, Sharing sharing = Sharing::Unshared);
  /// `init` is a number, a function, or an imported global.
  Entity add_global(std::string_view name, Type type, Mutability mutability, Operand init = 0);
  Entity add_table(std::string_view name, Type type, const Limits& elements);

  /// A kind of exception, which carries values of these types.
  Entity add_tag(std::string_view name, const std::vector<Type>& values = {});

  /// A module without a memory gets one here, and in Function::stack, that is exported as "memory".
  Entity add_static(std::string_view name, const Static& contents = {});
  /// Stores in a static, at `offset`, what Function::address gives for `target` and `addend`.
  void add_pointer(Entity holder, std::uint32_t offset, Entity target, std::int32_t addend = 0);

  /// Segments are passive until they are placed.
  Entity add_data(std::string_view bytes);
  Entity add_elements(const std::vector<Entity>& functions);
  /// Has a segment copied into a memory or table at instantiation. `offset` is a number or an imported
  /// global.
  void place(Entity segment, Entity destination, Operand offset);

  /// Makes a memory, global, table or tag, a function without code or an empty static an import.
  void add_import(Entity entity, std::string_view module, std::string_view name);
  void add_export(Entity entity, std::string_view name);
  void set_start(Entity function);
  void set_linkage(Entity entity, Linkage linkage);
  /// Has a function run before the start function. A lower priority runs earlier.
  void add_constructor(Entity function, std::uint32_t priority = 65535);
  void add_custom_section(std::string_view name, std::string_view bytes);
  /// Keeps the calls to a function, at every level.
  void forbid_inlining(Entity function);

  /// Leaves the module as it is: it may be extended, and compiled again.
  [[nodiscard]] Result<Compiled> compile(const CompileOptions& options = {}) const&;
  /// `std::move(module).compile()` saves a copy of all the code, and leaves the module empty.
  [[nodiscard]] Result<Compiled> compile(const CompileOptions& options = {}) &&;

 private:
  builder::ModuleState* state();

  std::unique_ptr<builder::ModuleState> state_;
  std::optional<Error> error_;  // why there is no state
};

}  // namespace reloop
