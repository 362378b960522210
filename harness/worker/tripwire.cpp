#include "harness/worker/tripwire.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "harness/core/error.hpp"
#include "kernels/math.hpp"

namespace bench {

/// A signal handler walks these, so they are reused but never freed.
struct Tripwire::Watch {
  Watch* next = nullptr;
  std::byte* start = nullptr;
  /// 0 while it is free.
  std::atomic<std::int64_t> bytes = 0;
  std::atomic<const std::byte*> touched = nullptr;
};

namespace {

std::atomic<Tripwire::Watch*> all_watches = nullptr;
struct sigaction earlier_handler;

void on_fault(int number, siginfo_t* fault, void* context) {
  const auto* const address = static_cast<const std::byte*>(fault->si_addr);
  for (Tripwire::Watch* watch = all_watches; watch != nullptr; watch = watch->next) {
    if (address < watch->start || address >= watch->start + watch->bytes) continue;
    const std::byte* none = nullptr;
    watch->touched.compare_exchange_strong(none, address);
    mprotect(watch->start, watch->bytes, PROT_READ | PROT_WRITE);
    return;
  }
  // Not ours: a real crash, or a fault that a language's runtime expects.
  if ((earlier_handler.sa_flags & SA_SIGINFO) != 0) {
    earlier_handler.sa_sigaction(number, fault, context);
  } else {
    sigaction(number, &earlier_handler, nullptr);
    raise(number);
  }
}

void install_handler() {
  struct sigaction ours{};
  ours.sa_sigaction = on_fault;
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &ours, &earlier_handler);
}

Tripwire::Watch* free_watch() {
  for (Tripwire::Watch* watch = all_watches; watch != nullptr; watch = watch->next) {
    if (watch->bytes == 0) return watch;
  }
  return all_watches = new Tripwire::Watch{.next = all_watches};
}

}  // namespace

std::int64_t page_bytes() { return sysconf(_SC_PAGESIZE); }

Tripwire::Tripwire(void* start, std::int64_t bytes, Access watched) {
  if (bytes == 0) return;
  if (all_watches == nullptr) install_handler();
  const std::int64_t lead = reinterpret_cast<std::intptr_t>(start) % page_bytes();
  watch_ = free_watch();
  watch_->touched = nullptr;
  watch_->start = static_cast<std::byte*>(start) - lead;
  watch_->bytes = round_up(lead + bytes, page_bytes());
  if (mprotect(watch_->start, watch_->bytes, watched == Access::any ? PROT_NONE : PROT_READ) != 0) {
    throw_errno("protecting memory");
  }
}

Tripwire::~Tripwire() {
  if (watch_ == nullptr) return;
  mprotect(watch_->start, watch_->bytes, PROT_READ | PROT_WRITE);
  watch_->bytes = 0;
}

const std::byte* Tripwire::touched() const {
  return watch_ != nullptr ? watch_->touched.load() : nullptr;
}

}  // namespace bench
