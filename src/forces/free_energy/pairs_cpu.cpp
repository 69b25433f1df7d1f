// The pairs of the perturbed atoms on a CPU. Vector code finds them and their forces. The energies, whose differences
// between states are small, are computed in double precision.
#include "forces/free_energy/pairs_cpu.h"

#include <algorithm>
#include <array>
#include <vector>

#include "device/cpu/native.h"
#include "domain/cpu_sums.h"
#include "forces/bonded/kinds.h"
#include "forces/free_energy/near_pairs_cpu.h"
#include "forces/free_energy/soft_forces_cpu.h"
#include "forces/free_energy/tables.h"

namespace octomd::alchemy {
namespace {

exact::SoftPair interact(const PairSettings& settings, const Pair& pair, Lambdas lambdas) {
  const Vec3 apart = widen(pair.near.apart);
  return exact::soft_pair(&settings.potential, settings.limits, settings.shape, pair.a, pair.b, dot(apart, apart),
                          lambdas.coulomb, lambdas.lj);
}

/// What the pairs of one run of groups add to.
struct Totals {
  const PairSettings& settings;
  cpu::Sums<Float4> forces;
  cpu::Sums<double> ledger;
  const Alchemy& alchemy;
  Lambdas lambdas;
  std::span<const float> foreign;
  int coulomb_entry, lj_entry, first_group_entry;

  void add_forces(const Pair& pair, Vec3f force, int source_slot) const {
    for (const auto& [slot, part] : {std::pair{pair.near.slot, force}, {source_slot, -force}}) {
      Float4& sum = forces.data()[slot];
      sum = {sum.x + part.x, sum.y + part.y, sum.z + part.z, sum.w};
      forces.touch(slot);
    }
  }

  void add_sums(const Pair& pair, Vec3f force) const {
    for (int k = 0; k < 9; ++k) add_sum(ledger, ledger_virial + k, -0.5 * pair.near.apart[k / 3] * force[k % 3]);
    const exact::SoftPair here = interact(settings, pair, lambdas);
    add_sum(ledger, coulomb_entry, here.coulomb.energy);
    add_sum(ledger, lj_entry, here.lj.energy);
    add_sum(ledger, alchemy.first_slope + lambda_coulomb, here.coulomb.slope);
    add_sum(ledger, alchemy.first_slope + lambda_lj, here.lj.slope);
    if (first_group_entry >= 0) {
      add_sum(ledger, first_group_entry + pair.group_offset, here.coulomb.energy);
      add_sum(ledger, first_group_entry + pair.group_offset + 1, here.lj.energy);
    }
    for (int state = 0; state < std::ssize(foreign) / force_lambda_count; ++state) {
      const std::span<const float> values = foreign.subspan(std::size_t{force_lambda_count} * state);
      const exact::SoftPair there = interact(settings, pair, {values[lambda_coulomb], values[lambda_lj]});
      add_sum(ledger, alchemy.first_foreign + 2 * state,
              (there.coulomb.energy - here.coulomb.energy) + (there.lj.energy - here.lj.energy));
      add_sum(ledger, alchemy.first_foreign + 2 * state + 1, there.coulomb.slope + there.lj.slope);
    }
  }
};

}  // namespace

std::unique_ptr<Kernel> make_cpu_pair_kernel(const PairSettings& settings) {
  return cpu::make_kernel(
      "perturbed_pairs",
      [settings](const cpu::Work& work, const PerturbedAtom* perturbed, int perturbed_count, int state_count,
                 const std::uint32_t* exclusion_bits, const AtomStates* atoms, const Float4* lj_table, int type_count,
                 Alchemy alchemy, const float* foreign, const Controls* controls, const Float4* positions,
                 const int* slot_of_atom, const int* atom_of_slot, int /*slot_count*/, const DeviceBox* box,
                 Float4* forces, double* ledger, int coulomb_entry, int lj_entry, int first_group_entry) {
        // In single precision like the foreign ones, so that the run's own state differs from itself by nothing.
        const auto lambda = [&](int kind) {
          return static_cast<float>(lambda_now(controls, lambda_of_charges + kind, alchemy.step_offset));
        };
        const Totals totals{settings,
                            {work, forces},
                            {work, ledger},
                            alchemy,
                            {lambda(lambda_coulomb), lambda(lambda_lj)},
                            {foreign, std::size_t{force_lambda_count} * std::max(state_count - 1, 0)},
                            coulomb_entry,
                            lj_entry,
                            first_group_entry};
        const auto state_of = [&](int row, int column, double charges) {
          const Float4 lj = lj_table[row * type_count + column];
          return exact::PairState{lj.x, lj.y, settings.limits.coulomb_constant * charges, lj.z};
        };
        const auto cutoff = static_cast<float>(std::max(settings.limits.coulomb_cutoff, settings.limits.lj_cutoff));

        std::vector<Float4> sources(perturbed_count);
        for (int rank = 0; rank < perturbed_count; ++rank)
          sources[rank] = positions[slot_of_atom[perturbed[rank].atom]];
        std::vector<NearPair> found;
        std::vector<Pair> pairs;
        for (int group = work.first_group; group < work.end_group; ++group) {
          found.clear();
          pairs.clear();
          find_near_pairs(positions, atom_of_slot, group * super_cluster_size, sources, *box, cutoff, found);
          for (const NearPair& near : found) {
            const PerturbedAtom& source = perturbed[near.source];
            const AtomStates& own = atoms[atom_of_slot[near.slot]];
            if (own.rank <= near.source || is_excluded(source, exclusion_bits, atom_of_slot[near.slot])) continue;
            const AtomStates& other = atoms[source.atom];
            pairs.push_back({near, state_of(other.type_a, own.type_a, double{other.charge_a} * own.charge_a),
                             state_of(other.type_b, own.type_b, double{other.charge_b} * own.charge_b),
                             bonded::group_pair_offset(own.energy_group, other.energy_group)});
          }
          find_soft_forces(settings, totals.lambdas, pairs);
          for (const Pair& pair : pairs) {
            const Vec3f force = pair.near.apart * pair.force;
            totals.add_forces(pair, force, slot_of_atom[perturbed[pair.near.source].atom]);
            if (state_count > 0) totals.add_sums(pair, force);
          }
        }
      });
}

}  // namespace octomd::alchemy
