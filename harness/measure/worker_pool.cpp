#include "harness/measure/worker_pool.hpp"

#include <algorithm>

namespace bench {
namespace {

/// Each may hold a GPU context and an interpreter: about a gigabyte.
constexpr std::size_t kMaxIdle = 8;

}  // namespace

std::unique_ptr<Worker> WorkerPool::take(const Implementation& implementation,
                                         const Settings& settings) {
  std::erase_if(idle_, [&](const Idle& idle) {
    return idle.implementation->workload != implementation.workload;
  });
  const auto found = std::ranges::find_if(idle_, [&](const Idle& idle) {
    return idle.implementation == &implementation && idle.threads == settings.threads &&
           idle.device == settings.device;
  });
  if (found == idle_.end()) {
    return std::make_unique<Worker>(worker_command_of(implementation), settings);
  }
  std::unique_ptr<Worker> worker = std::move(found->worker);
  idle_.erase(found);
  return worker;
}

void WorkerPool::put_back(const Implementation& implementation, const Settings& settings,
                          std::unique_ptr<Worker> worker) {
  worker->release();
  worker->pause();
  if (idle_.size() == kMaxIdle) idle_.pop_front();
  idle_.push_back({&implementation, settings.threads, settings.device, std::move(worker)});
}

}  // namespace bench
