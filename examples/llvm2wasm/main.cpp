// A back end for LLVM 19's bitcode, as clang makes it of C for wasm32. It uses LLVM only to read that.
#include <getopt.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/Support/MemoryBuffer.h>

#include <fstream>
#include <iostream>

#include "function.h"

namespace {

int usage() {
  std::cerr << "usage: llvm2wasm IN.bc -o OUT.o [-O0|-O1|-O2|-Oz] [--jobs N]\n";
  return 2;
}

void check(llvm::Error error) {
  if (error) throw std::runtime_error(llvm::toString(std::move(error)));
}

// The functions' bodies stay unread until they are asked for.
std::unique_ptr<llvm::Module> open_bitcode(const std::string& path, llvm::LLVMContext& context) {
  auto file = llvm::MemoryBuffer::getFileOrSTDIN(path);
  check(llvm::errorCodeToError(file.getError()));
  auto source = llvm::getOwningLazyBitcodeModule(std::move(*file), context);
  check(source.takeError());
  const std::string& target = (*source)->getTargetTriple();
  if (!target.starts_with("wasm32-"))
    llvm2wasm::refuse("bitcode for '" + target + "': give clang --target=wasm32-wasi");
  if (!(*source)->getModuleInlineAsm().empty()) llvm2wasm::refuse("inline assembly outside functions");
  return std::move(*source);
}

reloop::Module translate(llvm::Module& source) {
  reloop::Module module;
  llvm2wasm::Symbols symbols(source, module);
  for (const auto& [function, out] : symbols.definitions) {
    check(function->materialize());
    llvm2wasm::translate_function(symbols, *function, out);
    // The next function then reuses this one's memory, which is in the cache.
    if (llvm::none_of(*function, std::mem_fn(&llvm::BasicBlock::hasAddressTaken))) function->deleteBody();
  }
  return module;
}

void compile(const std::string& input, const std::string& output, reloop::CompileOptions options) {
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  const std::unique_ptr<llvm::Module> source = open_bitcode(input, context);
  options.debug = source->getNamedMetadata("llvm.dbg.cu") != nullptr;
  const auto compiled = translate(*source).compile(options);
  if (!compiled) throw std::runtime_error(compiled.error().message());
  std::ofstream file(output, std::ios::binary);
  if (!(file << compiled->bytes).flush()) throw std::runtime_error("cannot write " + output);
}

}  // namespace

int main(int argc, char** argv) {
  const option long_options[] = {{"jobs", required_argument, nullptr, 'j'}, {}};
  reloop::CompileOptions options{.format = reloop::Format::Object, .remove_unused_imports = true};
  std::string output;
  for (int flag = 0; (flag = getopt_long(argc, argv, "o:O:", long_options, nullptr)) != -1;) {
    const llvm::StringRef word(optarg);
    if (flag == 'o') {
      output = word;
    } else if (flag == 'O' && llvm::is_contained({"0", "1", "2", "z"}, word)) {
      options.fewest_bytes = word == "z";
      options.level = options.fewest_bytes ? 1 : word[0] - '0';
    } else if (flag != 'j' || !llvm::to_integer(word, options.jobs)) {
      return usage();
    }
  }
  if (optind != argc - 1 || output.empty()) return usage();

  try {
    compile(argv[optind], output, options);
  } catch (const std::exception& error) {
    std::cerr << argv[optind] << ": error: " << error.what() << '\n';
    return 1;
  }
}
