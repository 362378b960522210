#include "harness/measure/worker.hpp"

#include <fmt/core.h>
#include <sys/socket.h>

#include <array>
#include <csignal>
#include <nlohmann/json.hpp>
#include <utility>

#include "harness/core/error.hpp"
#include "harness/core/host.hpp"
#include "harness/core/log.hpp"
#include "harness/core/process.hpp"
#include "harness/core/stopwatch.hpp"
#include "harness/core/text.hpp"
#include "harness/measure/placement.hpp"
#include "harness/worker/channel.hpp"
#include "harness/worker/protocol.hpp"

namespace bench {
namespace {

using protocol::Json;

/// On top of the timeout, for what is not the implementation's call: imports, opening a device.
constexpr double kStartAllowanceS = 30;
/// Slower than any machine that works, so that our own fills and copies never time a result out.
constexpr double kSlowestBytesPerS = 100e6;

std::array<int, 2> socket_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_errno("making a socket for a worker");
  }
  return ends;
}

/// Libraries size their thread pools when they load, so the count must be in the environment.
Named<std::string> thread_limits(int threads) {
  Named<std::string> environment;
  for (const char* name :
       {"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"}) {
    environment.set(name, std::to_string(threads));
  }
  return environment;
}

void throw_if_error(const Json& reply, bool is_greeting) {
  if (!reply.contains("error")) return;
  const std::string message = reply.value("message", "");
  if (reply["error"] == "unavailable") throw Unavailable(message);
  if (reply["error"] == "unsupported") throw Unsupported(message);
  if (reply["error"] == "usage" && is_greeting) throw UsageError(message);
  throw Failure(Status::crashed, message);
}

Json call_request(const char* verb, ClockMode mode) {
  Json request{{"do", verb}, {"hold", mode == ClockMode::held ? "stream" : "nothing"}};
  if (mode == ClockMode::drained) request["drain"] = true;
  return request;
}

void log_message(pid_t worker, const char* direction, const Json& message) {
  if (!is_logged(Verbosity::protocol)) return;
  const std::string text = message.dump(-1, ' ', false, Json::error_handler_t::replace);
  log_line(fmt::format("{} {}: {}", direction, worker, text), Verbosity::protocol);
}

}  // namespace

struct Worker::Link {
  Link(const std::vector<std::string>& command, int threads, std::array<int, 2> ends)
      : channel(ends[0]),
        far_end(std::in_place, ends[1]),
        process(command, {.third = ends[1], .environment = thread_limits(threads)}) {
    far_end.reset();
  }

  Channel channel;
  std::optional<Channel> far_end;
  Process process;
  bool paused = false;
};

Worker::Worker(const std::vector<std::string>& command, const Settings& settings,
               const std::vector<std::string>& launcher)
    : fenced_(launcher.empty()), timeout_s_(settings.timeout_s) {
  const LoggedStep step("starting a worker");
  std::vector<std::string> words = launcher;
  words.insert(words.end(), command.begin(), command.end());
  link_ = std::make_unique<Link>(words, settings.threads, socket_pair());

  const Json hello = await("while starting", timeout_s_ + kStartAllowanceS);
  if (const int version = hello.value("protocol", 0); version != protocol::kVersion) {
    throw UsageError(fmt::format("{} speaks worker protocol {}, and this bench speaks {}",
                                 command.front(), version, protocol::kVersion));
  }
  throw_if_error(hello, true);
  greeting_ = {hello.at("workload"), hello.at("device"), protocol::decode_facts(hello.at("build")),
               hello.value("audits", false)};
}

Worker::~Worker() = default;

double Worker::set_up(const Problem& problem, const Settings& settings,
                      const SetUpOptions& options) {
  path_.clear();
  if (greeting_.device == "cpu" && !is_confined_) confine(quiet_cpus(settings.threads));
  timeout_s_ = settings.timeout_s;
  array_allowance_s_ =
      (total_bytes(problem.inputs) + total_bytes(problem.outputs)) / kSlowestBytesPerS;
  copy_limit_s_ = timeout_s_ + kStartAllowanceS + array_allowance_s_;
  Json request{{"do", "set_up"},
               {"problem", protocol::encode(problem)},
               {"device", settings.device},
               {"fenced", fenced_}};
  if (settings.max_launch_ms) request["max_launch_ms"] = *settings.max_launch_ms;
  if (options.fence != Fence::bytes) request["fence"] = name_of(options.fence);
  if (options.count_memory) request["count_memory"] = true;
  if (const auto cache = settings.unusual_cache(greeting_.device)) {
    if (!greeting_.audits) throw Unavailable("it is from a bench that has no --cache");
    request["cache"] = name_of(*cache);
  }
  return ask(request, "in set-up", copy_limit_s_).at("seconds");
}

double Worker::upload(const Arrays& inputs) {
  const Json request{{"do", "upload"}, {"arrays", protocol::encode(inputs)}};
  return ask(request, "while taking the inputs", copy_limit_s_).at("seconds");
}

double Worker::download(const Arrays& outputs) {
  const Json request{{"do", "download"}, {"arrays", protocol::encode(outputs)}};
  return ask(request, "while giving the outputs", copy_limit_s_).at("seconds");
}

CallReport Worker::call(ClockMode mode, bool with_fingerprint) {
  Json request = call_request("call", mode);
  if (with_fingerprint) request["fingerprint"] = true;
  const Json reply = ask(request);
  CallReport timing{protocol::decode_timing(reply)};
  if (reply.contains("fingerprint")) timing.fingerprint = reply["fingerprint"].get<std::uint64_t>();
  path_ = reply.value("path", "");
  if (reply.contains("busiest_seconds"))
    timing.busiest_seconds = reply["busiest_seconds"].get<double>();
  if (timing.seconds > timeout_s_) {
    throw Failure(Status::timeout,
                  fmt::format("a call took {}, and --timeout allows {}",
                              seconds_text(timing.seconds), seconds_text(timeout_s_)));
  }
  return timing;
}

Audit Worker::audit(ClockMode mode) {
  if (greeting_.audits) {
    return protocol::decode_audit(ask(call_request("audit", mode), "in a call", copy_limit_s_));
  }
  call(mode);
  return {};
}

std::optional<std::uint64_t> Worker::fingerprint() {
  if (!greeting_.audits) return std::nullopt;
  return ask({{"do", "fingerprint"}}, "after a call", copy_limit_s_)
      .at("fingerprint")
      .get<std::uint64_t>();
}

Arrays Worker::trace() {
  const Json reply = ask({{"do", "trace"}}, "in a call", copy_limit_s_);
  return protocol::map_arrays(reply.at("arrays"), SharedMemory::Access::read);
}

void Worker::require_no_damage() {
  const std::string damage =
      ask({{"do", "find_damage"}}, "after a call", copy_limit_s_).at("damage");
  if (!damage.empty()) throw Failure(Status::wrong, damage);
}

void Worker::release() { ask({{"do", "release"}}, "while cleaning up", copy_limit_s_); }

Json Worker::ask(const Json& request) {
  // A lapsing hold and a busy machine must not count against the call.
  constexpr double kSlackS = 0.5;
  return ask(request, "in a call", timeout_s_ + array_allowance_s_ + kSlackS);
}

pid_t Worker::process_id() const { return link_->process.id(); }

void Worker::confine(const std::vector<int>& cpus) {
  confine_threads(process_id(), cpus);
  is_confined_ = true;
}

void Worker::pause() {
  link_->process.signal(SIGSTOP);
  link_->paused = true;
}

int Worker::finish() {
  link_->process.signal(SIGCONT);
  link_->channel.hang_up();
  return link_->process.wait(kStartAllowanceS).value_or(1);
}

Json Worker::ask(const Json& request, const std::string& step, double limit_s) {
  if (std::exchange(link_->paused, false)) link_->process.signal(SIGCONT);
  log_message(process_id(), "to", request);
  link_->channel.send(request);
  Json reply = await(step, limit_s);
  throw_if_error(reply, false);
  return reply;
}

Json Worker::await(const std::string& step, double limit_s) {
  const Stopwatch waited;
  std::optional<Json> reply;
  try {
    // A child of a dead worker may keep the socket open, so the process is watched too.
    reply = link_->channel.receive(
        [&] { return waited.seconds() < limit_s && !link_->process.wait(0); });
  } catch (const Json::parse_error&) {
    throw Failure(Status::crashed, "wrote to its worker's socket, descriptor 3, " + step);
  }
  if (reply) {
    log_message(process_id(), "from", *reply);
    return *std::move(reply);
  }
  if (const std::optional<int> exit_code = link_->process.wait(limit_s - waited.seconds())) {
    throw Failure(Status::crashed, exit_text(*exit_code) + " " + step);
  }
  link_->process.signal(SIGKILL);
  throw Failure(Status::timeout,
                fmt::format("was stopped {} after {}; --timeout allows {}", step,
                            seconds_text(waited.seconds()), seconds_text(timeout_s_)));
}

std::vector<std::string> worker_command_of(const Implementation& implementation) {
  if (!implementation.worker_command.empty()) return implementation.worker_command;
  return {own_executable(), "worker", implementation.workload, implementation.name};
}

Greeting greet(const std::vector<std::string>& command, const Settings& settings) {
  return Worker(command, settings).greeting();
}

}  // namespace bench
