#include "forces/bonded/tables.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>

namespace octomd::bonded {
namespace {

using Kind = InteractionKind;

/// An item that holds its own parameters, and may still be merged with others.
struct Draft {
  Item item;
  Parameters parameters{};
  Accounts accounts{-1, -1, -1, -1};
};

int pivot_of(const Item& item) { return item.atoms[item.form >= form_angle ? 1 : 0]; }

/// A dihedral is the same from either end.
std::array<int, 4> dihedral_key(const Item& item) {
  const auto [i, j, k, l, unused] = item.atoms;
  return std::min(std::array{i, l, j, k}, std::array{l, i, k, j});
}

class TableBuilder {
 public:
  TableBuilder(const System& system, const RunParams& params, TimeScale scale, Ledger& ledger)
      : system_(&system),
        params_(&params),
        scale_(scale),
        ledger_(&ledger),
        perturbed_(perturbed_atoms(system, params)) {}

  Tables build() {
    std::unordered_map<int, std::vector<Item>> items_of_type;
    AtomId first = 0;
    for (const MoleculeBlock& block : system_->blocks) {
      if (block.count == 0) continue;
      const MoleculeType& type = system_->molecule_types[block.type];
      const int size = static_cast<int>(type.atoms.size());
      if (!items_of_type.contains(block.type)) items_of_type[block.type] = make_items(type.interactions, first);
      add_series({items_of_type[block.type], block.count, size, first}, block.restraint_positions_a);
      first += block.count * size;
    }
    add_series({make_items(system_->intermolecular, 0), 1, first}, {});
    return std::move(tables_);
  }

 private:
  void add_series(Series series, const std::vector<Vec3f>& references) {
    if (series.items.empty()) return;
    const AtomId first = series.first_atom;
    series.item_starts.resize(series.atoms_per_copy + 1);
    std::vector<Item> restraints;
    for (Item& item : series.items) {
      ++series.item_starts[pivot_of(item) + 1];
      if (atom_count_of(item.form) == 1) {
        restraints.push_back(item);
        item.parameter_set = static_cast<int>(tables_.parameters.size()) + series.anchors_per_copy++;
      }
      for (int& atom : item.atoms) atom += first;
    }
    for (int copy = 0; copy < series.copies; ++copy) {
      for (const Item& item : restraints) {
        const int atom = copy * series.atoms_per_copy + item.atoms[0];
        add_anchor(item.parameter_set, first + atom, references.at(atom));
      }
    }
    std::partial_sum(series.item_starts.begin(), series.item_starts.end(), series.item_starts.begin());
    tables_.series.push_back(std::move(series));
  }

  /// The items of one molecule, in the order of its atoms.
  std::vector<Item> make_items(const std::vector<Interaction>& interactions, AtomId first_atom) {
    std::vector<Item> items;
    std::vector<Draft> series;
    std::vector<Draft> pairs;
    std::vector<Draft> restraint;
    int restraint_params = -1;
    for (const Interaction& interaction : interactions) {
      const auto treatment = treatment_of(interaction.kind);
      if (!treatment || time_scale_of(interaction.kind, params_->multiple_time_stepping) != scale_) continue;
      if (interaction.kind == Kind::distance_restraint && !params_->restraints.distance_restraints) continue;
      if (depends_on_lambda(interaction, *system_, perturbed_, first_atom)) continue;
      const Draft draft = make_draft(interaction, *treatment);
      if (draft.item.form == form_fourier_dihedral) {
        series.push_back(draft);
      } else if (interaction.kind == Kind::pair_14) {
        pairs.push_back(draft);
      } else if (draft.item.form == form_distance_restraint) {
        if (std::exchange(restraint_params, interaction.params) != interaction.params) close(restraint, items);
        restraint.push_back(draft);
      } else if (draft.item.form != form_none) {
        items.push_back(finish(draft));
      }
    }
    close(restraint, items);
    merge_series(series);
    for (const Draft& pair : pairs) {
      if (!attach_pair(pair, series)) items.push_back(finish(pair));
    }
    for (const Draft& draft : series) items.push_back(finish(draft));
    std::ranges::stable_sort(items, {}, pivot_of);
    return items;
  }

  Draft make_draft(const Interaction& interaction, Treatment treatment) {
    const ModelParameters& values = system_->interaction_params[interaction.params].a;
    Draft draft{{treatment.form, 0, interaction.atoms}, convert(interaction.kind, values, *system_, *params_)};
    draft.accounts.energy = ledger_->entry(treatment.term);
    if (treatment.form == form_periodic_dihedral) {
      if (const auto series = periodic_as_fourier(values)) {
        draft.item.form = form_fourier_dihedral;
        draft.parameters = *series;
      }
    } else if (treatment.form == form_pair) {
      const bool is_14 = treatment.term == EnergyTerm::lj_14;
      draft.accounts.lj = draft.accounts.energy;
      draft.accounts.coulomb = ledger_->entry(is_14 ? EnergyTerm::coulomb_14 : EnergyTerm::coulomb);
      draft.accounts.group_pairs = (is_14 ? tables_.groups_14 : tables_.groups_nonbonded).claim(*system_, *ledger_);
    } else if (treatment.form == form_distance_restraint) {
      if (tables_.violation_entry < 0) tables_.violation_entry = ledger_->reserve(1);
      draft.accounts.lj = tables_.violation_entry;
    }
    return draft;
  }

  /// Adds up the series that have the same atoms and energy term, and leaves them sorted by dihedral_key.
  static void merge_series(std::vector<Draft>& series) {
    const auto key = [](const Draft& draft) { return std::pair(dihedral_key(draft.item), draft.accounts.energy); };
    std::ranges::sort(series, {}, key);
    std::size_t kept = 0;
    for (const Draft& draft : series) {
      if (kept > 0 && key(series[kept - 1]) == key(draft)) {
        Parameters& sum = series[kept - 1].parameters;
        std::ranges::transform(sum, draft.parameters, sum.begin(), std::plus{});
      } else {
        series[kept++] = draft;
      }
    }
    series.resize(kept);
  }

  /// Gives a 1-4 pair to a dihedral with the same ends, if one is free.
  static bool attach_pair(const Draft& pair, std::vector<Draft>& series) {
    const auto ends = [](const Draft& draft) {
      const auto key = dihedral_key(draft.item);
      return std::pair(key[0], key[1]);
    };
    const std::pair<int, int> wanted = std::minmax(pair.item.atoms[0], pair.item.atoms[1]);
    for (Draft& host : std::ranges::equal_range(series, wanted, {}, ends)) {
      if (host.accounts.lj >= 0) continue;
      std::copy_n(pair.parameters.begin(), 3, host.parameters.begin());
      host.accounts = {host.accounts.energy, pair.accounts.lj, pair.accounts.coulomb, pair.accounts.group_pairs};
      return true;
    }
    return false;
  }

  /// Ends a distance restraint, each of whose pairs has to know all of them.
  void close(std::vector<Draft>& restraint, std::vector<Item>& items) {
    const auto first_pair = static_cast<float>(tables_.restraint_pairs.size());
    for (Draft& draft : restraint) {
      tables_.restraint_pairs.push_back({draft.item.atoms[0], draft.item.atoms[1]});
      draft.parameters[4] = first_pair;
      draft.parameters[5] = static_cast<float>(restraint.size());
      draft.parameters[7] = static_cast<float>(draft.item.atoms[0]);
      items.push_back(finish(draft));
    }
    restraint.clear();
  }

  /// Equal parameter sets are stored once, so that they stay in the device's cache.
  Item finish(const Draft& draft) {
    std::string bytes(sizeof draft.parameters + sizeof draft.accounts, 0);
    std::memcpy(bytes.data(), &draft.parameters, sizeof draft.parameters);
    std::memcpy(bytes.data() + sizeof draft.parameters, &draft.accounts, sizeof draft.accounts);
    const auto [set, is_new] = known_sets_.try_emplace(std::move(bytes), static_cast<int>(tables_.parameters.size()));
    if (is_new) {
      tables_.parameters.push_back(draft.parameters);
      tables_.accounts.push_back(draft.accounts);
    }
    tables_.forms |= 1 << draft.item.form;
    if (draft.item.form == form_fourier_dihedral) {
      for (int n = tables_.harmonics + 1; n <= max_harmonics; ++n) {
        if (draft.parameters[2 * n + 2] != 0 || draft.parameters[2 * n + 3] != 0) tables_.harmonics = n;
      }
    }
    return {draft.item.form, set->second, draft.item.atoms};
  }

  /// Appends a copy of a position restraint's parameter set, with the atom's reference in it.
  void add_anchor(int parameter_set, AtomId atom, Vec3f reference) {
    Parameters parameters = tables_.parameters[parameter_set];
    const Accounts accounts = tables_.accounts[parameter_set];
    set_reference(parameters, reference, atom, params_->restraints.centres_a, *system_, *params_);
    tables_.parameters.push_back(parameters);
    tables_.accounts.push_back(accounts);
  }

  const System* system_;
  const RunParams* params_;
  TimeScale scale_;
  Ledger* ledger_;
  std::vector<bool> perturbed_;
  Tables tables_;
  std::unordered_map<std::string, int> known_sets_;
};

void ask_for_atoms(const Item& item, const Tables& tables, Domain& domain) {
  for (const AtomId atom : std::span(item.atoms).first(atom_count_of(item.form))) domain.need(atom);
  if (item.form != form_distance_restraint) return;
  const Parameters& parameters = tables.parameters[item.parameter_set];
  const auto whole = [&](int index) { return static_cast<int>(parameters[index]); };
  for (const Int2 pair : std::span(tables.restraint_pairs).subspan(whole(4), whole(5))) {
    for (const int atom : {pair.x, pair.y}) domain.need(item.atoms[0] - whole(7) + atom);
  }
}

}  // namespace

Tables make_tables(const System& system, const RunParams& params, TimeScale scale, Ledger& ledger) {
  return TableBuilder(system, params, scale, ledger).build();
}

PackedItems pack_items(const Tables& tables, Domain& domain, int forms_in_runs) {
  TilePacker tiles(domain.atom_count());
  RunPacker runs;
  for (const Series& series : tables.series) {
    const auto pack_around = [&](AtomId pivot) {
      const int copy = (pivot - series.first_atom) / series.atoms_per_copy;
      const int offset = copy * series.atoms_per_copy;
      const int place = pivot - series.first_atom - offset;
      for (int index = series.item_starts[place]; index < series.item_starts[place + 1]; ++index) {
        Item item = series.items[index];
        for (int& atom : item.atoms) atom += offset;
        if (atom_count_of(item.form) == 1) item.parameter_set += copy * series.anchors_per_copy;
        ask_for_atoms(item, tables, domain);
        (forms_in_runs >> item.form & 1) != 0 ? runs.add(item) : tiles.add(item);
      }
    };
    const AtomId end = series.first_atom + series.copies * series.atoms_per_copy;
    const std::vector<AtomId>& owned = domain.ownership.atoms();
    std::for_each(std::ranges::lower_bound(owned, series.first_atom), std::ranges::lower_bound(owned, end),
                  pack_around);
  }
  return {tiles.finish(), runs.finish()};
}

}  // namespace octomd::bonded
