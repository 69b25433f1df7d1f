#include "report/log_parameters.h"

#include <array>
#include <functional>
#include <initializer_list>
#include <set>
#include <span>
#include <string_view>
#include <variant>

#include "base/text.h"
#include "model/option_lines.h"

namespace octomd {
namespace {

class ParameterList {
 public:
  explicit ParameterList(const TprFile& input) : input_(input), params_(input.params) {}

  // Parsers end the main section at the first heading, so the plain options come first.
  std::string write() {
    integration();
    output();
    cutoffs();
    mesh();
    coupling();
    constraints_and_restraints();
    walls();
    for (const auto& module : params_.modules) add(module->name(), true);
    add("free-energy", params_.free_energy ? "yes" : "no");
    if (params_.free_energy) free_energy(*params_.free_energy);
    for (const auto& [option, value] : input_.idle_options) {
      if (!listed_.contains(option)) add(option, value);
    }
    for (const auto& module : params_.modules) lines_ += module->log_lines();
    tables();
    electric_field();
    groups();
    return lines_ + '\n';
  }

 private:
  template <typename Value>
  void add(std::string_view option, const Value& value, int indent = 3) {
    listed_.emplace(option);
    lines_ += option_line(option, value, indent);
  }

  void add_rows(std::string_view name, std::span<const Vec3> rows) {
    if (rows.empty()) return;
    lines_ += text("   {} ({}x3):\n", name, rows.size());
    for (std::size_t row = 0; row < rows.size(); ++row) lines_ += vector_line(text("{}[{:5}]", name, row), rows[row]);
  }

  /// A line with a column for each item.
  template <typename Items, typename Show>
  void add_columns(std::string_view start, const Items& items, Show show) {
    lines_ += start;
    for (const auto& item : items) lines_ += text(" {:>11}", show(item));
    lines_ += '\n';
  }

  static std::string number(double value) { return text("{:g}", value); }
  static std::string permittivity(double value) { return value == 0 ? "inf" : number(value); }

  void integration() {
    add("integrator", integrator_name(params_.method));
    add("tinit", params_.start_time);
    add("dt", params_.time_step);
    add("nsteps", params_.step_count);
    add("init-step", params_.first_step);
    add("simulation-part", params_.simulation_part);
    const MultipleTimeStepping& mts = params_.multiple_time_stepping;
    add("mts", mts.factor > 1);
    if (mts.factor > 1) {
      std::string forces;
      for (const auto& [is_slow, name] : {std::pair{mts.mesh, "longrange-nonbonded"},
                                          {mts.nonbonded, "nonbonded"},
                                          {mts.pairs, "pair"},
                                          {mts.dihedrals, "dihedral"},
                                          {mts.angles, "angle"}}) {
        if (is_slow) forces += text("{}{}", forces.empty() ? "" : " ", name);
      }
      for (const std::string& name : mts.modules) forces += text("{}{}", forces.empty() ? "" : " ", name);
      add("mts-level2-forces", forces);
      add("mts-level2-factor", mts.factor);
    }
    add("comm-mode", word_for(params_.com_removal, {"None", "Linear", "Angular", "Linear-acceleration-correction"}));
    add("nstcomm", params_.com_removal_interval);
    add("ld-seed", params_.seed);
    if (const auto* minimisation = std::get_if<Minimisation>(&params_.method)) {
      add("emtol", minimisation->force_tolerance);
      add("emstep", minimisation->initial_step);
      add("nstcgsteep", minimisation->restart_interval);
    }
  }

  void output() {
    const OutputIntervals& output = params_.output;
    add("nstxout", output.positions);
    add("nstvout", output.velocities);
    add("nstfout", output.forces);
    add("nstlog", output.log);
    add("nstcalcenergy", output.energy_calculation);
    add("nstenergy", output.energy);
    add("nstxout-compressed", output.compressed);
    add("compressed-x-precision", output.compressed_precision);
  }

  void cutoffs() {
    const PairListParams& list = params_.pair_list;
    add("cutoff-scheme", "Verlet");
    add("nstlist", list.interval);
    add("pbc", params_.open_corner ? "no" : params_.periodic_z ? "xyz" : "xy");
    add("periodic-molecules", params_.periodic_molecules);
    add("verlet-buffer-tolerance", list.energy_tolerance);
    add("verlet-buffer-pressure-tolerance", list.pressure_tolerance);
    add("rlist", list.radius);
    const NonbondedParams& pairs = params_.nonbonded;
    add("coulombtype", word_for(pairs.coulomb, {"Cut-off", "Reaction-Field", "PME"}));
    add("coulomb-modifier", pairs.coulomb_shifted ? "Potential-shift" : "None");
    add("rcoulomb", pairs.coulomb_cutoff);
    add("epsilon-r", permittivity(pairs.epsilon_r));
    add("epsilon-rf", permittivity(pairs.epsilon_rf));
    add("vdw-type", pairs.lj_pme ? "PME" : "Cut-off");
    add("vdw-modifier", word_for(pairs.lj_modifier, {"None", "Potential-shift", "Force-switch", "Potential-switch"}));
    add("rvdw-switch", pairs.lj_switch);
    add("rvdw", pairs.lj_cutoff);
    add("DispCorr", word_for(pairs.dispersion_correction, {"No", "Ener", "EnerPres", "AllEner", "AllEnerPres"}));
  }

  void mesh() {
    const PmeParams& pme = params_.pme;
    for (int axis = 0; axis < 3; ++axis) add(text("fourier-n{}", "xyz"[axis]), pme.grid[axis]);
    add("pme-order", pme.order);
    add("ewald-rtol", pme.tolerance);
    add("ewald-rtol-lj", pme.lj_tolerance);
    if (const auto rule = params_.nonbonded.lj_pme) {
      add("lj-pme-comb-rule", word_for(*rule, {"Geometric", "Lorentz-Berthelot"}));
    }
    add("ewald-geometry", pme.slab_correction ? "3dc" : "3d");
    add("epsilon-surface", pme.epsilon_surface);
  }

  void coupling() {
    const ThermostatParams& thermostat = params_.thermostat;
    const BarostatParams& barostat = params_.barostat;
    if (const double kelvin = barostat.ensemble_temperature.value_or(0); kelvin > 0)
      add("ensemble-temperature", kelvin);
    add("tcoupl", name_of(thermostat.kind));
    add("nsttcouple", thermostat.interval > 0 ? thermostat.interval : -1);
    add("nh-chain-length", thermostat.kind == ThermostatKind::nose_hoover ? thermostat.chain_length : 0);
    add("print-nose-hoover-chain-variables", thermostat.print_chain_variables);
    add("pcoupl", name_of(barostat.kind));
    if (barostat.kind == BarostatKind::none) return;
    add("pcoupltype", word_for(barostat.geometry, {"Isotropic", "Semiisotropic", "Anisotropic", "Surface-Tension"}));
    add("nstpcouple", barostat.interval);
    add("tau-p", barostat.tau);
  }

  void constraints_and_restraints() {
    const ConstraintParams& constraints = params_.constraints;
    add("constraint-algorithm", constraints.shake ? "Shake" : "Lincs");
    add("continuation", !constraints.constrain_start);
    add("shake-tol", constraints.shake_tolerance);
    add("lincs-order", constraints.lincs_order);
    add("lincs-iter", constraints.lincs_iterations);
    add("lincs-warnangle", constraints.lincs_warn_angle);
    const RestraintParams& restraints = params_.restraints;
    add("refcoord-scaling", word_for(restraints.scaling, {"No", "All", "COM"}));
    add("disre", restraints.distance_restraints ? "Simple" : "No");
    add("disre-weighting", restraints.distance_weights_equal ? "Equal" : "Conservative");
    add("dr-fc", restraints.distance_force_constant);
  }

  void walls() {
    const Walls& walls = params_.walls;
    add("nwall", walls.count);
    add("wall-type", word_for(walls.kind, {"9-3", "10-4", "12-6"}));
    add("wall-r-linpot", walls.linear_below);
    for (const int wall : {0, 1}) add(text("wall-atomtype[{}]", wall), walls.lj_type[wall]);
    for (const int wall : {0, 1}) add(text("wall-density[{}]", wall), walls.density[wall]);
    add("wall-ewald-zfac", walls.ewald_z_factor);
  }

  void free_energy(const FreeEnergyParams& alchemy) {
    add("init-lambda", alchemy.initial_lambda);
    add("init-lambda-state", alchemy.initial_state);
    add("delta-lambda", alchemy.lambda_per_step);
    add("nstdhdl", alchemy.output_interval);
    add("n-lambdas", alchemy.lambdas[0].size());
    add("calc-lambda-neighbors", alchemy.neighbours);
    add("dhdl-print-energy", word_for(alchemy.printed_energy, {"no", "total", "potential"}));
    add("dh-hist-size", alchemy.histogram_size);
    add("dh-hist-spacing", alchemy.histogram_spacing);
    add("separate-dhdl-file", alchemy.separate_file ? "yes" : "no");
    add("dhdl-derivatives", alchemy.print_derivatives ? "yes" : "no");
    const SoftCore& core = alchemy.soft_core;
    add("sc-function", word_for(core.function, {"beutler", "gapsys"}));
    add("sc-alpha", core.alpha);
    add("sc-power", core.power);
    add("sc-sigma", core.sigma);
    add("sc-coul", core.coulomb);
    add("sc-gapsys-scale-linpoint-lj", core.gapsys_lj_scale);
    add("sc-gapsys-scale-linpoint-q", core.gapsys_coulomb_scale);
    add("sc-gapsys-sigma-lj", core.gapsys_sigma);
  }

  void tables() {
    if (params_.barostat.kind != BarostatKind::none) {
      add_rows("compressibility", params_.barostat.compressibility);
      add_rows("ref-p", params_.barostat.pressure);
    }
    add("cos-acceleration", params_.cosine_acceleration);
    if (params_.deformation) add_rows("deform", params_.deformation->rates);
    add_rows("posres-com", params_.restraints.centres_a);
    add_rows("posres-comB", params_.restraints.centres_b);
    if (!params_.free_energy || params_.free_energy->lambdas[0].empty()) return;
    constexpr std::array kinds{"fep", "mass", "coul", "vdw", "bonded", "restraint", "temperature"};
    lines_ += "   separate-dvdl:\n";
    for (int kind = 0; kind < lambda_kind_count; ++kind) {
      lines_ += text("{:>10}-lambdas = {:>7}\n", kinds[kind],
                     params_.free_energy->separate_derivative[kind] ? "TRUE" : "FALSE");
    }
    lines_ += "all-lambdas:\n";
    for (int kind = 0; kind < lambda_kind_count; ++kind) {
      add_columns(text("{:>10}-lambdas = ", kinds[kind]), params_.free_energy->lambdas[kind], number);
    }
  }

  void electric_field() {
    lines_ += "   applied-forces:\n     electric-field:\n";
    for (int axis = 0; axis < 3; ++axis) {
      const ElectricField& field = params_.electric_field[axis];
      lines_ += text("       {}:\n", "xyz"[axis]);
      add("E0", field.amplitude, 9);
      add("omega", field.omega, 9);
      add("t0", field.t0, 9);
      add("sigma", field.sigma, 9);
    }
  }

  void groups() {
    using Group = const TemperatureGroup&;
    const std::vector<TemperatureGroup>& groups = params_.thermostat.groups;
    lines_ += "grpopts:\n";
    add_columns("   nrdf:", groups, [](Group group) { return number(group.degrees_of_freedom); });
    add_columns("   ref-t:", groups, [](Group group) { return number(group.temperature); });
    add_columns("   tau-t:", groups, [](Group group) { return number(group.tau); });
    add_columns("annealing:", groups, [](Group group) {
      return group.annealing.times.empty() ? "No" : group.annealing.periodic ? "Periodic" : "Single";
    });
    add_columns("annealing-npoints:", groups, [](Group group) { return group.annealing.times.size(); });
    for (std::size_t index = 0; index < groups.size(); ++index) {
      const Annealing& annealing = groups[index].annealing;
      if (annealing.times.empty()) continue;
      add_columns(text("annealing-time [{}]:", index), annealing.times, number);
      add_columns(text("annealing-temp [{}]:", index), annealing.temperatures, number);
    }
    add_columns("   acc:", params_.accelerations, [](Vec3 a) { return text("{:g} {:g} {:g}", a.x, a.y, a.z); });
    add_columns("   nfreeze:", params_.frozen_axes, yes_or_no);
    constexpr std::array<const char*, group_kind_count> options{"tc-grps",    "energygrps", "acc-grps",
                                                                "freezegrps", "comm-grps",  "compressed-x-grps"};
    for (int kind = 0; kind < group_kind_count; ++kind) {
      add_columns(text("   {}:", options[kind]), input_.system.group_sets[kind].names, std::identity());
    }
  }

  const TprFile& input_;
  const RunParams& params_;
  std::string lines_ = "Input Parameters:\n";
  std::set<std::string, std::less<>> listed_;
};

}  // namespace

std::string_view integrator_name(const Method& method) {
  if (const auto* minimisation = std::get_if<Minimisation>(&method)) {
    return word_for(minimisation->method, {"steep", "cg", "l-bfgs"});
  }
  return word_for(method.index(), {"md", "md-vv", "sd"});
}

std::string_view name_of(ThermostatKind kind) {
  return word_for(kind, {"No", "Berendsen", "V-rescale", "Nose-Hoover"});
}

std::string_view name_of(BarostatKind kind) {
  return word_for(kind, {"No", "Berendsen", "C-rescale", "Parrinello-Rahman", "Monte-Carlo"});
}

std::string input_parameters(const TprFile& input) { return ParameterList(input).write(); }

}  // namespace octomd
