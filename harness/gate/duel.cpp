#include "harness/gate/duel.hpp"

#include <sched.h>

#include <array>
#include <cstdlib>
#include <memory>

#include "harness/analysis/gate_rule.hpp"
#include "harness/core/stopwatch.hpp"
#include "harness/gate/placement.hpp"

namespace bench {
namespace {

bool wants_another_round(std::size_t rounds, double elapsed_s) {
  constexpr std::size_t kFewestRounds = 2;
  constexpr std::size_t kUsualRounds = 16;
  constexpr std::size_t kMostRounds = 256;
  // Short calls get more rounds, which cost less than a new pair; long calls get fewer.
  constexpr double kLeastS = 0.04;
  constexpr double kMostS = 0.5;
  if (rounds < kFewestRounds) return true;
  return rounds < kUsualRounds ? elapsed_s < kMostS : rounds < kMostRounds && elapsed_s < kLeastS;
}

}  // namespace

Duel::Duel(const PreparedCase& prepared, const Implementation& baseline,
           const Implementation& candidate, bool hold_streams)
    : prepared_(prepared),
      baseline_{&baseline},
      candidate_{&candidate},
      hold_streams_(hold_streams) {
  // On a busy machine, a thread that spins at a barrier keeps the awaited one from running.
  setenv("OMP_WAIT_POLICY", "passive", /*overwrite=*/0);
}

double Duel::next_ratio() {
  struct Player {
    Side* side;
    std::unique_ptr<Worker> worker;
    bool is_team = false;
  };
  // The coin makes the ratios of equal code symmetric about 1, which is all that the test assumes.
  std::array players{Player{&baseline_}, Player{&candidate_}};
  if (coin_() % 2 == 1) std::swap(players[0], players[1]);

  const Settings& settings = prepared_.spec().settings;
  const int cpu = sched_getcpu();
  for (Player& player : players) {
    active_ = player.side;
    const Implementation& implementation = *player.side->implementation;
    player.worker = std::make_unique<Worker>(worker_command_of(implementation), settings);
    player.worker->set_up(prepared_.problem(), settings);
    player.worker->upload(prepared_.inputs());
    player.worker->call(Hold::nothing);
    if (implementation.device != "cpu") continue;
    const pid_t id = player.worker->process_id();
    player.is_team = !works_alone(id);
    pin_threads(id, player.is_team ? settings.threads : 1, cpu);
    // Not every library's idle threads sleep.
    if (player.is_team) player.worker->pause();
  }

  const Stopwatch watch;
  std::size_t rounds = 0;
  for (; wants_another_round(rounds, watch.seconds()); ++rounds) {
    for (Player& player : players) {
      active_ = player.side;
      const CallTiming timing = player.worker->call(hold_streams_ ? Hold::stream : Hold::nothing);
      // What a lone thread spends in the scheduler's queue is not its own time.
      player.side->times_s.push_back(timing.seconds - (player.is_team ? 0 : timing.waited_seconds));
      if (player.is_team) player.worker->pause();
    }
  }
  const auto ratio = players[0].is_team || players[1].is_team ? ratio_of_quietest : ratio_of_rounds;
  return ratio(std::span(baseline_.times_s).last(rounds),
               std::span(candidate_.times_s).last(rounds));
}

}  // namespace bench
