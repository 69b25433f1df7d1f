#include "forces/dispersion_correction/dispersion_correction.h"

#include <cmath>

#include "base/units.h"
#include "formats/tpr.h"
#include "testing/every_device.h"
#include "testing/recorded.h"
#include "testing/term_rig.h"

namespace octomd {
namespace {

TEST_P(EveryDevice, DispersionCorrectionIsThatOfGromacs) {
  struct Case {
    std::string name;
    DispersionCorrection mode;
    LjModifier modifier = LjModifier::potential_shift;
    std::optional<LjGridRule> mesh;
  };
  using enum DispersionCorrection;
  const std::vector<Case> cases = {
      {"shift", energy_and_pressure},
      {"none", all_energy_and_pressure, LjModifier::none},
      {"energy-only", all_energy},
      {"force-switch", all_energy_and_pressure, LjModifier::force_switch},
      {"potential-switch", energy_and_pressure, LjModifier::potential_switch},
      {.name = "mesh-geometric", .mode = energy_and_pressure, .mesh = LjGridRule::geometric},
      {.name = "mesh-lorentz-berthelot", .mode = all_energy_and_pressure, .mesh = LjGridRule::lorentz_berthelot},
  };
  const auto recorded = testing::recorded_energies("dispersion");
  TprFile input = read_tpr("examples/demo.tpr");
  for (const Case& entry : cases) {
    SCOPED_TRACE(entry.name);
    NonbondedParams& params = input.params.nonbonded;
    params.dispersion_correction = entry.mode;
    params.lj_modifier = entry.modifier;
    params.lj_switch = 0.7;
    params.lj_pme = entry.mesh;
    Domain domain(device(), input.system);
    const auto term = make_dispersion_correction(domain, input.system, input.params);
    const auto result = testing::evaluate_terms(domain, {term.get()}, input.state);
    std::vector<Observable> observed;
    term->observe(result.record, observed);

    // GROMACS prints six digits and integrates a table in single precision. With a potential switch its pressure is
    // 1.3e-5 away from its energy over the volume, which it should equal.
    const double energy_expected = recorded.at(entry.name + ": Disper. corr.");
    const double pressure = recorded.at(entry.name + ": Pres. DC");
    EXPECT_NEAR(result.energy, energy_expected, 1e-5 * std::abs(energy_expected) + 1e-4);
    EXPECT_NEAR(observed.at(0).value, pressure, 2e-5 * std::abs(pressure) + 1e-4);
    EXPECT_NEAR(-2 * trace(result.virial) / (3 * volume(input.state.box)) * units::bar, observed[0].value, 1e-6);
  }
}

}  // namespace
}  // namespace octomd
