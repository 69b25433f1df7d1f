#include "dynamics/update.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "dynamics/atom_tags.h"
#include "dynamics/cluster_update_cpu.h"
#include "dynamics/constraints/clusters.h"
#include "dynamics/constraints/networks.h"
#include "forces/pme/mesh_potential.h"

namespace octomd {
namespace {

constexpr float no_cosine = -2;
constexpr int gathering_items = cluster_members * MeshPotential::lanes;  // For each cluster.

float least_cosine(const ConstraintParams& params) {
  return params.shake ? no_cosine : static_cast<float>(std::cos(params.lincs_warn_angle * std::numbers::pi / 180));
}

std::vector<Float4> acceleration_table(const RunParams& params) {
  std::vector<Float4> table(tag_group_mask + 1);
  std::ranges::transform(params.accelerations, table.begin(), [](Vec3 acceleration) {
    const Vec3f a = narrow(acceleration);
    return Float4{a.x, a.y, a.z, 0};
  });
  return table;
}

}  // namespace

Update::Update(Domain& domain, const System& system, const RunParams& params, const ConstraintSolver& constraints,
               const Buffer<Float4>& slow_forces, Buffer<VelocityFactors> factors, Buffer<LowerTriangle> box_friction)
    : domain_(&domain),
      params_(&params),
      constraints_(&constraints),
      is_stochastic_(params.traits().is_stochastic),
      is_verlet_(params.traits().has_half_kicks),
      slope_entry_(params.free_energy ? domain.ledger.lambda_slope(LambdaKind::bonded) : -1),
      slow_forces_(&slow_forces),
      accelerations_(domain.device().upload(acceleration_table(params))),
      factors_(std::move(factors)),
      box_friction_(std::move(box_friction)) {
  const bool is_driven =
      has_frozen_atoms(params) || std::ranges::any_of(params.accelerations, [](Vec3 a) { return a != Vec3{}; });
  options_.set("OPT_STOCHASTIC", is_stochastic_)
      .set("OPT_BOX_FRICTION", params.barostat.kind == BarostatKind::parrinello_rahman)
      .set("OPT_DRIVEN", is_driven)
      .set("OPT_STARTS_CHILDREN", domain.device().properties().sharers == 1)
      .set("OPT_TAGGED", is_driven || !system.groups(GroupKind::temperature).of_atom.empty());
  if (domain.device().is_cpu()) cpu_kernel_ = make_cpu_update(is_stochastic_, is_driven);
  if (constraints.has_networks()) network_moves_ = domain.device().allocate<Float4>(domain.owned_count());
}

Kernel& Update::kernel(const char* name, bool virial, bool slow_forces) const {
  // Small groups spread a small system over all compute units.
  Device& device = domain_->device();
  return device.kernel({.file = "dynamics/update.kernel",
                        .name = name,
                        .options = KernelOptions(options_)
                                       .set("OPT_VIRIAL", virial)
                                       .set("OPT_SLOW_FORCES", slow_forces)
                                       .set("OPT_GATHERS", false),
                        .group_size = device.properties().subgroup_kernel_size(64)});
}

Kernel& Update::gathering_kernel(const MeshPotential& potential) const {
  KernelOptions options = KernelOptions(options_).add(potential.options);
  return domain_->device().kernel(
      {.file = "dynamics/update.kernel",
       .name = "update",
       .options = options.set("OPT_VIRIAL", false).set("OPT_SLOW_FORCES", false).set("OPT_GATHERS", true),
       .group_size = domain_->device().properties().subgroup_kernel_size(32 * gathering_items)});
}

void Update::advance(Plan& plan, Step step, Kick kick) const {
  const double time_step = params_->time_step;
  const double kick_time = is_verlet_ ? time_step / 2 : time_step;
  const bool has_slow_forces = slow_forces_->size() > 0 && step.slow_forces;
  const bool has_virial = step.virial && !constraints_->empty();
  UpdateJob job{
      .time_step = static_cast<float>(time_step),
      .inverse_time_step = static_cast<float>(1 / time_step),
      .kick_time = static_cast<float>(kick_time),
      .slow_weight = kick.weighs_slow_forces ? static_cast<float>(params_->multiple_time_stepping.factor) : 0.0F,
      .is_coupled = kick.is_coupled ? 1 : 0,
      .has_box_friction = kick.has_box_friction ? 1 : 0,
      .virial_factor = has_virial ? static_cast<float>(-0.5 / (kick_time * time_step)) : 0.0F,
      .deviation_entry = has_virial && step.energy ? constraints_->deviation_entry() : -1,
      .least_cosine = least_cosine(params_->constraints),
      .step_offset = step.offset};

  // The constraints' virial must answer the true forces, not the slow ones of several steps at once.
  if (has_virial && has_slow_forces) {
    UpdateJob trial = job;
    trial.slow_weight = 1;
    trial.is_trial = 1;
    trial.least_cosine = no_cosine;
    trial.deviation_entry = -1;
    launch(plan, trial, true);
    job.virial_factor = 0;
  }
  launch(plan, job, has_slow_forces, step.potential);
  for (const Registry::Constraint& add_tasks : domain_->registry.constraints()) add_tasks(plan, step, 1);
}

void Update::launch(Plan& plan, const UpdateJob& job, bool slow_forces, const MeshPotential* potential) const {
  const Domain& domain = *domain_;
  const Clusters& clusters = constraints_->clusters();
  const bool has_sums = job.virial_factor != 0 || job.deviation_entry >= 0;
  Kernel& update = cpu_kernel_            ? *cpu_kernel_
                   : potential != nullptr ? gathering_kernel(*potential)
                                          : kernel("update", has_sums, slow_forces);
  const int per_group =
      cpu_kernel_ ? clusters_per_cpu_group : update.spec().group_size / (potential != nullptr ? gathering_items : 1);
  const MeshPotential& mesh = potential != nullptr ? *potential : MeshPotential{};
  plan.launch(update, (clusters.ranges().count + per_group - 1) / per_group, job, clusters.ranges(), clusters.effort(),
              reads(clusters.members()), reads(clusters.shapes()), reads(domain.slot_of_place),
              reads(constraints_->tags()), reads(domain.box), writes(domain.positions), writes(domain.velocities),
              writes(domain.forces), writes(used_if(slow_forces, *slow_forces_)), writes(network_moves_),
              reads(used_if(job.is_coupled != 0 || is_stochastic_, factors_)),
              reads(used_if(job.has_box_friction != 0, box_friction_)), reads(accelerations_),
              reads(used_if(is_stochastic_, domain.controls)), adds_to(used_if(has_sums, domain.ledger.sums())),
              adds_to(domain.status), reads(mesh.window), reads(mesh.grid), reads(domain.owned_atoms));
  if (!constraints_->networks().empty()) finish_networks(plan, job);
}

void Update::finish_networks(Plan& plan, const UpdateJob& job) const {
  const Domain& domain = *domain_;
  const auto solve = [&](ConstraintJob part) {
    // A bond's tension is its multiplier over the same times that turn an impulse into a force for the virial.
    part.slope_factor = slope_entry_ >= 0 ? 2 * job.virial_factor : 0;
    part.slope_entry = slope_entry_;
    part.step_offset = job.step_offset;
    part.least_cosine = job.least_cosine;
    constraints_->networks().solve(plan, network_moves_, part, domain.status);
  };
  const float rate = job.inverse_time_step;
  if (job.is_trial != 0) {
    solve({.virial_factor = job.virial_factor, .deviation_entry = -1});
  } else if (is_stochastic_) {
    const Clusters& clusters = constraints_->clusters();
    solve({.velocity_rate = rate, .virial_factor = job.virial_factor, .deviation_entry = -1});
    plan.launch_items(kernel("thermalise_networks", false, false), clusters.ranges().count - clusters.ranges().lone_end,
                      job, clusters.ranges(), reads(clusters.members()), reads(constraints_->tags()),
                      writes(domain.velocities), writes(network_moves_), reads(factors_), reads(domain.controls),
                      reads(domain.owned_atoms));
    solve({.velocity_rate = 2 * rate, .move_atoms = 1, .deviation_entry = job.deviation_entry});
  } else {
    solve({.velocity_rate = rate,
           .move_atoms = 1,
           .virial_factor = job.virial_factor,
           .deviation_entry = job.deviation_entry});
  }
}

void Update::complete_velocities(Plan& plan) const {
  const Domain& domain = *domain_;
  plan.launch_items(kernel("half_kick", false, false), domain.owned_count(), static_cast<float>(params_->time_step / 2),
                    domain.owned_count(), reads(domain.slot_of_place), reads(constraints_->tags()),
                    writes(domain.velocities), reads(domain.forces), reads(accelerations_));
  constraints_->project(plan, domain.velocities);
}

}  // namespace octomd
