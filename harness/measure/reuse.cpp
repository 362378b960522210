#include "harness/measure/reuse.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/analysis/statistics.hpp"
#include "harness/core/host.hpp"
#include "harness/core/log.hpp"
#include "harness/core/text.hpp"

namespace bench {
namespace {

using Variation = PreparedCase::Variation;

std::unique_ptr<Worker> start_afresh(const Sampled& sampled, const Arrays& replaced) {
  const Settings& settings = sampled.prepared.spec().settings;
  auto worker =
      std::make_unique<Worker>(worker_command_of(*sampled.entrant.implementation), settings);
  worker->set_up(sampled.prepared.problem(), settings);
  Arrays inputs = sampled.prepared.inputs();
  inputs.update(replaced);
  worker->upload(inputs);
  return worker;
}

/// One judged call on new inputs. Gives its time.
double call_on(const Sampled& sampled, const Arrays& inputs, const Reference& reference) {
  Worker& worker = *sampled.worker;
  worker.upload(inputs);
  sampled.judge.expect(reference);
  const CallReport report = sampled.judge.call(worker, sampled.mode);
  sampled.judge.settle(worker);
  worker.require_no_damage();
  return report.own_seconds();
}

/// Data that breaks a kernel's assumptions may keep it from ever ending.
void limit_patience(const Sampled& sampled) {
  const double timeout_s = sampled.prepared.spec().settings.timeout_s;
  sampled.worker->limit_calls(std::min(timeout_s, 5 + 20 * sampled.longest_s));
}

/// A remembered answer fails each time that the inputs change, and never on the first ones.
bool fails_at_every_change(const Sampled& sampled, const Variation& variation) {
  constexpr int kChanges = 3;
  const auto is_right_on = [&](const Arrays& inputs, const Reference& reference) {
    return attempt([&] { call_on(sampled, inputs, reference); }).status == Status::ok;
  };
  const Arrays originals = sampled.prepared.originals_of(variation);
  for (int change = 0; change < kChanges; ++change) {
    // A kernel may remember the call before, and so needs one to catch up.
    sampled.worker->upload(originals);
    sampled.worker->call(sampled.mode);
    if (!is_right_on(originals, sampled.prepared.reference()) ||
        is_right_on(variation.replaced, *variation.reference)) {
      return false;
    }
  }
  return true;
}

bool is_right_in_new_process(const Sampled& sampled, const Variation& variation) {
  sampled.worker.reset();
  sampled.worker = start_afresh(sampled, variation.replaced);
  if (variation.guess != Guess::none) limit_patience(sampled);
  CallJudge judge(*variation.reference, sampled.prepared.problem().outputs,
                  sampled.entrant.tolerance);
  return attempt([&] {
           judge.call(*sampled.worker, ClockMode::plain);
           judge.settle(*sampled.worker);
         }).status == Status::ok;
}

/// Throws a failure on other data with its cause. Returns only if the cause is our guess.
void blame(const Sampled& sampled, const Variation& variation, const Outcome& failure) {
  const bool is_wrong = failure.status == Status::wrong;
  const auto because = [&](const char* cause) {
    return Failure(failure.status, cause + failure.message);
  };
  if (!is_wrong && variation.guess == Guess::none) throw because("on other inputs: ");
  if (is_wrong && !fails_at_every_change(sampled, variation)) {
    sampled.judge.note_outputs_vary();
    throw because("wrong now and then, here in a call on other inputs: ");
  }
  if (is_right_in_new_process(sampled, variation)) {
    throw because(is_wrong ? "wrong once the inputs change, as a remembered answer is: "
                           : "once the inputs change: ");
  }
  if (variation.guess == Guess::none)
    throw because("wrong on other inputs, in a new process too: ");
}

std::string blind_spot_of(const Variation& variation, bool has_other_answer) {
  if (!has_other_answer) {
    return "no other answer is known for this case, so a remembered one would pass";
  }
  if (variation.unvaried.empty()) return "";
  return fmt::format("{} cannot be varied in this case, so work kept from {} would go unnoticed",
                     join(variation.unvaried, " and "),
                     variation.unvaried.size() == 1 ? "it" : "them");
}

}  // namespace

OtherData require_right_on_other_data(Sampled& sampled) {
  PreparedCase& prepared = sampled.prepared;
  if (total_bytes(prepared.problem().outputs) == 0) return {};
  for (Guess guess = Guess::bold;;) {
    const Variation& variation = prepared.variation(guess);
    if (variation.replaced.empty()) return {.blind_spot = blind_spot_of(variation, false)};

    const LoggedStep step("a call on other inputs");
    const bool has_other_answer =
        !variation.reference->check(sampled.judge.outputs(), sampled.entrant.tolerance).ok();
    OtherData other{.guess = variation.guess,
                    .blind_spot = blind_spot_of(variation, has_other_answer)};
    if (variation.guess != Guess::none) limit_patience(sampled);
    const Outcome outcome = attempt(
        [&] { other.seconds = call_on(sampled, variation.replaced, *variation.reference); });
    if (outcome.status == Status::ok) return other;
    blame(sampled, variation, outcome);

    log_line("it cannot take the varied files: " + outcome.message);
    guess = milder(variation.guess);
    sampled.worker.reset();
    sampled.worker = start_afresh(sampled, {});
    sampled.judge.expect(prepared.reference());
    sampled.judge.call(*sampled.worker, ClockMode::plain);
    sampled.judge.settle(*sampled.worker);
  }
}

// Each round times three calls, each just after an upload: on unseen data, on the same again, and
// on the sampled data. Noise only ever adds, so one quick call on unseen data clears the kernel,
// and it takes a slow one in every round to accuse it.
std::optional<std::string> find_reuse(const Sampled& sampled, const OtherData& other,
                                      double sampled_s) {
  constexpr double kSlowerThanAgain = 1.2;
  // For a cache that takes several calls to fill. The data itself may make some difference.
  constexpr double kSlowerThanSampled = 3;
  // A processor's branch predictor remembers a little too.
  constexpr double kNegligibleS = 2e-6;
  constexpr int kMostRounds = 16;
  constexpr int kRoundsToClear = 4;
  constexpr double kLongEnoughS = 3;
  constexpr double kCheapCallS = 0.02;
  constexpr double kCheapBytes = 32e6;

  if (!other.seconds) return std::nullopt;
  const auto exceeds = [](double seconds, double ratio, double usual_s) {
    return seconds > ratio * usual_s + kNegligibleS;
  };
  const PreparedCase& prepared = sampled.prepared;
  const double input_bytes = total_bytes(prepared.problem().inputs);
  // The first other inputs are the same in every run, so a cache on disk may hold them.
  const bool is_cheap = *other.seconds < kCheapCallS && input_bytes < kCheapBytes;
  if (!is_cheap && !exceeds(*other.seconds, kSlowerThanAgain, sampled_s)) return std::nullopt;
  if (input_bytes > available_memory_bytes()) {
    return "a call on other inputs was slower, and memory is too short to find out why";
  }

  const LoggedStep step("calls on unseen inputs");
  Worker& worker = *sampled.worker;
  const auto time_on = [&](const Arrays& inputs) {
    worker.upload(inputs);
    return worker.call(sampled.mode).own_seconds();
  };
  std::vector<double> unseen_s, again_s, familiar_s;
  const Stopwatch watch;
  for (int round = 1;; ++round) {
    const Variation unseen = prepared.unseen_variation(other.guess);
    // Threads have gone to sleep meanwhile.
    if (sampled_s < kCheapCallS) worker.call(sampled.mode);
    unseen_s.push_back(time_on(unseen.replaced));
    const double least_s = std::ranges::min(unseen_s);
    if (!exceeds(least_s, kSlowerThanAgain, sampled_s)) return std::nullopt;
    again_s.push_back(time_on(unseen.replaced));
    const Arrays originals = prepared.originals_of(unseen);
    time_on(originals);
    familiar_s.push_back(time_on(originals));

    const bool is_last = round == kMostRounds || (round > 1 && watch.seconds() > kLongEnoughS);
    const bool is_suspect = exceeds(least_s, kSlowerThanAgain, median(again_s)) ||
                            exceeds(least_s, kSlowerThanSampled, median(familiar_s));
    if (!is_suspect && (is_last || round >= kRoundsToClear)) return std::nullopt;
    if (!is_last) continue;
    return fmt::format(
        "it reuses work from earlier calls: one on unseen data takes {}, and the samples {}",
        seconds_text(median(unseen_s)), seconds_text(sampled_s));
  }
}

}  // namespace bench
