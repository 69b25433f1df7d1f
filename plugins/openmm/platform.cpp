// The platform "octomd". docs/openmm.md says what it supports, and how it works.
#include <cxxabi.h>

#include <cstdlib>
#include <typeinfo>

#include "context_data.h"
#include "kernels.h"
#include "openmm/reference/ReferenceKernelFactory.h"

namespace octomd_openmm {
namespace {

using namespace OpenMM;

std::string class_name(const std::type_info& type) {
  const std::unique_ptr<char, void (*)(void*)> name(abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr),
                                                    std::free);
  const std::string whole = name ? name.get() : type.name();
  return whole.substr(whole.rfind(':') + 1);
}

std::vector<std::string> unsupported_forces(const System& system) {
  std::vector<std::string> names;
  for (int k = 0; k < system.getNumForces(); ++k) {
    const Force& force = system.getForce(k);
    if (const auto* pairs = dynamic_cast<const NonbondedForce*>(&force)) {
      const int mesh_group = pairs->getReciprocalSpaceForceGroup();
      if (pairs != find_nonbonded(system)) names.emplace_back("a second NonbondedForce");
      if (!pairs->getIncludeDirectSpace()) names.emplace_back("a NonbondedForce without its direct space");
      if (pairs->getNonbondedMethod() >= NonbondedForce::Ewald && mesh_group >= 0 &&
          mesh_group != pairs->getForceGroup()) {
        names.emplace_back("a force group of its own for the reciprocal space of a NonbondedForce");
      }
    } else if (!is_one_of<HarmonicBondForce, HarmonicAngleForce, PeriodicTorsionForce, RBTorsionForce, CMAPTorsionForce,
                          CustomBondForce, CustomAngleForce, CustomTorsionForce, CustomExternalForce,
                          CustomNonbondedForce, CustomCompoundBondForce, CustomCentroidBondForce, CMMotionRemover,
                          AndersenThermostat, MonteCarloBarostat, MonteCarloAnisotropicBarostat,
                          MonteCarloMembraneBarostat>(force)) {
      names.push_back(class_name(typeid(force)));
    }
  }
  return names;
}

void refuse_unsupported(const System& system, const Integrator& integrator) {
  std::vector<std::string> names = unsupported_forces(system);
  if (!is_one_of<VerletIntegrator, LangevinMiddleIntegrator, NoseHooverIntegrator>(integrator))
    names.push_back(class_name(typeid(integrator)));
  if (names.empty()) return;
  std::string list;
  for (const std::string& name : names) list += (list.empty() ? "" : ", ") + name;
  throw OpenMMException("octomd does not support " + list + "; use another platform for this system");
}

class OctomdPlatform final : public ReferencePlatform {
 public:
  OctomdPlatform() {
    register_kernels(*this);
    // Without these, OpenMM would refuse the forces of its plug-ins before they could be named.
    auto* never_used = new ReferenceKernelFactory;
    for (const char* name :
         {"CalcAmoebaMultipoleForce", "CalcAmoebaVdwForce", "CalcAmoebaTorsionTorsionForce",
          "CalcAmoebaGeneralizedKirkwoodForce", "CalcAmoebaWcaDispersionForce", "CalcHippoNonbondedForce",
          "CalcDrudeForce", "IntegrateDrudeLangevinStep", "IntegrateDrudeSCFStep", "IntegrateRPMDStep"}) {
      registerKernelFactory(name, never_used);
    }
    for (const auto& [name, value] : {std::pair{"Precision", "mixed"},
                                      {"DeviceIndex", ""},
                                      {"Backend", "auto"},
                                      {"Threads", ""},
                                      {"HostForces", ""}}) {
      platformProperties.emplace_back(name);
      setPropertyDefaultValue(name, value);
    }
  }

  const std::string& getName() const override {
    static const std::string name = "octomd";
    return name;
  }
  /// Below every other's, so that importing it changes no script that names no platform.
  double getSpeed() const override { return 0.5; }
  bool supportsDoublePrecision() const override { return false; }

  const std::string& getPropertyValue(const Context& context, const std::string& name) const override {
    return ContextData::of(getContextImpl(context)).property(name);
  }

  void contextCreated(ContextImpl& context, const std::map<std::string, std::string>& given) const override {
    refuse_unsupported(context.getSystem(), context.getIntegrator());
    std::map<std::string, std::string> properties = given;
    for (const std::string& name : platformProperties) properties.try_emplace(name, getPropertyDefaultValue(name));
    context.setPlatformData(static_cast<HostState*>(new ContextData(context, std::move(properties))));
  }
  void contextDestroyed(ContextImpl& context) const override { delete &ContextData::of(context); }
};

}  // namespace
}  // namespace octomd_openmm

// OpenMM calls this when it loads the plug-in.
extern "C" [[gnu::visibility("default")]] void registerPlatforms() {
  OpenMM::Platform::registerPlatform(new octomd_openmm::OctomdPlatform);
}
