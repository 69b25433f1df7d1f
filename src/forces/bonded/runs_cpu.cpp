// Bonded interactions on a CPU. A lane is an item, and all lanes have the same form.
#include "forces/bonded/runs_cpu.h"

#include <algorithm>
#include <array>

#include "device/cpu/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "forces/bonded/runs_cpu.cpp"
#include <hwy/foreach_target.h>

#include "domain/packs.h"

HWY_BEFORE_NAMESPACE();
namespace octomd::HWY_NAMESPACE {
namespace {

using namespace bonded;

#undef OPT_FORMS
#define OPT_FORMS vector_forms
#include "forces/bonded/forms.inc"

struct Arguments {
  const cpu::Work& work;
  RunSums sums;
  const Int4* atoms;
  const int* sets;
  const Parameters* parameters;
  const Accounts* accounts;
  const std::uint8_t* energy_group_of_atom;
  const Float4* positions;
  const int* slot_of_atom;
  DeviceBox box;
  cpu::Sums<Float4> forces;
  double* ledger;
};

void book_energies(const Arguments& in, int form, int first, int count, const std::array<Pack, 3>& energies) {
  float values[3][pack_lanes];
  for (int k = 0; k < 3; ++k) {
    hn::StoreU(energies[k].a, floats, values[k]);
    hn::StoreU(energies[k].b, floats, values[k] + lanes);
  }
  const auto& [energy, lj, coulomb] = values;
  const cpu::Sums<double> ledger(in.work, in.ledger);
  for (int lane = 0; lane < count; ++lane) {
    const Accounts to = in.accounts[in.sets[first + lane]];
    add_sum(ledger, to.energy, energy[lane]);
    if (to.lj < 0) continue;
    add_sum(ledger, to.lj, lj[lane]);
    add_sum(ledger, to.coulomb, coulomb[lane]);
    if (to.group_pairs < 0) continue;
    const Int4 atoms = in.atoms[first + lane];
    const int entry =
        to.group_pairs + group_pair_offset(in.energy_group_of_atom[atoms.x],
                                           in.energy_group_of_atom[form == form_pair ? atoms.y : atoms.w]);
    add_sum(ledger, entry, coulomb[lane]);
    add_sum(ledger, entry + 1, lj[lane]);
  }
}

template <int links>
INLINE void evaluate(const Arguments& in, Chain& chain, int form, const Indices& sets, Pack charge_product) {
  const auto parameters = [&](int part) HWY_ATTR { return gather(in.parameters->data() + 4 * part, sets); };
  const Pack4 p = parameters(0);
  if constexpr (links == 1) {
    if (form == form_pair) return add_end_pair(&chain, 1, p.x, p.y, p.z * charge_product + p.w);
    evaluate_two_atoms(&chain, form, p);
  } else if constexpr (links == 2) {
    evaluate_three_atoms(&chain, form, p, form == form_quartic_angle ? parameters(1) : p);
  } else if (form == form_fourier_dihedral) {
    const Pack4 set[parameter_set_float4s] = {p, parameters(1), parameters(2), parameters(3)};
    evaluate_fourier_dihedral(&chain, set, max_harmonics, charge_product);
  } else {
    evaluate_four_atoms(&chain, form, p, parameters(1));
  }
}

/// Spare lanes repeat the last item, and their results are dropped.
template <int links>
INLINE void add_pack(const Arguments& in, int form, int first, int count, Moment& moment) {
  Indices sets;
  std::array<Indices, links + 1> slots;
  for (int lane = 0; lane < pack_lanes; ++lane) {
    const int item = first + std::min(lane, count - 1);
    const Int4 listed = in.atoms[item];
    const std::array atoms{listed.x, listed.y, listed.z, listed.w};
    sets[lane] = in.sets[item] * parameter_set_float4s;
    UNROLL
    for (int n = 0; n <= links; ++n) slots[n][lane] = in.slot_of_atom[atoms[n]];
  }

  Chain chain = empty_chain();
  const Pack4 start = gather(&in.positions->x, slots[0]);
  Pack4 end = start;
  UNROLL
  for (int n = 0; n < links; ++n) {
    const Pack4 next = gather(&in.positions->x, slots[n + 1]);
    const Pack3 link = xyz(next) - xyz(end);
    chain.link[n] = links == 1 ? shortest_image(in.box, link) : nearest_image(in.box, link);
    end = next;
  }
  evaluate<links>(in, chain, form, sets, start.w * end.w);

  std::array<LaneQuads, links> gradients;
  UNROLL
  for (int n = 0; n < links; ++n) {
    gradients[n].set(chain.gradient[n], REAL(0));
    if (in.sums.virial) moment.add(first_lanes(count), -chain.link[n], chain.gradient[n]);
  }
  const cpu::Sums<Float4> forces = in.forces;
  for (int lane = 0; lane < count; ++lane) {
    Quad before = hn::Zero(QuadTag());
    UNROLL
    for (int n = 0; n <= links; ++n) {
      const Quad after = n < links ? gradients[n].of(lane) : hn::Zero(QuadTag());
      Float4* force = forces.data() + slots[n][lane];
      store_quad(load_quad(force) + (after - before), force);
      forces.touch(slots[n][lane]);
      before = after;
    }
  }
  if (in.sums.energy) book_energies(in, form, first, count, {chain.energy, chain.lj, chain.coulomb});
}

template <int links>
HWY_NOINLINE void add_run(const Arguments& in, Run run) {
  Moment moment;
  for (int first = run.first; first < run.end; first += pack_lanes) {
    add_pack<links>(in, run.form, first, std::min(pack_lanes, run.end - first), moment);
  }
  if (in.sums.virial) moment.add_to_virial({in.work, in.ledger}, -0.5F);
}

void bonded_runs(const cpu::Work& work, RunSums sums, const Run* runs, const Int4* atoms, const int* sets,
                 const Parameters* parameters, const Accounts* accounts, const std::uint8_t* energy_group_of_atom,
                 const Float4* positions, const int* slot_of_atom, const DeviceBox* box, Float4* forces,
                 double* ledger) {
  const Arguments in{work,      sums,         atoms, sets,           parameters, accounts, energy_group_of_atom,
                     positions, slot_of_atom, *box,  {work, forces}, ledger};
  for (int group = work.first_group; group < work.end_group; ++group) {
    const Run run = runs[group];
    (run.form < form_angle ? add_run<1> : run.form < form_fourier_dihedral ? add_run<2> : add_run<3>)(in, run);
  }
}

}  // namespace
}  // namespace octomd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
std::unique_ptr<octomd::Kernel> octomd::bonded::make_cpu_run_kernel() {
  return cpu::make_kernel("bonded_runs", OCTOMD_BEST_TARGET(bonded_runs));
}
#endif
