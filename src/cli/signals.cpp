#include "cli/signals.h"

#include <pthread.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "cli/console.h"
#include "cli/gmx_variables.h"

namespace octomd {
namespace {

constexpr int signals_until_exit = 3;

std::atomic<int>& received() {
  static std::atomic<int> signal = 0;
  return signal;
}

void wait_for_signals(sigset_t signals) {
  for (int count = 0; count < signals_until_exit;) {
    int signal = 0;
    if (sigwait(&signals, &signal) != 0 || (signal != SIGTERM && signal != SIGINT)) continue;
    received() = signal;
    ++count;
  }
  say("\nerror: interrupted three times; the run ends without a new checkpoint\n");
  std::_Exit(EXIT_FAILURE);
}

}  // namespace

// Blocking, unlike a handler, also holds against the OpenCL runtimes, which install handlers of their own.
void watch_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  // Queues send SIGUSR1 as a warning, and GROMACS survives it.
  for (const int signal : {SIGTERM, SIGINT, SIGUSR1, SIGXFSZ, SIGPIPE}) sigaddset(&signals, signal);
  if (is_variable_set("GMX_NO_TERM")) sigdelset(&signals, SIGTERM);
  if (is_variable_set("GMX_NO_INT")) sigdelset(&signals, SIGINT);
  if (is_variable_set("GMX_NO_USR1")) sigdelset(&signals, SIGUSR1);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread(wait_for_signals, signals).detach();
}

std::optional<std::string_view> stop_signal() {
  const int signal = received();
  if (signal == 0) return std::nullopt;
  return signal == SIGINT ? "SIGINT" : "SIGTERM";
}

}  // namespace octomd
