// A back end for Bril, a teaching compiler's IR: its core, float, memory, char and bit-cast operations.
#include <getopt.h>

#include <fstream>
#include <iostream>
#include <sstream>
#include <stdexcept>

#include "translate.h"

namespace {

int usage() {
  std::cerr << "usage: bril2wasm IN.json -o OUT.wasm [-O0|-O1|-O2] [--passes a,b] [--wat] [--remarks]\n";
  return 2;
}

std::vector<std::string> split_at_commas(const std::string& text) {
  std::vector<std::string> words;
  std::istringstream stream(text);
  for (std::string word; std::getline(stream, word, ',');) words.push_back(word);
  return words;
}

reloop::Compiled compile(const std::string& path, const reloop::CompileOptions& options) {
  std::ifstream input(path);
  if (!input) throw std::runtime_error("cannot be read");
  auto compiled = bril::translate(input).compile(options);
  if (!compiled) throw std::runtime_error(compiled.error().message());
  return std::move(*compiled);
}

}  // namespace

int main(int argc, char** argv) {
  const option long_options[] = {{"passes", required_argument, nullptr, 'p'},
                                 {"wat", no_argument, nullptr, 'w'},
                                 {"remarks", no_argument, nullptr, 'r'},
                                 {}};
  reloop::CompileOptions options;
  std::string output_path;
  for (int flag = 0; (flag = getopt_long(argc, argv, "o:O:", long_options, nullptr)) != -1;) {
    switch (flag) {
      case 'o': output_path = optarg; break;
      case 'O': options.level = optarg[0] - '0'; break;
      case 'p': options.passes = split_at_commas(optarg); break;
      case 'w': options.format = reloop::Format::Text; break;
      case 'r': options.remarks = true; break;
      default: return usage();
    }
  }
  if (optind != argc - 1 || output_path.empty()) return usage();

  try {
    const reloop::Compiled compiled = compile(argv[optind], options);
    for (const reloop::Remark& remark : compiled.remarks) {
      std::cerr << remark.function << ": " << remark.pass << ": " << remark.text << '\n';
    }
    std::ofstream output(output_path, std::ios::binary);
    if (!(output << compiled.bytes).flush()) throw std::runtime_error("cannot write " + output_path);
  } catch (const std::exception& error) {
    std::cerr << argv[optind] << ": error: " << error.what() << '\n';
    return 1;
  }
}
