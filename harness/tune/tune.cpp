#include "harness/tune/tune.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "harness/core/host.hpp"
#include "harness/core/log.hpp"
#include "harness/core/progress.hpp"
#include "harness/core/text.hpp"
#include "harness/data/parallel.hpp"
#include "harness/measure/measure.hpp"
#include "harness/tune/finals.hpp"
#include "harness/tune/screener.hpp"
#include "harness/tune/search.hpp"

namespace bench::tune {
namespace {

SearchPlan plan_for(const Budget& budget, std::size_t variants) {
  constexpr std::size_t kFewest = 64;
  constexpr std::size_t kMost = 500;
  if (budget.evaluations || budget.seconds) return {budget.evaluations, budget.seed};
  return {std::clamp(variants / 5, kFewest, kMost), budget.seed};
}

/// An entrant's words end with its knobs.
Entrant entrant_for(const Implementation& variant, Entrant entrant) {
  entrant.words.resize(entrant.words.size() - knob_words(entrant.implementation->knobs).size());
  std::ranges::copy(knob_words(variant.knobs), std::back_inserter(entrant.words));
  entrant.implementation = &variant;
  return entrant;
}

bool is_same_trial(const Result& earlier, const Result& now) {
  // A worker adds facts of its own to a result's build.
  const auto is_unchanged = [&](const auto& fact) {
    return earlier.build.contains(fact.first) && earlier.build.at(fact.first) == fact.second;
  };
  return earlier.knobs == now.knobs && earlier.workload == now.workload &&
         earlier.impl == now.impl && earlier.preset == now.preset && earlier.params == now.params &&
         earlier.precision == now.precision && earlier.inputs == now.inputs &&
         earlier.threads == now.threads && earlier.tolerance == now.tolerance &&
         earlier.cache == now.cache && std::ranges::all_of(now.build, is_unchanged);
}

/// Python may compile in its first call.
double least_patience_s(const Variant& variant) {
  return variant.implementation.binary.empty() ? 60 : 5;
}

class Tuning {
 public:
  Tuning(CaseRunner& runner, const Entrant& entrant, const Subject& subject, const Budget& budget,
         std::span<const Result> earlier, const Listener& listener)
      : runner_(runner),
        entrant_(entrant),
        subject_(subject),
        budget_(budget),
        plan_(plan_for(budget, subject.points.size())),
        earlier_(earlier),
        listener_(listener) {}

  std::size_t run() {
    screener_.emplace(runner_.prepared());
    search(subject_.points, plan_, [&](auto positions) { return evaluate(positions); });
    for (Variant* variant : overdue_) record(*variant, screen(*variant, patience_s(*variant)));
    screener_.reset();

    std::vector<Variant*> ranking;
    for (Variant& variant : variants_) {
      if (variant.result.status == Status::ok) ranking.push_back(&variant);
    }
    std::ranges::stable_sort(ranking, {}, [](const Variant* one) { return one->result.median_s; });
    hold_finals(runner_.prepared(), ranking, subject_.usual,
                {[&](const std::string& doing) { show(doing); }, listener_.on_revision});
    return resumed_;
  }

 private:
  /// Compiling and timing take turns, so that neither disturbs the other.
  std::vector<Score> evaluate(std::span<const std::size_t> positions) {
    const auto at_once = static_cast<std::size_t>(std::max(8, 3 * usable_threads()));
    std::vector<Score> scores;
    while (!positions.empty() && !is_over()) {
      const std::size_t count = std::min(at_once, positions.size());
      for (Variant& variant : build(positions.first(count))) {
        if (is_over()) break;
        scores.push_back(try_out(variants_.emplace_back(std::move(variant))));
      }
      positions = positions.subspan(count);
    }
    return scores;
  }

  /// A variant that cannot be built comes with the reason in its result.
  std::vector<Variant> build(std::span<const std::size_t> positions) {
    const LoggedStep step(fmt::format("building {} variants", positions.size()));
    show(fmt::format("compiling {} variants", positions.size()));
    std::vector<Variant> built(positions.size());
    for_each_block(std::ssize(built), 1, [&](std::int64_t index, std::int64_t /*end*/) {
      const Params knobs = subject_.space.at(subject_.points[positions[index]]);
      try {
        built[index].implementation = subject_.build(knobs);
      } catch (const UsageError& cause) {
        const Implementation& like = *entrant_.implementation;
        built[index] = {
            .implementation = {.name = like.name, .device = like.device, .knobs = knobs},
            .result = {.status = Status::unsupported, .message = cause.what()}};
      }
    });
    return built;
  }

  Score try_out(Variant& variant) {
    const std::size_t total = std::min(plan_.evaluations.value_or(-1), subject_.points.size());
    show(fmt::format("variant {} of {}{}", variants_.size(), total,
                     best_s_ ? ", best " + seconds_text(*best_s_) : ""));
    variant.entrant = entrant_for(variant.implementation, entrant_);
    if (const std::optional<Result> known = known_result(variant)) return record(variant, *known);
    if (best_s_) return record(variant, screen(variant, patience_s(variant)));

    // With no time to go by, a hang looks like a long call. Rather than spend a whole --timeout on
    // it, come back later, and give the next variant twice as long.
    const double limit_s = std::min(
        std::ldexp(least_patience_s(variant), static_cast<int>(overdue_.size())), timeout_s());
    const Result result = screen(variant, limit_s);
    if (result.status != Status::timeout || limit_s == timeout_s()) return record(variant, result);
    overdue_.push_back(&variant);
    return std::nullopt;
  }

  /// For a variant that could not be built, or that an interrupted search has tried.
  std::optional<Result> known_result(const Variant& variant) {
    Result blank = blank_result(runner_.spec(), variant.entrant);
    blank.inputs = runner_.prepared().input_records();
    if (variant.result.status != Status::ok) {
      blank.status = variant.result.status;
      blank.message = variant.result.message;
      return blank;
    }
    const auto known = std::ranges::find_if(
        earlier_, [&](const Result& earlier) { return is_same_trial(earlier, blank); });
    if (known == earlier_.end()) return std::nullopt;
    ++resumed_;
    return *known;
  }

  Result screen(const Variant& variant, double limit_s) {
    Result result = screener_->screen(variant.entrant, best_s_, limit_s);
    if (result.status == Status::timeout && best_s_ && limit_s < timeout_s()) {
      result.message = fmt::format("was stopped after {}, where the best variant takes {}",
                                   seconds_text(limit_s), seconds_text(*best_s_));
    }
    return result;
  }

  Score record(Variant& variant, Result result) {
    result.placing = Placing::tried;
    listener_.on_result(result);
    is_unavailable_ = result.status == Status::unavailable && !best_s_;
    if (result.median_s) best_s_ = std::min(*result.median_s, best_s_.value_or(*result.median_s));
    variant.result = std::move(result);
    return variant.result.median_s;
  }

  double timeout_s() const { return runner_.spec().settings.timeout_s; }

  /// A call that takes this long hangs, as far as a search is concerned.
  double patience_s(const Variant& variant) const {
    constexpr double kTimesTheBest = 100;
    if (!best_s_) return timeout_s();
    return std::min(std::max(least_patience_s(variant), kTimesTheBest * *best_s_), timeout_s());
  }

  /// However short the budget, the search goes on until something works.
  bool is_over() const {
    return is_unavailable_ || (budget_.seconds && best_s_ && watch_.seconds() > *budget_.seconds);
  }

  void show(const std::string& doing) {
    progress_.emplace(runner_.heading() + ": " + entrant_.implementation->name + ": " + doing);
  }

  CaseRunner& runner_;
  const Entrant& entrant_;
  const Subject& subject_;
  const Budget& budget_;
  SearchPlan plan_;
  std::span<const Result> earlier_;
  const Listener& listener_;

  Stopwatch watch_;
  std::optional<Progress> progress_;
  std::optional<Screener> screener_;
  std::deque<Variant> variants_;
  std::vector<Variant*> overdue_;
  std::optional<double> best_s_;
  std::size_t resumed_ = 0;
  /// What one variant lacks on this machine, such as a Python package, the others lack too.
  bool is_unavailable_ = false;
};

}  // namespace

std::vector<KnobPoint> points_of(const KnobSpace& space, const Case& which) {
  constexpr std::size_t kMostVariants = 1'000'000;
  std::vector<KnobPoint> points = space.points(which.request.params, kMostVariants + 1);
  if (points.size() > kMostVariants) {
    throw UsageError("the knobs give more than a million variants; give fewer values, or --where");
  }
  return points;
}

std::size_t tune(CaseRunner& runner, const Entrant& entrant, const Subject& subject,
                 const Budget& budget, std::span<const Result> earlier, const Listener& listener) {
  Outcome readiness{Status::unsupported,
                    "no values of its knobs satisfy " + join(subject.space.where, ", and ")};
  if (!subject.points.empty()) readiness = runner.prepare_for(entrant);
  if (readiness.status == Status::ok) {
    return Tuning(runner, entrant, subject, budget, earlier, listener).run();
  }
  Result result = blank_result(runner.spec(), entrant);
  result.status = readiness.status;
  result.message = readiness.message;
  result.placing = Placing::tried;
  listener.on_result(result);
  return 0;
}

}  // namespace bench::tune
