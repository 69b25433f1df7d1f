#include "forces/free_energy/tables.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "forces/bonded/kinds.h"
#include "forces/pme/dispersion_strengths.h"

namespace octomd::alchemy {
namespace {

using bonded::Parameters;
using Kind = InteractionKind;

bool is_restraint(Kind kind) { return kind == Kind::restraint_bond || kind >= Kind::position_restraint; }

std::vector<Float4> lj_table_of(const System& system, const RunParams& params) {
  const std::optional<LjGridRule> rule = params.nonbonded.lj_pme;
  const std::vector<double> mesh = rule ? mesh_c6_table(system, *rule) : std::vector<double>(system.lj_table.size());
  std::vector<Float4> table;
  table.reserve(mesh.size());
  for (const LennardJones& lj : system.lj_table)
    table.push_back({static_cast<float>(lj.c6), static_cast<float>(lj.c12), static_cast<float>(mesh[table.size()])});
  return table;
}

class ListedBuilder {
 public:
  ListedBuilder(const System& system, const RunParams& params, Ledger& ledger)
      : system_(&system), params_(&params), ledger_(&ledger), perturbed_(bonded::perturbed_atoms(system, params)) {
    system.for_each_atom([&](const Atom& atom, AtomId) { atoms_.push_back(&atom); });
  }

  ListedTables build() {
    system_->for_each_interaction([&](const Interaction& interaction) {
      const auto treatment = bonded::treatment_of(interaction.kind);
      if (treatment && bonded::depends_on_lambda(interaction, *system_, perturbed_)) add(interaction, *treatment);
    });
    system_->for_each_molecule([&](const MoleculeType& type, AtomId first) {
      for (int i = 0; i < std::ssize(type.atoms); ++i) {
        if (!perturbed_[first + i]) continue;
        add_exclusion(first + i, first + i);
        for (const int j : type.exclusions[i]) {
          if (j > i || !perturbed_[first + j]) add_exclusion(first + i, first + j);
        }
      }
    });
    std::ranges::stable_sort(tables_.items, {}, &PerturbedItem::form);
    return std::move(tables_);
  }

 private:
  PerturbedItem& append(const Interaction& interaction, int form, const Parameters& a, const Parameters& b) {
    PerturbedItem& item = tables_.items.emplace_back();
    for (int n = 0; n < 4; ++n) item.atoms[n] = interaction.atoms[n] < 0 ? item.atoms[n - 1] : interaction.atoms[n];
    item.form = form;
    item.group_entry = -1;
    std::copy_n(a.begin(), std::size(item.a), item.a);
    std::copy_n(b.begin(), std::size(item.b), item.b);
    if (form > 0) tables_.forms |= 1 << form;
    return item;
  }

  void add(const Interaction& interaction, bonded::Treatment treatment) {
    const InteractionParams& values = system_->interaction_params[interaction.params];
    Parameters a = bonded::convert(interaction.kind, values.a, *system_, *params_);
    Parameters b = bonded::convert(interaction.kind, values.b, *system_, *params_);
    const auto add_form = [&](int form, const Parameters& form_a, const Parameters& form_b) {
      PerturbedItem& item = append(interaction, form, form_a, form_b);
      item.lambda = is_restraint(interaction.kind) ? lambda_restraint : lambda_bonded;
      item.energy_entry = ledger_->entry(treatment.term);
    };
    if (interaction.kind == Kind::pair_14) {
      PerturbedItem& item = add_pair(interaction, form_soft_pair, a, b, tables_.groups_14);
      item.energy_entry = ledger_->entry(EnergyTerm::lj_14);
      item.coulomb_entry = ledger_->entry(EnergyTerm::coulomb_14);
    } else if (treatment.form == bonded::form_fourier_dihedral) {
      constexpr int harmonics = 6;
      for (int n = 0; n < harmonics; ++n) {
        add_form(bonded::form_periodic_dihedral, harmonic_of(a, n), harmonic_of(b, n));
      }
    } else {
      if (interaction.kind == Kind::position_restraint) set_references(interaction.atoms[0], a, b);
      add_form(treatment.form, a, b);
    }
  }

  /// One term k (1 + cos(n phi)) of a series of cosines. That of n = 0 makes up the constant.
  static Parameters harmonic_of(const Parameters& series, int n) {
    if (n > 0) return {0, series[2 + 2 * n], static_cast<float>(n)};
    float constant = series[3];
    for (int other = 1; other <= bonded::max_harmonics; ++other) constant -= series[2 + 2 * other];
    return {0, constant / 2, 0};
  }

  void set_references(AtomId atom, Parameters& a, Parameters& b) const {
    const MoleculeBlock* block = system_->blocks.data();
    const auto size_of_block = [&] { return block->count * std::ssize(system_->molecule_types[block->type].atoms); };
    std::ptrdiff_t index = atom;
    for (; index >= size_of_block(); ++block) index -= size_of_block();
    const auto& in_a = block->restraint_positions_a;
    const auto& in_b = block->restraint_positions_b.empty() ? in_a : block->restraint_positions_b;
    bonded::set_reference(a, in_a.at(index), atom, params_->restraints.centres_a, *system_, *params_);
    bonded::set_reference(b, in_b.at(index), atom, params_->restraints.centres_b, *system_, *params_);
  }

  /// The third parameter is the factor on the atoms' charges.
  PerturbedItem& add_pair(const Interaction& pair, int form, Parameters a, Parameters b,
                          bonded::GroupPairEntries& groups) {
    const AtomId i = pair.atoms[0];
    const AtomId j = pair.atoms[1];
    a[2] *= static_cast<float>(atoms_[i]->a.charge * atoms_[j]->a.charge);
    b[2] *= static_cast<float>(atoms_[i]->b.charge * atoms_[j]->b.charge);
    PerturbedItem& item = append(pair, form, a, b);
    item.lambda = lambda_lj;
    if (const int first = groups.claim(*system_, *ledger_); first >= 0) {
      const Groups& energy_groups = system_->groups(GroupKind::energy);
      item.group_entry = first + bonded::group_pair_offset(energy_groups.of(i), energy_groups.of(j));
    }
    return item;
  }

  void add_exclusion(AtomId i, AtomId j) {
    const float weight = i == j ? 0.5F : 1;
    const auto factor = static_cast<float>(bonded::coulomb_factor(*params_) * weight);
    const auto in_state = [&](AtomState Atom::*state) {
      const Float4 lj = lj_table_[(atoms_[i]->*state).lj_type * system_->lj_type_count + (atoms_[j]->*state).lj_type];
      return Parameters{lj.x, lj.y, factor, weight * lj.z};
    };
    PerturbedItem& item = add_pair({.atoms = {i, j, i, -1, -1}}, form_excluded_pair, in_state(&Atom::a),
                                   in_state(&Atom::b), tables_.groups_nonbonded);
    item.energy_entry = ledger_->entry(EnergyTerm::lj);
    item.coulomb_entry = ledger_->entry(EnergyTerm::coulomb);
  }

  const System* system_;
  const RunParams* params_;
  Ledger* ledger_;
  std::vector<bool> perturbed_;
  std::vector<Float4> lj_table_ = lj_table_of(*system_, *params_);
  std::vector<const Atom*> atoms_;
  ListedTables tables_;
};

}  // namespace

PairTables make_pair_tables(const System& system, const RunParams& params) {
  PairTables tables;
  int bit_count = 0;
  system.for_each_molecule([&](const MoleculeType& type, AtomId first) {
    for (int i = 0; const Atom& atom : type.atoms) {
      const int rank = is_perturbed(atom) ? static_cast<int>(tables.perturbed.size()) : std::numeric_limits<int>::max();
      tables.atoms.push_back({static_cast<float>(atom.a.charge), static_cast<float>(atom.b.charge), atom.a.lj_type,
                              atom.b.lj_type, system.groups(GroupKind::energy).of(first + i), rank});
      if (is_perturbed(atom)) {
        const std::vector<int>& excluded = type.exclusions[i];
        const int lowest = excluded.empty() ? 0 : excluded.front();
        const int span = excluded.empty() ? 0 : excluded.back() - lowest + 1;
        tables.perturbed.push_back({first + i, first + lowest, span, bit_count});
        tables.exclusion_bits.resize((bit_count + span) / 32 + 1);
        for (const int j : excluded) {
          const int bit = bit_count + j - lowest;
          tables.exclusion_bits[bit / 32] |= 1U << (bit % 32);
        }
        bit_count += span;
      }
      ++i;
    }
  });
  tables.lj = lj_table_of(system, params);
  return tables;
}

ListedTables make_listed_tables(const System& system, const RunParams& params, Ledger& ledger) {
  return ListedBuilder(system, params, ledger).build();
}

}  // namespace octomd::alchemy
