#include "dynamics/thermodynamics.h"

#include "base/units.h"
#include "dynamics/pressure.h"
#include "model/perturbation.h"

namespace octomd {
namespace {

constexpr const char* energy_unit = "kJ/mol";

double temperature(double kinetic_energy, double degrees_of_freedom) {
  return degrees_of_freedom > 0 ? 2 * kinetic_energy / (degrees_of_freedom * units::boltzmann) : 0;
}

}  // namespace

Thermodynamics::Thermodynamics(const System& system, const RunParams& params, const ConstraintSolver& constraints,
                               const Kinetic& kinetic, const Thermostat& thermostat, const Barostat& barostat)
    : params_(&params),
      constraints_(&constraints),
      kinetic_(&kinetic),
      thermostat_(&thermostat),
      barostat_(&barostat),
      group_names_(system.groups(GroupKind::temperature).names) {
  system.for_each_atom([&](const Atom& atom, AtomId) {
    mass_a_ += atom.a.mass;
    mass_b_ += atom.b.mass;
  });
  group_names_.resize(params.thermostat.groups.size(), "System");
}

bool Thermodynamics::has_conserved_energy() const {
  const BarostatParams& barostat = params_->barostat;
  if (params_->traits().is_stochastic || barostat.kind == BarostatKind::monte_carlo) return false;
  if (barostat.kind == BarostatKind::parrinello_rahman && has_shear(barostat.pressure)) return false;
  return params_->thermostat.kind != ThermostatKind::none || barostat.kind != BarostatKind::none;
}

void Thermodynamics::observe_box(Record record, double total_energy, std::vector<Observable>& observables) const {
  const Box box = kinetic_->box(record);
  const double lambda = lambda_at(lambda_ramp(*params_, LambdaKind::mass), kinetic_->step_number(record));
  const BarostatParams& barostat = params_->barostat;
  observe_box_size(box, std::lerp(mass_a_, mass_b_, lambda), *params_, observables);
  if ((barostat.kind != BarostatKind::none || params_->deformation) && !has_shear(barostat.pressure)) {
    const double pv = volume(box) * trace(barostat.pressure) / (3 * units::bar);
    observables.push_back({"pV", energy_unit, pv});
    observables.push_back({"Enthalpy", energy_unit, total_energy + pv});
  }
}

void Thermodynamics::observe(Record record, double potential, std::vector<Observable>& observables) const {
  const std::vector<TemperatureGroup>& groups = params_->thermostat.groups;
  Matrix3 kinetic{};
  double degrees_of_freedom = 0;
  std::vector<Observable> group_temperatures;
  for (int group = 0; group < std::ssize(groups); ++group) {
    const Matrix3 tensor = kinetic_->tensor(record, group);
    for (int row = 0; row < 3; ++row) kinetic[row] += tensor[row];
    degrees_of_freedom += groups[group].degrees_of_freedom;
    group_temperatures.push_back(
        {"T-" + group_names_[group], "K", temperature(trace(tensor), groups[group].degrees_of_freedom)});
  }

  const Box box = kinetic_->box(record);
  const Matrix3 virial = Ledger::virial(record);
  const Matrix3 pressure = pressure_tensor(kinetic, virial, box, *params_);

  const double total_energy = potential + trace(kinetic);
  observables.push_back({"Kinetic En.", energy_unit, trace(kinetic)});
  observables.push_back({"Total Energy", energy_unit, total_energy});
  if (has_conserved_energy()) {
    observables.push_back(
        {"Conserved En.", energy_unit, total_energy + thermostat_->energy(record) + barostat_->energy(record)});
  }
  observables.push_back({"Temperature", "K", temperature(trace(kinetic), degrees_of_freedom)});
  observables.push_back({"Pressure", "bar", trace(pressure) / 3});
  constraints_->observe(record, observables);
  const BarostatParams& barostat = params_->barostat;
  if (params_->changes_box()) observe_box(record, total_energy, observables);
  observe_tensors(virial, pressure, box, observables);
  if (barostat.kind == BarostatKind::parrinello_rahman) {
    observe_lower_triangle("Box-Vel-", "nm/ps", barostat_->box_velocity(record), has_shear(barostat.compressibility),
                           observables);
  }
  observables.insert(observables.end(), group_temperatures.begin(), group_temperatures.end());
  thermostat_->observe(record, group_names_, observables);
}

}  // namespace octomd
