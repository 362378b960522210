#include <gmock/gmock.h>

#include <cstdlib>
#include <fstream>

#include "harness/doctor/ceilings.hpp"
#include "harness/doctor/gpus.hpp"
#include "harness/doctor/noise.hpp"

namespace bench::doctor {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* kUsualArchitectures = "75-virtual;80;90a;90-virtual";

CudaSurvey survey(const std::string& gpu, const std::string& architectures,
                  const std::string& toolkit = "13.0.88", const std::string& driver = "13.0") {
  return {
      .build = {{"cuda_compiler", "NVIDIA " + toolkit}, {"cuda_architectures", architectures}},
      .gpus = {
          {{"gpu", "A GPU"}, {"gpu_arch", gpu}, {"gpu_memory", "8 GB"}, {"cuda_driver", driver}}}};
}

Finding verdict(const CudaSurvey& survey) { return examine_gpus(survey).back(); }

TEST(DoctorGpus, MachineCodeServesItsFamilyFromItsOwnVersionUp) {
  for (const char* gpu : {"sm_80", "sm_86", "sm_89", "sm_90"}) {
    EXPECT_FALSE(verdict(survey(gpu, kUsualArchitectures)).is_gap()) << gpu;
  }
  EXPECT_FALSE(verdict(survey("sm_103", "100f")).is_gap());
  EXPECT_FALSE(verdict(survey("sm_120", "all-major")).is_gap());
}

TEST(DoctorGpus, NamesTheArchitectureThatIsMissing) {
  for (const char* compiled : {"86", "70-real", "90a"}) {
    const Finding finding = verdict(survey("sm_80", compiled));
    EXPECT_THAT(finding.found, HasSubstr("none of the compiled")) << compiled;
    EXPECT_EQ(finding.fix, "build again with -DCMAKE_CUDA_ARCHITECTURES=80");
  }
  EXPECT_THAT(verdict(survey("sm_120", "90a;100f")).found, HasSubstr("none of the compiled"));
  EXPECT_THAT(verdict(survey("sm_90", "90")).fix, HasSubstr("=90a"));
  EXPECT_THAT(verdict(survey("sm_61", kUsualArchitectures)).fix, HasSubstr("CUDA 12 and"));
}

TEST(DoctorGpus, PtxNeedsADriverAsNewAsTheToolkit) {
  EXPECT_THAT(verdict(survey("sm_120", kUsualArchitectures)).found, HasSubstr("at first use"));
  EXPECT_THAT(verdict(survey("sm_75", kUsualArchitectures, "12.10.1", "12.4")).found,
              HasSubstr("too old"));
  EXPECT_FALSE(verdict(survey("sm_80", kUsualArchitectures, "12.10.1", "12.4")).is_gap());
}

TEST(DoctorGpus, PlugInsNeedAToolkitThatTheDriverSupports) {
  CudaSurvey machine = survey("sm_80", "80", "12.4.1", "12.4");
  machine.nvcc = "Cuda compilation tools, release 13.0, V13.0.88";
  const Findings findings = examine_gpus(machine);
  EXPECT_FALSE(findings.at(0).is_gap());
  EXPECT_EQ(findings.at(1).found, "CUDA 13.0; the driver supports 12.4");
  EXPECT_THAT(findings.at(1).fix, HasSubstr("CUDA 12 toolkit"));
}

TEST(DoctorGpus, SaysWhatStandsBetweenBenchAndAnInstalledGpu) {
  EXPECT_THAT(verdict({.installed_gpu = "A GPU"}).fix, HasSubstr("-DBENCH_CUDA=ON"));
  CudaSurvey machine{.build = {{"cuda_compiler", "13.0"}}, .obstacle = "the driver is old"};
  EXPECT_THAT(verdict(machine).fix, HasSubstr("install its driver"));
  machine.installed_gpu = "A GPU";
  EXPECT_EQ(verdict(machine).found, "A GPU, but the driver is old");
}

/// The subjects of the gaps on a machine whose `proc` and `sys` hold just these files.
std::vector<std::string> noise_on(const Facts& files) {
  std::string root = fs::temp_directory_path() / "bench-noise-XXXXXX";
  EXPECT_NE(mkdtemp(root.data()), nullptr);
  for (const auto& [name, text] : files) {
    fs::create_directories((fs::path(root) / name).parent_path());
    std::ofstream(fs::path(root) / name) << text << '\n';
  }
  std::vector<std::string> gaps;
  for (const Finding& finding : examine_cpu_noise(root)) {
    if (finding.is_gap()) gaps.push_back(finding.subject);
  }
  fs::remove_all(root);
  return gaps;
}

TEST(DoctorNoise, FindsEachSource) {
  EXPECT_THAT(noise_on({{"proc/loadavg", "3.20 1.00 0.50 4/200 999"},
                        {"proc/cpuinfo", "flags : sse hypervisor avx"},
                        {"sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", "powersave"},
                        {"sys/devices/system/cpu/intel_pstate/no_turbo", "0"},
                        {"sys/devices/system/cpu/smt/active", "1"},
                        {"sys/devices/system/node/node1/cpulist", "8-15"},
                        {"sys/kernel/mm/transparent_hugepage/enabled", "always madvise [never]"},
                        {"sys/class/power_supply/BAT0/status", "Discharging"}}),
              testing::ElementsAre("load", "governor", "turbo", "smt", "numa", "virtual machine",
                                   "huge pages", "power"));
}

TEST(DoctorNoise, LeavesAQuietOrSilentMachineAlone) {
  EXPECT_THAT(noise_on({}), IsEmpty());
  EXPECT_THAT(noise_on({{"proc/loadavg", "0.08 1.00 2.50 1/200 999"},
                        {"sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", "performance"},
                        {"sys/devices/system/cpu/cpufreq/boost", "0"},
                        {"sys/devices/system/cpu/smt/active", "0"},
                        {"sys/kernel/mm/transparent_hugepage/enabled", "always [madvise] never"},
                        {"sys/class/power_supply/mouse/scope", "Device"},
                        {"sys/class/power_supply/mouse/status", "Discharging"}}),
              IsEmpty());
}

TEST(DoctorCeilings, AreWantedForPowersOfTwoAndAllThreadsAndTheGpu) {
  const Facts gpu{{"gpu", "A GPU"}};
  std::vector<int> threads;
  for (const Ceilings& each : ceilings_wanted(6, &gpu)) threads.push_back(each.threads);
  EXPECT_THAT(threads, testing::ElementsAre(1, 2, 4, 6, 0));
}

/// At these rates a billion of anything takes 100, 10, 5 and 1 ms.
Ceilings ceilings_of(const std::string& device, int threads = 0) {
  return {.device = device,
          .host = "here",
          .hardware = "chip",
          .threads = threads,
          .memory_bytes_per_s = 1e10,
          .cache_bytes = 5e7,
          .f64_flops_per_s = 1e11,
          .f32_flops_per_s = 2e11,
          .half_flops_per_s = 1e12};
}

std::optional<CeilingShare> share(const std::string& device, double bytes, double flops,
                                  double seconds, DType precision = DType::f64) {
  return share_of_ceiling(
      {.precision = precision, .median_s = seconds, .bytes = bytes, .flops = flops},
      ceilings_of(device));
}

auto is_share(const std::string& ceiling, double fraction) {
  return testing::Optional(testing::FieldsAre(ceiling, testing::DoubleNear(fraction, 1e-9), ""));
}

TEST(CeilingShare, IsOfWhicheverTakesLonger) {
  EXPECT_THAT(share("cuda", 1e9, 1e9, 0.125), is_share("memory", 0.8));
  EXPECT_THAT(share("cuda", 1e6, 1e9, 0.02), is_share("f64", 0.5));
  EXPECT_THAT(share("cuda", 1e6, 1e9, 0.02, DType::f32), is_share("f32", 0.25));
  EXPECT_FALSE(share_of_ceiling({.bytes = 1e9}, ceilings_of("cuda")));
}

TEST(CeilingShare, FollowsAFilterToItsNarrowerTypeAndAllowsForSymmetry) {
  EXPECT_THAT(share("cuda", 1e6, 1e9, 0.002), is_share("f16", 0.5));
  EXPECT_THAT(share("cpu", 1e6, 1e9, 0.0005), is_share("bf16", 2));
  Ceilings with_bytes = ceilings_of("cpu");
  with_bytes.int8_ops_per_s = 4e12;
  EXPECT_THAT(share_of_ceiling({.median_s = 0.0005, .flops = 1e9}, with_bytes),
              is_share("int8", 0.5));
}

TEST(CeilingShare, AllowsForCaches) {
  EXPECT_THAT(share("cpu", 4e7, 1e6, 1e-4), is_share("memory", 40));
  EXPECT_THAT(share("cpu", 6e7, 0, 0.002), is_share("memory", 3));
  EXPECT_THAT(share("cuda", 4e7, 0, 0.008), is_share("memory", 0.5));
}

TEST(CeilingShare, WarnsOfWhatNothingExplains) {
  EXPECT_THAT(share("cuda", 1e9, 0, 0.05)->warning, HasSubstr("bytes take 100 ms"));
  EXPECT_THAT(share("cpu", 1e6, 1e9, 1e-4)->warning, HasSubstr("operations take 1.00 ms"));
}

TEST(CeilingShare, UsesTheLatestOfThisMachineForTheFewestThreadsThatSuffice) {
  std::vector<Ceilings> known{ceilings_of("cpu", 2), ceilings_of("cpu", 4), ceilings_of("cpu", 4),
                              ceilings_of("cpu", 8), ceilings_of("cuda")};
  known[1].measured_at = "2026-02";
  known[2].measured_at = "2026-01";
  Facts machine{{"host", "here"}, {"cpu", "chip"}, {"gpu", "chip"}};
  EXPECT_EQ(ceilings_for({.device = "cpu", .threads = 3}, machine, known), &known[1]);
  EXPECT_EQ(ceilings_for({.device = "cuda", .threads = 3}, machine, known), &known[4]);
  EXPECT_EQ(ceilings_for({.device = "cpu", .threads = 9}, machine, known), nullptr);
  machine.set("host", "elsewhere");
  EXPECT_EQ(ceilings_for({.device = "cuda"}, machine, known), nullptr);
}

}  // namespace
}  // namespace bench::doctor
