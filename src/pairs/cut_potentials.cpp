#include "pairs/cut_potentials.h"

#include "pairs/potential.h"

namespace octomd {

CutPotentials::CutPotentials(const RunParams& params, const Splitting& splitting)
    : params_(params.nonbonded),
      potential_(make_pair_potential(params, splitting)),
      coulomb_cutoff_(octomd::coulomb_cutoff(params_, splitting)) {}

exact::PairTerm CutPotentials::lj(double r, double c6, double c12) const {
  const exact::PairTerm direct = exact::cut_lennard_jones(&potential_, r * r, 1 / r, 6 * c6, 12 * c12);
  if (!params_.lj_pme) return direct;
  const exact::PairTerm mesh = exact::lj_mesh_correction(&potential_, r * r, 1);
  return {direct.energy + c6 * mesh.energy, direct.force + c6 * mesh.force};
}

exact::PairTerm CutPotentials::shifted_lj(double r, double c6, double c12) const {
  const exact::PairTerm term = lj(r, c6, c12);
  return {term.energy - lj(params_.lj_cutoff, c6, c12).energy, term.force};
}

double CutPotentials::unshifted_coulomb(double r) const {
  return coulomb_constant(params_) * exact::cut_coulomb(&potential_, r * r, 1 / r, 1).energy;
}

}  // namespace octomd
