#include "harness/define/python_hooks.hpp"

#include <map>
#include <nlohmann/json.hpp>

#include "harness/core/host.hpp"
#include "harness/core/registry.hpp"
#include "harness/define/own_workload.hpp"
#include "harness/measure/worker.hpp"
#include "harness/worker/protocol.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;
using protocol::Json;

fs::path python_script(const char* name) { return install_prefix() / "share/bench/python" / name; }

/// The process that runs one file's functions. Each may hold PyTorch and a GPU context, so only the
/// one that was asked last is alive.
class HookProcess {
 public:
  HookProcess(fs::path file, const std::string& python)
      : file_(std::move(file)), command_{python, "-u", python_script("bench_hooks.py"), file_} {}

  /// `doing` names the hook in messages.
  Json ask(const std::string& doing, const Json& request,
           double limit_s = Hooks::kNoTimeoutS) const {
    static std::unique_ptr<Worker> worker;
    static std::vector<std::string> served;
    const std::string subject = file_.string() + ": ";
    Json reply;
    try {
      if (!worker || served != command_) {
        worker.reset();
        const Settings settings{.threads = usable_threads(), .timeout_s = Hooks::kNoTimeoutS};
        worker = std::make_unique<Worker>(command_, settings);
        served = command_;
      }
      worker->limit_calls(limit_s);
      reply = worker->ask(request);
      worker->pause();
    } catch (const Failure& cause) {
      worker.reset();
      throw UsageError(subject + doing + ": its process " + cause.what());
    } catch (const Unavailable& cause) {
      throw Unavailable(subject + cause.what());
    }
    if (reply.contains("refusal")) throw UsageError(subject + reply["refusal"].get<std::string>());
    return reply;
  }

  const fs::path& file() const { return file_; }

 private:
  fs::path file_;
  std::vector<std::string> command_;
};

Json json_of_params(const Params& params) {
  return protocol::encode(Problem{.params = params}).at("params");
}

/// With the types as NumPy names them.
Json json_of_arrays(const Arrays& arrays) {
  Json message = protocol::encode(arrays);
  for (const auto& [name, array] : arrays) {
    message[name]["dtype"] = info_of(array.dtype).numpy_name;
    message[name]["bytes"] = array.bytes();
  }
  return message;
}

/// What trying a workload's functions showed. `traits` is for the Python side, which keeps nothing.
struct Declared {
  Definition definition;
  Json traits;
};

Declared declare(const HookProcess& process, const Params& choices) {
  const Json reply =
      process.ask("loading it", {{"do", "declare"}, {"params", json_of_params(choices)}});
  Definition definition =
      read_definition(JsonNode::parse(reply.at("config").dump(), process.file()));
  if (definition.reference || !definition.distributions.empty() ||
      definition.info.sources.size() > 1) {
    throw definition.source.error(
        "make_inputs and reference take the place of a config's reference, file, uniform and "
        "normal");
  }
  return {std::move(definition), reply.at("traits")};
}

class PythonHooks final : public Hooks {
 public:
  PythonHooks(HookProcess process, Declared usual) : process_(std::move(process)) {
    usual_ = &variants_.emplace(json_of_params({}).dump(), std::move(usual)).first->second;
  }

  const Definition& definition(const Params& params) override { return variant(params).definition; }
  bool states_shapes() const override { return false; }

  Arrays generate(const Request& request, std::uint64_t round) override {
    return arrays_in(ask("make_inputs", request.params, {{"draw", round}}));
  }

  bool can_widen(const Params& params, const std::string& input) override {
    const Json& rigid = variant(params).traits.at("rigid");
    return std::find(rigid.begin(), rigid.end(), input) == rigid.end();
  }

  Arrays answer(const Params& params, const Arrays& inputs, double limit_s) override {
    return arrays_in(ask("reference", params, {{"inputs", json_of_arrays(inputs)}}, limit_s));
  }

  bool has_check() const override { return usual_->traits.at("has_check"); }

  std::string check(const Params& params, const Arrays& inputs, const Arrays& outputs,
                    const Arrays& expected) override {
    const Json arrays{{"inputs", json_of_arrays(inputs)},
                      {"outputs", json_of_arrays(outputs)},
                      {"expected", json_of_arrays(expected)}};
    return ask("check", params, arrays).at("objection");
  }

 private:
  /// A switch, a word or a count that is no size may change which arrays there are.
  const Declared& variant(const Params& params) {
    const Definition& usual = usual_->definition;
    Params choices;
    for (const auto& [name, value] : params) {
      if (name == "seed" || usual.sizes.contains(name) || std::holds_alternative<double>(value)) {
        continue;
      }
      if (value != usual.defaults.at(name)) choices.set(name, value);
    }
    const std::string key = json_of_params(choices).dump();
    if (!variants_.contains(key)) variants_.emplace(key, declare(process_, choices));
    return variants_.at(key);
  }

  Json ask(const char* hook, const Params& params, Json request, double limit_s = kNoTimeoutS) {
    request["do"] = hook;
    request["params"] = json_of_params(params);
    request["traits"] = variant(params).traits;
    return process_.ask(hook, request, limit_s);
  }

  static Arrays arrays_in(const Json& reply) {
    return protocol::map_arrays(reply.at("arrays"), SharedMemory::Access::write);
  }

  HookProcess process_;
  std::map<std::string, Declared> variants_;
  const Declared* usual_;
};

}  // namespace

JsonNode add_python_workload(const fs::path& file, const std::string& python,
                             std::vector<std::string> plugin_command) {
  std::error_code unreachable;
  if (!fs::is_regular_file(file, unreachable))
    throw UsageError(file.string() + ": there is no such file");
  const HookProcess process(file, python);
  const Declared declared = declare(process, {});
  const Definition& definition = declared.definition;
  require_new_name(definition);
  add_own_workload(definition, std::make_unique<PythonHooks>(process, declared));
  plugin_command.insert(plugin_command.end(),
                        {fs::absolute(file), definition.info.name, declared.traits.dump()});
  registry().add(Implementation{.workload = definition.info.name,
                                .name = "reference",
                                .device = declared.traits.at("device"),
                                .summary = "the reference of " + file.filename().string(),
                                .worker_command = plugin_command});
  return definition.source;
}

fs::path python_reference_plugin() { return python_script("bench_reference.py"); }

std::vector<fs::path> find_python_workloads(const fs::path& folder, const std::string& python) {
  const Json reply = HookProcess(folder, python).ask("reading it", {{"do", "find"}});
  std::vector<fs::path> files;
  for (const Json& name : reply.at("files")) files.push_back(folder / name.get<std::string>());
  return files;
}

}  // namespace bench
