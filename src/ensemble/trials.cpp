#include "ensemble/trials.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/text.h"
#include "base/units.h"

namespace octomd {
namespace {

std::vector<int> identity(int count) {
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

/// The standard's distributions differ between libraries.
double uniform(std::mt19937_64& random) { return std::ldexp(static_cast<double>(random() >> 11), -53); }

/// A line with `cell(k)` for each k from `first` up to `end`.
template <typename Cell>
std::string row(std::string start, int first, int end, Cell cell) {
  for (int k = first; k < end; ++k) start += cell(k);
  return start + '\n';
}

/// The replicas' numbers, with an x between neighbours that have swapped.
std::string replica_row(const char* label, const std::vector<int>& sources) {
  return row(text("Repl {:2}  0", label), 1, static_cast<int>(sources.size()),
             [&](int k) { return text(" {} {:2}", sources[k] < k ? 'x' : ' ', k); });
}

/// In three letters, as .25 or 1.0.
std::string probability_cell(double probability) {
  const std::string digits = text("{:.2f}", probability);
  return "  " + digits.substr(digits.front() == '0' ? 1 : 0, 3);
}

}  // namespace

Trials::Trials(Ladder ladder, ExchangeOptions options, int own)
    : ladder_(std::move(ladder)),
      options_(options),
      own_(own),
      probability_sums_(count()),
      exchanges_(count()),
      moves_(count(), exchanges_),
      origins_(identity(count())) {}

std::string Trials::heading() const {
  const std::vector<Rung>& rungs = ladder_.rungs;
  const bool in_both = ladder_.in_temperature && ladder_.in_lambda;
  const char* kind = ladder_.in_temperature ? "temperature" : "lambda";
  std::string lines = text("Initializing Replica Exchange\nRepl  There are {} replicas:\n\n", count());
  if (!ladder_.differences.empty())
    lines += "Hamiltonian replica exchange, from cross energies. It takes account of:\n";
  for (const std::string& name : ladder_.differences) lines += text("  {}\n", name);
  if (ladder_.in_temperature || ladder_.in_lambda) {
    lines += text("Replica exchange in {}{}\n", kind, in_both ? " and lambda state" : "");
  }
  if (ladder_.in_temperature)
    lines += row("", 0, count(), [&](int k) { return text(" {:5.1f}", rungs[k].temperature); });
  if (ladder_.in_lambda) {
    lines += row("", 0, count(), [&](int k) { return text(" {:{}}", rungs[k].lambda_state, in_both ? 5 : 3); });
  }
  if (ladder_.counts_volume)
    lines += row("\nRepl  p", 0, count(), [&](int k) { return text(" {:5.2f}", rungs[k].pressure); });
  return lines + text(
                     "\nReplica exchange interval: {}\n\nReplica random seed: {}\n"
                     "Replica exchange information below: ex and x = exchange, pr = probability\n\n",
                     options_.interval, options_.seed);
}

double Trials::Cost::probability() const { return std::exp(-std::max(energy + volume, 0.0)); }

Trials::Cost Trials::cost(const Offers& offers, const std::vector<int>& sources, int a, int b) const {
  Cost sum;
  for (const auto& [replica, other] : {std::pair{a, b}, {b, a}}) {
    const Rung& rung = ladder_.rungs[replica];
    const double beta = 1 / (units::boltzmann * rung.temperature);
    const int leaving = sources[replica];
    const int coming = sources[other];
    sum.energy += beta * (offers.energies[coming][replica] - offers.energies[leaving][replica]);
    sum.volume += beta * rung.pressure / units::bar * (offers.volumes[coming] - offers.volumes[leaving]);
  }
  return sum;
}

std::optional<int> Trials::partner(std::int64_t step) const {
  const int other = own_ % 2 == parity_at(step) ? own_ - 1 : own_ + 1;
  return other >= 0 && other < count() ? std::optional(other) : std::nullopt;
}

Trials::Outcome Trials::attempt(std::int64_t step, double time, const Offers& offers) {
  // The numbers follow from the step, so a continued run needs no state of the generator.
  std::seed_seq seeds{options_.seed, options_.seed >> 32, step, step >> 32};
  std::mt19937_64 random(seeds);
  Outcome outcome{identity(count()), text("Replica exchange at step {} time {:.5f}\n", step, time)};
  const int parity = parity_at(step);
  if (tries_neighbours()) {
    try_neighbours(parity, offers, random, outcome);
  } else {
    try_random_pairs(offers, random, outcome);
  }
  outcome.lines += '\n';
  ++attempts_[parity];
  for (int replica = 0; replica < count(); ++replica) ++moves_[outcome.sources[replica]][replica];
  return outcome;
}

void Trials::try_neighbours(int parity, const Offers& offers, std::mt19937_64& random, Outcome& outcome) {
  std::vector<std::string> cells(count(), "     ");
  for (int upper = 2 - parity; upper < count(); upper += 2) {
    const int lower = upper - 1;
    const Cost swap = cost(offers, outcome.sources, lower, upper);
    if (own_ == lower || own_ == upper) {
      outcome.lines += text("Repl {} <-> {}  dE_term = {:10.3e} (kT)\n", lower, upper, swap.energy);
      if (ladder_.counts_volume) {
        outcome.lines += text("  dpV = {:10.3e}  d = {:10.3e}\n", swap.volume, swap.energy + swap.volume);
      }
    }
    cells[upper] = probability_cell(swap.probability());
    probability_sums_[upper] += swap.probability();
    if (uniform(random) < swap.probability()) {
      std::swap(outcome.sources[lower], outcome.sources[upper]);
      ++exchanges_[upper];
    }
  }
  outcome.lines += replica_row("ex", outcome.sources) + row("Repl pr ", 1, count(), [&](int k) { return cells[k]; });
}

void Trials::try_random_pairs(const Offers& offers, std::mt19937_64& random, Outcome& outcome) {
  std::vector<int>& sources = outcome.sources;
  for (std::int64_t swap = 0; swap < options_.swaps; ++swap) {
    const int a = static_cast<int>(uniform(random) * count());
    const int b = (a + 1 + static_cast<int>(uniform(random) * (count() - 1))) % count();
    if (uniform(random) < cost(offers, sources, a, b).probability()) std::swap(sources[a], sources[b]);
  }
  const std::vector<int> before = origins_;
  for (int replica = 0; replica < count(); ++replica) origins_[replica] = before[sources[replica]];
  outcome.lines += row("\nAccepted Exchanges:   ", 0, count(), [&](int k) { return text("{} ", sources[k]); }) +
                   row("Order After Exchange: ", 0, count(), [&](int k) { return text("{} ", origins_[k]); });
}

std::string Trials::statistics() const {
  const auto share = [](auto part, std::int64_t whole) {
    return static_cast<double>(part) / static_cast<double>(std::max<std::int64_t>(whole, 1));
  };
  const std::int64_t attempts = attempts_[0] + attempts_[1];
  std::string lines = "Replica exchange statistics\n";
  if (tries_neighbours()) {
    const auto table = [&](const char* title, auto cell) {
      return text("Repl  {}:\n{}{}", title, replica_row("", identity(count())), row("Repl    ", 1, count(), cell));
    };
    const auto averages = [&](const auto& sums) {
      return [&](int k) { return probability_cell(share(sums[k], attempts_[k % 2])); };
    };
    lines += text("Repl  {} attempts, {} odd, {} even\n", attempts, attempts_[1], attempts_[0]) +
             table("average probabilities", averages(probability_sums_)) +
             table("number of exchanges", [&](int k) { return text(" {:4}", exchanges_[k]); }) +
             table("average number of exchanges", averages(exchanges_)) + '\n';
  }
  lines += text("\nRepl{:{}}Empirical Transition Matrix\n", "", 4 * count()) +
           row("Repl", 0, count(), [](int k) { return text("{:8}", k + 1); });
  for (int from = 0; from < count(); ++from) {
    lines += row("Repl", 0, count() + 1, [&](int to) {
      if (to == count()) return text("{:3}", from);
      return text("{:8.4f}", share(moves_[from][to] + moves_[to][from], 2 * attempts));
    });
  }
  return lines + '\n';
}

}  // namespace octomd
