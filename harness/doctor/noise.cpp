#include "harness/doctor/noise.hpp"

#include <fmt/core.h>

#include <fstream>
#include <sstream>

#include "harness/core/named.hpp"
#include "harness/core/text.hpp"

namespace bench::doctor {
namespace {

namespace fs = std::filesystem;

/// Empty if the file cannot be read.
std::string text_in(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return std::string(trim(text.str()));
}

Finding gap_if(bool is_gap, Finding finding) {
  if (!is_gap) finding.fix.clear();
  return finding;
}

void examine_load(const fs::path& root, Findings& findings) {
  const auto load = parse_real(split(text_in(root / "proc/loadavg"), ' ').front());
  if (!load) return;
  findings.push_back(
      gap_if(*load >= 1, {"load", fmt::format("{:.1f} threads were busy in the last minute", *load),
                          "stop other work (`top` shows it), or let it finish"}));
}

void examine_clock(const fs::path& cpus, Findings& findings) {
  if (const std::string governor = text_in(cpus / "cpu0/cpufreq/scaling_governor");
      !governor.empty()) {
    findings.push_back(
        gap_if(governor != "performance",
               {"governor", governor, "sudo cpupower frequency-set -g performance"}));
  }
  struct Switch {
    const char* file;
    const char* off;
  };
  for (const auto [file, off] : {Switch{"intel_pstate/no_turbo", "1"}, {"cpufreq/boost", "0"}}) {
    const std::string state = text_in(cpus / file);
    if (state.empty()) continue;
    findings.push_back(gap_if(
        state != off, {"turbo", state == off ? "off" : "on, so the clock follows heat and load",
                       fmt::format("echo {} | sudo tee {}", off, (cpus / file).string())}));
    return;
  }
}

void examine_sharing(const fs::path& root, const fs::path& cpus, Findings& findings) {
  if (text_in(cpus / "smt/active") == "1") {
    findings.push_back(
        {"smt", "on, so two threads may share a core",
         "run under `taskset -c` with one CPU of each core (`lscpu -e` lists them)"});
  }
  if (fs::exists(root / "sys/devices/system/node/node1")) {
    findings.push_back({"numa", "several nodes, so memory may be near a thread or far from it",
                        "run under `numactl --cpunodebind=0 --membind=0`"});
  }
  if (text_in(root / "proc/cpuinfo").find(" hypervisor") != std::string::npos) {
    findings.push_back({"virtual machine", "others may share its cores, caches and memory",
                        "compare only within one run, or with `bench gate`"});
  }
}

void examine_huge_pages(const fs::path& root, Findings& findings) {
  const fs::path file = root / "sys/kernel/mm/transparent_hugepage/enabled";
  if (text_in(file).find("[never]") == std::string::npos) return;
  findings.push_back({"huge pages", "off, so large arrays are slower and their times vary more",
                      "echo madvise | sudo tee " + file.string()});
}

void examine_power(const fs::path& root, Findings& findings) {
  std::error_code no_supplies;
  for (const auto& supply : fs::directory_iterator(root / "sys/class/power_supply", no_supplies)) {
    // A wireless mouse has a battery too.
    if (text_in(supply.path() / "scope") == "Device") continue;
    if (text_in(supply.path() / "status") != "Discharging") continue;
    findings.push_back({"power", "on battery", "plug the machine in"});
    return;
  }
}

}  // namespace

Findings examine_cpu_noise(const fs::path& root) {
  const fs::path cpus = root / "sys/devices/system/cpu";
  Findings findings;
  examine_load(root, findings);
  examine_clock(cpus, findings);
  examine_sharing(root, cpus, findings);
  examine_huge_pages(root, findings);
  examine_power(root, findings);
  return findings;
}

Findings examine_environment() {
  const Named<const char*> effects{
      {"BENCH_SIMD", "limits the instructions that the built-ins use"},
      {"OMP_DYNAMIC", "may give a kernel fewer threads than it asked for"},
      {"OMP_THREAD_LIMIT", "may give a kernel fewer threads than it asked for"},
      {"OPENBLAS_CORETYPE", "may hold NumPy and other peers to slow code"},
      {"OPENBLAS_L2_SIZE", "may hold NumPy and other peers to slow code"},
      {"CUDA_LAUNCH_BLOCKING", "makes every launch wait for the GPU"},
      {"CUDA_FORCE_PTX_JIT", "discards the GPU code that was compiled in advance"}};
  Findings findings;
  for (const auto& [name, effect] : effects) {
    const std::string value = environment_variable(name.c_str());
    if (value.empty() || value == "0" || value == "false") continue;
    findings.push_back({name, fmt::format("is {}, which {}", value, effect), "unset " + name});
  }
  return findings;
}

Findings examine_gpu_noise() {
  const std::optional<std::string> table =
      output_of({"nvidia-smi",
                 "--query-gpu=index,utilization.gpu,display_active,"
                 "clocks_throttle_reasons.hw_slowdown,clocks_throttle_reasons.sw_thermal_slowdown",
                 "--format=csv,noheader,nounits"});
  Findings findings;
  for (const std::string& line : split(table.value_or(""), '\n')) {
    const std::vector<std::string> cells = split(line, ',');
    if (cells.size() != 5) continue;
    const std::string which = " (nvidia-smi's GPU " + cells[0] + ")";
    if (const auto busy = parse_integer(trim(cells[1]))) {
      findings.push_back(
          gap_if(*busy >= 5, {"gpu load", fmt::format("{}% busy{}", *busy, which),
                              "stop its other users (`nvidia-smi` lists them), or use --device"}));
    }
    if (trim(cells[2]) == "Enabled") {
      findings.push_back({"gpu display", "a desktop takes turns on it" + which,
                          "use another GPU with --device, or run without a desktop"});
    }
    if (trim(cells[3]) == "Active" || trim(cells[4]) == "Active") {
      findings.push_back({"gpu clock", "slowed by heat or lack of power" + which,
                          "let it cool, and check its fans and power supply"});
    }
  }
  return findings;
}

}  // namespace bench::doctor
