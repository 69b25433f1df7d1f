// The row kernel on a CPU. A lane is a j-atom, and a Pack sets a vector of them against two i-atoms. A stretch of a row
// is gathered, computed and scattered in three loops, so that the arithmetic never waits for memory.
#include "device/cpu/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "forces/nonbonded/rows_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <optional>

#include "base/range.h"
#include "device/cpu/native.h"
#include "forces/nonbonded/rows_cpu.h"
#include "pairs/entries.h"

// These come after the host's dialect, whose macros they replace.
#include "domain/packs.h"
#include "forces/nonbonded/staged_table.h"

HWY_BEFORE_NAMESPACE();
namespace octomd::HWY_NAMESPACE {
namespace {

#include "physics/pack_potential.inc"

constexpr int stretch_length = 512;

struct Buffers {
  int first_cluster;
  const Float4* positions;
  const int* kinds;
  const DeviceBox* box;
  const std::uint32_t* rows;
  const std::uint8_t* masks;
  const RowExtent* extents;
  ListSizes room;
  const Float2* lj_table;
  const float* mesh_c6;
  Float4* forces;
  double* ledger;
  int coulomb_entry, lj_entry, first_group_entry;
};

/// What a body is compiled for. With no `terms` it reads all from the settings, and serves any potential.
struct Flavour {
  int gaussian = 0, terms = 0, lj_switch = 0;
  bool short_coulomb = false;  ///< Its cut-off is shorter than LJ's.
  bool energy = false;

  constexpr bool may_have_far_entries() const { return !energy && (terms == 0 || lj_switch == lj_force_switch); }
};

template <Flavour flavour>
INLINE PairPotential potential_for(const exact::PairPotential& from) {
  PairPotential p = in_all_lanes(from);
  if (flavour.terms == 0) return p;
  p.gaussian = flavour.gaussian;
  p.terms = flavour.terms;
  p.lj_switch = flavour.lj_switch;
  return p;
}

struct IPair {
  Pack x, y, z, charge;
  Pack force_x, force_y, force_z;
};

/// A vector of j-atoms.
struct Round {
  Columns<FloatTag> atoms, force;
  const std::uint32_t* entries;
  const std::uint32_t* table_rows;
  hn::Vec<decltype(words)> excluded_by;
  /// The cluster meets each of its own pairs twice, so those count half and their j-forces are dropped.
  hn::Mask<FloatTag> is_own;
};

INLINE Pack3 separation(const Round& round, const IPair& i) {
  return {i.x - Pack(round.atoms.x), i.y - Pack(round.atoms.y), i.z - Pack(round.atoms.z)};
}

/// `force` is F/r.
INLINE void add_forces(Round& round, IPair& i, Pack3 d, Pack force) {
  i.force_x += d.x * force;
  i.force_y += d.y * force;
  i.force_z += d.z * force;
  round.force.x = round.force.x - d.x.a * force.a - d.x.b * force.b;
  round.force.y = round.force.y - d.y.a * force.a - d.y.b * force.b;
  round.force.z = round.force.z - d.z.a * force.a - d.z.b * force.b;
}

/// FarForces in all lanes.
struct FarPolynomials {
  INLINE explicit FarPolynomials(const FarForces& far) : cutoff2(REAL(far.cutoff2)) {
    for (std::size_t n = 0; n < coulomb.size(); ++n) coulomb[n] = hn::Set(floats, static_cast<float>(far.coulomb[n]));
    for (std::size_t n = 0; n < lj.size(); ++n) lj[n] = hn::Set(floats, static_cast<float>(far.lj[n]));
  }

  Pack cutoff2;
  std::array<Floats, FarForces{}.coulomb.size()> coulomb;
  std::array<Floats, FarForces{}.lj.size()> lj;
};

template <std::size_t terms>
INLINE Pack polynomial(const std::array<Floats, terms>& coefficients, Pack u) {
  Pack sum(coefficients.back());
  UNROLL
  for (std::size_t n = 2; n <= terms; ++n) sum = sum * u + Pack(coefficients[terms - n]);
  return sum;
}

template <Flavour flavour>
class RowWalker {
 public:
  INLINE RowWalker(const cpu::Work& work, const RowSettings& settings, const Buffers& in)
      : work_(work),
        settings_(settings),
        in_(in),
        forces_(work, in.forces),
        shifts_(shift_table(*in.box)),
        takes_far_(settings.far && !settings.virial && flavour.may_have_far_entries()),
        table_(in.lj_table, in.mesh_c6, settings.lj_types,
               takes_far_ ? std::optional(settings.far->repulsion) : std::nullopt),
        far_(settings.far.value_or(FarForces{})),
        cutoff2_(REAL(settings.cutoff * settings.cutoff)),
        coulomb_cutoff2_(REAL(settings.coulomb_cutoff * settings.coulomb_cutoff)),
        lj_cutoff2_(REAL(settings.lj_cutoff * settings.lj_cutoff)) {}

  INLINE void walk(const PairPotential& potential, int cluster) {
    const RowExtent extent = in_.extents[cluster];
    if (extent.end == 0) return;
    load_cluster(cluster, extent.lj_atoms);
    const std::uint32_t* row = in_.rows + std::int64_t{cluster} * in_.room.row;
    const std::uint8_t* masks = in_.masks + std::int64_t{cluster} * in_.room.masked;
    const int lj_pairs = (extent.lj_atoms + 1) / 2;
    const int lj_end = lj_pairs > 0 ? extent.lj_end : 0;

    for (int start = 0; start < extent.end; start += stretch_length) {
      const int count = std::min(stretch_length, extent.end - start);
      const int near_count = std::clamp(extent.near_end - start, 0, count);
      gather(row + start, count);
      gather_types(0, std::min(count, lj_end - start));
      gather_types(near_count, count);
      int k = 0;
      for (; k < std::min(count, extent.masked_end - start); k += lanes) {
        Round round = start_round(row + start, k);
        mask_round(round, masks + start + k, extent.masked_end - start - k);
        compute<true>(potential, round, lj_pairs, k);
      }
      for (const int end = settings_.far && !takes_far_ ? count : near_count; k < end; k += lanes) {
        Round round = start_round(row + start, k);
        compute<false>(potential, round, start + k < lj_end || k >= near_count ? lj_pairs : 0, k);
      }
      for (; k < count; k += lanes) {
        Round round = start_round(row + start, k);
        if (flavour.may_have_far_entries() && takes_far_) {
          compute_far(round, k);
        } else if (flavour.terms == 0 || flavour.short_coulomb) {
          compute_only_lj(potential, round, lj_pairs, k);
        }
      }
      scatter(count);
    }
    finish_cluster();
  }

 private:
  INLINE void load_cluster(int cluster, int lj_atoms) {
    first_slot_ = cluster * cluster_size;
    const auto coulomb_constant = static_cast<float>(settings_.coulomb_constant);
    for (int pair = 0; pair < i_pairs; ++pair) {
      const Float4 a = in_.positions[first_slot_ + 2 * pair];
      const Float4 b = in_.positions[first_slot_ + 2 * pair + 1];
      i_[pair] = {{hn::Set(floats, a.x), hn::Set(floats, b.x)},
                  {hn::Set(floats, a.y), hn::Set(floats, b.y)},
                  {hn::Set(floats, a.z), hn::Set(floats, b.z)},
                  {hn::Set(floats, a.w * coulomb_constant), hn::Set(floats, b.w * coulomb_constant)},
                  REAL(0),
                  REAL(0),
                  REAL(0)};
    }
    for (int i = 0; i < (takes_far_ ? cluster_size : lj_atoms + lj_atoms % 2); ++i)
      table_.stage(i, in_.kinds[first_slot_ + i] & kind_type_mask);
    coulomb_energy_ = lj_energy_ = REAL(0);
    if (settings_.virial) std::fill_n(moment_, 9, hn::Zero(floats));
  }

  INLINE void gather(const std::uint32_t* entries, int count) {
    for (int k = 0; k < count; k += lanes) {
      const auto slots = hn::LoadU(words, entries + k) & hn::Set(words, entry_slot_mask);
      hn::StoreU(hn::ShiftLeft<2>(slots), words, offsets_ + k);
      cpu::prefetch_to_read(entries + k + in_.room.row);  // The next cluster's row.
    }
    const Float4* positions = in_.positions;
    for (int k = 0; k < count; k += lanes) {
      const auto at =
          gather_columns(floats, [&](int lane) HWY_ATTR { return load_quad(element(positions, k + lane)); });
      const Columns<FloatTag> shift = gather_shifts(entries + k);
      j_atoms_[k / lanes] = {at.x + shift.x, at.y + shift.y, at.z + shift.z, at.w};
    }
  }

  INLINE void gather_types(int first, int end) {
    const int* kinds = in_.kinds;
    for (int k = first; k < end; k += lanes) {
      UNROLL
      for (int lane = 0; lane < lanes; ++lane) {
        int kind = *element(kinds, k + lane);
        asm("" : "+r"(kind));  // Or GCC moves each through vectors, which takes three times the instructions.
        table_rows_[k + lane] = kind;
      }
    }
    for (int k = first; k < end; k += lanes) {
      const auto types = hn::LoadU(words, table_rows_ + k) & hn::Set(words, kind_type_mask);
      hn::StoreU(hn::ShiftLeft<StagedTable::row_shift>(types), words, table_rows_ + k);
    }
  }

  INLINE Columns<FloatTag> gather_shifts(const std::uint32_t* entries) const {
    const std::uint32_t code = entries[0] >> entry_slot_bits;
    if (hn::AllTrue(words, hn::ShiftRight<entry_slot_bits>(hn::LoadU(words, entries)) == hn::Set(words, code))) {
      const Float4& shift = shifts_[code];
      return {hn::Set(floats, shift.x), hn::Set(floats, shift.y), hn::Set(floats, shift.z), hn::Zero(floats)};
    }
    return gather_columns(floats,
                          [&](int lane) HWY_ATTR { return load_quad(&shifts_[entries[lane] >> entry_slot_bits]); });
  }

  /// What a by-slot array has for entry k of the stretch.
  template <typename T>
  INLINE T* element(T* by_slot, int k) const {
    using Byte = std::conditional_t<std::is_const_v<T>, const std::byte, std::byte>;
    return reinterpret_cast<T*>(reinterpret_cast<Byte*>(by_slot) + offsets_[k] * (sizeof(T) / 4));
  }

  INLINE Round start_round(const std::uint32_t* entries, int k) const {
    const Floats zero = hn::Zero(floats);
    return {j_atoms_[k / lanes], {zero, zero, zero, zero}, entries + k,
            table_rows_ + k,     hn::Zero(words),          hn::FirstN(floats, 0)};
  }

  INLINE void mask_round(Round& round, const std::uint8_t* masks, int count) const {
    const auto bytes = hn::LoadU(hn::Rebind<std::uint8_t, FloatTag>(), masks);
    round.excluded_by = hn::IfThenElseZero(hn::FirstN(words, std::min(count, lanes)), hn::PromoteTo(words, bytes));
    const auto clusters = hn::LoadU(words, round.entries) & hn::Set(words, ~std::uint32_t{cluster_size - 1});
    round.is_own = hn::RebindMask(floats, clusters == hn::Set(words, make_entry(first_slot_, shift_none)));
  }

  template <bool masked>
  INLINE void compute(const PairPotential& potential, Round& round, int lj_pairs, int k) {
    int pair = 0;
#pragma GCC unroll 1
    for (; pair < lj_pairs; ++pair) interact<masked, true>(potential, round, pair);
#pragma GCC unroll 1
    for (; pair < i_pairs; ++pair) interact<masked, false>(potential, round, pair);
    if (masked) {
      for (Floats* part : {&round.force.x, &round.force.y, &round.force.z})
        *part = hn::IfThenZeroElse(round.is_own, *part);
    }
    finish_round(round, k);
  }

  INLINE void compute_only_lj(const PairPotential& potential, Round& round, int lj_pairs, int k) {
#pragma GCC unroll 1
    for (int pair = 0; pair < lj_pairs; ++pair) interact<false, true, false>(potential, round, pair);
    finish_round(round, k);
  }

  INLINE void compute_far(Round& round, int k) {
#pragma GCC unroll 1
    for (int pair = 0; pair < i_pairs; pair += 2) {
      const std::array<Pack, 2> strengths = table_.far_strengths(pair, round.table_rows);
      interact_far(round, i_[pair], strengths[0]);
      interact_far(round, i_[pair + 1], strengths[1]);
    }
    finish_round(round, k);
  }

  INLINE void interact_far(Round& round, IPair& i, Pack lj_strength) const {
    const Pack3 d = separation(round, i);
    const Pack u = fmax(far_.cutoff2 - d.x * d.x - d.y * d.y - d.z * d.z, REAL(0));
    const Pack coulomb = i.charge * Pack(round.atoms.w) * polynomial(far_.coulomb, u);
    add_forces(round, i, d, (lj_strength * polynomial(far_.lj, u) + coulomb) * u);
  }

  INLINE void finish_round(const Round& round, int k) {
    const Columns<FloatTag>& force = round.force;
    if (settings_.virial) add_moment(round.atoms.x, round.atoms.y, round.atoms.z, force.x, force.y, force.z);
    store_columns(floats, force, j_forces_ + k);
  }

  template <bool masked, bool with_lj, bool with_coulomb = true>
  INLINE void interact(const PairPotential& potential, Round& round, int pair) {
    IPair& i = i_[pair];
    const Pack3 d = separation(round, i);
    const Pack r2 = squared_distance(d.x, d.y, d.z);
    Pack inv_r = fast_rsqrt(r2);
    Pack included = REAL(1);
    if (masked) {
      const auto bit = hn::Set(words, 1U << (2 * pair));
      const PackMask includes = {hn::RebindMask(floats, (round.excluded_by & bit) == hn::Zero(words)),
                                 hn::RebindMask(floats, (round.excluded_by & (bit + bit)) == hn::Zero(words))};
      inv_r = zero_unless(includes, inv_r);
      included = zero_unless(includes, included);
    }
    const Pack charges = i.charge * Pack(round.atoms.w);
    PairTerm coulomb = cut_coulomb(&potential, r2, inv_r, included);
    const bool is_short = flavour.terms == 0 ? settings_.coulomb_cutoff < settings_.cutoff : flavour.short_coulomb;
    if (is_short && masked) coulomb = end_coulomb(coulomb, r2, coulomb_cutoff2_, included);
    if (is_short && !masked && with_lj) {
      const PackMask within = r2 < coulomb_cutoff2_;
      coulomb = pair_term(zero_unless(within, coulomb.energy), zero_unless(within, coulomb.force));
    }
    // Unlike 0, -0 folds away when it is added.
    Pack force = with_coulomb ? charges * coulomb.force : REAL(-0.0F);

    Pack lj_energy = REAL(0);
    if (with_lj) {
      const Coefficients c = table_.lj(pair, round.table_rows);
      PairTerm lj = cut_lennard_jones(&potential, r2, inv_r, c.six_c6, c.twelve_c12);
      lj.energy = lj.energy * included;
      if (flavour.terms == 0 && in_.mesh_c6 != nullptr) {
        const Pack c6 = table_.mesh_c6(pair, round.table_rows);
        const PairTerm mesh = lj_mesh_correction(&potential, r2, included);
        lj = pair_term(lj.energy + c6 * mesh.energy, lj.force + c6 * mesh.force);
      }
      // In a flavour with terms, no cut-off is longer than LJ's.
      force += flavour.terms > 0 ? lj.force : zero_unless(r2 < lj_cutoff2_, lj.force);
      lj_energy = zero_unless(r2 < lj_cutoff2_, lj.energy);
    }

    const PackMask in_range = r2 < (masked || with_lj ? cutoff2_ : coulomb_cutoff2_);
    force = zero_unless(in_range, force);
    const bool fades = masked && settings_.fade_cutoff > 0;
    const Pack share =
        fades ? fmax(included, exclusion_share(r2, REAL(settings_.fade_cutoff * settings_.fade_cutoff))) : REAL(1);
    if (fades) force = force * share;
    add_forces(round, i, d, force);

    if (!flavour.energy) return;
    const Pack weight = masked ? choose({round.is_own, round.is_own}, REAL(0.5), REAL(1)) * share : REAL(1);
    const Pack of_charges =
        !with_coulomb ? REAL(0) : weight * zero_unless(in_range, coulomb_energy(charges, coulomb, inv_r));
    coulomb_energy_ += of_charges;
    lj_energy_ += weight * lj_energy;
    if (settings_.energy_groups > 1) {
      add_group_energies(2 * pair, round.entries, of_charges.a, weight.a * lj_energy.a);
      add_group_energies(2 * pair + 1, round.entries, of_charges.b, weight.b * lj_energy.b);
    }
  }

  INLINE void scatter(int count) {
    const cpu::Sums<Float4> sums = forces_;
    for (int k = 0; k < count; k += lanes) {
      UNROLL
      for (int lane = 0; lane < lanes; ++lane) {
        Float4* force = element(sums.data(), k + lane);
        store_quad(load_quad(force) + load_quad(j_forces_ + k + place_of_lane(floats, lane)), force);
      }
    }
    for (int k = 0; sums.data() != in_.forces && k < count; k += lanes) {
      UNROLL
      for (int lane = 0; lane < lanes; ++lane) sums.touch(offsets_[k + lane] / 4);
    }
  }

  /// Positions are taken from the cluster's first atom, which keeps the products small.
  INLINE void add_moment(Floats x, Floats y, Floats z, Floats force_x, Floats force_y, Floats force_z) {
    const Floats r[3] = {x - i_[0].x.a, y - i_[0].y.a, z - i_[0].z.a};
    const Floats force[3] = {force_x, force_y, force_z};
    UNROLL
    for (int k = 0; k < 9; ++k) moment_[k] += r[k / 3] * force[k % 3];
  }

  INLINE void add_i_force(int i, Floats x, Floats y, Floats z) {
    Float4* force = forces_.data() + first_slot_ + i;
    store_quad(load_quad(force) + sum_columns(floats, x, y, z), force);
  }

  INLINE void finish_cluster() {
    for (int pair = 0; pair < i_pairs; ++pair) {
      const IPair& i = i_[pair];
      add_i_force(2 * pair, i.force_x.a, i.force_y.a, i.force_z.a);
      add_i_force(2 * pair + 1, i.force_x.b, i.force_y.b, i.force_z.b);
      if (!settings_.virial) continue;
      add_moment(i.x.a, i.y.a, i.z.a, i.force_x.a, i.force_y.a, i.force_z.a);
      add_moment(i.x.b, i.y.b, i.z.b, i.force_x.b, i.force_y.b, i.force_z.b);
    }
    forces_.touch(first_slot_, cluster_size);
    for (int k = 0; settings_.virial && k < 9; ++k) add_to_ledger(ledger_virial + k, -0.5 * sum_of(moment_[k]));
    if (!flavour.energy) return;
    add_to_ledger(in_.coulomb_entry, sum_of(coulomb_energy_));
    add_to_ledger(in_.lj_entry, sum_of(lj_energy_));
  }

  INLINE void add_to_ledger(int entry, double value) const { add_sum({work_, in_.ledger}, entry, value); }

  INLINE void add_group_energies(int i, const std::uint32_t* entries, Floats coulomb, Floats lj) const {
    float energies[2][lanes];
    hn::StoreU(coulomb, floats, energies[0]);
    hn::StoreU(lj, floats, energies[1]);
    const int first_pair = (in_.kinds[first_slot_ + i] >> kind_type_bits) * settings_.energy_groups;
    for (int lane = 0; lane < lanes; ++lane) {
      const int group_pair = first_pair + (in_.kinds[entries[lane] & entry_slot_mask] >> kind_type_bits);
      for (int part = 0; part < 2; ++part)
        add_to_ledger(in_.first_group_entry + 2 * group_pair + part, energies[part][lane]);
    }
  }

  const cpu::Work& work_;
  const RowSettings& settings_;
  const Buffers& in_;
  const cpu::Sums<Float4> forces_;
  const std::array<Float4, shift_away + 1> shifts_;
  const bool takes_far_;  ///< Energies and the virial come from the true potential.
  StagedTable table_;
  const FarPolynomials far_;
  const Pack cutoff2_, coulomb_cutoff2_, lj_cutoff2_;

  int first_slot_ = 0;
  IPair i_[i_pairs];
  Pack coulomb_energy_, lj_energy_;
  Floats moment_[9];

  Columns<FloatTag> j_atoms_[stretch_length / lanes];
  Float4 j_forces_[stretch_length];
  std::uint32_t offsets_[stretch_length];     ///< Four times the slots, which an address can scale for free.
  std::uint32_t table_rows_[stretch_length];  ///< In bytes.
};

template <Flavour flavour>
void walk_rows(const cpu::Work& work, const RowSettings& settings, const Buffers& buffers) {
  const PairPotential potential = potential_for<flavour>(settings.potential);
  RowWalker<flavour> walker(work, settings, buffers);
  for (int thread = 0; thread < work.thread_count; ++thread) {
    const Range stretch = Range{0, work.group_count}.piece(thread, work.thread_count);
    const auto cluster_at = [&](int group) {
      const int done = settings.piece * stretch.size() + std::clamp(group, stretch.first, stretch.end) - stretch.first;
      return buffers.first_cluster + stretch.first + done / settings.pieces;
    };
    const int end = cluster_at(work.end_group);
    for (int cluster = cluster_at(work.first_group); cluster < end; ++cluster) walker.walk(potential, cluster);
  }
}

using Walk = decltype(&walk_rows<Flavour{}>);

template <Flavour flavour, Flavour... others>
Walk first_that_fits(const exact::PairPotential& p) {
  // A polynomial may be padded with zeros, but a ratio may not.
  const bool has_terms = p.gaussian != 0 ? p.terms == flavour.terms : p.terms <= flavour.terms;
  if (p.gaussian == flavour.gaussian && has_terms && p.lj_switch == flavour.lj_switch) return walk_rows<flavour>;
  if constexpr (sizeof...(others) > 0) return first_that_fits<others...>(p);
  return walk_rows<Flavour{}>;
}

Walk choose_walk(const RowSettings& settings) {
  if (settings.energy) return walk_rows<Flavour{.energy = true}>;
  if (settings.potential.lj_beta2 != 0 || settings.lj_cutoff < settings.cutoff) return walk_rows<Flavour{}>;
  if (settings.coulomb_cutoff < settings.cutoff)
    return first_that_fits<Flavour{0, 6, lj_plain, true}>(settings.potential);
  return first_that_fits<Flavour{0, 2, lj_plain}, Flavour{0, 6, lj_plain}, Flavour{0, 6, lj_force_switch},
                         Flavour{1, 5, lj_plain}, Flavour{1, 5, lj_force_switch}, Flavour{1, 5, lj_potential_switch}>(
      settings.potential);
}

std::unique_ptr<Kernel> make_row_kernel(const RowSettings& settings) {
  return cpu::make_kernel("pair_rows",
                          [settings, walk = choose_walk(settings)](
                              const cpu::Work& work, int first_cluster, const Float4* positions, const int* kinds,
                              const DeviceBox* box, const std::uint32_t* rows, const std::uint8_t* masks,
                              const RowExtent* extents, ListSizes room, const Float2* lj_table, const float* mesh_c6,
                              Float4* forces, double* ledger, int coulomb_entry, int lj_entry, int first_group_entry) {
                            walk(work, settings,
                                 {first_cluster, positions, kinds, box, rows, masks, extents, room, lj_table, mesh_c6,
                                  forces, ledger, coulomb_entry, lj_entry, first_group_entry});
                          });
}

}  // namespace
}  // namespace octomd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
std::unique_ptr<octomd::Kernel> octomd::make_cpu_row_kernel(const RowSettings& settings) {
  return OCTOMD_BEST_TARGET(make_row_kernel)(settings);
}
#endif
