#include "domain/ledger.h"

#include <array>
#include <string_view>

#include "domain/domain.h"

namespace octomd {
namespace {

constexpr auto term_names = std::to_array<std::string_view>({
    "Bond",          "G96Bond",        "Morse",          "Cubic Bonds",    "Connect Bonds", "Harmonic Pot.",
    "FENE Bonds",    "Tab. Bonds",     "Tab. Bonds NC",  "Restraint Pot.", "Angle",         "G96Angle",
    "Restr. Angles", "Lin. Angle",     "Bond-Cross",     "BA-Cross",       "U-B",           "Quartic Angles",
    "Tab. Angles",   "Proper Dih.",    "Ryckaert-Bell.", "Restr. Dih.",    "CBT Dih.",      "Fourier Dih.",
    "Improper Dih.", "Per. Imp. Dih.", "Tab. Dih.",      "CMAP Dih.",      "LJ-14",         "Coulomb-14",
    "LJ (SR)",       "Disper. corr.",  "Coulomb (SR)",   "Coul. recip.",   "LJ recip.",     "Position Rest.",
    "Flat-b. P-R.",  "Dis. Rest.",     "Angle Rest.",    "Angle Rest. Z",  "Dih. Rest.",
});
static_assert(term_names.size() == static_cast<std::size_t>(EnergyTerm::dihedral_restraint) + 1);

}  // namespace

Ledger::Ledger(Peers& peers) : peers_(&peers), device_(&peers.device()) { reserve(9); }

int Ledger::entry(EnergyTerm term) {
  if (!entries_.contains(term)) entries_[term] = reserve(1);
  return entries_[term];
}

int Ledger::module_entry(std::string name) {
  for (const auto& [known, index] : module_entries_) {
    if (known == name) return index;
  }
  return module_entries_.emplace_back(std::move(name), reserve(1)).second;
}

int Ledger::lambda_slope(LambdaKind kind) {
  if (!slope_entries_.contains(kind)) slope_entries_[kind] = reserve(1);
  return slope_entries_[kind];
}

int Ledger::foreign_entries(int state_count) {
  if (first_foreign_ < 0) first_foreign_ = reserve(2 * state_count);
  return first_foreign_;
}

int Ledger::reserve(int count) {
  const int first = size_;
  size_ += count;
  const std::size_t needed = static_cast<std::size_t>(size_) * sum_replicas;
  if (needed > sums_.size()) sums_ = device_->allocate<double>(needed + std::size_t{128} * sum_replicas);
  if (!peers_->is_first() && ignored_.size() < sums_.size()) ignored_ = device_->allocate<double>(sums_.size());
  if (!peers_->is_alone() && whole_.size() < sums_.size()) whole_ = device_->allocate<double>(sums_.size());
  return first;
}

Buffer<double> Ledger::first_entries(const Buffer<double>& table, int count) {
  return {table.memory(), static_cast<std::size_t>(count) * sum_replicas};
}

Buffer<double> Ledger::whole(Plan& plan, int count) const {
  if (peers_->is_alone()) return sums_;
  peers_->sum(plan, sums_, first_entries(whole_, count));
  return whole_;
}

std::vector<int> Ledger::potential_entries() const {
  std::vector<int> all;
  all.reserve(entries_.size() + module_entries_.size());
  for (const auto& [term, index] : entries_) all.push_back(index);
  for (const auto& [name, index] : module_entries_) all.push_back(index);
  return all;
}

double Ledger::potential(Record record) const {
  double total = 0;
  for (const int index : potential_entries()) total += record[index];
  return total;
}

std::vector<Observable> Ledger::potential_terms(Record record) const {
  std::vector<Observable> terms;
  terms.reserve(entries_.size());
  for (const auto& [term, index] : entries_) {
    terms.push_back({std::string(term_names[static_cast<int>(term)]), "kJ/mol", record[index]});
  }
  for (const auto& [name, index] : module_entries_) terms.push_back({name, "kJ/mol", record[index]});
  return terms;
}

Matrix3 Ledger::virial(Record record) {
  Matrix3 virial;
  for (int k = 0; k < 9; ++k) virial[k / 3][k % 3] = record[ledger_virial + k];
  return virial;
}

}  // namespace octomd
