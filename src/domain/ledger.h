#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/box.h"
#include "model/frame.h"
#include "model/free_energy.h"
#include "transport/peers.h"

namespace octomd {

/// The parts of the potential energy, in the order of GROMACS's energy files.
enum class EnergyTerm : std::uint8_t {
  bond,
  g96_bond,
  morse,
  cubic_bond,
  connection,
  harmonic_potential,
  fene_bond,
  tabulated_bond,
  tabulated_distance,
  restraint_bond,
  angle,
  g96_angle,
  restricted_angle,
  linear_angle,
  cross_bond_bond,
  cross_bond_angle,
  urey_bradley,
  quartic_angle,
  tabulated_angle,
  proper_dihedral,
  ryckaert_bellemans,
  restricted_dihedral,
  bending_torsion,
  fourier_dihedral,
  improper_dihedral,
  periodic_improper,
  tabulated_dihedral,
  cmap,
  lj_14,
  coulomb_14,
  lj,
  dispersion_correction,
  coulomb,
  coulomb_mesh,
  lj_mesh,
  position_restraint,
  flat_bottom_restraint,
  distance_restraint,
  angle_restraint,
  angle_restraint_z,
  dihedral_restraint,
};

/// The closed ledger of one step: a total for each entry.
using Record = std::span<const double>;

/// The sums of a step, in double precision. Features claim entries when they are built, and kernels add to them with
/// add_sum. At the end of each step with a virial, the totals become a Record and the ledger is cleared.
/// Each rank has the same entries, and the host adds up their Records.
class Ledger {
 public:
  explicit Ledger(Peers& peers);

  /// The entry of a part of the potential energy. Asking for it puts it into the output.
  int entry(EnergyTerm term);

  /// The same for a module's own part. Those follow the others, in the order of the calls.
  int module_entry(std::string name);

  /// The entry for dV/dlambda of energies that are linear in that kind of lambda. It is no part of the potential.
  int lambda_slope(LambdaKind kind);

  /// The first of two entries for each of so many other lambda states: the energy there less the run's own, and then
  /// dH/dlambda there. Both lack what is linear in lambda.
  int foreign_entries(int state_count);

  /// The first of `count` new entries, whose meaning only the caller knows.
  int reserve(int count);

  int size() const { return size_; }

  /// Valid for plans once every feature has claimed its entries.
  const Buffer<double>& sums() const { return sums_; }
  /// Takes the place of sums() for what every rank computes alike, and counts it once.
  const Buffer<double>& common_sums() const { return peers_->is_first() ? sums_ : ignored_; }

  /// Returns a table that starts with the first `count` entries of all ranks so far, and adds what fills that.
  Buffer<double> whole(Plan& plan, int count) const;
  /// Adds what moves the other ranks' sums so far to the first rank's.
  void gather(Plan& plan) const { peers_->sum_on_first(plan, first_entries(sums_, size_)); }

  /// The total of the parts of the potential energy.
  std::vector<int> potential_entries() const;
  double potential(Record record) const;
  /// The parts of the potential energy, by name.
  std::vector<Observable> potential_terms(Record record) const;
  static Matrix3 virial(Record record);

 private:
  static Buffer<double> first_entries(const Buffer<double>& table, int count);

  Peers* peers_;
  Device* device_;
  int size_ = 0, first_foreign_ = -1;
  std::map<EnergyTerm, int> entries_;
  std::vector<std::pair<std::string, int>> module_entries_;
  std::map<LambdaKind, int> slope_entries_;
  Buffer<double> sums_, ignored_, whole_;
};

}  // namespace octomd
