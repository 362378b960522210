// The only file that knows CLI11, which takes ten seconds to compile.

#include "apps/bench/parse.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>

#include "harness/core/error.hpp"
#include "harness/core/log.hpp"
#include "harness/core/text.hpp"
#include "harness/measure/machine.hpp"

namespace bench {
namespace {

constexpr const char* kAbout = "Checks, times and compares CPU and GPU kernels.";
constexpr const char* kFirstSteps = R"(Examples:
  bench run                          # every workload, small
  bench run knn --impl cuda --preset M
  bench new plugin knn --lang cpp    # start a kernel of your own
`bench COMMAND --help` gives a command's options and examples.)";

void declare(CLI::App& app, const Option& option) {
  const auto take_each = [&option](const CLI::results_t& words) {
    for (const std::string& word : words) option.take(word);
    return true;
  };
  if (option.placeholder.empty()) {
    app.add_flag_callback(option.name, [&option] { option.take(""); }, option.help);
    return;
  }
  CLI::Option* const added = app.add_option(option.name, take_each, option.help);
  const bool is_positional = !option.name.starts_with('-');
  added->required(option.required)->option_text(is_positional ? " " : option.placeholder);
  if (option.repeatable) {
    added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    if (is_positional) added->expected(option.required ? 1 : 0, -1)->allow_extra_args();
  } else if (!is_positional) {
    added->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  }
}

UsageError unexpected(const std::vector<std::string>& words, const Options& options) {
  const auto is_option = [](const std::string& word) { return word.starts_with('-'); };
  const auto found = std::ranges::find_if(words, is_option);
  if (found == words.end()) return UsageError("unexpected argument '" + words.front() + "'");
  std::vector<std::string> known;
  for (const Option& option : options.all()) {
    if (is_option(option.name)) known.push_back(split(option.name, ',').back());
  }
  return unknown_name("option", split(*found, '=').front(), known);
}

}  // namespace

std::unique_ptr<Command> parse_command_line(int argc, char** argv) {
  std::ranges::sort(commands(), {}, &CommandInfo::name);
  CLI::App app(kAbout, "bench");
  app.set_version_flag("--version", "bench " + build_facts().at("version"));
  app.get_formatter()->column_width(28);

  const std::string asked = argc > 1 ? argv[1] : "";
  std::unique_ptr<Command> command;
  Options options;
  CLI::App* chosen = nullptr;
  std::vector<std::string> listed;
  // Not CLI11's footer, which newer versions reflow as a paragraph.
  std::string examples = kFirstSteps;
  for (const CommandInfo& info : commands()) {
    CLI::App* const entry = app.add_subcommand(info.name, info.summary);
    entry->group(info.summary.empty() ? "" : "Commands");
    if (!info.summary.empty()) listed.push_back(info.name);
    if (info.name != asked) continue;
    chosen = entry->allow_extras();
    examples = "Examples:\n  " + join(info.examples, "\n  ");
    command = info.make();
    command->declare(options);
    for (const Option& option : options.all()) declare(*entry, option);
    entry->add_flag_function(
        "-v,--verbose",
        [](std::int64_t count) {
          set_verbosity(count > 1 ? Verbosity::protocol : Verbosity::steps);
        },
        "Log commands, workers and each step's time. -vv adds the protocol");
  }
  if (argc == 1) throw UsageError("give a command\n\n" + app.help() + examples);
  if (!command && !asked.starts_with('-')) throw unknown_name("command", asked, listed);

  // One command only: a later word that is also a command's name is an argument.
  app.require_subcommand(0, 1);
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    std::cout << trim(app.help()) << "\n\n" << examples << '\n';
    return nullptr;
  } catch (const CLI::Success& request) {
    app.exit(request);
    return nullptr;
  } catch (const CLI::ParseError& cause) {
    throw UsageError(cause.what() + std::string("; see --help"));
  }
  if (!command) throw UsageError("the command comes first; see --help");
  if (const auto extra = chosen->remaining(); chosen->remaining_size() > 0) {
    throw unexpected(extra, options);
  }
  return command;
}

}  // namespace bench
