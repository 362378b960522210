#include "harness/core/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <functional>
#include <limits>
#include <thread>
#include <utility>

#include "harness/core/error.hpp"
#include "harness/core/log.hpp"
#include "harness/core/stopwatch.hpp"
#include "harness/core/text.hpp"

namespace bench {
namespace {

constexpr int kSignalBase = 128;

/// The groups that an interrupt must end. A signal handler reads it, hence no container.
std::array<std::atomic<pid_t>, 256> live_groups;

void replace_group(pid_t old_id, pid_t new_id) {
  for (std::atomic<pid_t>& slot : live_groups) {
    if (pid_t expected = old_id; slot.compare_exchange_strong(expected, new_id)) return;
  }
}

/// The group whose Wiring has `tidies_up`, and the path of the ScratchFolder.
std::atomic<pid_t> tidy_group;
std::atomic<const char*> scratch_path;

void let_tidy_up(pid_t group) {
  constexpr int kStepMs = 10;
  constexpr int kPatienceMs = 2000;
  kill(-group, SIGTERM);
  for (int waited = 0; waited < kPatienceMs && kill(-group, 0) == 0; waited += kStepMs) {
    poll(nullptr, 0, kStepMs);
    waitpid(group, nullptr, WNOHANG);
  }
}

/// By a program, since a signal handler cannot walk a folder. Some builds leave read-only ones.
void remove_scratch_folder() {
  const char* const path = scratch_path;
  if (path == nullptr) return;
  const char* const script = R"(rm -rf "$0" 2>/dev/null || { chmod -R u+rwx "$0"; rm -rf "$0"; })";
  std::array<const char*, 5> words{"sh", "-c", script, path, nullptr};
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);  // Out of a second Ctrl-C's reach.
  // Unlike fork, this takes no lock that the interrupted code may hold.
  if (pid_t id = 0; posix_spawn(&id, "/bin/sh", nullptr, &attributes,
                                const_cast<char**>(words.data()), environ) == 0) {
    TEMP_FAILURE_RETRY(waitpid(id, nullptr, 0));
  }
}

void end_children_and_self(int number) {
  if (const pid_t id = tidy_group; id != 0) let_tidy_up(id);
  for (const std::atomic<pid_t>& slot : live_groups) {
    if (const pid_t id = slot; id != 0) kill(-id, SIGKILL);
  }
  remove_scratch_folder();
  std::signal(number, SIG_DFL);
  raise(number);
}

void watch_for_interrupts() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE}) {
    // What nohup ignores stays ignored.
    if (std::signal(number, end_children_and_self) == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

class Pipe {
 public:
  Pipe() {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0) throw_errno("making a pipe");
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    for (const int end : ends_) close(end);
  }

  int write_end() const { return ends_[1]; }

  /// All that others write, until the last of them closes it. `meanwhile` is called now and then.
  std::string drain(const std::function<void()>& meanwhile = [] {}) {
    constexpr int kPatienceMs = 200;
    close(std::exchange(ends_[1], -1));
    std::string text;
    std::array<char, 4096> block{};
    for (pollfd input{.fd = ends_[0], .events = POLLIN};; meanwhile()) {
      if (poll(&input, 1, kPatienceMs) <= 0) continue;
      const ssize_t count = TEMP_FAILURE_RETRY(read(ends_[0], block.data(), block.size()));
      if (count <= 0) return text;
      text.append(block.data(), count);
    }
  }

 private:
  std::array<int, 2> ends_{};
};

std::vector<std::string> environment_with(const Named<std::string>& added) {
  std::vector<std::string> lines;
  for (const auto& [name, value] : added) lines.emplace_back(name).append("=").append(value);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view line = *entry;
    if (!added.contains(line.substr(0, line.find('=')))) lines.emplace_back(line);
  }
  return lines;
}

std::vector<char*> c_strings(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

/// Between fork and exec, where the parent's other threads may hold any lock: system calls only.
[[noreturn]] void become(char** arguments, char** environment, const Process::Wiring& wiring,
                         pid_t parent, int report) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  // Outside the terminal's own group, printing to it could stop the process.
  std::signal(SIGTTOU, SIG_IGN);
  constexpr int kClearOfTargets = 10;
  report = fcntl(report, F_DUPFD_CLOEXEC, kClearOfTargets);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(wiring.output, STDOUT_FILENO);
  dup2(wiring.errors, STDERR_FILENO);
  if (wiring.third) dup2(fcntl(*wiring.third, F_DUPFD_CLOEXEC, kClearOfTargets), 3);
  execvpe(arguments[0], arguments, environment);
  const auto cause = static_cast<unsigned char>(errno);
  _exit(write(report, &cause, 1) == 1 ? 127 : 126);
}

}  // namespace

Process::Process(const std::vector<std::string>& command, const Wiring& wiring) {
  watch_for_interrupts();
  const std::vector<std::string> lines = environment_with(wiring.environment);
  std::vector<char*> arguments = c_strings(command);
  std::vector<char*> environment = c_strings(lines);
  Pipe report;
  const pid_t parent = getpid();
  id_ = fork();
  if (id_ < 0) throw_errno("starting " + command.front());
  if (id_ == 0) become(arguments.data(), environment.data(), wiring, parent, report.write_end());
  if (const std::string cause = report.drain(); !cause.empty()) {
    waitpid(id_, nullptr, 0);
    throw Unavailable("cannot start '" + command.front() + "': " + std::strerror(cause.front()));
  }
  replace_group(0, id_);
  if (wiring.tidies_up) tidy_group = id_;
  log_line("process " + std::to_string(id_) + " is " + shell_line(command));
}

Process::~Process() {
  signal(SIGKILL);
  replace_group(id_, 0);
  if (tidy_group == id_) tidy_group = 0;
  TEMP_FAILURE_RETRY(waitpid(id_, nullptr, 0));
}

void Process::signal(int number) const { kill(-id_, number); }

std::optional<int> Process::wait(double limit_s) {
  const Stopwatch waited;
  // Left unreaped, so that its group's number cannot go to a stranger before the destructor.
  for (siginfo_t end{}; waitid(P_PID, id_, &end, WEXITED | WNOHANG | WNOWAIT) == 0;) {
    if (end.si_pid != 0) return end.si_status + (end.si_code == CLD_EXITED ? 0 : kSignalBase);
    if (waited.seconds() >= limit_s) break;
    std::this_thread::sleep_for(std::chrono::microseconds(500));
  }
  return std::nullopt;
}

ScratchFolder::ScratchFolder() {
  std::error_code unusable;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(unusable);
  if (unusable) throw UsageError("cannot use $TMPDIR: " + unusable.message());
  path_ = canonical(folder) / "bench-XXXXXX";
  watch_for_interrupts();
  if (mkdtemp(path_.data()) == nullptr) throw_errno("making the folder " + path_);
  scratch_path = path_.c_str();
}

ScratchFolder::~ScratchFolder() {
  remove_scratch_folder();
  scratch_path = nullptr;
}

std::string exit_text(int exit_code) {
  const int number = exit_code - kSignalBase;
  if (number <= 0 || number >= NSIG) return "exited with code " + std::to_string(exit_code);
  return "was killed by signal " + std::to_string(number) + " (" + strsignal(number) + ")";
}

ProgramOutput run_program(const std::vector<std::string>& command, std::optional<double> limit_s) {
  Pipe pipe;
  Process process(command, {.output = pipe.write_end(), .errors = pipe.write_end()});
  const LoggedStep step("process " + std::to_string(process.id()));
  const Stopwatch watch;
  std::string text = pipe.drain([&] {
    if (limit_s && watch.seconds() > *limit_s) process.signal(SIGKILL);
  });
  return {process.wait(std::numeric_limits<double>::infinity()).value_or(1), std::move(text)};
}

}  // namespace bench
