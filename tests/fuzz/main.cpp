// One libFuzzer program holds every fuzzer: `fuzz --target=NAME [libFuzzer's arguments]`.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "mutations.h"
#include "targets.h"

namespace reloop::fuzz {
namespace {

struct Target {
  std::string_view name;
  void (*check)(std::string_view input);
  std::string (*make)(Choices& choices);  // null if any bytes will do
  std::string (*mutate)(std::string_view input, Choices& choices);
};

constexpr Target kTargets[] = {
    {"program", check_program, nullptr, mutate_bytes},
    {"json", check_document, make_document, mutate_words},
    {"line", check_lines, make_lines, mutate_words},
    {"wasm", check_module, make_module, mutate_module},
    {"request", check_requests, make_requests, mutate_words},
    {"capi", check_c_calls, nullptr, mutate_bytes},
};

const Target* chosen = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  for (const Target& target : kTargets) {
    if (*count > 1 && (*arguments)[1] == "--target=" + std::string(target.name)) chosen = &target;
  }
  if (chosen != nullptr) return 0;
  for (const Target& target : kTargets) std::puts(std::string(target.name).c_str());
  std::exit(*count == 1 ? 0 : 2);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  chosen->check({data, size});
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t most,
                                               unsigned seed) {
  const std::string few = random_bytes(seed, 64);
  Choices choices(few);
  std::string input;
  if (size < 8 || choices.chance(chosen->make == nullptr ? 50 : 3)) {
    input = random_bytes(~seed, chosen->make == nullptr ? 6000 : choices.pick({100, 250, 600}));
    Choices fresh(input);
    if (chosen->make != nullptr) input = chosen->make(fresh);
  } else {
    input = chosen->mutate({data, size}, choices);
  }
  return input.copy(data, most);
}

}  // namespace reloop::fuzz
