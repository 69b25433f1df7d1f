#include "forces/pull/pull.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <set>
#include <vector>

#include "device/sharers.h"
#include "forces/pull/tables.h"
#include "model/require.h"

namespace octomd {
namespace {

int declare_troubles(Registry& registry) {
  const int first = registry.trouble(
      {"the pull group of {} is almost half a box away from its partner",
       "use a box that is longer in the direction of pulling, or pull-coord-geometry = direction-periodic"});
  registry.trouble(
      {"the reference value for the pull group of {} has left its range",
       "a distance cannot be negative, nor an angle outside 0 to 180 degrees: check pull-coord-init and -rate"});
  registry.trouble({"the cylinder around the pull group of {} is empty",
                    "the first of pull-coord-groups must cover the whole plane, as a membrane does"});
  registry.trouble({"the pull constraint on the group of {} cannot be met",
                    "check pull-coord-init and -rate, and that the constraints do not contradict each other"});
  registry.trouble({"a transformation of the pull coordinate of {} is not finite", "check pull-coord-expression"});
  return first;
}

/// Friction in the middle of the drift has taken a part of the impulse that a constraint would have to undo.
double force_per_impulse(const RunParams& params) {
  const double tau = params.traits().is_stochastic ? params.thermostat.groups.front().tau : 0;
  const double decay = tau > 0 ? std::exp(-params.time_step / tau) : 1;
  return (3 - decay) / (1 + decay) / (params.time_step * params.time_step);
}

KernelOptions options_for(const PullTables& tables, const Domain& domain) {
  std::set<std::pair<int, int>> kinds;
  for (const DevicePullCoordinate& coordinate : tables.coordinates) {
    if (coordinate.geometry != pull_transformation) kinds.emplace(coordinate.geometry, coordinate.member_count);
  }
  const auto [geometry, members] = kinds.size() == 1 ? *kinds.begin() : std::pair(-1, 0);
  const auto has_cosine = [](const DevicePullGroup& group) { return group.cosine_axis >= 0; };
  return KernelOptions()
      .set("OPT_GEOMETRY", geometry)
      .set("OPT_MEMBERS", members)
      .set("OPT_COSINE", std::ranges::any_of(tables.groups, has_cosine))
      .set("OPT_STARTS_CHILDREN", is_bound_by_latency(domain.device(), domain.atom_count()));
}

class PullTerm final : public ForceTerm {
 public:
  PullTerm(Domain& domain, const System& system, const RunParams& params)
      : domain_(&domain),
        params_(&params),
        pull_(*params.modules.find<PullParams>()),
        tables_(system, params),
        options_(options_for(tables_, domain)),
        inverse_radius2_(static_cast<float>(1 / (pull_.cylinder_radius * pull_.cylinder_radius))),
        groups_(domain.device().upload(tables_.groups)),
        nodes_(domain.device().upload(tables_.nodes)),
        group_chunks_(domain.device().upload(tables_.group_chunks)),
        member_chunks_(domain.device().upload(tables_.member_chunks)),
        cylinder_chunks_(domain.device().upload(tables_.cylinder_chunks)),
        constrained_chunks_(domain.device().upload(tables_.constrained_chunks)),
        anchors_(domain.device().allocate<Float4>(tables_.groups.size())),
        offsets_(domain.device().allocate<Float4>(tables_.group_chunks.size())),
        cylinder_sums_(domain.device().allocate<Float4>(2 * tables_.cylinder_chunks.size() + 1)),
        gradients_(domain.device().allocate<Float4>(pull_most_members * tables_.coordinates.size())),
        outcomes_(domain.device().allocate<Float4>(tables_.nodes.size())),
        moves_(domain.device().allocate<Float4>(tables_.groups.size())),
        node_forces_(domain.device().allocate<float>(tables_.nodes.size())),
        impulses_(domain.device().allocate<float>(tables_.coordinates.size())),
        readings_(domain.registry.channel(PullParams::samples_name, pull_.reading_count())) {
    Registry& registry = domain.registry;
    const bool has_potential = !std::ranges::all_of(pull_.coordinates, &PullCoordinate::is_constraint);
    places_ = {.energy_entry = has_potential ? registry.energy(PullParams::energy_name) : -1,
               .slope_entry = domain.ledger.lambda_slope(LambdaKind::restraint),
               .first_trouble = declare_troubles(registry)};
    first_entry_ = registry.samples(PullParams::samples_name, count(readings_));
    atoms_ = registry.parameters(params, [&system, &domain](const RunParams& now) {
      std::vector<PullAtom> atoms = PullTables(system, now).atoms;
      for (PullAtom& entry : atoms) entry.place = domain.ownership.place_of(entry.atom);
      return atoms;
    });
    coordinates_ =
        registry.parameters(params, [&system](const RunParams& now) { return PullTables(system, now).coordinates; });
    const std::size_t size = 3 * pull_.groups.size();
    previous_centres_ = pull_.follows_previous_centre
                            ? registry.state(PullParams::centres_name, size, ModuleState::Owner::atoms)
                            : domain.device().allocate<double>(size);
    if (pull_.averages_positions) position_period_ = registry.every({pull_.position_interval});
    if (pull_.averages_forces) force_period_ = registry.every({pull_.force_interval});
    if (pull_.has_averages())
      sums_ = registry.state(PullParams::sums_name, pull_first_sum + readings_.size(), ModuleState::Owner::simulation);
    for (const PullGroup& group : pull_.groups) {
      registry.needs_atoms(group.atoms);
      if (group.has_reference_atom()) registry.needs_atoms({group.reference_atom});
    }
    if (tables_.constrained_chunks.empty() || !domain.peers.is_first()) return;
    registry.constraint([this](Plan& plan, Step step, int steps_ahead) { constrain(plan, step, steps_ahead); });
  }

  void start(const State& state) override {
    for (const DevicePullGroup& group : tables_.groups) {
      for (int vector = group.cosine_axis + 1; vector > 0 && vector < 3; ++vector) {
        require(state.box[vector][group.cosine_axis] == 0,
                "cosine weighting needs a box that does not lean along its axis");
      }
    }
    if (pull_.follows_previous_centre) domain_->device().write(previous_centres_, tables_.first_centres(pull_, state));
  }

  void add_tasks(Plan& plan, Step step, const Buffer<Float4>& /*forces*/) const override { evaluate(plan, step); }

  void add_later_tasks(Plan& plan, Step step, const Buffer<Float4>& forces) const override {
    const Domain& domain = *domain_;
    constexpr int spreading_subgroups = 4;
    if (count(nodes_) > 0) {
      plan.launch(kernel("pass_pull_forces"), 1, reads(coordinates_), count(coordinates_), reads(nodes_),
                  reads(outcomes_), writes(node_forces_), writes(readings_));
    }
    plan.launch(kernel("spread_pull", "forces/pull/pull.kernel", spreading_subgroups), count(member_chunks_),
                reads(domain.positions), reads(domain.slot_of_atom), reads(groups_), reads(domain.box), reads(atoms_),
                reads(member_chunks_), reads(group_chunks_), reads(offsets_), reads(coordinates_), inverse_radius2_,
                reads(readings_), reads(gradients_), adds_to(forces), static_cast<int>(step.virial), sums_of(step));
  }

  void add_last_tasks(Plan& plan, Step step) const override {
    if (!step.virial && !pull_.has_averages()) return;
    const auto bits = [&](unsigned periods) {
      return ((periods & position_period_) != 0 ? 1 : 0) + ((periods & force_period_) != 0 ? 2 : 0);
    };
    plan.launch(kernel("record_pull"), 1, reads(readings_), count(readings_), writes(sums_),
                static_cast<int>(step.virial), first_entry_, sums_of(step), bits(~0U), bits(step.periods));
  }

 private:
  template <typename T>
  static int count(const Buffer<T>& buffer) {
    return static_cast<int>(buffer.size());
  }

  Kernel& kernel(const char* name, const char* file = "forces/pull/pull.kernel", int subgroups = 1) const {
    const DeviceProperties& device = domain_->device().properties();
    return domain_->device().kernel({.file = file,
                                     .name = name,
                                     .options = options_,
                                     .group_size = device.subgroup_kernel_size(subgroups * device.subgroup_width)});
  }

  Argument sums_of(Step step) const { return adds_to(used_if(step.virial, domain_->ledger.sums())); }

  PullStep places_of(Step step) const {
    PullStep own = places_;
    own.step_offset = step.offset;
    own.has_sums = step.virial ? 1 : 0;
    return own;
  }

  /// For a kernel whose parameters start with CENTRE_PARAMS.
  template <typename... Args>
  void launch_on_centres(Plan& plan, Kernel& kernel, int groups, const Args&... arguments) const {
    plan.launch(kernel, groups, reads(groups_), reads(anchors_), reads(offsets_), reads(domain_->box), arguments...);
  }

  /// For a kernel whose parameters start with those of a Summing, and the box.
  template <typename... Args>
  void launch_on_atoms(Plan& plan, Kernel& kernel, int groups, const Args&... arguments) const {
    plan.launch(kernel, groups, reads(domain_->positions), reads(domain_->slot_of_atom), reads(groups_),
                reads(previous_centres_), reads(atoms_), reads(group_chunks_), writes(anchors_), writes(offsets_),
                reads(domain_->box), arguments...);
  }

  void sum_groups(Plan& plan, float lead) const {
    launch_on_atoms(plan, kernel("sum_pull_groups"), count(group_chunks_),
                    reads(used_if(lead != 0, domain_->velocities)), lead);
  }

  void evaluate(Plan& plan, Step step) const {
    constexpr int most_joint_chunks = 8;
    const Domain& domain = *domain_;
    const int width = domain.device().properties().subgroup_width;
    const int chunks = count(group_chunks_);
    const bool is_joint = chunks <= most_joint_chunks && count(cylinder_chunks_) == 0 && count(coordinates_) <= width;
    if (!is_joint) sum_groups(plan, 0);
    launch_on_centres(plan, kernel("sum_pull_cylinders"), count(cylinder_chunks_), reads(domain.positions),
                      reads(domain.slot_of_atom), reads(atoms_), reads(cylinder_chunks_), reads(coordinates_),
                      inverse_radius2_, reads(domain.controls), step.offset, writes(cylinder_sums_));
    const int subgroups = is_joint ? static_cast<int>(std::bit_ceil(static_cast<unsigned>(chunks))) : 1;
    launch_on_atoms(plan, kernel("evaluate_pull", "forces/pull/pull.kernel", subgroups),
                    (count(coordinates_) + width - 1) / width, is_joint ? chunks : 0, reads(cylinder_sums_),
                    reads(coordinates_), count(coordinates_), places_of(step), reads(domain.controls),
                    writes(readings_), writes(gradients_), sums_of(step), adds_to(domain.status));
    if (count(nodes_) > 0) {
      plan.launch(kernel("transform_pull"), 1, reads(coordinates_), count(coordinates_), reads(nodes_), places_of(step),
                  reads(domain.controls), writes(readings_), writes(outcomes_), sums_of(step), adds_to(domain.status));
    }
    if (pull_.follows_previous_centre) {
      launch_on_centres(plan, kernel("keep_pull_centres"), (count(groups_) + width - 1) / width,
                        writes(previous_centres_), count(groups_));
    }
  }

  void constrain(Plan& plan, Step step, int steps_ahead) const {
    const Domain& domain = *domain_;
    const char* file = "forces/pull/constraints.kernel";
    const PullConstraintJob job{
        .lead = static_cast<float>(steps_ahead * params_->time_step),
        .tolerance = static_cast<float>(pull_.constraint_tolerance),
        .force_per_impulse = steps_ahead > 0 ? static_cast<float>(force_per_impulse(*params_)) : 0};
    if (steps_ahead <= 0) evaluate(plan, step);
    sum_groups(plan, std::min(job.lead, 0.0F));
    launch_on_centres(plan, kernel("solve_pull_constraints", file), 1, count(groups_), reads(coordinates_),
                      count(coordinates_), reads(gradients_), job, places_of(step), reads(domain.controls),
                      writes(moves_), writes(impulses_), writes(readings_), sums_of(step), adds_to(domain.status));
    plan.launch(kernel("move_pull_groups", file), count(constrained_chunks_), writes(domain.positions),
                reads(domain.slot_of_atom), reads(groups_), reads(atoms_), reads(constrained_chunks_), reads(moves_),
                job.lead, writes(domain.velocities));
  }

  Domain* domain_;
  const RunParams* params_;
  PullParams pull_;  ///< As the run began.
  PullTables tables_;
  KernelOptions options_;
  float inverse_radius2_;
  PullStep places_{};
  int first_entry_ = 0;
  unsigned position_period_ = 0, force_period_ = 0;
  Buffer<PullAtom> atoms_;
  Buffer<DevicePullGroup> groups_;
  Buffer<DevicePullCoordinate> coordinates_;
  Buffer<FormulaNode> nodes_;
  Buffer<PullChunk> group_chunks_, member_chunks_, cylinder_chunks_, constrained_chunks_;
  Buffer<double> previous_centres_, sums_;
  Buffer<Float4> anchors_, offsets_, cylinder_sums_, gradients_, outcomes_, moves_;
  Buffer<float> node_forces_, impulses_, readings_;
};

constexpr std::array pull_files{ModuleFile{"pullx", "px", "Pull coordinates (pullx.xvg; NAME_pullx.xvg with -deffnm)"},
                                ModuleFile{"pullf", "pf", "Pull forces (pullf.xvg; NAME_pullf.xvg with -deffnm)"}};

}  // namespace

constexpr ModuleKind pull_module{
    .name = "pull",
    .force_name = "pull",
    .files = pull_files,
    .take = [](Settings& settings, ModuleList& modules) { modules.add(PullParams::take(settings)); },
    .make = [](Domain& domain, const System& system, const RunParams& params) -> std::unique_ptr<ForceTerm> {
      return std::make_unique<PullTerm>(domain, system, params);
    }};

}  // namespace octomd
