#include "oracle.h"

#include <wabt/binary-reader-ir.h>
#include <wabt/binary-reader.h>
#include <wabt/binary-writer.h>
#include <wabt/cast.h>
#include <wabt/interp/binary-reader-interp.h>
#include <wabt/ir.h>
#include <wabt/validator.h>
#include <wabt/wast-parser.h>

#include <cmath>
#include <cstdio>
#include <random>

#include "ir/census.h"
#include "ir/features_used.h"
#include "support/failure.h"
#include "wasm/read/reader.h"

namespace reloop::fuzz {
namespace {

namespace interp = wabt::interp;

wabt::Features our_features() {
  wabt::Features features;
  features.enable_threads();
  features.enable_tail_call();
  features.enable_extended_const();
  return features;
}

wabt::ReadBinaryOptions read_options() { return {our_features(), nullptr, false, true, false}; }

std::string first_of(const wabt::Errors& errors) { return errors.empty() ? "no message" : errors[0].message; }

std::string binary_of(const wabt::Module& module) {
  wabt::MemoryStream stream;
  wabt::WriteBinaryOptions options;
  options.features = our_features();
  WriteBinaryModule(&stream, &module, options);
  return {stream.output_buffer().data.begin(), stream.output_buffer().data.end()};
}

// Null, unless `expression` is a tail call.
std::unique_ptr<wabt::Expr> plain_call_for(const wabt::Expr& expression) {
  if (const auto* direct = wabt::dyn_cast<wabt::ReturnCallExpr>(&expression)) {
    return std::make_unique<wabt::CallExpr>(direct->var);
  }
  const auto* indirect = wabt::dyn_cast<wabt::ReturnCallIndirectExpr>(&expression);
  if (indirect == nullptr) return nullptr;
  auto call = std::make_unique<wabt::CallIndirectExpr>();
  call->decl = indirect->decl;
  call->table = indirect->table;
  return call;
}

// wabt 1.0.32's interpreter corrupts its stack in a return_call, so each becomes a call and a return.
std::string without_tail_calls(std::string_view binary) {
  wabt::Errors errors;
  wabt::Module module;
  ReadBinaryIr("", binary.data(), binary.size(), read_options(), &errors, &module);
  std::vector<wabt::ExprList*> pending;
  pending.reserve(module.funcs.size());
  for (wabt::Func* function : module.funcs) pending.push_back(&function->exprs);
  while (!pending.empty()) {
    wabt::ExprList& list = *pending.back();
    pending.pop_back();
    for (auto at = list.begin(); at != list.end(); ++at) {
      if (auto* block = wabt::dyn_cast<wabt::BlockExpr>(&*at)) pending.push_back(&block->block.exprs);
      if (auto* loop = wabt::dyn_cast<wabt::LoopExpr>(&*at)) pending.push_back(&loop->block.exprs);
      if (auto* choice = wabt::dyn_cast<wabt::IfExpr>(&*at)) {
        pending.insert(pending.end(), {&choice->true_.exprs, &choice->false_});
      }
      if (std::unique_ptr<wabt::Expr> call = plain_call_for(*at)) {
        list.insert(at, std::move(call));
        at = list.insert(list.erase(at), std::make_unique<wabt::ReturnExpr>());
      }
    }
  }
  return binary_of(module);
}

// An engine may choose a NaN's bits, so all NaNs read the same.
std::string show(wabt::Type type, interp::Value value) {
  switch (type) {
    case wabt::Type::F32:
      return std::isnan(value.Get<float>()) ? "nan" : std::to_string(value.Get<std::uint32_t>());
    case wabt::Type::F64:
      return std::isnan(value.Get<double>()) ? "nan" : std::to_string(value.Get<std::uint64_t>());
    case wabt::Type::I32: return std::to_string(value.Get<std::int32_t>());
    case wabt::Type::I64: return std::to_string(value.Get<std::int64_t>());
    case wabt::Type::V128:
      return std::to_string(value.Get<v128>().u64(0)) + ":" + std::to_string(value.Get<v128>().u64(1));
    default: return value.Get<interp::Ref>() == interp::Ref::Null ? "null" : "ref";
  }
}

class Observer {
 public:
  explicit Observer(std::string_view binary) {
    interp::ModuleDesc description;
    wabt::Errors errors;
    if (Failed(ReadBinaryInterp("", binary.data(), binary.size(), read_options(), &errors, &description))) {
      report("the module is not valid: " + first_of(errors));
    }
    module_ = interp::Module::New(store_, std::move(description));
    interp::RefVec imports;
    for (const interp::ImportType& import : module_->import_types()) imports.push_back(host_function(import));
    interp::Trap::Ptr trap;
    instance_ = interp::Instance::Instantiate(store_, module_.ref(), imports, &trap);
    if (!instance_) report("the module does not instantiate: " + trap->message());
  }

  std::vector<std::string> run(std::size_t most_calls) {
    constexpr unsigned kRounds = 5;
    std::vector<std::string> calls;
    for (unsigned round = 0; round < kRounds; ++round) {
      for (const interp::Ref exported : instance_->exports()) {
        if (!store_.Is<interp::Func>(exported) || calls.size() == most_calls) continue;
        call(*store_.UnsafeGet<interp::Func>(exported));
        if (steps_ > kMostSteps) return calls;
        calls.push_back(log_);
      }
    }
    return calls;
  }

 private:
  static constexpr unsigned kMostSteps = 600;

  interp::Ref host_function(const interp::ImportType& import) {
    const auto& type = *wabt::cast<interp::FuncType>(import.type.get());
    const auto callback = [this, &import, &type](interp::Thread&, const interp::Values& args,
                                                 interp::Values& results, interp::Trap::Ptr* trap) {
      if (import.name != "step") {
        log(import.name, type.params, args);
        results = random_values(type.results);
      } else if (++steps_ > kMostSteps) {
        *trap = interp::Trap::New(store_, "too many steps");
        return wabt::Result::Error;
      }
      return wabt::Result::Ok;
    };
    return interp::HostFunc::New(store_, type, callback).ref();
  }

  interp::Values random_values(const interp::ValueTypes& types) {
    interp::Values values;
    for (const wabt::Type type : types) {
      const std::uint64_t bits = random_();
      const std::uint64_t number = bits % 8 == 0 ? random_() : bits % 8 == 1 ? -(bits / 8 % 4) : bits / 8 % 4;
      const auto real = static_cast<double>(static_cast<std::int64_t>(number)) / 2;
      values.push_back(type == wabt::Type::F32   ? interp::Value::Make(static_cast<float>(real))
                       : type == wabt::Type::F64 ? interp::Value::Make(real)
                       : type.IsRef()            ? interp::Value::Make(interp::Ref::Null)
                                                 : interp::Value::Make(number));
    }
    return values;
  }

  void log(std::string_view what, const interp::ValueTypes& types, const interp::Values& values) {
    log_.append(what).append("(");
    for (std::size_t i = 0; i < values.size(); ++i)
      log_.append(i == 0 ? "" : " ").append(show(types[i], values[i]));
    log_.append(") ");
  }

  void call(interp::Func& function) {
    log_.clear();
    steps_ = 0;
    const interp::Values args = random_values(function.type().params);
    log("call", function.type().params, args);
    interp::Values results;
    interp::Trap::Ptr trap;
    if (Succeeded(function.Call(store_, args, results, &trap))) {
      log("return", function.type().results, results);
    } else {
      log_ += trap->message().substr(0, trap->message().find(':')) + " ";  // without the address
    }
    for (const interp::Ref exported : instance_->exports()) log_state(exported);
  }

  void log_state(interp::Ref exported) {
    if (store_.Is<interp::Global>(exported)) {
      const auto global = store_.UnsafeGet<interp::Global>(exported);
      log("global", {global->type().type}, {global->Get()});
    } else if (store_.Is<interp::Memory>(exported)) {
      const auto memory = store_.UnsafeGet<interp::Memory>(exported);
      const std::string_view bytes(reinterpret_cast<const char*>(memory->UnsafeData()), memory->ByteSize());
      log("memory", {wabt::Type::I64}, {interp::Value::Make(std::hash<std::string_view>()(bytes))});
    }
  }

  interp::Store store_{our_features()};
  interp::Module::Ptr module_;
  interp::Instance::Ptr instance_;
  std::mt19937_64 random_;
  std::string log_;
  unsigned steps_ = 0;
};

// reloop's own survey finds what the module needs. It misses unused types, dead code and the longer encodings
// that 3.0 allows, which wabt does not get as far as validating.
bool is_beyond_wabt(std::string_view binary, std::string_view complaint) {
  for (const char* unknown : {"unexpected opcode", "unexpected type form", "expected valid",
                              "must be a reference type", "must be 0", "not allowed", "invalid alignment",
                              "invalid load alignment", "invalid store alignment"}) {
    if (complaint.find(unknown) != std::string_view::npos) return true;
  }
  using enum ir::Feature;
  bool needs_more = false;
  catch_failure([&] {
    std::vector<std::string> warnings;
    ir::Module module = wasm::read_module(binary, {.jobs = 1}, warnings);
    ir::choose_features(module, {.enabled = {Exnref}}, ir::take_census(module, 1).features);
    needs_more = module.features.meets({Exceptions, Gc, Memory64, MultiMemory, RelaxedSimd});
  });
  return needs_more;
}

}  // namespace

void report(std::string_view finding) {
  std::fprintf(stderr, "finding: %.*s\n", static_cast<int>(finding.size()), finding.data());
  std::abort();
}

std::string assemble(std::string_view text) {
  wabt::Errors errors;
  const auto lexer = wabt::WastLexer::CreateBufferLexer("", text.data(), text.size(), &errors);
  wabt::WastParseOptions parse_options(our_features());
  std::unique_ptr<wabt::Module> module;
  if (Failed(ParseWatModule(lexer.get(), &module, &errors, &parse_options))) {
    report("the text does not assemble: " + first_of(errors) + "\n" + std::string(text));
  }
  return binary_of(*module);
}

std::optional<std::string> find_invalidity(std::string_view binary) {
  wabt::Errors errors;
  wabt::Module module;
  if (Succeeded(ReadBinaryIr("", binary.data(), binary.size(), read_options(), &errors, &module)) &&
      Succeeded(ValidateModule(&module, &errors, wabt::ValidateOptions(our_features())))) {
    return std::nullopt;
  }
  if (is_beyond_wabt(binary, first_of(errors))) return std::nullopt;
  return first_of(errors);
}

std::vector<std::string> observe(std::string_view binary, std::size_t most_calls) {
  return Observer(without_tail_calls(binary)).run(most_calls);
}

}  // namespace reloop::fuzz
