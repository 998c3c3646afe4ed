#include "cli/arguments.h"

#include <CLI/CLI.hpp>

#include "cli/usage.h"

namespace reloop::cli {
namespace {

class Parser {
 public:
  Parser() {
    app_.set_version_flag("--version", "reloop " RELOOP_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer("Start with: reloop compile IN -o OUT. 'reloop COMMAND --help' lists a command's options.");
    for (const service::Command& command : service::all_commands()) add_service_command(command);

    CLI::App& serve = add_command("serve", "Answer one JSON request per line of standard input");
    note(serve.add_option("--max-request-bytes", arguments_.max_request_bytes,
                          "limit on a request's length; 250000000"),
         "N");
    for (const service::Option& option : service::all_options()) {
      if (option.name == "jobs" || option.name.starts_with("max-")) add_option(serve, option);
    }
    add_command("man", "Print the manual page").callback([this] { arguments_.text = manual_page(usage_); });
    add_command("completion", "Print the completion script for bash").callback([this] {
      arguments_.text = completion_script(usage_);
    });
  }

  Arguments parse(int count, const char* const* words) {
    try {
      app_.parse(count, words);
    } catch (const CLI::CallForVersion& version) {
      return {.text = std::string(version.what()) + "\n"};
    } catch (const CLI::CallForHelp&) {
      return {.text = app_.help()};
    } catch (const CLI::ExtrasError&) {
      fail_extra(app_.remaining(true).front());
    } catch (const CLI::ParseError& error) {
      fail(error.what());
    }
    if (app_.get_subcommands().empty()) fail("a command is needed, such as compile or structure");
    return std::move(arguments_);
  }

 private:
  CLI::App& add_command(std::string_view name, std::string_view help) {
    usage_.push_back({std::string(name), std::string(help)});
    return *app_.add_subcommand(std::string(name), std::string(help));
  }

  void note(CLI::Option* option, std::string_view value) {
    option->type_name(std::string(value))->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    usage_.back().flags.push_back(
        {option->get_name(false, true), std::string(value), option->get_description()});
  }

  void add_option(CLI::App& command, const service::Option& option) {
    const std::string name = (option.name.size() == 1 ? "-" : "--") + std::string(option.name);
    const auto apply = [this, &option](const std::string& text) { option.apply(arguments_.options, text); };
    const std::string help(option.help);
    const auto raise = [apply] { apply("true"); };
    CLI::Option* const added = option.value.empty()
                                   ? command.add_flag_callback(name, raise, help)
                                   : command.add_option_function<std::string>(name, apply, help);
    added->trigger_on_parse(option.may_repeat);  // for each value, and not only for the last
    note(added, option.value);
  }

  void add_service_command(const service::Command& command) {
    CLI::App& own = add_command(command.name, command.help);
    usage_.back().takes_input = true;
    own.callback([this, &command] { arguments_.command = &command; });
    own.add_option("IN", arguments_.input, "CFG JSON or a .wasm; - is standard input")
        ->required()
        ->type_name("");
    note(own.add_option("-o,--output", arguments_.output, "where to write; standard output by default"),
         "OUT");
    for (const service::Option& option : service::all_options()) {
      if (option.belongs_to(command.name)) add_option(own, option);
    }
    if (command.name == "compile") own.footer(list_of_passes());
  }

  [[noreturn]] void fail_extra(const std::string& word) const {
    const std::vector<CLI::App*> given = app_.get_subcommands();
    std::vector<std::string_view> known;
    for (const Usage& usage : usage_) {
      if (given.empty()) known.push_back(usage.command);
      if (given.empty() || given[0]->get_name() != usage.command) continue;
      for (const Flag& flag : usage.flags)
        known.push_back(std::string_view(flag.names).substr(flag.names.find(',') + 1));
    }
    const char* what = word.starts_with('-') ? "unknown option "
                       : given.empty()       ? "unknown command "
                                             : "unexpected argument ";
    throw Failure(
        Error{.cause = what + quote(word), .suggestion = std::string(formats::nearest(word, known))});
  }

  CLI::App app_{"Turns control-flow graphs into WebAssembly.", "reloop"};
  std::vector<Usage> usage_;
  Arguments arguments_;
};

}  // namespace

Arguments parse_arguments(int count, const char* const* words) { return Parser().parse(count, words); }

}  // namespace reloop::cli
