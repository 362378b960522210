#include "harness/worker/serve.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>
#include <new>
#include <nlohmann/json.hpp>

#include "harness/core/error.hpp"
#include "harness/core/registry.hpp"
#include "harness/worker/channel.hpp"
#include "harness/worker/protocol.hpp"
#include "kernels/out_of_memory.hpp"

namespace bench {
namespace {

using protocol::Json;
using Access = SharedMemory::Access;

/// Well under the two seconds that display drivers usually allow.
constexpr double kLaunchLimitUnderWatchdogMs = 200;

Named<RequestHandler::Answer>& extra_requests() {
  static Named<RequestHandler::Answer> answers;
  return answers;
}

Json reply_or_error(const std::function<Json()>& step) {
  const auto error = [](const char* kind, const char* message) {
    return Json{{"error", kind}, {"message", message}};
  };
  try {
    return step();
  } catch (const Unavailable& cause) {
    return error("unavailable", cause.what());
  } catch (const Unsupported& cause) {
    return error("unsupported", cause.what());
  } catch (const UsageError& cause) {
    return error("usage", cause.what());
  } catch (const OutOfMemory& cause) {
    return error("unsupported", cause.what());
  } catch (const std::bad_alloc&) {
    return error("unsupported", "needs more host memory than it could get");
  } catch (const std::exception& cause) {
    return error("crashed", cause.what());
  }
}

ClockMode clock_mode_in(const Json& request) {
  if (request.at("hold") == "stream") return ClockMode::held;
  return request.value("drain", false) ? ClockMode::drained : ClockMode::plain;
}

class Server {
 public:
  Json greet(const std::function<Implementation()>& load) {
    implementation_ = load();
    return {{"workload", implementation_.workload},
            {"device", implementation_.device},
            {"build", protocol::encode(implementation_.build)},
            {"audits", true}};
  }

  Json answer(const Json& request) {
    const auto verb = request.at("do").get<std::string>();
    if (verb == "set_up") return set_up(request);
    if (verb == "release") {
      session_.reset();
      return Json::object();
    }
    if (!session_) throw std::logic_error("'" + verb + "' came before 'set_up'");
    if (verb == "call") return call(request);
    if (verb == "audit") return protocol::encode(session_->audit(clock_mode_in(request)));
    if (verb == "fingerprint") return {{"fingerprint", session_->fingerprint()}};
    if (verb == "upload") {
      return {
          {"seconds", session_->upload(protocol::map_arrays(request.at("arrays"), Access::read))}};
    }
    if (verb == "download") {
      const Arrays outputs = protocol::map_arrays(request.at("arrays"), Access::write);
      return {{"seconds", session_->download(outputs)}};
    }
    if (verb == "find_damage") return {{"damage", session_->find_damage()}};
    if (verb == "trace") return {{"arrays", protocol::encode(session_->trace())}};
    if (const auto* extra = extra_requests().find(verb)) return (*extra)(*session_, request);
    throw Unsupported("this worker does not know the request '" + verb + "'");
  }

 private:
  Json set_up(const Json& request) {
    session_.reset();
    if (!device_) device_ = registry().device(implementation_.device).open(request.at("device"));
    Problem problem = protocol::decode_problem(request.at("problem"));
    problem.max_launch_ms =
        request.value("max_launch_ms", device_->has_watchdog() ? kLaunchLimitUnderWatchdogMs : 0);
    const SessionOptions options{
        .fence = request.at("fenced") ? fence_named(request.value("fence", "")) : Fence::none,
        .cache = cache_named(request.value("cache", name_of(usual_cache(implementation_.device)))),
        .count_memory = request.value("count_memory", false)};
    session_.emplace(implementation_, *device_, std::move(problem), options);
    return {{"seconds", session_->setup_seconds()}};
  }

  Json call(const Json& request) {
    Json reply = protocol::encode(session_->call(clock_mode_in(request)));
    if (const auto seconds = session_->busiest_seconds()) reply["busiest_seconds"] = *seconds;
    if (request.value("fingerprint", false)) reply["fingerprint"] = session_->fingerprint();
    if (const std::string path = session_->path(); !path.empty()) reply["path"] = path;
    return reply;
  }

  Implementation implementation_;
  std::unique_ptr<Device> device_;
  std::optional<Session> session_;
};

}  // namespace

RequestHandler::RequestHandler(const std::string& name, Answer answer) {
  extra_requests().set(name, std::move(answer));
}

int serve(const std::function<Implementation()>& load) {
  if (fcntl(protocol::kSocket, F_SETFD, FD_CLOEXEC) != 0) {
    throw UsageError("a worker is started by bench itself; use `bench run`");
  }
  // A crash is an ordinary outcome here, and its core would hold every array.
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);

  Channel channel(protocol::kSocket);
  const auto send = [&channel, worker = getpid()](const Json& reply) {
    // A child that the implementation forked has come back here too, and must not answer.
    if (getpid() != worker) _exit(0);
    // The driver may kill us at any time after this, and the user wants what the kernel printed.
    std::fflush(stdout);
    channel.send(reply);
  };
  Server server;
  Json greeting = reply_or_error([&] { return server.greet(load); });
  greeting["protocol"] = protocol::kVersion;
  send(greeting);
  if (greeting.contains("error")) return 1;

  while (const std::optional<Json> request = channel.receive()) {
    send(reply_or_error([&] { return server.answer(*request); }));
  }
  return 0;
}

}  // namespace bench
