#include "barostat.h"

#include <algorithm>

#include "context_data.h"
#include "openmm/internal/MonteCarloAnisotropicBarostatImpl.h"
#include "openmm/internal/MonteCarloBarostatImpl.h"
#include "openmm/internal/MonteCarloMembraneBarostatImpl.h"

namespace octomd_openmm {
namespace {

using OpenMM::MonteCarloAnisotropicBarostat;
using OpenMM::MonteCarloBarostat;
using OpenMM::MonteCarloMembraneBarostat;

/// OpenMM makes the moves outside the platform, with two evaluations and several copies of all positions for each.
template <typename Impl>
class DeviceMoves final : public Impl {
 public:
  using Impl::Impl;

  void updateContextState(OpenMM::ContextImpl& context, bool& forces_invalid) override {
    ContextData& own = ContextData::of(context);
    if (!own.can_move_volume()) return Impl::updateContextState(context, forces_invalid);
    own.ask_for_volume_moves(this->getOwner(), this->getOwner().getFrequency());
  }
};

template <typename Impl>
void take_over(OpenMM::ForceImpl*& force, OpenMM::ContextImpl& context) {
  const auto* impl = dynamic_cast<Impl*>(force);
  if (impl == nullptr) return;
  const auto& owner = impl->getOwner();
  if (!owner.getScaleMoleculesAsRigid()) return;
  if constexpr (requires { owner.getScaleX(); }) {
    if (!owner.getScaleX() && !owner.getScaleY() && !owner.getScaleZ()) return;
  }
  ContextData::of(context).add_seed(owner.getRandomNumberSeed());
  delete std::exchange(force, new DeviceMoves<Impl>(owner));
}

bool is_barostat(const OpenMM::ForceImpl* force) {
  return is_one_of<MonteCarloBarostat, MonteCarloAnisotropicBarostat, MonteCarloMembraneBarostat>(force->getOwner());
}

/// For x, y and z, and no shear.
std::string along_axes(double x, double y, double z) {
  return written(x) + ' ' + written(y) + ' ' + written(z) + " 0 0 0";
}

}  // namespace

void take_over_barostats(OpenMM::ContextImpl& context) {
  if (std::ranges::count_if(context.getForceImpls(), is_barostat) != 1) return;
  for (OpenMM::ForceImpl*& force : context.getForceImpls()) {
    take_over<OpenMM::MonteCarloBarostatImpl>(force, context);
    take_over<OpenMM::MonteCarloAnisotropicBarostatImpl>(force, context);
    take_over<OpenMM::MonteCarloMembraneBarostatImpl>(force, context);
  }
}

octomd::Options barostat_options(const OpenMM::Force& barostat, OpenMM::ContextImpl& context) {
  if (const auto* axes = dynamic_cast<const MonteCarloAnisotropicBarostat*>(&barostat)) {
    return {{"pcoupltype", "anisotropic"},
            {"ref-p", along_axes(context.getParameter(MonteCarloAnisotropicBarostat::PressureX()),
                                 context.getParameter(MonteCarloAnisotropicBarostat::PressureY()),
                                 context.getParameter(MonteCarloAnisotropicBarostat::PressureZ()))},
            {"compressibility", along_axes(int{axes->getScaleX()}, int{axes->getScaleY()}, int{axes->getScaleZ()})}};
  }
  const auto* membrane = dynamic_cast<const MonteCarloMembraneBarostat*>(&barostat);
  if (membrane == nullptr)
    return {{"ref-p", written(context.getParameter(MonteCarloBarostat::Pressure()))}, {"compressibility", "1"}};

  const double pressure = context.getParameter(MonteCarloMembraneBarostat::Pressure());
  const int moves_z = membrane->getZMode() == MonteCarloMembraneBarostat::ZFree ? 1 : 0;
  const bool ties_xy = membrane->getXYMode() == MonteCarloMembraneBarostat::XYIsotropic;
  return {{"pcoupltype", ties_xy ? "semiisotropic" : "anisotropic"},
          {"ref-p", ties_xy ? written(pressure) : along_axes(pressure, pressure, pressure)},
          {"compressibility", ties_xy ? "1 " + written(moves_z) : along_axes(1, 1, moves_z)},
          {"mc-surface-tension", written(context.getParameter(MonteCarloMembraneBarostat::SurfaceTension()))},
          {"mc-constant-volume", membrane->getZMode() == MonteCarloMembraneBarostat::ConstantVolume ? "yes" : "no"}};
}

double barostat_temperature(const OpenMM::Force& barostat, OpenMM::ContextImpl& context) {
  return context.getParameter(
      is_one_of<MonteCarloAnisotropicBarostat>(barostat) ? MonteCarloAnisotropicBarostat::Temperature()
      : is_one_of<MonteCarloMembraneBarostat>(barostat)  ? MonteCarloMembraneBarostat::Temperature()
                                                         : MonteCarloBarostat::Temperature());
}

}  // namespace octomd_openmm
