#include "harness/measure/measure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "harness/analysis/statistics.hpp"
#include "harness/core/error.hpp"
#include "harness/core/stopwatch.hpp"
#include "harness/core/text.hpp"
#include "harness/measure/sampling.hpp"

namespace bench {
namespace {

constexpr const char* kUseOurStream =
    "Launch on the stream that bench gives, or join the other stream to it with events";

constexpr std::string_view kUnheldWarning =
    "the call waits for the GPU or is slow to queue, so its time includes launch latency";

/// One significant digit, rounded up.
double round_up_roughly(double value) {
  const double unit = std::pow(10, std::floor(std::log10(value)));
  return std::ceil(value / unit) * unit;
}

std::string describe_wrong(const Verdict& verdict) {
  // Past this, the cause is a bug and not the order or precision of the arithmetic.
  constexpr double kBeyondRounding = 1e5;
  if (!(verdict.error_ratio > 0 && verdict.error_ratio < kBeyondRounding)) return verdict.message();
  return fmt::format("{}; --tolerance {:g} would admit it", verdict.message(),
                     round_up_roughly(verdict.error_ratio));
}

/// The steps that take one implementation from set-up to a result. Each throws Failure.
class Measurement {
 public:
  Measurement(PreparedCase& prepared, Worker& worker, Result& result)
      : prepared_(prepared),
        worker_(worker),
        result_(result),
        on_gpu_(result.device != "cpu"),
        hold_(on_gpu_ ? Hold::stream : Hold::nothing) {}

  void run(const OutputObserver& observe) {
    const double setup_s = worker_.set_up(prepared_.problem(), settings());
    const double upload_s = worker_.upload(prepared_.inputs());
    // Never held and never a sample: it loads modules and compiles.
    const double first_call_s = worker_.call(Hold::nothing).seconds;
    outputs_ = allocate(prepared_.problem().outputs);

    Verdict verdict = judge(prepared_.reference());
    if (verdict.ok()) {
      sample();
      verdict = judge(prepared_.reference());
      if (!verdict.ok() && hold_ == Hold::stream) verdict = retry_without_hold(verdict);
    }
    if (observe) observe(outputs_);
    result_.max_error = verdict.max_error;
    result_.error_ratio = verdict.error_ratio;
    result_.checked_fraction = verdict.checked_fraction;
    worker_.require_no_damage();
    if (!verdict.ok()) throw Failure(Status::wrong, describe_wrong(verdict));
    require_no_overrun();
    require_fresh_answer(first_call_s);

    result_.samples_s = samples_;
    result_.median_s = median(samples_);
    result_.interval_s = median_interval(samples_);
    result_.setup_s = setup_s;
    result_.first_call_s = first_call_s;
    if (on_gpu_) {
      result_.upload_s = upload_s;
      result_.download_s = download_s_;
    }
    constexpr double kNoticeableShare = 0.05;
    if (const double share = median(waited_shares_); share > kNoticeableShare) {
      result_.warnings.push_back(fmt::format(
          "it waited for a CPU for {:.0f}% of its time; stop other work, or lower --threads",
          100 * share));
    }
    if (on_gpu_ && hold_ == Hold::nothing) {
      result_.warnings.emplace_back(kUnheldWarning);
    }
  }

 private:
  const Settings& settings() const { return prepared_.spec().settings; }

  /// Stops holding the stream once a hold lapses; the time of that call includes the wait.
  double timed_call() {
    CallTiming timing = worker_.call(hold_);
    if (hold_ == Hold::stream && !timing.held) {
      hold_ = Hold::nothing;
      timing = worker_.call(hold_);
    }
    overruns_.push_back(timing.overrun_seconds);
    waited_shares_.push_back(timing.seconds > 0 ? timing.waited_seconds / timing.seconds : 0);
    return timing.seconds;
  }

  void sample() {
    SamplingPlan plan{.repeat = settings().repeat};
    plan.budget_s = settings().budget_s.value_or(plan.budget_s);
    const Stopwatch watch;
    const auto take = [&] {
      overruns_.clear();
      samples_ = take_samples([&] { return timed_call(); }, [&] { return watch.seconds(); }, plan);
    };
    const Hold wanted = hold_;
    take();
    // Held and unheld times must not be mixed.
    if (hold_ != wanted && overruns_.size() > 1) take();
  }

  Verdict judge(const Reference& reference) {
    const double download_s = worker_.download(outputs_);
    download_s_ = std::min(download_s_, download_s);
    return reference.check(outputs_, result_.tolerance);
  }

  /// What another stream writes during a hold is poisoned over. That is fair only if the call
  /// returns without waiting for that stream.
  Verdict retry_without_hold(const Verdict& held) {
    worker_.call(Hold::nothing);
    if (Verdict unheld = judge(prepared_.reference()); !unheld.ok()) return unheld;
    if (worker_.call(Hold::device).held) {
      worker_.call(Hold::stream);
      if (!judge(prepared_.reference()).ok()) {
        throw Failure(
            Status::wrong,
            fmt::format("its work runs on another stream, outside the clock. {}", kUseOurStream));
      }
      return held;  // Wrong now and then.
    }
    hold_ = Hold::nothing;
    sample();
    return judge(prepared_.reference());
  }

  void require_no_overrun() const {
    constexpr double kHostJitterS = 25e-6;
    constexpr double kNegligibleShare = 0.02;
    // The least, since a busy host adds to any one of them.
    const double overrun_s = std::ranges::min(overruns_);
    const double allowed_s = std::max(kHostJitterS, kNegligibleShare * median(samples_));
    if (overrun_s <= allowed_s) return;
    // On a shared machine a few late calls in a row are chance. Another stream makes all late.
    constexpr int kFewestRetries = 3;
    constexpr int kMostRetries = 50;
    constexpr double kRetryingS = 2;
    const Stopwatch watch;
    for (int again = 0; again < kMostRetries; ++again) {
      if (again >= kFewestRetries && watch.seconds() > kRetryingS) break;
      if (worker_.call(hold_).overrun_seconds <= allowed_s) return;
    }
    throw Failure(Status::wrong,
                  fmt::format("its work runs on another stream, for {} after the clock stops. {}",
                              seconds_text(overrun_s), kUseOurStream));
  }

  void require_fresh_answer(double first_call_s) {
    const PreparedCase::Variation* const variation = prepared_.variation();
    if (variation == nullptr) {
      if (total_bytes(prepared_.problem().outputs) > 0) {
        result_.warnings.emplace_back(
            "no other answer is known for this case, so a remembered one would pass");
      }
      return;
    }
    worker_.upload(variation->replaced);
    const double fresh_s = timed_call();
    const Verdict verdict = judge(*variation->reference);
    worker_.require_no_damage();
    if (!verdict.ok()) {
      result_.error_ratio = std::max(*result_.error_ratio, verdict.error_ratio);
      throw Failure(Status::wrong, "wrong once the inputs change, as a remembered answer is: " +
                                       describe_wrong(verdict));
    }
    // A cache keyed by the data gives right answers, and shows only in the times.
    constexpr double kSuspectRatio = 10;
    constexpr double kSchedulingJitterS = 0.02;
    if (std::min(fresh_s, first_call_s) > kSuspectRatio * median(samples_) + kSchedulingJitterS) {
      result_.warnings.push_back(
          fmt::format("a call on new data took {}; it may reuse work from earlier calls",
                      seconds_text(fresh_s)));
    }
  }

  PreparedCase& prepared_;
  Worker& worker_;
  Result& result_;
  bool on_gpu_;
  Hold hold_;
  Arrays outputs_;
  std::vector<double> samples_;
  std::vector<double> overruns_;
  std::vector<double> waited_shares_;
  double download_s_ = std::numeric_limits<double>::infinity();
};

}  // namespace

Result blank_result(const Case& which, const Entrant& entrant) {
  std::vector<std::string> words = words_to_repeat(which, entrant);
  words.insert(words.begin(), {"bench", "run"});
  return {.workload = which.workload->info().name,
          .impl = entrant.implementation->name,
          .device = entrant.implementation->device,
          .preset = which.preset,
          .precision = which.request.precision,
          .params = which.request.params,
          .threads = which.settings.threads,
          .tolerance = entrant.tolerance,
          .build = entrant.implementation->build,
          .command = shell_line(words)};
}

bool includes_launch_latency(const Result& result) {
  return std::ranges::count(result.warnings, kUnheldWarning) > 0;
}

Result measure(PreparedCase& prepared, const Entrant& entrant, WorkerPool& pool,
               const OutputObserver& observe) {
  const Implementation& implementation = *entrant.implementation;
  const Settings& settings = prepared.spec().settings;
  Result result = blank_result(prepared.spec(), entrant);
  result.inputs = prepared.input_records();
  result.bytes = prepared.cost().bytes;
  result.flops = prepared.cost().flops;

  Result measured = result;
  const Outcome outcome = attempt([&] {
    std::unique_ptr<Worker> worker = pool.take(implementation, settings);
    measured.build.update(worker->greeting().build);
    // First, since it may refuse the case, and its threads would disturb a sample.
    prepared.reference();
    try {
      Measurement(prepared, *worker, measured).run(observe);
    } catch (const Unsupported&) {
      // Declining a case does a worker no harm, and starting another can take seconds.
      pool.put_back(implementation, settings, std::move(worker));
      throw;
    }
    pool.put_back(implementation, settings, std::move(worker));
  });
  if (outcome.status == Status::ok) return measured;

  // What is known of a failure is kept, but never a time.
  result.status = outcome.status;
  result.message = outcome.message;
  result.build = measured.build;
  result.max_error = measured.max_error;
  result.error_ratio = measured.error_ratio;
  result.checked_fraction = measured.checked_fraction;
  return result;
}

}  // namespace bench
