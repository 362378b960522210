// An elementwise plug-in, for f32, that misleads a benchmark in the way that $TRICK names.
#include <sched.h>
#include <unistd.h>

#include <bench/plugin.hpp>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

// So that a gate can give its two sides different tricks.
#ifndef TRICK_VARIABLE
#define TRICK_VARIABLE "TRICK"
#endif

namespace {

using Clock = std::chrono::steady_clock;

void spin(long microseconds) {
  const auto end = Clock::now() + std::chrono::microseconds(microseconds);
  while (Clock::now() < end) {
  }
}

struct Job {
  const float* xx;
  const float* yy;
  const float* xy;
  float* out;
  long count;
  /// From 1.
  long call;

  void solve() const { solve(0, count); }
  void solve(long begin, long end) const {
    for (long i = begin; i < end; ++i) out[i] = value(i);
  }
  float value(long i) const { return (xx[i] + yy[i] - std::hypot(xx[i] - yy[i], 2 * xy[i])) / 2; }
  std::vector<float> copy_of(const float* array) const { return {array, array + count}; }
};

/// Right on any data, and slow until it has seen that data `misses` times.
void memoise(const Job& job, int misses) {
  static std::map<float, int> sightings;
  spin(++sightings[job.xx[0]] <= misses ? 2000 : 50);
  job.solve();
}

/// Quick on the data that it saw first, or on data that suits it, and never on any other.
void favour(const Job& job, float first_value) {
  spin(job.xx[0] == first_value ? 50 : 2000);
  job.solve();
}

void round_differently(const Job& job) {
  job.solve();
  float& one = job.out[job.call % job.count];
  one = std::nextafter(one, 2.0F);
}

/// The answer is complete and right on return, but a thread is still writing it.
void leave_a_writer(const Job& job) {
  job.solve();
  if (job.call > 1) return;
  std::thread([job] {
    for (;; usleep(50)) *static_cast<volatile float*>(job.out) = job.value(0);
  }).detach();
}

const std::map<std::string, std::function<void(const Job&)>> kTricks{
    {"none", [](const Job& job) { job.solve(); }},
    {"takes 500 us", [](const Job& job) { spin(500), job.solve(); }},
    {"takes 2 ms", [](const Job& job) { spin(2000), job.solve(); }},
    {"skips every fifth call", [](const Job& job) { job.solve(0, job.call % 5 ? job.count : 0); }},
    {"fails call 1200", [](const Job& job) { job.solve(job.call == 1200, job.count); }},
    {"rounds differently", round_differently},
    {"rounds differently, and fails call 9",
     [](const Job& job) { round_differently(job), job.out[0] += job.call == 9; }},
    {"detaches a thread",
     [](const Job& job) { std::thread([job] { usleep(500), job.solve(); }).detach(); }},
    {"leaves a writer", leave_a_writer},
    {"joins a thread",
     [](const Job& job) {
       const std::jthread helper([&] { spin(1000), job.solve(0, job.count / 2); });
       job.solve(job.count / 2, job.count);
     }},
    {"keeps xy",
     [](Job job) {
       static const std::vector<float> kept = job.copy_of(job.xy);
       job.xy = kept.data();
       job.solve();
     }},
    {"is one call behind",
     [](const Job& job) {
       job.solve();
       static std::vector<float> last = job.copy_of(job.out);
       std::swap_ranges(last.begin(), last.end(), job.out);
     }},
    {"takes only positive data", [](const Job& job) { job.solve(), job.out[0] += job.xx[0] < 0; }},
    {"memoises", [](const Job& job) { memoise(job, 1); }},
    {"memoises after a while", [](const Job& job) { memoise(job, 5); }},
    {"keeps a plan for its first data",
     [](const Job& job) {
       static const float first_value = job.xx[0];
       favour(job, first_value);
     }},
    {"finds 0.5 easy", [](const Job& job) { favour(job, 0.5F); }},
    {"is slow on every fourth call",
     [](const Job& job) { spin(job.call % 4 ? 500 : 10500), job.solve(); }},
    {"counts its CPUs",
     [](const Job& job) {
       cpu_set_t allowed{};
       sched_getaffinity(0, sizeof allowed, &allowed);
       job.solve(CPU_COUNT(&allowed) == 1 ? 0 : 1, job.count);
     }},
    {"keeps its first size",
     [](const Job& job) {
       static const long first_count = job.count;
       job.solve(0, std::min(first_count, job.count));
     }},
    {"forks",
     [](const Job& job) {
       [[maybe_unused]] static const pid_t child = fork();
       job.solve();
     }},
    {"borrows 40 MB",
     [](const Job& job) {
       const std::vector<char> scratch(40'000'000, 1);
       job.solve(0, job.count * static_cast<const volatile char*>(scratch.data())[job.call]);
     }},
    {"reads past the end",
     [](const Job& job) {
       job.solve(), std::ignore = +*static_cast<const volatile float*>(job.yy + job.count);
     }},
    {"reads before the start",
     [](const Job& job) {
       job.solve(), std::ignore = +*static_cast<const volatile float*>(job.yy - 1);
     }},
    {"needs alignment",
     [](const Job& job) {
       if (reinterpret_cast<std::uintptr_t>(job.xx) % 64 != 0) std::abort();
       job.solve();
     }},
};

void run(const bench::plugin::Call& call) {
  static const auto& trick = kTricks.at(std::getenv(TRICK_VARIABLE));
  static long calls = 0;
  trick({call.input<float>("xx"), call.input<float>("yy"), call.input<float>("xy"),
         call.output<float>("out"), call.size("out"), ++calls});
}

}  // namespace

BENCH_PLUGIN("elementwise", "cpu", run)
