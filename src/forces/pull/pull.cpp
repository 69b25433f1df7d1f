#include "forces/pull/pull.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <span>
#include <vector>

#include "decomposition/share.h"
#include "model/perturbation.h"

namespace octomd {
namespace {

#include "forces/pull/layout.inc"

static_assert(pull_angle_axis == static_cast<int>(PullCoordinate::Geometry::angle_axis));
static_assert(pull_flat_bottom_high == static_cast<int>(PullCoordinate::Potential::flat_bottom_high));

/// The kernels' unit of a coordinate, in the model's.
double unit_of(const PullCoordinate& coordinate) { return coordinate.is_angle() ? 180 / std::numbers::pi : 1; }

struct Tables {
  Tables(const System& system, const RunParams& params) {
    const PullParams& pull = params.pull;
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
    DevicePullCoordinate entry{.initial = coordinate.initial / unit_of(coordinate),
                               .rate = coordinate.rate / unit_of(coordinate),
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
std::vector<Vec3> first_centres(const PullParams& pull, const State& state, const Tables& tables) {
  std::vector<Vec3> centres(pull.groups.size());
  for (const PullChunk& chunk : tables.group_chunks) {
    const PullGroup& group = pull.groups[chunk.owner];
    const Vec3 anchor = widen(state.positions[group.atoms.size() > 1 ? group.reference_atom : group.atoms[0]]);
    for (const PullAtom& entry : std::span(tables.atoms).subspan(chunk.first, chunk.count)) {
      const Vec3 image = anchor + nearest_image(state.box, widen(state.positions[entry.atom]) - anchor);
      centres[chunk.owner] += image * double{entry.share};
    }
  }
  for (std::size_t index = 0; index < std::min(centres.size(), state.pull_centres.size()); ++index) {
    // GROMACS's checkpoints hold NaN for a group that follows no centre.
    const Vec3 saved = state.pull_centres[index];
    if (!pull.groups[index].atoms.empty() && std::isfinite(length(saved))) centres[index] = saved;
  }
  return centres;
}

class PullTerm final : public ForceTerm {
 public:
  PullTerm(Domain& domain, const RunParams& params, const Tables& tables)
      : domain_(&domain),
        follows_previous_centre_(params.pull.follows_previous_centre),
        inverse_radius2_(static_cast<float>(1 / (params.pull.cylinder_radius * params.pull.cylinder_radius))),
        start_time_(params.start_time),
        time_step_(params.time_step),
        ramp_(lambda_ramp(params, LambdaKind::restraint)),
        energy_entry_(domain.ledger.entry(EnergyTerm::pull)),
        slope_entry_(domain.ledger.lambda_slope(LambdaKind::restraint)),
        first_entry_(domain.ledger.reserve(pull_entry_count * static_cast<int>(tables.coordinates.size()))),
        atoms_(domain.device().upload(tables.atoms)),
        groups_(domain.device().upload(tables.groups)),
        coordinates_(domain.device().upload(tables.coordinates)),
        group_chunks_(domain.device().upload(tables.group_chunks)),
        member_chunks_(domain.device().upload(tables.member_chunks)),
        cylinder_chunks_(domain.device().upload(tables.cylinder_chunks)),
        previous_centres_(domain.device().allocate<Float4>(tables.groups.size())),
        offsets_(domain.device().allocate<Float4>(tables.group_chunks.size())),
        cylinder_sums_(domain.device().allocate<Float4>(2 * tables.cylinder_chunks.size() + 1)),
        member_forces_(domain.device().allocate<Float4>(pull_most_members * tables.coordinates.size())) {
    for (const PullCoordinate& coordinate : params.pull.coordinates) units_.push_back(unit_of(coordinate));
    if (follows_previous_centre_) domain.keep(previous_centres_);
  }

  void set_previous_centres(const std::vector<Vec3>& centres) const {
    std::vector<Float4> values;
    values.reserve(centres.size());
    for (const Vec3& centre : centres) values.push_back({narrow(centre).x, narrow(centre).y, narrow(centre).z, 0});
    domain_->device().write(previous_centres_, values);
  }

  void add_tasks(Plan& plan, Step step, const Buffer<Float4>& forces) const override {
    const Domain& domain = *domain_;
    const Argument positions = reads(domain.positions), slots = reads(domain.slot_of_atom), box = reads(domain.box);
    plan.launch(kernel("sum_pull_groups"), count(group_chunks_), positions, slots, reads(groups_),
                reads(previous_centres_), box, reads(atoms_), reads(group_chunks_), writes(offsets_));
    if (count(cylinder_chunks_) > 0) {
      plan.launch(kernel("sum_pull_cylinders"), count(cylinder_chunks_), positions, slots, reads(groups_),
                  reads(previous_centres_), box, reads(atoms_), reads(cylinder_chunks_), reads(offsets_),
                  reads(coordinates_), inverse_radius2_, reads(domain.batch_start), step.offset, start_time_,
                  time_step_, writes(cylinder_sums_));
    }
    plan.launch_items(kernel("evaluate_pull"), count(coordinates_), positions, slots, reads(groups_),
                      reads(previous_centres_), box, reads(offsets_), reads(cylinder_sums_), reads(coordinates_),
                      count(coordinates_), reads(domain.batch_start), step.offset, start_time_, time_step_, ramp_,
                      writes(member_forces_), static_cast<int>(step.energy || step.virial), energy_entry_, slope_entry_,
                      first_entry_, adds_to(domain.ledger.sums()), adds_to(domain.status));
    plan.launch(kernel("spread_pull"), count(member_chunks_), positions, slots, box, reads(atoms_),
                reads(member_chunks_), reads(coordinates_), inverse_radius2_, reads(member_forces_), adds_to(forces));
    if (follows_previous_centre_) {
      plan.launch_items(kernel("keep_pull_centres"), count(groups_), positions, slots, reads(groups_),
                        writes(previous_centres_), reads(offsets_), count(groups_));
    }
  }

  void take_share(Share& share) override {
    for (const PullAtom& entry : domain_->device().read(atoms_)) share.need(entry.atom);
    for (const DevicePullGroup& group : domain_->device().read(groups_)) {
      if (group.reference_atom >= 0) share.need(group.reference_atom);
    }
  }

  void sample(Record record, Frame& frame) const override {
    for (std::size_t index = 0; index < units_.size(); ++index) {
      const Record own = record.subspan(first_entry_ + index * pull_entry_count, pull_entry_count);
      const auto vector_at = [&](int entry) { return Vec3{own[entry], own[entry + 1], own[entry + 2]}; };
      PullSample& result = frame.pull.emplace_back();
      result.value = own[pull_value_entry] * units_[index];
      result.reference = own[pull_reference_entry] * units_[index];
      result.force = own[pull_force_entry];
      for (int k = 0; k < pull_most_members / 2; ++k)
        result.separations[k] = vector_at(pull_separation_entries + 3 * k);
      for (int k = 0; k < pull_most_members; ++k) result.centres[k] = vector_at(pull_centre_entries + 3 * k);
    }
  }

  void save(State& state) const override {
    state.pull_centres.clear();
    if (!follows_previous_centre_) return;
    for (const Float4& centre : domain_->device().read(previous_centres_)) {
      state.pull_centres.push_back({centre.x, centre.y, centre.z});
    }
  }

  void follow_atoms(const State& state) const override {
    if (follows_previous_centre_) set_previous_centres(state.pull_centres);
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
  bool follows_previous_centre_;
  float inverse_radius2_;
  double start_time_, time_step_;
  LambdaRamp ramp_;
  int energy_entry_, slope_entry_, first_entry_;
  std::vector<double> units_;
  Buffer<PullAtom> atoms_;
  Buffer<DevicePullGroup> groups_;
  Buffer<DevicePullCoordinate> coordinates_;
  Buffer<PullChunk> group_chunks_, member_chunks_, cylinder_chunks_;
  Buffer<Float4> previous_centres_;
  Buffer<Float4> offsets_;  ///< For each chunk of a group, its part of the centre's offset from the anchor.
  Buffer<Float4> cylinder_sums_, member_forces_;
};

}  // namespace

std::unique_ptr<ForceTerm> make_pull(Domain& domain, const System& system, const RunParams& params,
                                     const State& state) {
  if (params.pull.coordinates.empty()) return nullptr;
  const Tables tables(system, params);
  auto term = std::make_unique<PullTerm>(domain, params, tables);
  if (params.pull.follows_previous_centre) term->set_previous_centres(first_centres(params.pull, state, tables));
  return term;
}

}  // namespace octomd
