#include "kernels.h"

#include "barostat.h"
#include "context_data.h"
#include "custom_forces.h"
#include "openmm/KernelFactory.h"
#include "openmm/internal/NonbondedForceImpl.h"
#include "openmm/kernels.h"
#include "openmm/reference/ReferenceKernelFactory.h"
#include "standard_forces.h"

namespace octomd_openmm {
namespace {

using namespace OpenMM;
using Vectors = std::vector<Vec3>;

/// A kernel that knows its Context, and can pass a call on to the Reference platform's kernel of its kind.
template <typename Kind>
class KernelOf : public Kind {
 public:
  KernelOf(const Platform& owner, ContextImpl& context) : Kind(Kind::Name(), owner), context_(&context) {}

 protected:
  ContextImpl& impl() const { return *context_; }
  ContextData& own() const { return ContextData::of(*context_); }
  /// It is made on demand, since some cannot be destroyed unless they were initialised.
  Kind& reference() const {
    if (!reference_) {
      reference_.reset(
          dynamic_cast<Kind*>(ReferenceKernelFactory().createKernelImpl(Kind::Name(), impl().getPlatform(), impl())));
    }
    return *reference_;
  }
  /// For a call that reads or changes the particles.
  Kind& caught_up() const {
    own().catch_up();
    return reference();
  }

 private:
  ContextImpl* context_;
  mutable std::unique_ptr<Kind> reference_;
};

class AllForces final : public KernelOf<CalcForcesAndEnergyKernel> {
 public:
  using KernelOf::KernelOf;
  void initialize(const System& /*system*/) override { take_over_barostats(impl()); }
  void beginComputation(ContextImpl& /*context*/, bool /*forces*/, bool /*energy*/, int /*groups*/) override {}
  double finishComputation(ContextImpl& /*context*/, bool forces, bool energy, int groups, bool& /*valid*/) override {
    if (energy) return own().evaluate(groups, forces);
    own().promise_forces(groups);
    return 0;
  }
};

class StateAccess final : public KernelOf<UpdateStateDataKernel> {
 public:
  using KernelOf::KernelOf;

  void initialize(const System& system) override { reference().initialize(system); }
  double getTime(const ContextImpl& context) const override { return reference().getTime(context); }
  void setTime(ContextImpl& context, double time) override { reference().setTime(context, time); }
  long long getStepCount(const ContextImpl& context) const override { return reference().getStepCount(context); }
  void setStepCount(const ContextImpl& context, long long count) override { reference().setStepCount(context, count); }
  void getPositions(ContextImpl& context, Vectors& positions, bool may_wrap) override {
    caught_up().getPositions(context, positions, may_wrap);
  }
  void setPositions(ContextImpl& context, const Vectors& values) override { caught_up().setPositions(context, values); }
  void getVelocities(ContextImpl& context, Vectors& values) override { caught_up().getVelocities(context, values); }
  void setVelocities(ContextImpl& context, const Vectors& values) override {
    caught_up().setVelocities(context, values);
  }
  void computeShiftedVelocities(ContextImpl& context, double shift, Vectors& velocities) override {
    if (shift != 0) own().deliver_forces();
    caught_up().computeShiftedVelocities(context, shift, velocities);
  }
  void getForces(ContextImpl& context, Vectors& forces) override {
    own().deliver_forces();
    reference().getForces(context, forces);
  }
  void getEnergyParameterDerivatives(ContextImpl& context, Parameters& derivatives) override {
    own().compute_derivatives();
    reference().getEnergyParameterDerivatives(context, derivatives);
  }
  // Every State holds the box, and every barostat's move starts with a State.
  void getPeriodicBoxVectors(ContextImpl& context, Vec3& a, Vec3& b, Vec3& c) const override {
    caught_up().getPeriodicBoxVectors(context, a, b, c);
  }
  void setPeriodicBoxVectors(ContextImpl& context, const Vec3& a, const Vec3& b, const Vec3& c) override {
    caught_up().setPeriodicBoxVectors(context, a, b, c);
  }
  void createCheckpoint(ContextImpl& context, std::ostream& stream) override {
    caught_up().createCheckpoint(context, stream);
    own().save(stream);
  }
  void loadCheckpoint(ContextImpl& context, std::istream& stream) override {
    reference().loadCheckpoint(context, stream);
    own().load(stream);
  }
};

class Constraints final : public KernelOf<ApplyConstraintsKernel> {
 public:
  using KernelOf::KernelOf;
  void initialize(const System& system) override { reference().initialize(system); }
  void apply(ContextImpl& context, double tolerance) override { caught_up().apply(context, tolerance); }
  void applyToVelocities(ContextImpl& context, double tolerance) override {
    caught_up().applyToVelocities(context, tolerance);
  }
};

class Sites final : public KernelOf<VirtualSitesKernel> {
 public:
  using KernelOf::KernelOf;
  void initialize(const System& system) override { reference().initialize(system); }
  void computePositions(ContextImpl& context) override { caught_up().computePositions(context); }
};

class Andersen final : public KernelOf<ApplyAndersenThermostatKernel> {
 public:
  using KernelOf::KernelOf;
  void initialize(const System& system, const AndersenThermostat& force) override {
    reference().initialize(system, force);
  }
  void execute(ContextImpl& context) override { caught_up().execute(context); }
};

class ComRemoval final : public KernelOf<RemoveCMMotionKernel> {
 public:
  using KernelOf::KernelOf;
  void initialize(const System& system, const CMMotionRemover& force) override {
    reference().initialize(system, force);
    own().set_com_removal(force.getFrequency());
  }
  void execute(ContextImpl& context) override {
    if (own().steps_on_host()) reference().execute(context);
  }
};

/// `Range` are the further arguments with which OpenMM says which of its terms have changed.
template <typename Base, typename Kind, typename... Range>
class ListedForce final : public KernelOf<Base> {
 public:
  using KernelOf<Base>::KernelOf;

  void initialize(const System& system, const Kind& force) override {
    this->reference().initialize(system, force);
    entry_ = &this->own().blueprint_to_change().forces.emplace_back(
        ForceEntry{.name = force.getName(),
                   .group = force.getForceGroup(),
                   .is_periodic = force.usesPeriodicBoundaryConditions(),
                   .compute = [this] { return this->reference().execute(this->impl(), true, true); }});
    if constexpr (requires { force.getNumEnergyParameterDerivatives(); }) {
      entry_->has_derivatives = force.getNumEnergyParameterDerivatives() > 0;
    }
    read(force);
  }
  double execute(ContextImpl& /*context*/, bool /*forces*/, bool /*energy*/) override { return 0; }
  void copyParametersToContext(ContextImpl& context, const Kind& force, Range... range) override {
    this->caught_up().copyParametersToContext(context, force, range...);
    read(force);
  }

 private:
  void read(const Kind& force) {
    const bool has_box = this->own().blueprint().has_box;
    // A bonded term can do without the box that octomd has, as long as it is short.
    const bool fits = entry_->is_periodic ? has_box : !has_box || !std::is_same_v<Kind, CustomNonbondedForce>;
    std::optional<Part> part = fits ? translate(force, this->impl()) : std::nullopt;
    std::vector<int> atoms = part ? std::vector<int>() : particles_of(force, this->impl().getSystem());
    if (!part && !entry_->part && atoms == entry_->atoms) return;  // The engines know nothing of its parameters.
    this->own().blueprint_to_change();
    entry_->part = std::move(part);
    entry_->atoms = std::move(atoms);
  }

  ForceEntry* entry_ = nullptr;
};

class Nonbonded final : public KernelOf<CalcNonbondedForceKernel> {
 public:
  using KernelOf::KernelOf;

  void initialize(const System& /*system*/, const NonbondedForce& force) override {
    own().blueprint_to_change().nonbonded = std::make_unique<NonbondedForce>(force);
  }
  double execute(ContextImpl& /*context*/, bool /*forces*/, bool /*energy*/, bool /*direct*/, bool /*mesh*/) override {
    return 0;
  }
  void copyParametersToContext(ContextImpl& /*context*/, const NonbondedForce& force, int /*first*/, int /*last*/,
                               int /*first_exception*/, int /*last_exception*/) override {
    if (force.getNumParticles() != own().numParticles || exclusions_of(force) != exclusions_of(present()) ||
        force.getNumParticleParameterOffsets() != present().getNumParticleParameterOffsets() ||
        force.getNumExceptionParameterOffsets() != present().getNumExceptionParameterOffsets()) {
      throw OpenMMException("updateParametersInContext: the particles, the exceptions or the offsets have changed");
    }
    // Only the values of particles, exceptions and offsets may change in a Context.
    NonbondedForce& kept = *own().blueprint_to_change().nonbonded;
    double charge = 0, sigma = 0, epsilon = 0;
    for (int k = 0; k < force.getNumParticles(); ++k) {
      force.getParticleParameters(k, charge, sigma, epsilon);
      kept.setParticleParameters(k, charge, sigma, epsilon);
    }
    for (int k = 0, i = 0, j = 0; k < force.getNumExceptions(); ++k) {
      force.getExceptionParameters(k, i, j, charge, sigma, epsilon);
      kept.setExceptionParameters(k, i, j, charge, sigma, epsilon);
    }
    std::string parameter;
    for (int k = 0, index = 0; k < force.getNumParticleParameterOffsets(); ++k) {
      force.getParticleParameterOffset(k, parameter, index, charge, sigma, epsilon);
      kept.setParticleParameterOffset(k, parameter, index, charge, sigma, epsilon);
    }
    for (int k = 0, index = 0; k < force.getNumExceptionParameterOffsets(); ++k) {
      force.getExceptionParameterOffset(k, parameter, index, charge, sigma, epsilon);
      kept.setExceptionParameterOffset(k, parameter, index, charge, sigma, epsilon);
    }
  }
  void getPMEParameters(double& alpha, int& x, int& y, int& z) const override {
    if (present().getNonbondedMethod() < NonbondedForce::PME) throw OpenMMException("This Context does not use PME");
    NonbondedForceImpl::calcPMEParameters(impl().getSystem(), present(), alpha, x, y, z, false);
  }
  void getLJPMEParameters(double& alpha, int& x, int& y, int& z) const override {
    if (present().getNonbondedMethod() != NonbondedForce::LJPME)
      throw OpenMMException("This Context does not use LJPME");
    NonbondedForceImpl::calcPMEParameters(impl().getSystem(), present(), alpha, x, y, z, true);
  }

 private:
  const NonbondedForce& present() const { return *own().blueprint().nonbonded; }
};

double kinetic_energy(ContextImpl& context, double shift) {
  Vectors velocities;
  context.computeShiftedVelocities(shift, velocities);
  const std::vector<double>& masses = ContextData::of(context).blueprint().masses;
  double energy = 0;
  for (std::size_t k = 0; k < masses.size(); ++k) energy += masses[k] * velocities[k].dot(velocities[k]) / 2;
  return energy;
}

class Verlet final : public KernelOf<IntegrateVerletStepKernel> {
 public:
  using KernelOf::KernelOf;
  void initialize(const System& /*system*/, const VerletIntegrator& /*integrator*/) override {}
  void execute(ContextImpl& /*context*/, const VerletIntegrator& integrator) override {
    own().count_step(
        {integrator.getStepSize(), integrator.getConstraintTolerance(), integrator.getIntegrationForceGroups()});
  }
  double computeKineticEnergy(ContextImpl& context, const VerletIntegrator& integrator) override {
    return kinetic_energy(context, integrator.getStepSize() / 2);
  }
};

class LangevinMiddle final : public KernelOf<IntegrateLangevinMiddleStepKernel> {
 public:
  using KernelOf::KernelOf;
  void initialize(const System& /*system*/, const LangevinMiddleIntegrator& integrator) override {
    own().add_seed(integrator.getRandomNumberSeed());
  }
  void execute(ContextImpl& /*context*/, const LangevinMiddleIntegrator& integrator) override {
    own().count_step({integrator.getStepSize(), integrator.getConstraintTolerance(),
                      integrator.getIntegrationForceGroups(), integrator.getTemperature(), integrator.getFriction()});
  }
  double computeKineticEnergy(ContextImpl& context, const LangevinMiddleIntegrator& /*integrator*/) override {
    return kinetic_energy(context, 0);
  }
};

/// The device has one thermostat for all particles. With any others, the Reference platform's kernel takes the steps.
class NoseHoover final : public KernelOf<IntegrateNoseHooverStepKernel> {
 public:
  using KernelOf::KernelOf;
  using Both = std::pair<double, double>;
  using Chains = std::vector<std::vector<double>>;

  void initialize(const System& system, const NoseHooverIntegrator& integrator) override {
    reference().initialize(system, integrator);
    if (integrator.getNumThermostats() != 1 || integrator.hasSubsystemThermostats()) return own().take_steps_on_host();
    const std::vector<double> zeros(integrator.getThermostat().getChainLength());
    own().set_chain({zeros, zeros});
  }
  void execute(ContextImpl& context, const NoseHooverIntegrator& integrator) override {
    if (own().steps_on_host()) {
      own().deliver_forces();
      return reference().execute(context, integrator);
    }
    own().count_step({integrator.getStepSize(), integrator.getConstraintTolerance(),
                      integrator.getIntegrationForceGroups(), integrator.getTemperature(),
                      integrator.getCollisionFrequency(), integrator.getThermostat().getChainLength()});
  }
  double computeKineticEnergy(ContextImpl& context, const NoseHooverIntegrator& /*integrator*/) override {
    return kinetic_energy(context, 0);
  }
  Both propagateChain(ContextImpl& context, const NoseHooverChain& chain, Both kinetic, double time) override {
    const Both factors = with_chain().propagateChain(context, chain, kinetic, time);
    take_chain();
    return factors;
  }
  double computeHeatBathEnergy(ContextImpl& context, const NoseHooverChain& chain) override {
    return with_chain().computeHeatBathEnergy(context, chain);
  }
  Both computeMaskedKineticEnergy(ContextImpl& context, const NoseHooverChain& chain, bool downloads) override {
    return caught_up().computeMaskedKineticEnergy(context, chain, downloads);
  }
  void scaleVelocities(ContextImpl& context, const NoseHooverChain& chain, Both factors) override {
    caught_up().scaleVelocities(context, chain, factors);
  }
  void createCheckpoint(ContextImpl& context, std::ostream& stream) const override {
    with_chain().createCheckpoint(context, stream);
  }
  void loadCheckpoint(ContextImpl& context, std::istream& stream) override {
    caught_up().loadCheckpoint(context, stream);
    take_chain();
  }
  void getChainStates(ContextImpl& context, Chains& positions, Chains& velocities) const override {
    with_chain().getChainStates(context, positions, velocities);
  }
  void setChainStates(ContextImpl& context, const Chains& positions, const Chains& velocities) override {
    caught_up().setChainStates(context, positions, velocities);
    take_chain();
  }

 private:
  IntegrateNoseHooverStepKernel& with_chain() const {
    if (!own().steps_on_host())
      reference().setChainStates(impl(), {own().chain().positions}, {own().chain().velocities});
    return reference();
  }
  void take_chain() {
    Chains positions, velocities;
    reference().getChainStates(impl(), positions, velocities);
    if (!own().steps_on_host() && !positions.empty()) own().set_chain({positions[0], velocities.at(0)});
  }
};

template <typename Made>
class Factory final : public KernelFactory {
 public:
  KernelImpl* createKernelImpl(std::string /*name*/, const Platform& platform, ContextImpl& context) const override {
    return new Made(platform, context);
  }
};

/// The platform owns its factories.
template <typename... Made>
void register_each(Platform& platform) {
  (platform.registerKernelFactory(Made::Name(), new Factory<Made>), ...);
}

}  // namespace

void register_kernels(Platform& platform) {
  register_each<AllForces, StateAccess, Constraints, Sites, Andersen, ComRemoval, Nonbonded, Verlet, LangevinMiddle,
                NoseHoover, ListedForce<CalcHarmonicBondForceKernel, HarmonicBondForce, int, int>,
                ListedForce<CalcHarmonicAngleForceKernel, HarmonicAngleForce, int, int>,
                ListedForce<CalcPeriodicTorsionForceKernel, PeriodicTorsionForce, int, int>,
                ListedForce<CalcRBTorsionForceKernel, RBTorsionForce>,
                ListedForce<CalcCMAPTorsionForceKernel, CMAPTorsionForce>,
                ListedForce<CalcCustomBondForceKernel, CustomBondForce, int, int>,
                ListedForce<CalcCustomAngleForceKernel, CustomAngleForce, int, int>,
                ListedForce<CalcCustomTorsionForceKernel, CustomTorsionForce, int, int>,
                ListedForce<CalcCustomExternalForceKernel, CustomExternalForce, int, int>,
                ListedForce<CalcCustomNonbondedForceKernel, CustomNonbondedForce, int, int>,
                ListedForce<CalcCustomCompoundBondForceKernel, CustomCompoundBondForce>,
                ListedForce<CalcCustomCentroidBondForceKernel, CustomCentroidBondForce>>(platform);
}

}  // namespace octomd_openmm
