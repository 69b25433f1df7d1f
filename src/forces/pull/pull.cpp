#include "forces/pull/pull.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "forces/pull/layout.h"
#include "forces/pull/settings.h"
#include "model/perturbation.h"

namespace octomd {
namespace {

static_assert(pull_angle_axis == static_cast<int>(PullCoordinate::Geometry::angle_axis));
static_assert(pull_flat_bottom_high == static_cast<int>(PullCoordinate::Potential::flat_bottom_high));

const PullParams& pull_of(const RunParams& params) { return *params.modules.find<PullParams>(); }

struct Tables {
  Tables(const System& system, const RunParams& params) {
    const PullParams& pull = pull_of(params);
    std::vector<double> masses;
    system.for_each_atom([&](const Atom& atom, AtomId) {
      masses.push_back(at_initial_lambda(params, LambdaKind::mass, atom.a.mass, atom.b.mass));
    });
    for (const PullGroup& group : pull.groups) add_group(group, masses, pull.follows_previous_centre);
    for (const PullCoordinate& coordinate : pull.coordinates) add_coordinate(coordinate, pull);
  }

  void add_group(const PullGroup& group, const std::vector<double>& masses, bool follows_previous_centre) {
    const int first = static_cast<int>(atoms.size()), size = static_cast<int>(group.atoms.size());
    double total = 0;
    for (int k = 0; k < size; ++k) total += group.weight(k) * masses[group.atoms[k]];
    for (int k = 0; k < size; ++k) {
      // A lone virtual site has no mass, but is its own centre.
      const double share = size == 1 ? 1 : group.weight(k) * masses[group.atoms[k]] / total;
      atoms.push_back({group.atoms[k], static_cast<float>(share)});
    }
    const int first_chunk = static_cast<int>(group_chunks.size());
    for (int start = 0; start < size; start += pull_chunk_size) {
      group_chunks.push_back(
          {first + start, std::min<int>(size - start, pull_chunk_size), static_cast<int>(groups.size())});
    }
    const int reference = size == 1 ? group.atoms[0] : size == 0 || follows_previous_centre ? -1 : group.reference_atom;
    groups.push_back({first_chunk, static_cast<int>(group_chunks.size()) - first_chunk, reference});
  }

  void add_coordinate(const PullCoordinate& coordinate, const PullParams& pull) {
    DevicePullCoordinate entry{.initial = coordinate.initial / coordinate.unit(),
                               .rate = coordinate.rate / coordinate.unit(),
                               .potential = static_cast<int>(coordinate.potential),
                               .geometry = static_cast<int>(coordinate.geometry),
                               .member_count = static_cast<int>(coordinate.groups.size()),
                               .first_cylinder_chunk = static_cast<int>(cylinder_chunks.size()),
                               .named_atom = pull.groups[coordinate.groups[1]].atoms.front(),
                               .k_a = static_cast<float>(coordinate.k_a),
                               .k_b = static_cast<float>(coordinate.k_b)};
    const double norm = length(coordinate.direction);
    for (int axis = 0; axis < 3; ++axis) {
      entry.axes[axis] = coordinate.axes[axis] ? 1 : 0;
      entry.origin[axis] = static_cast<float>(coordinate.origin[axis]);
      entry.direction[axis] = norm > 0 ? static_cast<float>(coordinate.direction[axis] / norm) : 0;
    }
    for (int member = 0; member < entry.member_count; ++member) {
      entry.groups[member] = coordinate.groups[member];
      const DevicePullGroup& group = groups[coordinate.groups[member]];
      for (int k = 0; k < group.chunk_count; ++k) {
        PullChunk chunk = group_chunks[group.first_chunk + k];
        chunk.owner = static_cast<int>(coordinates.size()) * pull_most_members + member;
        member_chunks.push_back(chunk);
        if (entry.geometry == pull_cylinder && member == 0) cylinder_chunks.push_back(chunk);
      }
    }
    entry.cylinder_chunk_count = static_cast<int>(cylinder_chunks.size()) - entry.first_cylinder_chunk;
    coordinates.push_back(entry);
  }

  std::vector<PullAtom> atoms;
  std::vector<DevicePullGroup> groups;
  std::vector<DevicePullCoordinate> coordinates;
  std::vector<PullChunk> group_chunks, member_chunks, cylinder_chunks;
};

/// The state's previous centres. A group that has none is imaged next to its reference atom.
std::vector<double> first_centres(const PullParams& pull, const State& state, const Tables& tables) {
  std::vector<Vec3> centres(pull.groups.size());
  for (const PullChunk& chunk : tables.group_chunks) {
    const PullGroup& group = pull.groups[chunk.owner];
    const Vec3 anchor = widen(state.positions[group.atoms.size() > 1 ? group.reference_atom : group.atoms[0]]);
    for (const PullAtom& entry : std::span(tables.atoms).subspan(chunk.first, chunk.count)) {
      const Vec3 image = anchor + nearest_image(state.box, widen(state.positions[entry.atom]) - anchor);
      centres[chunk.owner] += image * double{entry.share};
    }
  }
  const auto saved = state.modules.find(PullParams::centres_name);
  const bool is_saved = saved != state.modules.end() && saved->second.values.size() == 3 * centres.size();
  std::vector<double> values;
  for (std::size_t k = 0; k < 3 * centres.size(); ++k) {
    // GROMACS's checkpoints hold NaN for a group that follows no centre.
    const bool is_known = is_saved && !pull.groups[k / 3].atoms.empty() && std::isfinite(saved->second.values[k]);
    values.push_back(is_known ? saved->second.values[k] : centres[k / 3][static_cast<int>(k % 3)]);
  }
  return values;
}

int declare_troubles(Registry& registry) {
  const int first = registry.trouble(
      {"the pull group of {} is almost half a box away from its partner",
       "use a box that is longer in the direction of pulling, or pull-coord-geometry = direction-periodic"});
  registry.trouble(
      {"the reference value for the pull group of {} has left its range",
       "a distance cannot be negative, nor an angle outside 0 to 180 degrees: check pull-coord-init and -rate"});
  registry.trouble({"the cylinder around the pull group of {} is empty",
                    "the first of pull-coord-groups must cover the whole plane, as a membrane does"});
  return first;
}

class PullTerm final : public ForceTerm {
 public:
  PullTerm(Domain& domain, const System& system, const RunParams& params)
      : domain_(&domain),
        pull_(pull_of(params)),
        tables_(system, params),
        inverse_radius2_(static_cast<float>(1 / (pull_.cylinder_radius * pull_.cylinder_radius))),
        slope_entry_(domain.ledger.lambda_slope(LambdaKind::restraint)),
        groups_(domain.device().upload(tables_.groups)),
        group_chunks_(domain.device().upload(tables_.group_chunks)),
        member_chunks_(domain.device().upload(tables_.member_chunks)),
        cylinder_chunks_(domain.device().upload(tables_.cylinder_chunks)),
        offsets_(domain.device().allocate<Float4>(tables_.group_chunks.size())),
        cylinder_sums_(domain.device().allocate<Float4>(2 * tables_.cylinder_chunks.size() + 1)),
        member_forces_(domain.device().allocate<Float4>(pull_most_members * tables_.coordinates.size())) {
    Registry& registry = domain.registry;
    energy_entry_ = registry.energy("COM Pull En.");
    first_entry_ =
        registry.samples(PullParams::samples_name, pull_entry_count * static_cast<int>(pull_.coordinates.size()));
    first_trouble_ = declare_troubles(registry);
    atoms_ = registry.parameters(params, [&system](const RunParams& now) { return Tables(system, now).atoms; });
    coordinates_ =
        registry.parameters(params, [&system](const RunParams& now) { return Tables(system, now).coordinates; });
    const std::size_t size = 3 * pull_.groups.size();
    previous_centres_ = pull_.follows_previous_centre
                            ? registry.state(PullParams::centres_name, size, ModuleState::Owner::atoms)
                            : domain.device().allocate<double>(size);
    for (const PullGroup& group : pull_.groups) {
      registry.needs_atoms(group.atoms);
      if (group.atoms.size() > 1) registry.needs_atoms({group.reference_atom});
    }
  }

  void start(const State& state) override {
    if (pull_.follows_previous_centre) domain_->device().write(previous_centres_, first_centres(pull_, state, tables_));
  }

  void add_tasks(Plan& plan, Step step, const Buffer<Float4>& forces) const override {
    const Domain& domain = *domain_;
    const Argument positions = reads(domain.positions), slots = reads(domain.slot_of_atom), box = reads(domain.box);
    plan.launch(kernel("sum_pull_groups"), count(group_chunks_), positions, slots, reads(groups_),
                reads(previous_centres_), box, reads(atoms_), reads(group_chunks_), writes(offsets_));
    if (count(cylinder_chunks_) > 0) {
      plan.launch(kernel("sum_pull_cylinders"), count(cylinder_chunks_), positions, slots, reads(groups_),
                  reads(previous_centres_), box, reads(atoms_), reads(cylinder_chunks_), reads(offsets_),
                  reads(coordinates_), inverse_radius2_, reads(domain.controls), step.offset, writes(cylinder_sums_));
    }
    plan.launch_items(kernel("evaluate_pull"), count(coordinates_), positions, slots, reads(groups_),
                      reads(previous_centres_), box, reads(offsets_), reads(cylinder_sums_), reads(coordinates_),
                      count(coordinates_), reads(domain.controls), step.offset, writes(member_forces_),
                      static_cast<int>(step.energy || step.virial), energy_entry_, slope_entry_, first_entry_,
                      first_trouble_, adds_to(domain.ledger.sums()), adds_to(domain.status));
    plan.launch(kernel("spread_pull"), count(member_chunks_), positions, slots, box, reads(atoms_),
                reads(member_chunks_), reads(coordinates_), inverse_radius2_, reads(member_forces_), adds_to(forces));
    if (pull_.follows_previous_centre) {
      plan.launch_items(kernel("keep_pull_centres"), count(groups_), positions, slots, reads(groups_),
                        writes(previous_centres_), reads(offsets_), count(groups_));
    }
  }

 private:
  template <typename T>
  static int count(const Buffer<T>& buffer) {
    return static_cast<int>(buffer.size());
  }

  Kernel& kernel(const char* name) const {
    Device& device = domain_->device();
    return device.kernel(
        {.file = "forces/pull/pull.kernel", .name = name, .group_size = device.properties().subgroup_width});
  }

  Domain* domain_;
  PullParams pull_;  ///< As the run began.
  Tables tables_;
  float inverse_radius2_;
  int slope_entry_, energy_entry_ = 0, first_entry_ = 0, first_trouble_ = 0;
  Buffer<PullAtom> atoms_;
  Buffer<DevicePullGroup> groups_;
  Buffer<DevicePullCoordinate> coordinates_;
  Buffer<PullChunk> group_chunks_, member_chunks_, cylinder_chunks_;
  Buffer<double> previous_centres_;
  Buffer<Float4> offsets_;  ///< For each chunk of a group, its part of the centre's offset from the anchor.
  Buffer<Float4> cylinder_sums_, member_forces_;
};

constexpr std::array pull_files{ModuleFile{"pullx", "px", "Pull coordinates (pullx.xvg; NAME_pullx.xvg with -deffnm)"},
                                ModuleFile{"pullf", "pf", "Pull forces (pullf.xvg; NAME_pullf.xvg with -deffnm)"}};

}  // namespace

constexpr ModuleKind pull_module{
    .name = "pull",
    .files = pull_files,
    .take = [](Settings& settings, ModuleList& modules) { modules.add(PullParams::take(settings)); },
    .make = [](Domain& domain, const System& system, const RunParams& params) -> std::unique_ptr<ForceTerm> {
      return std::make_unique<PullTerm>(domain, system, params);
    }};

}  // namespace octomd
