#include "harness/define/python_hooks.hpp"

#include <algorithm>
#include <cctype>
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
/// one that was asked last is alive. It says whether it can serve the next file too.
class HookProcess {
 public:
  HookProcess(fs::path file, std::string python)
      : file_(std::move(file)), python_(std::move(python)) {}

  /// `doing` names the hook in messages.
  Json ask(const std::string& doing, Json request, double limit_s = Hooks::kNoTimeoutS) const {
    static std::unique_ptr<Worker> worker;
    const std::string subject = file_.string() + ": ";
    request["file"] = file_;
    Json reply;
    try {
      do {
        if (!worker || reply.contains("needs_another")) {
          worker.reset();
          worker = std::make_unique<Worker>(
              std::vector<std::string>{python_, "-u", python_script("bench_hooks.py"), file_},
              Settings{.threads = usable_threads(), .timeout_s = Hooks::kNoTimeoutS});
        }
        worker->limit_calls(limit_s);
        reply = worker->ask(request);
      } while (reply.contains("needs_another"));
      worker->pause();
    } catch (const Failure& cause) {
      worker.reset();
      throw UsageError(subject + doing + ": its process " + cause.what());
    } catch (const Unavailable& cause) {
      throw Unavailable(subject + cause.what());
    }
    if (reply.value("is_spent", false)) worker.reset();
    if (reply.contains("refusal")) throw UsageError(subject + reply["refusal"].get<std::string>());
    return reply;
  }

  const fs::path& file() const { return file_; }

 private:
  fs::path file_;
  std::string python_;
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
  Json implementations;
  std::optional<Suite> suite;
  /// Whether it can name its inputs at any size without making them.
  bool lists_inputs = false;
};

/// Another suite's problem cannot be renamed, so where its name is taken it gains the suite's.
void make_name_free(Json& config, const std::string& suite) {
  const auto name = config["workload"].get<std::string>();
  const auto is_taken = [&](const Workload* it) { return it->info().name == name; };
  if (std::ranges::none_of(registry().workloads(), is_taken)) return;
  std::string prefix = suite;
  std::ranges::transform(prefix, prefix.begin(), [](unsigned char c) { return std::tolower(c); });
  config["workload"] = prefix + "-" + name;
}

Declared declare(const HookProcess& process, const Params& choices) {
  Json reply = process.ask("loading it", {{"do", "declare"}, {"params", json_of_params(choices)}});
  std::optional<Suite> suite;
  if (const Json& it = reply.at("suite"); !it.is_null()) {
    suite = {it.at("name"), it.at("constants"), it.at("takes_any_sign")};
    make_name_free(reply["config"], suite->name);
  }
  Definition definition =
      read_definition(JsonNode::parse(reply.at("config").dump(), process.file()));
  if (definition.reference || !definition.distributions.empty() ||
      definition.info.sources.size() > 1) {
    throw definition.source.error(
        "make_inputs and reference take the place of a config's reference, file, uniform and "
        "normal");
  }
  definition.info.is_python = true;
  return {std::move(definition), reply.at("traits"), reply.at("implementations"), suite,
          suite && reply["suite"].at("lists_inputs")};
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

  const Suite* suite(const Params& params) override {
    const std::optional<Suite>& suite = variant(params).suite;
    return suite ? &*suite : nullptr;
  }

  bool suite_accepts(const Params& params, const Arrays& outputs, const Arrays& expected) override {
    const Json arrays{{"outputs", json_of_arrays(outputs)}, {"expected", json_of_arrays(expected)}};
    return ask("suite_accepts", params, arrays).at("accepts");
  }

 private:
  /// A switch, a word or a count that is no size may change which arrays there are. In a model even
  /// a size may, as where a shortcut needs a layer only between unequal widths.
  const Declared& variant(const Params& params) {
    const Definition& usual = usual_->definition;
    Params changes, choices;
    for (const auto& [name, value] : params) {
      if (name == "seed" || std::holds_alternative<double>(value)) continue;
      if (value == usual.defaults.at(name)) continue;
      changes.set(name, value);
      if (!usual.sizes.contains(name)) choices.set(name, value);
    }
    const Declared& likely = declared_at(choices);
    if (!usual_->lists_inputs || changes.size() == choices.size()) return likely;
    const auto [known, is_new] = by_sizes_.try_emplace(json_of_params(changes).dump(), &likely);
    if (is_new && has_other_inputs(changes, likely)) known->second = &declared_at(changes);
    return *known->second;
  }

  const Declared& declared_at(const Params& choices) {
    const std::string key = json_of_params(choices).dump();
    if (variants_.contains(key)) return variants_.at(key);
    try {
      return variants_.emplace(key, declare(process_, choices)).first->second;
    } catch (const UsageError&) {
      if (!usual_->suite) throw;
      // One --set may suit all of a folder but this problem. It fails again when its turn comes.
      return variants_.emplace(key, *usual_).first->second;
    }
  }

  bool has_other_inputs(const Params& changes, const Declared& declared) const {
    const Json request{{"do", "input_names"}, {"params", json_of_params(changes)}};
    const std::vector<std::string> names = process_.ask("listing its inputs", request).at("names");
    return !names.empty() && !std::ranges::is_permutation(names, declared.definition.info.inputs);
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
  std::map<std::string, const Declared*> by_sizes_;
  const Declared* usual_;
};

/// The reference of each problem of another suite, by the problem's file.
Named<Implementation> suite_problems() {
  Named<Implementation> references;
  for (const Workload* workload : registry().workloads()) {
    for (const Implementation* it : registry().implementations(workload->info().name)) {
      if (it->name != "reference" || !it->build.contains("suite")) continue;
      references.set(workload->info().sources.front(), *it);
    }
  }
  return references;
}

/// `reference`'s worker serves any other by the last word of its command.
Implementation served_as(Implementation reference, const std::string& name, const Json& stated) {
  Implementation it = std::move(reference);
  it.name = it.worker_command.back() = name;
  it.summary = stated.at("summary");
  it.build = protocol::decode_facts(stated.at("build"));
  if (stated.at("is_peer")) it.origin = Implementation::Origin::peer;
  if (!stated.at("device").is_null()) {
    it.device = stated["device"];
    Json traits = Json::parse(it.worker_command.end()[-2]);
    traits["device"] = it.device;
    it.worker_command.end()[-2] = traits.dump();
  }
  if (const std::string why = stated.at("why_unavailable"); !why.empty()) {
    it.worker_command = {own_executable(), "plugin-worker", "--unavailable", why};
  }
  return it;
}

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
  plugin_command.insert(plugin_command.end(), {fs::absolute(file), definition.info.name,
                                               declared.traits.dump(), "reference"});
  const Implementation reference{.workload = definition.info.name,
                                 .name = "reference",
                                 .device = declared.traits.at("device"),
                                 .summary = "the reference of " + file.filename().string(),
                                 .worker_command = plugin_command};
  if (!declared.implementations.contains("reference")) registry().add(reference);
  for (const auto& [name, stated] : declared.implementations.items()) {
    Implementation own = served_as(reference, name, stated);
    if (declared.suite) own.build.set("suite", declared.suite->name);
    registry().add(std::move(own));
  }
  return definition.source;
}

std::vector<Implementation> find_solutions(const fs::path& source, const std::string& python) {
  const Named<Implementation> problems = suite_problems();
  const bool is_folder = fs::is_directory(source);
  if (problems.empty() || (!is_folder && source.extension() != ".py")) return {};
  const Json request{{"do", "find_solutions"}, {"source", source}, {"problems", problems.names()}};
  const Json reply = HookProcess(problems.begin()->first, python).ask("finding solutions", request);
  std::vector<Implementation> solutions;
  for (const Json& found : reply.at("solutions")) {
    Implementation& it =
        solutions.emplace_back(problems.at(found.at("problem").get<std::string>()));
    it.name = found.at("name");
    it.summary = it.worker_command.back() = found.at("file");
    it.origin = Implementation::Origin::plugin;
  }
  if (is_folder && solutions.empty()) {
    throw UsageError("the folder " + source.string() +
                     " holds no solution of these problems; give each its problem's name, or one "
                     "like level_1_problem_23_sample_0_kernel.py");
  }
  return solutions;
}

fs::path python_reference_plugin() { return python_script("bench_reference.py"); }

std::vector<fs::path> find_python_workloads(const fs::path& folder, const std::string& python) {
  const Json reply = HookProcess(folder, python).ask("reading it", {{"do", "find"}});
  std::vector<fs::path> files;
  for (const Json& name : reply.at("files")) files.push_back(folder / name.get<std::string>());
  return files;
}

}  // namespace bench
