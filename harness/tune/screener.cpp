#include "harness/tune/screener.hpp"

#include <algorithm>

#include "harness/core/log.hpp"
#include "harness/measure/call_judge.hpp"
#include "harness/measure/measure.hpp"
#include "harness/measure/sampling.hpp"
#include "harness/measure/summary.hpp"

namespace bench::tune {
namespace {

/// A variant is dropped if even the fastest of its first samples is this much slower than the best.
constexpr std::size_t kFirstSamples = 3;
constexpr double kClearlySlower = 1.25;
/// Long calls vary less, and cost more.
constexpr double kLongCallS = 0.05;
constexpr double kHopelesslySlower = 2;
constexpr double kSamplingS = 0.04;

}  // namespace

/// One variant's calls.
class Screener::Visit {
 public:
  Visit(Screener& owner, const Entrant& variant)
      : worker_(*owner.worker_),
        right_(owner.right_),
        judge_(owner.prepared_.reference(), owner.prepared_.problem().outputs, variant.tolerance) {}

  CallReport call(ClockMode mode) {
    const CallReport report = worker_.call(mode, /*with_fingerprint=*/true);
    // When a hold lapses, the poison may land on what another stream has already written.
    if (mode == ClockMode::held && !report.held) return report;
    fingerprint_ = report.fingerprint.value();
    if (!right_.contains(fingerprint_)) judge_.check_outputs(worker_);
    return report;
  }

  /// Throws Failure unless all calls so far were right.
  Verdict settle() {
    judge_.settle(worker_);
    if (!right_.contains(fingerprint_)) right_.emplace(fingerprint_, judge_.worst().value());
    return right_.at(fingerprint_);
  }

  /// Gives whether it was dropped.
  bool sample(ClockMode mode, const Settings& settings, std::optional<double> best_s,
              std::vector<CallReport>& samples) {
    const auto timed_call = [&] {
      CallReport report = call(mode);
      if (mode == ClockMode::held && !report.held) {
        samples.clear();  // Held and plain times must not be mixed.
        report = call(mode = ClockMode::plain);
      }
      return samples.emplace_back(report).seconds;
    };
    if (best_s && !settings.repeat) {
      double fastest_s = timed_call();
      if (fastest_s > std::max(kLongCallS, kHopelesslySlower * *best_s)) return true;
      while (samples.size() < kFirstSamples) fastest_s = std::min(fastest_s, timed_call());
      if (fastest_s > kClearlySlower * *best_s) return true;
    }
    const Stopwatch watch;
    const std::size_t count =
        take_samples(timed_call, [&] { return watch.seconds(); }, {settings.repeat, kSamplingS})
            .size();
    // Warming up is left out, unless it is all that a long call had time for.
    const std::size_t kept = settings.repeat ? count : std::max(count, kFirstSamples);
    samples.erase(samples.begin(),
                  samples.end() - std::min<std::ptrdiff_t>(kept, std::ssize(samples)));
    return false;
  }

 private:
  Worker& worker_;
  std::map<std::uint64_t, Verdict>& right_;
  CallJudge judge_;
  /// Of the last call that counts.
  std::uint64_t fingerprint_ = 0;
};

Result Screener::screen(const Entrant& variant, std::optional<double> best_s, double limit_s) {
  const LoggedStep step("screening a variant");
  Result result = blank_result(prepared_.spec(), variant);
  result.inputs = prepared_.input_records();
  result.bytes = prepared_.cost().bytes;
  result.flops = prepared_.cost().flops;

  std::vector<CallReport> samples;
  bool was_right_at_first = false;
  bool is_dropped = false;
  Verdict verdict;
  const auto sample_under = [&](ClockMode mode) {
    return [&, mode](Visit& calls) {
      was_right_at_first = true;
      samples.clear();
      is_dropped = calls.sample(mode, prepared_.spec().settings, best_s, samples);
      verdict = calls.settle();
    };
  };
  const bool is_on_cpu = variant.implementation->device == "cpu";
  Outcome outcome =
      visit(variant, limit_s, sample_under(is_on_cpu ? ClockMode::plain : ClockMode::held));
  if (outcome.status == Status::wrong && !is_on_cpu && was_right_at_first) {
    // Perhaps one of its streams does not wait for the hold.
    outcome = visit(variant, limit_s, sample_under(ClockMode::drained));
  }
  result.status = outcome.status;
  result.message = outcome.message;
  if (outcome.status != Status::ok) return result;

  summarise(samples, result);
  result.max_error = verdict.max_error;
  result.error_ratio = verdict.error_ratio;
  result.error_multiple = verdict.error_multiple;
  result.checked_fraction = verdict.checked_fraction;
  if (is_dropped) result.message = "dropped early, as clearly slower than the best";
  return result;
}

Outcome Screener::verify(const Entrant& variant) {
  return visit(variant, prepared_.spec().settings.timeout_s, [](Visit& /*calls*/) {});
}

Outcome Screener::visit(const Entrant& variant, double limit_s,
                        const std::function<void(Visit&)>& rest) {
  const Implementation& implementation = *variant.implementation;
  Settings settings = prepared_.spec().settings;
  settings.timeout_s = limit_s;
  Problem problem = prepared_.problem();
  if (worker_) {
    problem.binary = implementation.binary;
    problem.params.update(implementation.knobs);
  }

  Outcome outcome = attempt([&] {
    try {
      if (!worker_) worker_ = std::make_unique<Worker>(worker_command_of(implementation), settings);
    } catch (const UsageError& cause) {
      throw Unsupported(cause.what());  // Such as a symbol that only this variant lacks.
    }
    worker_->set_up(problem, settings);
    worker_->upload(prepared_.inputs());
    Visit calls(*this, variant);
    calls.call(ClockMode::plain);
    calls.settle();
    rest(calls);
    worker_->require_no_damage();
    worker_->release();
  });
  const bool is_broken = outcome.status == Status::crashed || outcome.status == Status::timeout;
  if (is_broken || implementation.device == "cpu") worker_.reset();
  if (worker_) worker_->pause();
  return outcome;
}

}  // namespace bench::tune
