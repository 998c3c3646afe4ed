#include "cli/usage.h"

#include <algorithm>

#include "passes/pass.h"

namespace reloop::cli {
namespace {

std::string replaced(std::string_view text, char from, std::string_view to) {
  std::string out;
  for (const char c : text) c == from ? out.append(to) : out.append(1, c);
  return out;
}

std::string roff(std::string_view text) { return replaced(text, '-', "\\-"); }

}  // namespace

std::string list_of_passes() {
  constexpr std::size_t kNameWidth = 20;
  std::string text = "Passes:";
  for (const passes::Pass* pass : passes::all_passes()) {
    text.append("\n  ")
        .append(pass->name)
        .append(kNameWidth - std::min(pass->name.size(), kNameWidth - 1), ' ')
        .append(pass->help);
  }
  return text;
}

std::string manual_page(const std::vector<Usage>& commands) {
  std::string page = ".TH RELOOP 1 \"\" \"reloop " RELOOP_VERSION
                     "\"\n"
                     ".SH NAME\nreloop \\- turn control\\-flow graphs into WebAssembly\n.SH SYNOPSIS\n";
  for (const Usage& usage : commands) {
    page += ".B reloop " + usage.command + "\n" + (usage.takes_input ? "IN " : "") + "[OPTION...]\n.br\n";
  }
  page +=
      ".SH DESCRIPTION\nIN is CFG JSON or a binary module. A file named \\- is standard input or output.\n"
      "A failed run leaves an existing output file as it was.\n.SH COMMANDS\n";
  for (const Usage& usage : commands) {
    page += ".SS " + usage.command + "\n" + roff(usage.help) + ".\n";
    for (const Flag& flag : usage.flags) {
      page += ".TP\n\\fB" + roff(replaced(flag.names, ',', ", ")) + "\\fR " + flag.value + "\n" +
              roff(flag.help) + "\n";
    }
  }
  page += ".SH PASSES\n";
  for (const passes::Pass* pass : passes::all_passes())
    page += ".TP\n.B " + roff(pass->name) + "\n" + roff(pass->help) + "\n";
  return page +
         ".SH ENVIRONMENT\n.TP\n.B NO_COLOR\nIf set, messages have no colour.\n"
         ".SH EXIT STATUS\n0 for success, 1 for bad input or a file that cannot be read or written, 2 for a "
         "wrong call.\n";
}

std::string completion_script(const std::vector<Usage>& commands) {
  std::string names, cases, pass_names;
  for (const passes::Pass* pass : passes::all_passes()) pass_names.append(pass->name).append(" ");
  for (const Usage& usage : commands) {
    names += usage.command + " ";
    std::string flags = "--help";
    for (const Flag& flag : usage.flags) {
      flags += " " + replaced(flag.names, ',', " ");
      const std::string values = flag.value == "A,B" ? pass_names : replaced(flag.value, '|', " ");
      if (values != flag.value)
        cases += "    " + usage.command + ":" + flag.names + ") words='" + values + "' ;;\n";
    }
    cases += "    " + usage.command + ":*) [[ $word == -* ]] && words='" + flags + "' ;;\n";
  }
  return "_reloop() {\n  local word=${COMP_WORDS[COMP_CWORD]} words=\n"
         "  case ${COMP_WORDS[1]}:${COMP_WORDS[COMP_CWORD-1]} in\n" +
         cases +
         "  esac\n"
         "  [[ $COMP_CWORD == 1 ]] && words='" +
         names +
         "--help --version'\n"
         "  COMPREPLY=($(compgen -W \"$words\" -- \"$word\"))\n}\ncomplete -o default -F _reloop reloop\n";
}

}  // namespace reloop::cli
