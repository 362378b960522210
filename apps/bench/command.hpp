#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace bench {

/// Where several apply, the lowest but `ok` is given.
enum class Exit { ok = 0, failure = 1, usage = 2, could_not_run = 3, inconclusive = 4 };

constexpr Exit worse(Exit a, Exit b) { return a == Exit::ok || (b != Exit::ok && b < a) ? b : a; }

struct Option {
  /// "--db", "-o,--output", or "WORKLOAD" for a positional argument.
  std::string name;
  /// "FILE". Empty for a flag.
  std::string placeholder;
  std::string help;
  /// Called for each occurrence. Throws UsageError.
  std::function<void(const std::string&)> take;
  bool repeatable = false;
  bool required = false;
};

/// What a command accepts. Each function returns the new option, for setting `required`.
class Options {
 public:
  Option& add(Option option) { return all_.emplace_back(std::move(option)); }
  Option& flag(std::string name, bool& target, std::string help);
  Option& text(std::string name, std::string placeholder, std::string& target, std::string help);
  Option& text(std::string name, std::string placeholder, std::optional<std::string>& target,
               std::string help);
  Option& texts(std::string name, std::string placeholder, std::vector<std::string>& target,
                std::string help);
  /// A whole number from `least`.
  Option& count(std::string name, std::int64_t least, std::int64_t& target, std::string help);

  /// `--json` and `--db`, which mean the same everywhere.
  void json(bool& target);
  void database(std::string& target);

  const std::vector<Option>& all() const { return all_; }

 private:
  std::vector<Option> all_;
};

/// One `bench COMMAND`. Its members hold its options. It throws UsageError for exit 2, and
/// Unavailable or Unsupported for exit 3; `main` prints them.
class Command {
 public:
  virtual ~Command() = default;
  virtual void declare(Options& options) = 0;
  virtual Exit run() = 0;
};

struct CommandInfo {
  std::string name;
  /// One line. Empty hides the command from `--help`.
  std::string summary;
  /// Whole command lines, each perhaps with a "# comment".
  std::vector<std::string> examples;
  std::function<std::unique_ptr<Command>()> make;
};

std::vector<CommandInfo>& commands();

/// A command's file holds one of these at namespace scope.
template <class Derived>
struct CommandRegistration {
  CommandRegistration(std::string name, std::string summary, std::vector<std::string> examples) {
    commands().push_back({std::move(name), std::move(summary), std::move(examples),
                          [] { return std::make_unique<Derived>(); }});
  }
};

/// The words that started this process, with "bench" first.
std::vector<std::string>& command_line();

}  // namespace bench
