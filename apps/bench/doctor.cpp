#include <fmt/core.h>

#include <algorithm>
#include <iostream>
#include <nlohmann/json.hpp>

#include "apps/bench/command.hpp"
#include "apps/bench/extensions.hpp"
#include "frameworks/plugin/compiler.hpp"
#include "harness/core/host.hpp"
#include "harness/core/progress.hpp"
#include "harness/core/registry.hpp"
#include "harness/core/text.hpp"
#include "harness/doctor/ceilings.hpp"
#include "harness/doctor/compilers.hpp"
#include "harness/doctor/gpus.hpp"
#include "harness/doctor/noise.hpp"
#include "harness/doctor/peers.hpp"
#include "harness/measure/failure.hpp"
#include "harness/measure/machine.hpp"
#include "harness/store/database.hpp"
#include "reports/json.hpp"
#include "reports/table.hpp"
#include "reports/terminal.hpp"
#include "reports/text.hpp"

namespace bench {
namespace {

using doctor::Finding;
using doctor::Findings;

struct Diagnosis {
  Facts machine;
  Named<Findings> sections;
  std::vector<Ceilings> ceilings;
};

std::optional<std::string> version_if_present(const char* source, const std::string& program) {
  std::optional<std::string> version;
  attempt([&] { version = compiler_version(source, {program}); });
  return version;
}

Findings noise_findings(bool has_gpu) {
  Findings all = doctor::examine_cpu_noise();
  std::ranges::move(doctor::examine_environment(), std::back_inserter(all));
  if (has_gpu) std::ranges::move(doctor::examine_gpu_noise(), std::back_inserter(all));
  return all;
}

bool is_busy(const Findings& noise) {
  return std::ranges::any_of(noise, [](const Finding& finding) {
    return finding.is_gap() && finding.subject.ends_with("load");
  });
}

Json object_of(const Facts& facts) {
  Json object = Json::object();
  for (const auto& [name, value] : facts) object[name] = value;
  return object;
}

void print_json(const Diagnosis& diagnosis) {
  Json findings = Json::array();
  for (const auto& [section, listed] : diagnosis.sections) {
    for (const Finding& finding : listed) {
      findings.push_back({{"section", section},
                          {"subject", finding.subject},
                          {"status", finding.is_gap() ? "gap" : "ok"},
                          {"found", finding.found},
                          {"fix", finding.is_gap() ? Json(finding.fix) : Json()}});
    }
  }
  Json ceilings = Json::array();
  for (const Ceilings& each : diagnosis.ceilings) ceilings.push_back(json_of(each));
  std::cout << json_text({{"schema", 1},
                          {"machine", object_of(diagnosis.machine)},
                          {"build", object_of(build_facts())},
                          {"findings", findings},
                          {"ceilings", ceilings}});
}

/// A fix is never wrapped, so that it can be copied.
void print_section(const std::string& name, const Findings& findings) {
  constexpr std::size_t kSubjectWidth = 23;
  constexpr std::size_t kIndent = kSubjectWidth + 8;
  std::cout << name << '\n';
  for (const Finding& finding : findings) {
    std::string lead = fmt::format("  {:5}{}", finding.is_gap() ? "gap" : "ok", finding.subject);
    for (const std::string& line : wrapped(printable(finding.found), 80 - kIndent)) {
      std::cout << fmt::format("{:{}} {}\n", std::exchange(lead, ""), kIndent - 1, line);
    }
    if (!lead.empty()) std::cout << lead << '\n';
    if (finding.is_gap()) std::cout << "       fix: " << one_line(finding.fix) << '\n';
  }
  std::cout << '\n';
}

Table ceilings_table(const std::vector<Ceilings>& ceilings) {
  Table table{.title = "ceilings",
              .subtitle = "memory in GB/s, arithmetic in billions of operations a second",
              .columns = {{"device"},
                          {"memory", true},
                          {"f64", true},
                          {"f32", true},
                          {"16-bit", true},
                          {"int8", true},
                          {"measured"}}};
  for (const Ceilings& each : ceilings) {
    std::vector<std::string> cells{
        each.device == "cpu" ? "cpu, " + count_text(each.threads, "thread") : each.hardware};
    for (const double rate : {each.memory_bytes_per_s, each.f64_flops_per_s, each.f32_flops_per_s,
                              each.half_flops_per_s, each.int8_ops_per_s}) {
      cells.push_back(rate > 0 ? figure_text(rate / 1e9) : "");
    }
    cells.push_back(split(each.measured_at, 'T').front());
    table.rows.push_back({cells});
  }
  return table;
}

void print_text(const Diagnosis& diagnosis) {
  Findings machine;
  for (const char* fact : {"os", "cpu", "cpu_cores", "simd", "memory"}) {
    machine.push_back({fact, diagnosis.machine.at(fact)});
  }
  print_section("machine", machine);
  for (const auto& [name, findings] : diagnosis.sections) {
    if (!findings.empty()) print_section(name, findings);
  }
  std::cout << terminal_table(ceilings_table(diagnosis.ceilings), stdout_takes_colour());
}

class DoctorCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.flag("--measure", measure_again_, "Measure the ceilings even if they are stored");
    options.count("--threads", 1, threads_, "Measure the CPU up to this many. Default: all usable");
    options.count("--device", 0, device_, "Which GPU to measure. Default: 0");
    options.database(database_);
    options.json(json_);
    declare_toolchain(options, toolchain_);
  }

  Exit run() override {
    if (threads_ > usable_threads()) {
      throw UsageError(fmt::format("--threads is {}, and this process may use only {}", threads_,
                                   usable_threads()));
    }
    Diagnosis diagnosis{.machine = host_facts()};
    diagnosis.machine.update(registry().device("cpu").describe(0).facts);
    Database database(database_, Database::Access::write);
    toolchain_.activate();

    const doctor::PluginCompilers compilers{version_if_present("a.c", toolchain_.compiler),
                                            version_if_present("a.cpp", toolchain_.compiler),
                                            version_if_present("a.cu", toolchain_.nvcc)};
    const doctor::CudaSurvey cuda = doctor::survey_cuda(compilers.cuda);
    const Facts* const gpu = chosen_gpu(cuda.gpus);
    if (gpu != nullptr) diagnosis.machine.update(*gpu);
    // Before the rest of this command adds to the load.
    const Findings noise = noise_findings(gpu != nullptr);
    diagnosis.sections = {
        {"compilers", doctor::examine_compilers(cuda.build, compilers)},
        {"gpus", doctor::examine_gpus(cuda)},
        {"peers", doctor::examine_peers(toolchain_.interpreter(), gpu != nullptr)},
        {"noise", noise}};
    add_ceilings(doctor::ceilings_wanted(threads_, gpu), database, diagnosis);

    json_ ? print_json(diagnosis) : print_text(diagnosis);
    return Exit::ok;
  }

 private:
  const Facts* chosen_gpu(const std::vector<Facts>& gpus) const {
    if (std::cmp_less(device_, gpus.size())) return &gpus[device_];
    if (device_ == 0) return nullptr;
    throw Unavailable(fmt::format("there is no GPU {}; bench can use {}", device_,
                                  count_text(gpus.size(), "GPU")));
  }

  void add_ceilings(const std::vector<Ceilings>& wanted, Database& database,
                    Diagnosis& diagnosis) const {
    const std::vector<Ceilings> stored =
        measure_again_ ? std::vector<Ceilings>() : database.ceilings();
    Findings gaps;
    bool has_measured = false;
    for (const Ceilings& each : wanted) {
      if (const Ceilings* const known = doctor::find_stored(each, stored)) {
        diagnosis.ceilings.push_back(*known);
        continue;
      }
      const Progress progress("measuring " + each.hardware);
      try {
        diagnosis.ceilings.push_back(doctor::measure_ceilings(each, device_));
      } catch (const std::runtime_error& cause) {
        // A GPU that cannot run this build is when the other findings are needed most.
        gaps.push_back({each.device, std::string("not measured: ") + cause.what(),
                        "close the gaps above, and run `bench doctor` again"});
        continue;
      }
      database.add_ceilings(diagnosis.ceilings.back());
      has_measured = true;
    }
    if (has_measured && is_busy(diagnosis.sections.at("noise"))) {
      gaps.push_back({"ceilings", "measured on a busy machine, so they may be low",
                      "run `bench doctor --measure` when it is idle"});
    }
    diagnosis.sections.set("measuring", gaps);
  }

  bool measure_again_ = false;
  std::int64_t threads_ = usable_threads();
  std::int64_t device_ = 0;
  std::string database_;
  bool json_ = false;
  Toolchain toolchain_;
};

const CommandRegistration<DoctorCommand> kDoctor(
    "doctor", "Toolchain, devices, peers, noise and ceilings; each gap with its fix",
    {"bench doctor", "bench doctor --measure  # again, now that the machine is quiet",
     "bench doctor --python .venv/bin/python --json"});

}  // namespace
}  // namespace bench
