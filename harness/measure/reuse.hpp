// Work that a kernel keeps from earlier calls. A remembered answer is wrong on other data. A cache
// that is keyed by the data stays right, and shows only in the times.
#pragma once

#include <optional>
#include <string>

#include "harness/measure/call_judge.hpp"
#include "harness/measure/prepared_case.hpp"

namespace bench {

/// An implementation whose samples were all right.
struct Sampled {
  PreparedCase& prepared;
  const Entrant& entrant;
  /// Replaced if guessed data kills it.
  std::unique_ptr<Worker>& worker;
  CallJudge& judge;
  ClockMode mode;
  /// Its longest call so far.
  double longest_s;
};

/// What one call on other data showed.
struct OtherData {
  /// Empty where there is no other data to give.
  std::optional<double> seconds;
  Guess guess = Guess::none;
  /// What could not be varied, as a warning. Empty if everything was.
  std::string blind_spot;
};

/// Throws Failure, with the cause as far as more calls can tell it, if the answer is wrong.
OtherData require_right_on_other_data(Sampled& sampled);

/// A warning if calls on unseen data take longer than the samples, whose median is `sampled_s`,
/// because they are unseen.
std::optional<std::string> find_reuse(const Sampled& sampled, const OtherData& other,
                                      double sampled_s);

/// An array that a Python plug-in returns may be one that it keeps, where the poison in bench's
/// outputs does not reach. Throws Failure if it relies on what an earlier call left there.
void require_returned_arrays_written(const Sampled& sampled, double sampled_s);

}  // namespace bench
