#include "harness/measure/call_judge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace bench {
namespace {

/// Judging may take this long, and beyond that half of all the time.
constexpr double kFreeJudgingS = 1.5;
constexpr std::size_t kLargestBatch = 32;
constexpr double kLargestBatchBytes = 128e6;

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

}  // namespace

CallJudge::CallJudge(const Reference& reference, ArraySpecs outputs, double tolerance)
    : reference_(&reference), specs_(std::move(outputs)), tolerance_(tolerance) {}

void CallJudge::expect(const Reference& reference) {
  reference_ = &reference;
  sightings_.clear();
  batch_.clear();
  has_unfetched_last_call_ = false;
  first_right_call_.reset();
}

CallReport CallJudge::call(Worker& worker, ClockMode mode) {
  CallReport report = worker.call(mode, /*with_fingerprint=*/true);
  // When a hold lapses, the poison may land on what another stream has already written.
  if (mode != ClockMode::held || report.held) note(worker, report.fingerprint);
  return report;
}

void CallJudge::check_outputs(Worker& worker) { note(worker, worker.fingerprint()); }

void CallJudge::settle(Worker& worker) {
  if (has_unfetched_last_call_) fetch(worker);
  judge_batch();
}

void CallJudge::note(Worker& worker, std::optional<std::uint64_t> fingerprint) {
  ++calls_;
  last_fingerprint_ = fingerprint;
  has_unfetched_last_call_ = true;
  if (!fingerprint) return;
  Sighting& sighting = sightings_[*fingerprint];
  outputs_vary_ |= sightings_.size() > 1;
  ++sighting.calls;
  if (sighting.is_fetched) {
    ++judged_calls_;
    has_unfetched_last_call_ = false;
  } else if (sighting.calls > 1 || can_afford_another()) {
    // Where rounding varies, outputs that come twice are likely a fault, such as none written.
    fetch(worker);
  }
}

bool CallJudge::can_afford_another() const {
  const double owed_s = judging_s_ * static_cast<double>(batch_.size());
  return spent_s_ + owed_s <= kFreeJudgingS + (age_.seconds() - spent_s_);
}

void CallJudge::fetch(Worker& worker) {
  const Stopwatch watch;
  if (spare_.empty()) spare_.push_back(allocate(specs_));
  const Arrays& outputs = batch_.emplace_back(Fetched{spare_.back(), calls_}).outputs;
  spare_.pop_back();
  const double seconds = worker.download(outputs);
  download_s_ = std::min(download_s_.value_or(seconds), seconds);
  has_unfetched_last_call_ = false;
  if (!last_fingerprint_) {
    ++judged_calls_;
  } else if (worker.fingerprint() == last_fingerprint_) {
    Sighting& sighting = sightings_[*last_fingerprint_];
    sighting.is_fetched = true;
    judged_calls_ += sighting.calls;
  } else {
    outputs_ = outputs;
    throw WrongAnswer(
        "its outputs went on changing after the call returned. Wait for all work before returning");
  }
  spent_s_ += watch.seconds();
  if (batch_.size() == kLargestBatch ||
      static_cast<double>(batch_.size() + 1) * total_bytes(specs_) > kLargestBatchBytes) {
    judge_batch();
  }
}

void CallJudge::judge_batch() {
  for (const Fetched& fetched : std::exchange(batch_, {})) {
    const Stopwatch watch;
    spare_.push_back(outputs_ = fetched.outputs);
    const Verdict verdict = reference_->check(outputs_, tolerance_);
    spent_s_ += judging_s_ = watch.seconds();
    if (worst_) {
      worst_->merge(verdict);
    } else {
      worst_ = verdict;
    }
    if (verdict.ok()) {
      if (!first_right_call_) first_right_call_ = fetched.call;
    } else if (first_right_call_) {
      throw WrongAnswer(
          fmt::format("wrong now and then, in call {} but not in call {} on the same inputs: {}",
                      fetched.call, *first_right_call_, describe_wrong(verdict)));
    } else {
      throw WrongAnswer(describe_wrong(verdict));
    }
  }
}

}  // namespace bench
