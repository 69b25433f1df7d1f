#include "model/topology.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/cmap.h"
#include "model/interaction_forms.h"
#include "model/require.h"

namespace octomd {
namespace {

void check_parameter(const InteractionForm& form, std::size_t row, std::string_view name, double value,
                     std::size_t map_count) {
  const auto wants = [&](bool holds, std::string_view what) {
    require(holds, "{} {} has {} = {:g}, which must be {}", form.name, row, name, value, what);
  };
  wants(fits_float(value), "finite");
  const bool is_whole = value == std::rint(value);
  if (name == "multiplicity" || name == "label") wants(is_whole, "a whole number");
  if (name == "geometry") wants(is_whole && value >= 1 && value <= 8, "a whole number from 1 to 8");
  if (name == "type") wants(value == 1 || value == 2, "1 or 2");
  if (name == "map") wants(is_whole && value >= 0 && value < static_cast<double>(map_count), "a map that was added");
  if (name == "length" || name == "d-oh" || name == "d-hh" || name == "r-max") wants(value > 0, "positive");
  if (name == "r0" || name == "weight") wants(value >= 0, "0 or more");
}

}  // namespace

Topology::Topology(const ParticleValues& particles, Rows<double> c6, Rows<double> c12)
    : lj_type_count_(std::max(static_cast<int>(c6.width), 1)),
      lj_table_(static_cast<std::size_t>(lj_type_count_) * lj_type_count_) {
  constexpr int most_types = 1 << 15;
  require(!particles.masses.empty(), "there are no particles");
  require(lj_type_count_ <= most_types, "there are {} Lennard-Jones types, of at most {}", lj_type_count_, most_types);
  for (std::size_t i = 0; i < c6.width; ++i) {
    for (std::size_t j = 0; j < c6.width; ++j) {
      const LennardJones lj{c6[i][j], c12[i][j]};
      require(fits_float(lj.c6) && fits_float(lj.c12), "types {} and {} have c6 = {:g} and c12 = {:g}", i, j, lj.c6,
              lj.c12);
      require(j >= i || (lj.c6 == c6[j][i] && lj.c12 == c12[j][i]),
              "c6 and c12 must be symmetric, but are not for types {} and {}", j, i);
      lj_table_[i * c6.width + j] = lj;
    }
  }
  for (const AtomState& state : states_of(particles)) atoms_.push_back({.a = state, .b = state, .name = "X"});
  std::vector<AtomId>& all = groups_["System"];
  all.resize(atoms_.size());
  std::iota(all.begin(), all.end(), 0);
}

std::vector<AtomState> Topology::states_of(const ParticleValues& particles) const {
  std::vector<AtomState> states;
  for (std::size_t k = 0; k < particles.masses.size(); ++k) {
    const AtomState state{particles.masses[k], particles.charges.empty() ? 0 : particles.charges[k],
                          particles.lj_types.empty() ? 0 : particles.lj_types[k]};
    require(state.mass >= 0 && fits_float(state.mass), "particle {} has mass {:g}", k, state.mass);
    require(fits_float(state.charge), "particle {} has charge {:g}", k, state.charge);
    require(state.lj_type >= 0 && state.lj_type < lj_type_count_,
            "particle {} has Lennard-Jones type {}, but the types are 0 to {}", k, state.lj_type, lj_type_count_ - 1);
    states.push_back(state);
  }
  return states;
}

void Topology::set_state_b(const ParticleValues& particles) {
  require(particles.masses.size() == atoms_.size(), "state B has {} particles, and state A {}", particles.masses.size(),
          atoms_.size());
  for (std::size_t k = 0; const AtomState& state : states_of(particles)) atoms_[k++].b = state;
}

void Topology::set_names(std::span<const std::string> names, std::span<const std::string> residue_names,
                         std::span<const int> residue_numbers) {
  require(names.size() == atoms_.size(), "there are {} names for {} particles", names.size(), atoms_.size());
  const auto is_word = [](const std::string& name) {
    return !name.empty() && std::ranges::all_of(name, [](char letter) { return letter > ' ' && letter <= '~'; });
  };
  for (std::size_t k = 0; k < names.size(); ++k) {
    require(is_word(names[k]) && is_word(residue_names[k]),
            "particle {} is '{}' of '{}', but a name must be one word of ASCII", k, names[k], residue_names[k]);
  }
  residues_.clear();
  for (std::size_t k = 0; k < names.size(); ++k) {
    if (k == 0 || residue_names[k] != residue_names[k - 1] || residue_numbers[k] != residue_numbers[k - 1]) {
      residues_.push_back({residue_names[k], residue_numbers[k]});
    }
    atoms_[k].name = names[k];
    atoms_[k].residue = static_cast<int>(residues_.size()) - 1;
  }
}

void Topology::check_atoms(std::span<const int> atoms, std::string_view owner, std::size_t row) const {
  // The two vectors of an angle restraint may share a particle.
  const std::size_t run = owner == "angle-restraint" ? 2 : atoms.size();
  for (std::size_t k = 0; k < atoms.size(); ++k) {
    require(atoms[k] >= 0 && atoms[k] < atom_count(), "{} {} has particle {}, but the particles are 0 to {}", owner,
            row, atoms[k], atom_count() - 1);
    require(std::ranges::count(atoms.subspan(k / run * run, run), atoms[k]) == 1, "{} {} has particle {} twice", owner,
            row, atoms[k]);
  }
}

void Topology::add_interactions(std::string_view kind, std::size_t count, Rows<int> atoms, Rows<double> parameters) {
  const InteractionForm& form = form_named(kind);
  const auto each = static_cast<std::size_t>(form.parameter_count());
  if (count == 0) return;
  require(std::cmp_equal(atoms.width, form.atom_count), "each {} takes {} particles, not {}", kind, form.atom_count,
          atoms.width);
  require(parameters.width == each || (form.has_state_b && parameters.width == 2 * each),
          "each {} takes {} parameters ({}){}, not {}", kind, each, form.parameters,
          form.has_state_b ? ", and perhaps those of state B" : "", parameters.width);

  std::vector<Term> added;
  std::map<AtomId, Reference> references;
  for (std::size_t row = 0; row < count; ++row) {
    check_atoms(atoms[row], kind, row);
    std::span<const double> a = parameters[row].first(each), b = parameters[row].last(each);
    for (std::size_t k = 0; k < each; ++k) {
      const std::string_view name = form.parameter_name(static_cast<int>(k));
      for (const double value : {a[k], b[k]}) check_parameter(form, row, name, value, cmaps_.size());
      require(name != "multiplicity" || a[k] == b[k], "{} {} has another multiplicity in state B", kind, row);
    }
    require(form.kind != InteractionKind::settle || a[1] < 2 * a[0], "settle {} is no triangle", row);
    if (has_reference(form.kind)) {
      const AtomId atom = atoms[row][0];
      const Reference reference{{a[0], a[1], a[2]}, {b[0], b[1], b[2]}};
      const auto earlier = references_.find(atom);
      require(references.try_emplace(atom, reference).first->second == reference &&
                  (earlier == references_.end() || earlier->second == reference),
              "{} {} gives particle {} a second reference position", kind, row, atom);
      a = a.subspan(3);
      b = b.subspan(3);
    }
    added.push_back({.kind = form.kind, .params = {stored_parameters(form.kind, a), stored_parameters(form.kind, b)}});
    std::ranges::copy(atoms[row], added.back().atoms.begin());
  }
  terms_.insert(terms_.end(), added.begin(), added.end());
  references_.merge(references);
}

void Topology::add_exclusions(Rows<int> pairs) {
  const std::size_t count = pairs.values.size() / 2;
  for (std::size_t row = 0; row < count; ++row) check_atoms(pairs[row], "exclusion", row);
  for (std::size_t row = 0; row < count; ++row) exclusions_.emplace_back(pairs[row][0], pairs[row][1]);
}

int Topology::add_cmap(Rows<double> energies) {
  require(energies.width >= 2, "a map needs at least 2 points along each angle, not {}", energies.width);
  require(std::ranges::all_of(energies.values, fits_float), "a map has an energy that is not finite");
  cmaps_.push_back(make_cmap(static_cast<int>(energies.width), energies.values));
  return static_cast<int>(cmaps_.size()) - 1;
}

void Topology::add_formula(Formula formula) {
  check_formula(formula, atom_count());
  if (formula.atoms.empty() && (formula.first_atoms.empty() || formula.second_atoms.empty())) return;
  formulas_.push_back(std::move(formula));
}

void Topology::add_group(const std::string& name, std::span<const int> atoms) {
  require(!name.empty() && name.find_first_of(" \t\n") == std::string::npos, "'{}' is no name for a group", name);
  require(!groups_.contains(name), "there is a group {} already", name);
  require(!atoms.empty(), "group {} is empty", name);
  std::vector<AtomId> sorted(atoms.begin(), atoms.end());
  std::ranges::sort(sorted);
  for (const AtomId atom : {sorted.front(), sorted.back()}) {
    require(atom >= 0 && atom < atom_count(), "group {} has particle {}, but the particles are 0 to {}", name, atom,
            atom_count() - 1);
  }
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end()) {
    require(false, "group {} has particle {} twice", name, *twice);
  }
  groups_[name].assign(atoms.begin(), atoms.end());
}

const std::vector<AtomId>& Topology::group(const std::string& name, std::string_view option) const {
  if (const auto found = groups_.find(name); found != groups_.end()) return found->second;
  std::string names = "there are";
  for (const auto& [known, atoms] : groups_) names += text(" {}", known);
  throw Error(ErrorKind::input, text("{} names '{}', which is no group", option, name), names);
}

}  // namespace octomd
