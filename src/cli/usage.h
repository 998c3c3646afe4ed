// The commands and their flags as plain data, from which come the parser, the manual page and the shell
// completion. So none of them can drift from the others.
#pragma once

#include <string>
#include <vector>

namespace reloop::cli {

struct Flag {
  std::string names;  // "-o,--output"
  std::string value;  // empty if it takes none; choices are separated by '|'
  std::string help;
};

struct Usage {
  std::string command;
  std::string help;
  bool takes_input = false;
  std::vector<Flag> flags;
};

std::string list_of_passes();
std::string manual_page(const std::vector<Usage>& commands);
// For bash, and for zsh after `autoload bashcompinit && bashcompinit`.
std::string completion_script(const std::vector<Usage>& commands);

}  // namespace reloop::cli
