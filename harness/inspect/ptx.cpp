#include "harness/inspect/ptx.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <limits>
#include <set>

#include "harness/core/text.hpp"

namespace bench::inspect {
namespace {

using Words = std::vector<std::string_view>;

/// File number, line and column, as `.loc` gives them.
using Position = std::array<int, 3>;

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

Words pieces_of(std::string_view text, std::string_view separators) {
  Words pieces;
  for (std::size_t start = 0; (start = text.find_first_not_of(separators, start)) < text.size();) {
    pieces.push_back(text.substr(start, text.find_first_of(separators, start) - start));
    start += pieces.back().size();
  }
  return pieces;
}

Words words_of(std::string_view text) { return pieces_of(text, " \t\n,;()[]"); }

int number_at(const Words& words, std::size_t index) {
  const std::int64_t number = index < words.size() ? parse_integer(words[index]).value_or(0) : 0;
  return static_cast<int>(std::clamp<std::int64_t>(number, 0, std::numeric_limits<int>::max()));
}

bool is_f64_arithmetic(std::string_view opcode) {
  static const std::set<std::string_view> kOperations = {
      "abs", "add", "atom", "cvt", "div", "fma",   "mad", "max",  "min",  "mma",
      "mul", "neg", "rcp",  "red", "set", "rsqrt", "sub", "setp", "sqrt", "wmma"};
  return contains(opcode, ".f64") && kOperations.contains(opcode.substr(0, opcode.find('.')));
}

/// The name in a declaration or a call, which follows the return value if there is one.
std::string_view name_after(std::string_view text) {
  text = trim(text);
  if (text.starts_with('(')) text.remove_prefix(text.find(')') + 1);
  const std::size_t start = std::min(text.find_first_not_of(" \t\n,"), text.size());
  return text.substr(start, text.find_first_of(" \t\n,;(", start) - start);
}

/// Turns `.loc` directives into lines of the user's own source.
class Locator {
 public:
  /// The table of files follows the code that uses it.
  explicit Locator(const Words& lines) {
    for (const std::string_view line : lines) {
      if (!trim(line).starts_with(".file")) continue;
      const Words quoted = pieces_of(line, "\"");
      if (quoted.size() > 1) files_[number_at(words_of(line), 1)] = quoted[1];
    }
  }

  void move_to(const Words& directive) {
    const auto position_at = [&](std::size_t first) {
      return Position{number_at(directive, first), number_at(directive, first + 1),
                      number_at(directive, first + 2)};
    };
    const Position position = position_at(1);
    const std::size_t inlined = std::ranges::find(directive, "inlined_at") - directive.begin();
    current_ = position;
    if (inlined < directive.size() && is_system_file(position[0])) {
      // The caller's own directive came earlier.
      const auto caller = shown_as_.find(position_at(inlined + 1));
      current_ = caller != shown_as_.end() ? caller->second : position_at(inlined + 1);
    }
    shown_as_[position] = current_;
  }

  SourceLine current() const {
    const auto file = files_.find(current_[0]);
    if (file == files_.end()) return {};
    return {std::filesystem::path(file->second).lexically_normal(), current_[1]};
  }

 private:
  bool is_system_file(int number) const {
    const auto file = files_.find(number);
    // nvcc finds its headers from its own folder.
    return file == files_.end() || file->second.starts_with("/usr/include/") ||
           contains(file->second, "/bin/../") || contains(file->second, "/include/c++/") ||
           file->second.starts_with("/usr/local/cuda");
  }

  std::map<int, std::string_view> files_;
  std::map<Position, Position> shown_as_;
  Position current_{};
};

struct Function {
  bool is_kernel = false;
  /// Without its callees.
  PtxKernel own;
  std::set<std::string_view> callees;

  /// `rest` runs from the opcode to the end of the PTX, since a call takes several lines.
  void add_instruction(std::string_view rest, const Locator& locator) {
    const std::string_view opcode = rest.substr(0, rest.find_first_of(" \t\n;"));
    if (is_f64_arithmetic(opcode)) {
      ++own.f64_arithmetic[locator.current()];
    } else if (opcode.starts_with("ld.local") || opcode.starts_with("st.local")) {
      ++own.local_accesses[locator.current()];
    } else if (opcode == "call" || opcode.starts_with("call.")) {
      const std::string_view callee = name_after(rest.substr(opcode.size()));
      if (callee == "malloc") ++own.allocations[locator.current()];
      callees.insert(callee);
    }
  }
};

using Functions = std::map<std::string_view, Function>;

/// Without the guard that may come first, as in "@%p1 bra $L1;".
std::string_view unguarded(std::string_view line) {
  if (!line.starts_with('@')) return line;
  return trim(line.substr(std::min(line.find_first_of(" \t"), line.size())));
}

Functions read_functions(std::string_view ptx) {
  const Words lines = pieces_of(ptx, "\n");
  const auto rest_from = [&](std::string_view part) {
    return ptx.substr(part.data() - ptx.data());
  };
  Locator locator(lines);
  Functions functions;
  Function* function = &functions[""];
  for (const std::string_view untrimmed : lines) {
    const std::string_view line = unguarded(trim(untrimmed));
    if (line.empty()) continue;
    if (!line.starts_with('.')) {
      function->add_instruction(rest_from(line), locator);
      continue;
    }
    const Words words = words_of(line);
    if (words[0] == ".loc") locator.move_to(words);
    if (words[0] == ".local") function->own.local_bytes += number_at(words, words.size() - 1);
    for (const std::string_view word : words) {
      if (word != ".entry" && word != ".func") continue;
      function = &functions[name_after(rest_from(word).substr(word.size()))];
      function->is_kernel = word == ".entry";
    }
  }
  return functions;
}

void add_with_callees(PtxKernel& kernel, std::string_view name, const Functions& functions,
                      std::set<std::string_view>& seen) {
  const auto found = functions.find(name);
  if (found == functions.end() || !seen.insert(name).second) return;
  const PtxKernel& own = found->second.own;
  for (const auto member :
       {&PtxKernel::f64_arithmetic, &PtxKernel::allocations, &PtxKernel::local_accesses}) {
    for (const auto& [line, count] : own.*member) (kernel.*member)[line] += count;
  }
  kernel.local_bytes += own.local_bytes;
  for (const std::string_view callee : found->second.callees) {
    add_with_callees(kernel, callee, functions, seen);
  }
}

}  // namespace

std::vector<PtxKernel> read_ptx(std::string_view ptx) {
  const Functions functions = read_functions(ptx);
  std::vector<PtxKernel> kernels;
  for (const auto& [name, function] : functions) {
    if (!function.is_kernel) continue;
    std::set<std::string_view> seen;
    add_with_callees(kernels.emplace_back(PtxKernel{.symbol = std::string(name)}), name, functions,
                     seen);
  }
  return kernels;
}

}  // namespace bench::inspect
