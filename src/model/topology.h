#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/system.h"

namespace octomd {

/// One state of all particles. Empty charges or types stand for zeros.
struct ParticleValues {
  std::span<const double> masses, charges;
  std::span<const int> lj_types;
};

/// Rows of equal length, one after the other.
template <typename T>
struct Rows {
  std::span<const T> values;
  std::size_t width = 0;

  std::span<const T> operator[](std::size_t row) const { return values.subspan(row * width, width); }
};

/// What a topology and an index file would say, gathered call by call. prepare() makes a System of it.
/// A call with a bad value throws an Error that names it, counting from 0, and changes nothing.
class Topology {
 public:
  /// An interaction with its own parameters.
  struct Term {
    InteractionKind kind{};
    std::array<int, max_interaction_atoms> atoms{-1, -1, -1, -1, -1};
    InteractionParams params;
  };

  /// The reference of a particle's position restraints.
  struct Reference {
    Vec3 a, b;

    friend bool operator==(const Reference&, const Reference&) = default;
  };

  /// The tables are square. If they are empty, there is one type, which has no Lennard-Jones interaction.
  Topology(const ParticleValues& particles, Rows<double> c6, Rows<double> c12);

  void set_state_b(const ParticleValues& particles);
  /// A residue ends where the name or the number changes.
  void set_names(std::span<const std::string> names, std::span<const std::string> residue_names,
                 std::span<const int> residue_numbers);
  /// A row of parameters holds those of state A, and may go on with those of state B.
  void add_interactions(std::string_view kind, std::size_t count, Rows<int> atoms, Rows<double> parameters);
  void add_exclusions(Rows<int> pairs);
  /// Returns its index.
  int add_cmap(Rows<double> energies);
  /// One with no terms or no pairs is checked, but not kept.
  void add_formula(Formula formula);
  void add_group(const std::string& name, std::span<const int> atoms);

  int atom_count() const { return static_cast<int>(atoms_.size()); }
  const std::vector<Atom>& atoms() const { return atoms_; }
  /// Empty if the particles have no names.
  const std::vector<Residue>& residues() const { return residues_; }
  int lj_type_count() const { return lj_type_count_; }
  const std::vector<LennardJones>& lj_table() const { return lj_table_; }
  const std::vector<Term>& terms() const { return terms_; }
  const std::map<AtomId, Reference>& references() const { return references_; }
  const std::vector<std::pair<AtomId, AtomId>>& exclusions() const { return exclusions_; }
  const std::vector<CmapGrid>& cmaps() const { return cmaps_; }
  const std::vector<Formula>& formulas() const { return formulas_; }
  /// Throws if there is none of this name. `option` is the setting that names it.
  const std::vector<AtomId>& group(const std::string& name, std::string_view option) const;

 private:
  std::vector<AtomState> states_of(const ParticleValues& particles) const;
  void check_atoms(std::span<const int> atoms, std::string_view owner, std::size_t row) const;

  std::vector<Atom> atoms_;
  std::vector<Residue> residues_;
  int lj_type_count_ = 1;
  std::vector<LennardJones> lj_table_;
  std::vector<Term> terms_;
  std::map<AtomId, Reference> references_;
  std::vector<std::pair<AtomId, AtomId>> exclusions_;
  std::vector<CmapGrid> cmaps_;
  std::vector<Formula> formulas_;
  std::map<std::string, std::vector<AtomId>> groups_;
};

}  // namespace octomd
