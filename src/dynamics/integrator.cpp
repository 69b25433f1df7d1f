#include "dynamics/integrator.h"

#include <algorithm>
#include <optional>

#include "device/routine.h"
#include "dynamics/com_removal.h"
#include "dynamics/flow.h"
#include "dynamics/fresh_start.h"
#include "dynamics/slow_growth.h"
#include "dynamics/thermodynamics.h"
#include "dynamics/update.h"

namespace octomd {
namespace {

/// The bits of StepKind::integrator.
enum class Duty : std::uint8_t {
  measure_start,      ///< The kinetic tensors of the velocities that the step starts with are needed and not known.
  couple,             ///< The thermostat acts in the update.
  accelerate_box,     ///< Parrinello-Rahman acts in and after the update.
  slow_kick,          ///< The slow forces count, once for each step of their interval.
  remove_com,         ///< Centres of mass are stopped.
  take_pressure,      ///< The barostat reads the step's pressure.
  complete_previous,  ///< Velocity Verlet: the velocities are half a step behind.
  complete_chain,     ///< Velocity Verlet: the Nose-Hoover chains do the second half of their step.
};

void assign(StepKind& kind, Duty duty, bool is_due) {
  if (is_due) kind.integrator |= 1U << static_cast<unsigned>(duty);
}

bool has(StepKind kind, Duty duty) { return (kind.integrator >> static_cast<unsigned>(duty) & 1U) != 0; }

/// The parts that every scheme has. A scheme says in which order, and at which steps, they act.
class Scheme : public Integrator {
 public:
  Scheme(Domain& owner, const System& input, const RunParams& settings, const Buffer<Float4>& slow_forces)
      : domain_(owner),
        system_(input),
        params_(settings),
        constraints_(owner, input, settings),
        baths_(owner, settings),
        kinetic_(owner, input, settings),
        thermostat_(owner, settings, baths_, kinetic_),
        barostat_(owner, settings, baths_, kinetic_, constraints_.tags()),
        update_(owner, input, settings, constraints_, slow_forces, thermostat_.factors(), barostat_.box_friction()),
        slow_growth_(owner, input, settings, constraints_),
        thermodynamics_(input, settings, constraints_, kinetic_, thermostat_, barostat_) {
    if (settings.com_removal != ComRemoval::none && settings.com_removal_interval > 0) {
      com_remover_.emplace(owner, input, settings, constraints_.tags());
    }
    if (Flow::is_driven(settings)) flow_.emplace(owner, settings, constraints_.tags());
  }

  void start(const State& state) override {
    domain_.set_step(state.step);
    thermostat_.write(state.coupling);
    barostat_.write(state);
    follow_parameters();
    if ((params_.constraints.constrain_start && !state.is_restart) || state.has_drawn_velocities) {
      constrain_start(domain_, system_, params_, constraints_);
      Plan plan;
      remove_com(plan, true);
      domain_.device().run(std::move(plan));
    }
    if (flow_) flow_->follow_images(state);
  }

  CouplingState coupling() const override {
    CouplingState state;
    thermostat_.read(state);
    barostat_.read(state);
    return state;
  }

  void forget_plans() final { routines_ = {}; }

  void follow_parameters() final {
    routines_.follow.run(domain_.device(), [&](Plan& plan) {
      slow_growth_.follow_lambda(plan, 0);
      if (thermostat_.is_tempered()) thermostat_.temper(plan, false);
      if (params_.traits().is_stochastic) thermostat_.couple(plan, 0);
    });
  }

  void add_tasks_before_search(Plan& plan) const final {
    barostat_.straighten_box(plan);
    if (flow_) flow_->before_search(plan);
  }

  void observe(Record record, double potential, std::vector<Observable>& observables) const final {
    thermodynamics_.observe(record, potential, observables);
    if (flow_) flow_->observe(record, kinetic_.box(record), observables);
  }

 protected:
  bool thermostat_is_due(std::int64_t step) const {
    return params_.thermostat.kind != ThermostatKind::none && !params_.thermostat.acts_in_drift &&
           is_due(step, params_.thermostat.interval);
  }
  bool barostat_is_due(std::int64_t step) const {
    const BarostatKind kind = params_.barostat.kind;
    return kind != BarostatKind::none && kind != BarostatKind::monte_carlo && is_due(step, params_.barostat.interval);
  }
  bool com_is_due(std::int64_t step) const { return com_remover_ && is_due(step, params_.com_removal_interval); }

  void measure_kinetic(Plan& plan, int offset) const {
    kinetic_.measure(plan, offset, flow_ ? flow_->thermal_velocities(plan) : domain_.velocities);
  }

  void remove_com(Plan& plan, bool is_before_run = false) const {
    if (com_remover_) com_remover_->add_tasks(plan, is_before_run);
  }

  Domain& domain_;
  const System& system_;
  const RunParams& params_;
  ConstraintSolver constraints_;
  Baths baths_;
  Kinetic kinetic_;
  Thermostat thermostat_;
  Barostat barostat_;
  Update update_;
  SlowGrowth slow_growth_;
  Thermodynamics thermodynamics_;
  std::optional<ComRemover> com_remover_;
  std::optional<Flow> flow_;
  struct {
    Routine follow, earlier_masses, measure;
  } routines_;
};

/// Leap-frog and stochastic dynamics. What a thermostat or Parrinello-Rahman sees at the end of a step that is due,
/// it acts on in the next.
class LeapFrogScheme final : public Scheme {
 public:
  using Scheme::Scheme;

  void start(const State& state) override {
    Scheme::start(state);
    Device& device = domain_.device();
    // The velocities were left by the step before, with its masses.
    if (state.step != params_.first_step) {
      routines_.earlier_masses.run(device, [&](Plan& plan) { slow_growth_.add_tasks(plan, -1); });
    }
    if (state.is_restart && state.coupling.half_step_kinetic.size() == params_.thermostat.groups.size()) {
      kinetic_.write(state.step, state.coupling);
    } else if (is_measured_before(state.step)) {
      routines_.measure.run(device, [&](Plan& plan) { measure_kinetic(plan, 0); });
    }
  }

  CouplingState coupling() const override {
    CouplingState state = Scheme::coupling();
    const std::int64_t step = domain_.device().read(domain_.controls)[0].step;
    if (is_measured_before(step)) kinetic_.read(step, state);
    return state;
  }

  void classify(StepPlace place, StepKind& kind) const override {
    const std::int64_t step = place.step;
    const bool needs_kinetic = kind.energy || barostat_is_due(step) || thermostat_is_due(step - 1);
    assign(kind, Duty::measure_start, needs_kinetic && !is_measured_before(step));
    assign(kind, Duty::couple, thermostat_is_due(step - 1));
    assign(kind, Duty::accelerate_box, is_second_order() && barostat_is_due(step - 1));
    assign(kind, Duty::slow_kick, is_due(step, params_.multiple_time_stepping.factor));
    assign(kind, Duty::remove_com, com_is_due(step));
    assign(kind, Duty::take_pressure, barostat_is_due(step));
    kind.virial = kind.virial || barostat_is_due(step);
  }

  void add_tasks(Plan& plan, Step step) const override {
    // None of these needs the forces, so they run beside them.
    if (flow_ && step.search) flow_->after_search(plan);
    if (step.frame) domain_.copy_velocities_to_frame(plan);
    if (has(step, Duty::measure_start)) measure_kinetic(plan, step.offset);
    if (has(step, Duty::couple) || (is_stochastic() && baths_.is_annealed())) thermostat_.couple(plan, step.offset);
    if (has(step, Duty::accelerate_box)) barostat_.accelerate(plan, step);
    if (step.energy) kinetic_.record_box(plan, step);
    slow_growth_.add_tasks(plan, step.offset);
    if (flow_) flow_->drive(plan, has(step, Duty::couple), thermostat_.factors());
    const bool acts_in_drift = params_.thermostat.acts_in_drift;
    if (step.energy && acts_in_drift) thermostat_.record(plan, step, false);

    update_.advance(plan, step,
                    {.is_coupled = has(step, Duty::couple),
                     .has_box_friction = has(step, Duty::accelerate_box),
                     .weighs_slow_forces = has(step, Duty::slow_kick)});

    const bool takes_pressure = has(step, Duty::take_pressure);
    if (step.energy || takes_pressure || has(step, Duty::remove_com) || acts_in_drift)
      measure_kinetic(plan, step.offset + 1);
    if (acts_in_drift) {
      thermostat_.couple(plan, step.offset + 1);
      thermostat_.scale_velocities(plan, step.offset + 1, constraints_.tags());
    }
    if (has(step, Duty::remove_com)) remove_com(plan);
    if (takes_pressure) barostat_.respond(plan, step);
    if (is_second_order() ? has(step, Duty::accelerate_box) : takes_pressure) barostat_.rescale(plan);
    if (flow_) flow_->deform_box(plan, step);

    if (step.energy) {
      kinetic_.record_tensors(plan, step);
      if (!acts_in_drift) thermostat_.record(plan, step, has(step, Duty::couple));
      if (flow_) flow_->record(plan);
      barostat_.record(plan);
    }
  }

 private:
  bool is_stochastic() const { return params_.traits().is_stochastic; }
  bool is_second_order() const { return params_.barostat.kind == BarostatKind::parrinello_rahman; }

  /// Whether the step before measured the velocities that it left. It may have changed them since, and the tensors
  /// that count are those from before that.
  bool is_measured_before(std::int64_t step) const { return barostat_is_due(step - 1) || com_is_due(step - 1); }
};

/// Velocity Verlet. Between steps the velocities are half a step behind, as for leap-frog, since the second half kick
/// needs the next step's forces.
class VerletScheme final : public Scheme {
 public:
  using Scheme::Scheme;

  void start(const State& state) override {
    Scheme::start(state);
    full_step_ = state.coupling.is_at_full_step ? std::optional(state.step) : std::nullopt;
  }

  CouplingState coupling() const override {
    CouplingState state = Scheme::coupling();
    state.is_at_full_step = !is_behind_at(domain_.device().read(domain_.controls)[0].step);
    return state;
  }

  void classify(StepPlace place, StepKind& kind) const override {
    const std::int64_t step = place.step;
    const bool is_behind = is_behind_at(step);
    const bool has_chains = params_.thermostat.kind == ThermostatKind::nose_hoover;
    const bool completes_chain = has_chains && is_behind && step != params_.first_step && thermostat_is_due(step - 1);
    assign(kind, Duty::complete_previous, is_behind);
    assign(kind, Duty::measure_start,
           kind.energy || barostat_is_due(step) || thermostat_is_due(step) || completes_chain);
    assign(kind, Duty::remove_com, is_behind && com_is_due(step));
    assign(kind, Duty::complete_chain, completes_chain);
    assign(kind, Duty::couple, thermostat_is_due(step));
    assign(kind, Duty::take_pressure, barostat_is_due(step));
    kind.virial = kind.virial || barostat_is_due(step);
  }

  void add_tasks(Plan& plan, Step step) const override {
    slow_growth_.add_tasks(plan, step.offset);
    if (has(step, Duty::complete_previous)) update_.complete_velocities(plan);
    if (has(step, Duty::measure_start)) measure_kinetic(plan, step.offset);
    if (has(step, Duty::remove_com)) remove_com(plan);
    if (has(step, Duty::complete_chain)) {
      thermostat_.couple(plan, step.offset);
      thermostat_.scale_velocities(plan, step.offset, constraints_.tags());
    }

    // Here all is at the time of the forces.
    if (step.frame) domain_.copy_velocities_to_frame(plan);
    if (step.energy) {
      kinetic_.record_box(plan, step);
      kinetic_.record_tensors(plan, step);
      thermostat_.record(plan, step, false);
      barostat_.record(plan);
    }
    if (step.energy && thermostat_.is_tempered()) {
      thermostat_.temper(plan, true);
      thermostat_.scale_velocities(plan, step.offset, constraints_.tags());
    }

    if (has(step, Duty::couple)) thermostat_.couple(plan, step.offset);
    update_.advance(plan, step, {.is_coupled = has(step, Duty::couple)});
    if (has(step, Duty::take_pressure)) {
      barostat_.respond(plan, step);
      barostat_.rescale(plan);
    }
  }

 private:
  bool is_behind_at(std::int64_t step) const {
    return step != full_step_ && (step != params_.first_step || !params_.constraints.constrain_start);
  }

  std::optional<std::int64_t> full_step_;  ///< The step of a state that came with the second half kick done.
};

/// Whether `is_match(molecule type, interaction, its parameters)` holds anywhere.
template <typename Predicate>
bool any_interaction(const System& system, Predicate is_match) {
  return std::ranges::any_of(system.molecule_types, [&](const MoleculeType& type) {
    return std::ranges::any_of(type.interactions, [&](const Interaction& interaction) {
      return is_match(type, interaction, system.interaction_params[interaction.params]);
    });
  });
}

bool is_flexible_constraint(const MoleculeType& /*type*/, const Interaction& interaction,
                            const InteractionParams& lengths) {
  return (interaction.kind == InteractionKind::constraint ||
          interaction.kind == InteractionKind::constraint_unconnected) &&
         !(lengths.a[0] > 0);
}

bool is_perturbed_settle(const MoleculeType& type, const Interaction& interaction,
                         const InteractionParams& /*lengths*/) {
  const auto mass_changes = [&](int atom) { return atom >= 0 && type.atoms[atom].a.mass != type.atoms[atom].b.mass; };
  return interaction.kind == InteractionKind::settle && std::ranges::any_of(interaction.atoms, mass_changes);
}

}  // namespace

std::unique_ptr<Integrator> make_integrator(Domain& domain, const System& system, const RunParams& params,
                                            const Buffer<Float4>& slow_forces) {
  if (params.traits().has_half_kicks) {
    return std::make_unique<VerletScheme>(domain, system, params, slow_forces);
  }
  return std::make_unique<LeapFrogScheme>(domain, system, params, slow_forces);
}

std::vector<std::string> unsupported_dynamics(const System& system, const RunParams& params) {
  std::vector<std::string> settings;
  const auto refuse_if = [&](bool is_set, const char* setting) {
    if (is_set) settings.emplace_back(setting);
  };
  refuse_if(any_interaction(system, is_perturbed_settle), "perturbed masses in water with SETTLE");
  refuse_if(any_interaction(system, is_flexible_constraint), "flexible constraints (of length 0)");
  const bool is_leap_frog = std::holds_alternative<LeapFrog>(params.method);
  refuse_if(params.deformation && !is_leap_frog, "deform with any integrator but md");
  if (params.traits().minimises) return settings;

  const bool is_verlet = params.traits().has_half_kicks;
  const BarostatParams& barostat = params.barostat;
  refuse_if(!(params.time_step > 0), "dt that is not positive");
  refuse_if(is_verlet && barostat.kind == BarostatKind::parrinello_rahman,
            "pcoupl = Parrinello-Rahman with integrator = md-vv");
  refuse_if(is_verlet && params.multiple_time_stepping.factor > 1, "mts with integrator = md-vv");
  refuse_if(params.traits().is_stochastic && params.thermostat.kind != ThermostatKind::none,
            "tcoupl with integrator = sd");
  refuse_if(barostat.kind == BarostatKind::c_rescale && barostat.geometry == BarostatGeometry::anisotropic,
            "pcoupltype = anisotropic with pcoupl = C-rescale");
  refuse_if(params.cosine_acceleration != 0 && !is_leap_frog, "cos-acceleration with any integrator but md");
  refuse_if(params.thermostat.acts_in_drift && (!is_leap_frog || Flow::is_driven(params)),
            "tcoupl = nose-hoover-middle with a flow, or with any integrator but md");
  if (params.deformation) {
    const Matrix3& rates = params.deformation->rates;
    refuse_if(params.cosine_acceleration != 0, "deform with cos-acceleration");
    refuse_if(rates[1].x != 0 && rates[2].y != 0, "deform of both b(x) and c(y)");
    refuse_if(keeps_box_shape(barostat) && (has_shear(rates) || rates[0].x != 0 || rates[1].y != 0),
              "deform of more than c(z) with an isotropic or semiisotropic barostat");
  }
  return settings;
}

}  // namespace octomd
