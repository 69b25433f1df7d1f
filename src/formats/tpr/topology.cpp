#include "formats/tpr/topology.h"

#include <algorithm>
#include <array>
#include <optional>

#include "base/text.h"
#include "formats/tpr/function_types.h"

namespace octomd::tpr {
namespace {

/// Names are copied to each atom, so long ones would let a small file fill the memory.
constexpr std::size_t longest_name = 255;

class TopologyReader {
 public:
  explicit TopologyReader(Stream& in) : in_(in), types_(function_types(in)) {}

  System read(int atom_count) {
    in_.enter("the table of names");
    symbols_.resize(in_.count(8));
    for (std::string& entry : symbols_) entry = in_.name();
    system_.name = symbols_[in_.index(symbols_.size(), "a name")];

    in_.enter("the force-field parameters");
    read_force_field();

    in_.enter("the molecule types");
    system_.molecule_types.resize(in_.count(4 * types_.size()));
    for (MoleculeType& type : system_.molecule_types) read_molecule_type(type);

    in_.enter("the list of molecules");
    read_blocks(atom_count);

    in_.enter("the intermolecular interactions");
    if (in_.flag()) system_.intermolecular = read_interactions(atom_count);
    if (!in_.has(no_atom_types)) {
      const std::size_t born_radii = in_.has(no_implicit_solvent) ? 0 : 5 * in_.real_size();
      in_.skip(in_.int32(), 4 + born_radii);
    }

    in_.enter("the correction maps");
    read_cmaps();

    in_.enter("the atom groups");
    read_groups();
    if (in_.has(excluded_group)) {
      const std::int64_t size = in_.int64();
      in_.skip(size, 4);
      if (size > 0) in_.refuse("a group of atoms excluded from each other (QM/MM or nnpot)");
    }
    return std::move(system_);
  }

 private:
  std::string symbol() { return symbols_[in_.index(symbols_.size(), "a name")].substr(0, longest_name); }

  /// The file lists the pairs of atom types first, then the parameters of all other interactions.
  void read_force_field() {
    const int type_count = in_.count(4);
    parameter_types_.resize(in_.count(4));
    for (int& type : parameter_types_) type = in_.index(types_.size(), "an interaction type");
    if (std::int64_t{type_count} * type_count > std::ssize(parameter_types_)) {
      in_.fail(text("there are too few parameters for {} atom types", type_count));
    }
    const int pair_count = type_count * type_count;
    const double repulsion_power = in_.precise_number();
    if (repulsion_power != 12) in_.refuse(text("Lennard-Jones repulsion power {} in [ defaults ]", repulsion_power));
    system_.fudge_qq = in_.number();
    system_.lj_type_count = type_count;

    for (int i = 0; i < std::ssize(parameter_types_); ++i) {
      const FunctionType& type = types_[parameter_types_[i]];
      const bool is_pair_potential = type.name == lennard_jones_name || type.name == buckingham_name;
      if (type.name.empty() || is_pair_potential != (i < pair_count)) in_.fail("parameters are of the wrong type");
      const InteractionParams params = read_parameters(in_, type);
      if (type.name == buckingham_name) in_.refuse(std::string(type.name));
      if (is_pair_potential) {
        system_.lj_table.push_back({params.a[0], params.a[1]});
      } else {
        system_.interaction_params.push_back(params);
      }
    }
  }

  void read_molecule_type(MoleculeType& type) {
    type.name = symbol();
    type.atoms.resize(in_.count(4 * in_.real_size() + 28));
    type.residues.resize(in_.count(9));
    for (Atom& atom : type.atoms) read_atom(atom, type.residues.size());
    for (Atom& atom : type.atoms) atom.name = symbol();
    in_.skip(std::ssize(type.atoms), 8);  // The names of the A and B atom types.
    for (Residue& residue : type.residues) {
      residue.name = symbol();
      residue.number = in_.int32();
      in_.uint8();  // The insertion code.
    }
    type.interactions = read_interactions(type.atoms.size());
    in_.skip(std::int64_t{in_.count(4)} + 1, 4);  // Charge groups, which only the group scheme used.
    read_exclusions(type);
  }

  void read_atom(Atom& atom, std::size_t residue_count) {
    for (AtomState* state : {&atom.a, &atom.b}) {
      state->mass = in_.real();
      state->charge = in_.real();
    }
    atom.a.lj_type = in_.uint16();
    atom.b.lj_type = in_.uint16();
    const std::string_view particle = in_.choice("a particle type", {"atom", "nucleus", "shell", "bond", "site"});
    atom.is_virtual_site = particle == "site";
    if (particle == "shell" || particle == "bond") in_.refuse(text("{} particles in [ atomtypes ]", particle));
    atom.residue = in_.index(residue_count, "a residue");
    atom.atomic_number = in_.int32();
  }

  std::vector<Interaction> read_interactions(std::size_t atom_count) {
    std::vector<Interaction> interactions;
    for (int number = 0; number < std::ssize(types_); ++number) {
      const FunctionType& type = types_[number];
      const int size = in_.count(4);
      if (size == 0) continue;
      if (type.name.empty() || size % (1 + type.atom_count) != 0) in_.fail("a list of interactions has a wrong size");
      if (!type.kind) {
        in_.refuse(std::string(type.name));
        in_.skip(size, 4);
        continue;
      }
      for (int entry = 0; entry < size; entry += 1 + type.atom_count) {
        const int stored = in_.index(parameter_types_.size(), "a set of parameters");
        if (parameter_types_[stored] != number) in_.fail(text("{} has the parameters of another type", type.name));
        Interaction& interaction = interactions.emplace_back();
        interaction.kind = *type.kind;
        interaction.params = stored - static_cast<int>(system_.lj_table.size());
        for (int k = 0; k < type.atom_count; ++k) interaction.atoms[k] = in_.index(atom_count, "an atom");
        if (is_flexible_constraint(interaction)) in_.refuse("flexible constraints (length 0 in [ constraints ])");
      }
    }
    return interactions;
  }

  bool is_flexible_constraint(const Interaction& interaction) const {
    const InteractionParams& params = system_.interaction_params[interaction.params];
    const bool is_constraint =
        interaction.kind == InteractionKind::constraint || interaction.kind == InteractionKind::constraint_unconnected;
    return is_constraint && params.a[0] == 0 && params.b[0] == 0;
  }

  void read_exclusions(MoleculeType& type) {
    const int list_count = in_.count(4);
    const int total = in_.count(4);
    const std::vector<int> starts = in_.integers(std::int64_t{list_count} + 1);
    if (list_count != std::ssize(type.atoms) || starts.front() != 0 || starts.back() != total ||
        !std::ranges::is_sorted(starts)) {
      in_.fail(text("the exclusions of {} do not match its atoms", type.name));
    }
    type.exclusions.resize(list_count);
    for (int atom = 0; atom < list_count; ++atom) {
      std::vector<int>& others = type.exclusions[atom];
      others = in_.integers(starts[atom + 1] - starts[atom]);
      std::erase(others, atom);
      std::ranges::sort(others);
      others.erase(std::unique(others.begin(), others.end()), others.end());
    }
  }

  void read_blocks(int atom_count) {
    system_.blocks.resize(in_.count(20));
    std::int64_t total = 0;
    for (MoleculeBlock& block : system_.blocks) {
      block.type = in_.index(system_.molecule_types.size(), "a molecule type");
      block.count = in_.count(0);
      in_.int32();  // The atoms in each molecule, again.
      block.restraint_positions_a = in_.vectors(in_.int32());
      block.restraint_positions_b = in_.vectors(in_.int32());
      total += block.count * std::ssize(system_.molecule_types[block.type].atoms);
      if (total > atom_count) break;
    }
    if (total != atom_count || in_.int32() != atom_count) {
      in_.fail(text("the molecules do not add up to the header's {} atoms", atom_count));
    }
  }

  void read_cmaps() {
    const int map_count = in_.count(1);
    const int size = in_.count(0);
    if (map_count == 0) return;
    const std::int64_t points = std::int64_t{size} * size;
    if (size == 0) in_.fail("a correction map is empty");
    in_.expect(points, 4 * in_.real_size() * map_count);
    system_.cmaps.resize(map_count);
    for (CmapGrid& grid : system_.cmaps) {
      grid.size = size;
      grid.points.resize(points);
      for (CmapGrid::Point& point : grid.points) point = {in_.number(), in_.number(), in_.number(), in_.number()};
    }
  }

  void read_groups() {
    // The rest are user groups, which no code reads, and groups of features that are refused where they are set.
    constexpr std::array<std::optional<GroupKind>, 10> kinds{
        GroupKind::temperature, GroupKind::energy, GroupKind::acceleration, GroupKind::freeze,
        std::nullopt,           std::nullopt,      GroupKind::com_removal,  GroupKind::compressed_output};
    std::array<std::vector<int>, kinds.size()> name_indices;
    for (std::vector<int>& indices : name_indices) indices = in_.integers(in_.int32());
    std::vector<std::string> names(in_.count(4));
    for (std::string& name : names) name = symbol();

    for (std::size_t set = 0; set < kinds.size(); ++set) {
      Groups groups;
      groups.of_atom.resize(in_.count(in_.small_size(1)));
      for (std::uint8_t& group : groups.of_atom) group = static_cast<std::uint8_t>(in_.uint8());
      const std::optional<GroupKind> kind = kinds[set];
      if (!kind) continue;
      for (const int index : name_indices[set]) {
        if (index < 0 || index >= std::ssize(names)) in_.fail("a group has no name");
        groups.names.push_back(names[index]);
      }
      system_.group_sets[static_cast<int>(*kind)] = std::move(groups);
    }
  }

  Stream& in_;
  std::vector<FunctionType> types_;
  std::vector<std::string> symbols_;
  std::vector<int> parameter_types_;  ///< For each set of parameters in the file, its index in types_.
  System system_;
};

}  // namespace

System read_topology(Stream& in, int atom_count) { return TopologyReader(in).read(atom_count); }

}  // namespace octomd::tpr
