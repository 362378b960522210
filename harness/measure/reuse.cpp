#include "harness/measure/reuse.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/analysis/statistics.hpp"
#include "harness/core/error.hpp"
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

/// Whether the answer to the case's own inputs is right on all the others that a kernel will get.
bool last_answer_passes(const Sampled& sampled, const Variation& variation) {
  const double tolerance = sampled.entrant.tolerance;
  const auto passes = [&](const auto& other) {
    return other.reference->check(sampled.judge.outputs(), tolerance).ok();
  };
  return passes(variation) &&
         std::ranges::all_of(sampled.prepared.scrutiny(tolerance).trials, passes);
}

std::string blind_spot_of(const Sampled& sampled, const Variation& variation) {
  if (variation.replaced.empty()) {
    return "no other answer is known for this case, so a remembered one would pass";
  }
  if (last_answer_passes(sampled, variation)) {
    return "the check would also pass the last answer, since other inputs need no other answer; a "
           "remembered one would go unnoticed";
  }
  if (variation.unvaried.empty()) return "";
  return fmt::format("{} cannot be varied in this case, so work kept from {} would go unnoticed",
                     join(variation.unvaried, " and "),
                     variation.unvaried.size() == 1 ? "it" : "them");
}

constexpr double kSlower = 1.2;
constexpr double kCheapCallS = 0.02;
constexpr double kLongEnoughS = 3;
/// A branch predictor learns familiar data too, but seldom saves as much as either of these.
constexpr double kBeyondPredictor = 5;
constexpr double kBeyondPredictorS = 200e-6;

bool exceeds(double seconds, double ratio, double usual_s) {
  constexpr double kNegligibleS = 2e-6;
  return seconds > ratio * usual_s + kNegligibleS;
}

/// Whatever a call waits for, such as a timer or another thread, may end while the call has lost
/// its CPU. Its own time is then too short, and one short call would clear the kernel.
bool is_spoilt(const CallReport& call) {
  constexpr double kTimeSliceS = 4e-3;
  return call.own_seconds() < std::min(call.waited_seconds, kTimeSliceS);
}

/// The times of one worker's calls, each made just after an upload.
struct Rounds {
  std::vector<double> unseen_s;
  /// The second call on each of those inputs.
  std::vector<double> again_s;
  /// On the inputs that it has had many times.
  std::vector<double> familiar_s;
  Arrays last_unseen;

  // Noise only ever adds, so it is the quickest call on unseen data that must be slow.
  bool first_call_is_slower() const {
    return exceeds(std::ranges::min(unseen_s), kSlower, median(again_s));
  }
  bool familiar_is_quicker() const {
    const double least_s = std::ranges::min(unseen_s);
    return exceeds(least_s, kBeyondPredictor, median(familiar_s)) ||
           exceeds(least_s - kBeyondPredictorS, kSlower, median(familiar_s));
  }
};

/// Empty as soon as unseen data proves no slower than `familiar`, on which a call took `usual_s`.
std::optional<Rounds> rounds_on_unseen_data(const Sampled& sampled, Guess guess,
                                            const Arrays& familiar, double usual_s) {
  constexpr int kMostRounds = 16;
  constexpr int kRoundsToClear = 4;
  Worker& worker = *sampled.worker;
  double limit_s = kLongEnoughS;
  const auto call_with = [&](const Arrays& inputs) {
    worker.upload(inputs);
    CallReport call = worker.call(sampled.mode);
    // Threads that wait for a CPU make times a matter of chance, which only many rounds outweigh.
    if (call.others_waited_seconds > 0.1 * call.seconds) limit_s = 10 * kLongEnoughS;
    return call;
  };
  Rounds rounds;
  const Stopwatch watch;
  for (int spoilt = 0;;) {
    rounds.last_unseen = {};  // There may be room for only one more set of inputs.
    rounds.last_unseen = sampled.prepared.unseen_variation(guess).replaced;
    if (usual_s < kCheapCallS) {
      // Meanwhile threads have gone to sleep, and the caches have lost the worker's arrays.
      call_with(familiar);
      worker.upload(rounds.last_unseen);
    }
    const CallReport first = call_with(rounds.last_unseen);
    if (is_spoilt(first) && ++spoilt <= kMostRounds) continue;
    if (!exceeds(first.own_seconds(), kSlower, usual_s)) return std::nullopt;
    rounds.unseen_s.push_back(first.own_seconds());
    rounds.again_s.push_back(call_with(rounds.last_unseen).own_seconds());
    call_with(familiar);
    rounds.familiar_s.push_back(call_with(familiar).own_seconds());

    log_line(fmt::format("unseen data takes {}, again {}, and familiar data {}",
                         seconds_text(rounds.unseen_s.back()), seconds_text(rounds.again_s.back()),
                         seconds_text(rounds.familiar_s.back())));

    const auto round = std::ssize(rounds.unseen_s);
    const bool is_last = round == kMostRounds || (round > 1 && watch.seconds() > limit_s);
    const bool is_suspect = rounds.first_call_is_slower() || rounds.familiar_is_quicker();
    if (!is_suspect && (is_last || round >= kRoundsToClear)) return std::nullopt;
    if (is_last) return rounds;
  }
}

/// The sampled data may simply be easy, as a sorted list is. But if a new process that gets `slow`
/// data first finds that data easy instead, it has kept something, such as a preconditioner.
bool favours_its_first_data(const Sampled& sampled, Guess guess, const Arrays& slow) {
  sampled.worker.reset();
  sampled.worker = start_afresh(sampled, slow);
  double usual_s = sampled.worker->call().own_seconds();
  const Stopwatch watch;
  for (auto calls = sampled.judge.calls(); calls > 0 && watch.seconds() < kLongEnoughS; --calls) {
    usual_s = sampled.worker->call(sampled.mode).own_seconds();
  }
  const std::optional<Rounds> rounds = rounds_on_unseen_data(sampled, guess, slow, usual_s);
  return rounds && rounds->familiar_is_quicker();
}

/// One call, after which the arrays that it returned are poisoned. False if it returns none.
bool poison_returned_arrays(Worker& worker) {
  try {
    return worker.ask({{"do", "poison_returned"}}).at("poisoned");
  } catch (const Unsupported&) {  // Only Python's workers know the request.
    return false;
  }
}

}  // namespace

OtherData require_right_on_other_data(Sampled& sampled) {
  PreparedCase& prepared = sampled.prepared;
  if (total_bytes(prepared.problem().outputs) == 0) return {};
  for (Guess guess = Guess::bold;;) {
    const Variation& variation = prepared.variation(guess);
    if (variation.replaced.empty()) return {.blind_spot = blind_spot_of(sampled, variation)};

    const LoggedStep step("a call on other inputs");
    OtherData other{.guess = variation.guess, .blind_spot = blind_spot_of(sampled, variation)};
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

std::optional<std::string> find_reuse(const Sampled& sampled, const OtherData& other,
                                      double sampled_s) {
  constexpr double kCheapBytes = 32e6;
  if (!other.seconds) return std::nullopt;
  const PreparedCase& prepared = sampled.prepared;
  const double input_bytes = total_bytes(prepared.problem().inputs);
  // The first other inputs are the same in every run, so a cache on disk may hold them.
  const bool is_cheap = *other.seconds < kCheapCallS && input_bytes < kCheapBytes;
  if (!is_cheap && !exceeds(*other.seconds, kSlower, sampled_s)) return std::nullopt;
  if (2 * input_bytes > available_memory_bytes()) {
    return "a call on other inputs was slower, and memory is too short to find out why";
  }

  const LoggedStep step("calls on unseen inputs");
  const std::optional<Rounds> rounds =
      rounds_on_unseen_data(sampled, other.guess, prepared.inputs(), sampled_s);
  if (!rounds || !(rounds->first_call_is_slower() ||
                   favours_its_first_data(sampled, other.guess, rounds->last_unseen))) {
    return std::nullopt;
  }
  const double unseen_s = median(rounds->unseen_s);
  const bool may_be_predictor =
      sampled.entrant.implementation->device == "cpu" && unseen_s - sampled_s < kBeyondPredictorS;
  return fmt::format(
      "it reuses work from earlier calls{}: one on unseen data takes {}, and the samples {}",
      may_be_predictor ? ", or the CPU has learnt their branches" : "", seconds_text(unseen_s),
      seconds_text(sampled_s));
}

void require_returned_arrays_written(const Sampled& sampled, double sampled_s) {
  constexpr double kLongCallS = 1;
  if (sampled_s > kLongCallS) return;
  const LoggedStep step("calls with the returned arrays poisoned");
  if (!poison_returned_arrays(*sampled.worker)) return;
  try {
    call_on(sampled, sampled.prepared.inputs(), sampled.prepared.reference());
  } catch (const WrongAnswer&) {
    throw Failure(Status::wrong,
                  "it returns an array that it keeps, and leaves some of it as an earlier call "
                  "wrote it. Write all of every output in each call");
  }
}

}  // namespace bench
