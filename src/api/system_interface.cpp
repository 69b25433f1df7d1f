// The part of the C interface that makes an input with no .tpr file.
#include "api/handles.h"
#include "api/mdp.h"
#include "model/prepare.h"
#include "model/require.h"

// NOLINTNEXTLINE(readability-identifier-naming): the type is named by the C header.
struct octomd_system {
  octomd::Topology topology;
};

namespace octomd {
namespace {

ParticleValues particles_of(std::int64_t count, const double* masses, const double* charges,
                            const std::int32_t* lj_types) {
  return {array_of(masses, count), array_of(charges, charges != nullptr ? count : 0),
          array_of(lj_types, lj_types != nullptr ? count : 0)};
}

template <typename T>
Rows<T> rows_of(const T* values, std::int64_t count, int width) {
  if (width < 0) throw Error(ErrorKind::usage, text("a count is {}", width));
  return {array_of(values, width == 0 ? 0 : count, width), static_cast<std::size_t>(width)};
}

std::vector<std::string> strings_of(const char* const* words, std::int64_t count) {
  std::vector<std::string> strings;
  for (const char* word : array_of(words, count)) strings.emplace_back(given(word));
  return strings;
}

template <typename To, typename From>
std::vector<To> copy_of(std::span<const From> values) {
  return {values.begin(), values.end()};
}

Formula formula_of(const octomd_formula& source, std::int64_t row_count) {
  Formula formula{.table = copy_of<float>(array_of(source.table, source.table_size)),
                  .parameters = copy_of<float>(rows_of(source.parameters, row_count, source.parameters_each).values),
                  .parameters_each = source.parameters_each};
  for (const octomd_node& node : array_of(source.nodes, source.node_count)) {
    formula.nodes.push_back(formula_node(given(node.operation), node.operands, node.value));
  }
  return formula;
}

}  // namespace
}  // namespace octomd

using namespace octomd;

octomd_status octomd_system_create(int64_t atom_count, const double* masses, const double* charges,
                                   const int32_t* lj_types, int32_t lj_type_count, const double* c6, const double* c12,
                                   octomd_system** system) {
  return guarded([&] {
    *given(system) = nullptr;
    *system =
        new octomd_system{{particles_of(atom_count, masses, charges, lj_types),
                           rows_of(c6, lj_type_count, lj_type_count), rows_of(c12, lj_type_count, lj_type_count)}};
  });
}

octomd_status octomd_system_set_state_b(octomd_system* system, int64_t atom_count, const double* masses,
                                        const double* charges, const int32_t* lj_types) {
  return guarded([&] { given(system)->topology.set_state_b(particles_of(atom_count, masses, charges, lj_types)); });
}

octomd_status octomd_system_set_names(octomd_system* system, int64_t atom_count, const char* const* names,
                                      const char* const* residue_names, const int32_t* residue_numbers) {
  return guarded([&] {
    given(system)->topology.set_names(strings_of(names, atom_count), strings_of(residue_names, atom_count),
                                      array_of(residue_numbers, atom_count));
  });
}

octomd_status octomd_system_add(octomd_system* system, const char* kind, int64_t count, const int32_t* atoms,
                                int32_t atoms_each, const double* parameters, int32_t parameters_each) {
  return guarded([&] {
    const std::size_t rows = array_of(atoms, count).size();
    given(system)->topology.add_interactions(given(kind), rows, rows_of(atoms, count, atoms_each),
                                             rows_of(parameters, count, parameters_each));
  });
}

octomd_status octomd_system_exclude(octomd_system* system, int64_t count, const int32_t* pairs) {
  return guarded([&] { given(system)->topology.add_exclusions(rows_of(pairs, count, 2)); });
}

octomd_status octomd_system_add_cmap(octomd_system* system, int32_t size, const double* energies, int32_t* map) {
  return guarded([&] {
    int32_t& index = *given(map);
    index = given(system)->topology.add_cmap(rows_of(energies, size, size));
  });
}

octomd_status octomd_system_add_group(octomd_system* system, const char* name, const int32_t* atoms,
                                      int64_t atom_count) {
  return guarded([&] { given(system)->topology.add_group(given(name), array_of(atoms, atom_count)); });
}

octomd_status octomd_system_add_formula(octomd_system* system, const octomd_formula* formula, int64_t count,
                                        const int32_t* atoms, int32_t atoms_each) {
  return guarded([&] {
    require(atoms_each > 0, "a formula has {} particles", atoms_each);
    Formula made = formula_of(*given(formula), count);
    made.atoms = copy_of<int>(rows_of(atoms, count, atoms_each).values);
    made.atoms_each = atoms_each;
    given(system)->topology.add_formula(std::move(made));
  });
}

octomd_status octomd_system_add_pair_formula(octomd_system* system, const octomd_formula* formula, double cutoff,
                                             int64_t first_count, const int32_t* first_atoms, int64_t second_count,
                                             const int32_t* second_atoms, int64_t exclusion_count,
                                             const int32_t* exclusions) {
  return guarded([&] {
    Formula made = formula_of(*given(formula), given(system)->topology.atom_count());
    made.first_atoms = copy_of<int>(array_of(first_atoms, first_count));
    made.second_atoms = copy_of<int>(array_of(second_atoms, second_count));
    made.cutoff = cutoff == 0 ? no_cutoff : cutoff;
    made.exclusions = copy_of<int>(array_of(exclusions, exclusion_count, 2));
    system->topology.add_formula(std::move(made));
  });
}

void octomd_system_free(octomd_system* system) { delete system; }

octomd_status octomd_input_create(const octomd_system* system, const float* positions, const float* velocities,
                                  int64_t atom_count, const double* box, const char* const* options,
                                  octomd_input** input) {
  return guarded([&] {
    *given(input) = nullptr;
    Settings settings = settings_of(options);
    auto [params, preparation, coupling] = take_mdp(settings, box != nullptr);
    settings.refuse_the_rest();
    require(velocities == nullptr || !preparation.velocity_temperature, "gen-vel is yes, but velocities are given");
    constexpr int checkpoint_release = 2026;
    TprFile file{.params = std::move(params),
                 .state = {.box = box != nullptr ? box_of(box) : Box{},
                           .positions = vectors_of(positions, atom_count),
                           .velocities = vectors_of(velocities, velocities != nullptr ? atom_count : 0),
                           .coupling = std::move(coupling)},
                 .origin = {.release_year = checkpoint_release}};
    file.system = prepare(given(system)->topology, preparation, file.params, file.state);
    if (file.params.deformation) file.params.deformation->first_box = file.state.box;
    if (const auto refused = unsupported_settings(file.system, file.params); !refused.empty()) {
      throw Error(ErrorKind::unsupported, text("octomd does not support {}", refused.front()));
    }
    *input = new octomd_input{std::move(file)};
  });
}
