#include "formats/tpr/settings.h"

#include <algorithm>

#include "base/text.h"
#include "formats/tpr/methods.h"
#include "formats/tpr/sampling.h"

namespace octomd::tpr {
namespace {

/// A value of an .mdp option, in the file's order, with its meaning if the model has one.
template <typename T>
struct Choice {
  std::string_view name;
  std::optional<T> meaning;
};

class SettingsReader {
 public:
  SettingsReader(Stream& in, const System& system) : in_(in), system_(system) {}

  RunParams read() {
    in_.enter("the run parameters");
    params_.periodic_z = choose<bool>("pbc", {{"xyz", true}, {"no"}, {"xy", false}, {"screw"}});
    params_.periodic_molecules = in_.flag();
    read_integrator();
    read_intervals();
    read_cutoffs();
    read_mesh();
    read_coupling();
    in_.enter("the free-energy parameters");
    params_.free_energy = read_free_energy(in_, params_.modules);
    in_.enter("the run parameters");
    read_restraints();
    read_solvers();
    if (!in_.has(no_adress) && in_.flag()) in_.refuse_at_once("adress");
    in_.enter("the pull parameters");
    read_pull(in_, params_.modules);
    in_.enter("the AWH parameters");
    if (in_.has(awh_section)) read_awh(in_, params_);
    in_.enter("the run parameters");
    refuse_rotation(in_);
    if (in_.flag()) in_.skip(in_.int32(), 4);  // IMD-group does nothing without mdrun's -imd flags.
    in_.enter("the parameters of the groups");
    read_groups();
    read_walls();
    if (!in_.has(module_tree)) params_.electric_field = read_field_series(in_);
    refuse_ion_swapping(in_);
    refuse_quantum_mechanics(in_);
    in_.enter("the parameters of the modules");
    if (in_.has(module_tree)) params_.electric_field = read_modules(in_);
    return std::move(params_);
  }

 private:
  template <typename T>
  T choose(std::string_view option, std::initializer_list<Choice<T>> choices) {
    const Choice<T>& choice = choices.begin()[in_.index(choices.size(), option)];
    if (!choice.meaning) in_.refuse(option, choice.name);
    return choice.meaning.value_or(T{});
  }

  /// -1 is stored where the feature is off.
  int coupling_interval() { return std::max(in_.int32(), 0); }

  void read_integrator() {
    const Minimisation conjugate{.method = Minimisation::Method::conjugate_gradient};
    const Minimisation bfgs{.method = Minimisation::Method::low_memory_bfgs};
    params_.method = choose<Method>("integrator", {{"md", LeapFrog{}},
                                                   {"steep", Minimisation{}},
                                                   {"cg", conjugate},
                                                   {"bd"},
                                                   {"sd2"},
                                                   {"nm"},
                                                   {"l-bfgs", bfgs},
                                                   {"tpi"},
                                                   {"tpic"},
                                                   {"sd", StochasticDynamics{}},
                                                   {"md-vv", VelocityVerlet{}},
                                                   {"md-vv-avek"},
                                                   {"mimic"}});
    params_.step_count = in_.int64();
    params_.first_step = in_.int64();
    params_.simulation_part = in_.int32();
    if (in_.has(multiple_time_stepping) && in_.flag()) read_time_step_levels();
    if (in_.has(mass_repartitioning)) in_.idle("mass-repartition-factor", in_.real());  // grompp has applied it.
    if (in_.has(ensemble_temperature)) {
      const std::string_view setting =
          in_.choice("ensemble-temperature-setting", {"not-available", "constant", "variable", "auto"});
      const double temperature = in_.number();
      in_.idle_word("ensemble-temperature-setting", setting);
      if (setting == "constant") params_.barostat.ensemble_temperature = temperature;
      if (setting == "not-available") params_.barostat.ensemble_temperature = 0;
    }
  }

  void read_time_step_levels() {
    const int level_count = in_.count(8);
    if (level_count != 2) in_.refuse("mts-levels", text("{}", level_count));
    for (int level = 0; level < level_count; ++level) {
      const std::uint32_t forces = in_.uint32();
      const auto has = [&](int bit) { return (forces >> bit & 1) != 0; };
      params_.multiple_time_stepping = {in_.int32(), has(0), has(1), has(2), has(3), has(4)};
      if (has(5)) params_.multiple_time_stepping.modules = {"pull"};
    }
  }

  void read_intervals() {
    OutputIntervals& output = params_.output;
    output.energy_calculation = in_.interval();
    choose<bool>("cutoff-scheme", {{"Verlet", true}, {"group"}});
    in_.int32();  // ns-type
    params_.pair_list.interval = in_.int32();
    in_.int32();  // ndelta
    in_.idle("rtpi", in_.real());
    params_.com_removal_interval = in_.interval();
    params_.com_removal = choose<ComRemoval>(
        "comm-mode", {{"linear", ComRemoval::linear},
                      {"angular", ComRemoval::angular},
                      {"none", ComRemoval::none},
                      {"linear-acceleration-correction", ComRemoval::linear_acceleration_correction}});
    if (params_.com_removal_interval == 0) params_.com_removal = ComRemoval::none;
    const int restart_interval = in_.int32(), correction_count = in_.int32();
    in_.idle("nstcgsteep", restart_interval);
    in_.idle("nbfgscorr", correction_count);
    if (auto* minimisation = std::get_if<Minimisation>(&params_.method)) {
      minimisation->restart_interval = restart_interval;
      minimisation->correction_count = correction_count;
    }
    for (int* interval :
         {&output.log, &output.positions, &output.velocities, &output.forces, &output.energy, &output.compressed}) {
      *interval = in_.interval();
    }
    params_.start_time = in_.precise_number();
    params_.time_step = in_.precise_number();
    output.compressed_precision = in_.number();
  }

  void read_cutoffs() {
    PairListParams& list = params_.pair_list;
    list.energy_tolerance = in_.number();
    // Older files keep the default: without a limit on the pressure error, long-lived lists crumple membranes.
    if (in_.has(pressure_tolerance)) list.pressure_tolerance = in_.number();
    list.radius = in_.number();
    if (!in_.has(no_twin_range)) in_.real();  // rlistlong, which only the group scheme used.
    in_.int32();                              // nstcalclr

    NonbondedParams& pairs = params_.nonbonded;
    pairs.coulomb = choose<CoulombKind>("coulombtype", {{"Cut-off", CoulombKind::cutoff},
                                                        {"Reaction-Field", CoulombKind::reaction_field},
                                                        {"Generalized-Reaction-Field"},
                                                        {"PME", CoulombKind::ewald},
                                                        {"Ewald"},
                                                        {"P3M-AD"},
                                                        {"Poisson"},
                                                        {"Switch"},
                                                        {"Shift"},
                                                        {"User"},
                                                        {"Generalized-Born"},
                                                        {"Reaction-Field-nec"},
                                                        {"Encad-shift"},
                                                        {"PME-User"},
                                                        {"PME-Switch", CoulombKind::ewald},
                                                        {"PME-User-Switch"},
                                                        {"Reaction-Field-zero", CoulombKind::reaction_field},
                                                        {"FMM"}});
    pairs.coulomb_shifted = choose<bool>("coulomb-modifier", {{"Potential-shift-Verlet", true},
                                                              {"Potential-shift", true},
                                                              {"None", false},
                                                              {"Potential-switch"},
                                                              {"Exact-cutoff", false},
                                                              {"Force-switch"}});
    in_.idle("rcoulomb-switch", in_.real());
    pairs.coulomb_cutoff = in_.number();
    has_lj_mesh_ =
        choose<bool>("vdwtype", {{"Cut-off", false}, {"Switch"}, {"Shift"}, {"User"}, {"Encad-shift"}, {"PME", true}});
    pairs.lj_modifier = choose<LjModifier>("vdw-modifier", {{"Potential-shift-Verlet", LjModifier::potential_shift},
                                                            {"Potential-shift", LjModifier::potential_shift},
                                                            {"None", LjModifier::none},
                                                            {"Potential-switch", LjModifier::potential_switch},
                                                            {"Exact-cutoff", LjModifier::none},
                                                            {"Force-switch", LjModifier::force_switch}});
    pairs.lj_switch = in_.number();
    pairs.lj_cutoff = in_.number();
    pairs.dispersion_correction =
        choose<DispersionCorrection>("DispCorr", {{"no", DispersionCorrection::none},
                                                  {"EnerPres", DispersionCorrection::energy_and_pressure},
                                                  {"Ener", DispersionCorrection::energy},
                                                  {"AllEnerPres", DispersionCorrection::all_energy_and_pressure},
                                                  {"AllEner", DispersionCorrection::all_energy}});
    pairs.epsilon_r = in_.number();
    pairs.epsilon_rf = in_.number();
    in_.idle("table-extension", in_.real());
    if (!in_.has(no_implicit_solvent)) {
      in_.skip_fields("iirr");
      if (in_.int32() > 0) in_.refuse("implicit-solvent");
      in_.skip_fields("rrrrrir");
    }
  }

  void read_mesh() {
    PmeParams& pme = params_.pme;
    in_.idle("fourierspacing", in_.real());  // grompp chose the grid from it.
    for (int& points : pme.grid) points = in_.int32();
    pme.order = in_.int32();
    pme.tolerance = in_.number();
    pme.lj_tolerance = in_.number();
    pme.slab_correction = in_.choice("ewald-geometry", {"3d", "3dc"}) == "3dc";
    pme.epsilon_surface = in_.number();
    const auto rule = static_cast<LjGridRule>(in_.index(2, "lj-pme-comb-rule"));
    in_.idle_word("lj-pme-comb-rule", rule == LjGridRule::geometric ? "Geometric" : "Lorentz-Berthelot");
    if (has_lj_mesh_) params_.nonbonded.lj_pme = rule;
  }

  void read_coupling() {
    params_.constraints.constrain_start = !in_.flag();
    ThermostatParams& thermostat = params_.thermostat;
    thermostat.kind = choose<ThermostatKind>("tcoupl", {{"no", ThermostatKind::none},
                                                        {"berendsen", ThermostatKind::berendsen},
                                                        {"nose-hoover", ThermostatKind::nose_hoover},
                                                        {"yes", ThermostatKind::berendsen},
                                                        {"andersen"},
                                                        {"andersen-massive"},
                                                        {"v-rescale", ThermostatKind::v_rescale}});
    thermostat.print_chain_variables = in_.flag();
    thermostat.interval = coupling_interval();

    BarostatParams& barostat = params_.barostat;
    barostat.kind = choose<BarostatKind>("pcoupl", {{"no", BarostatKind::none},
                                                    {"Berendsen", BarostatKind::berendsen},
                                                    {"Parrinello-Rahman", BarostatKind::parrinello_rahman},
                                                    {"Isotropic", BarostatKind::berendsen},
                                                    {"MTTK"},
                                                    {"C-rescale", BarostatKind::c_rescale}});
    barostat.geometry = static_cast<BarostatGeometry>(in_.index(4, "pcoupltype"));
    barostat.interval = coupling_interval();
    barostat.tau = in_.number();
    barostat.pressure = in_.number_matrix();
    barostat.compressibility = in_.number_matrix();

    RestraintParams& restraints = params_.restraints;
    restraints.scaling = static_cast<ReferenceScaling>(in_.index(3, "refcoord-scaling"));
    const int centre_count = in_.has(restraint_centre_groups) ? in_.count(6 * in_.real_size()) : 1;
    for (std::vector<Vec3>* centres : {&restraints.centres_a, &restraints.centres_b}) {
      centres->resize(centre_count);
      for (Vec3& centre : *centres) centre = in_.vec3();
      if (restraints.scaling != ReferenceScaling::centre_of_mass) centres->clear();
    }
    params_.constraints.shake_tolerance = in_.number();
  }

  bool has_distance_restraints() const {
    const auto any_in = [](const std::vector<Interaction>& list) {
      return std::ranges::find(list, InteractionKind::distance_restraint, &Interaction::kind) != list.end();
    };
    return any_in(system_.intermolecular) ||
           std::ranges::any_of(system_.molecule_types, any_in, &MoleculeType::interactions);
  }

  void read_restraints() {
    RestraintParams& restraints = params_.restraints;
    restraints.distance_restraints = choose<bool>("disre", {{"no", false}, {"simple", true}, {"ensemble"}});
    restraints.distance_weights_equal = in_.choice("disre-weighting", {"conservative", "equal"}) == "equal";
    in_.idle_word("disre-mixed", in_.flag() ? "true" : "false");  // It only changes time averaging.
    restraints.distance_force_constant = in_.number();
    const double averaging_time = in_.idle("dr-tau", in_.number());
    if (averaging_time != 0 && has_distance_restraints()) in_.refuse("disre-tau", text("{:g}", averaging_time));
    in_.idle("nstdisreout", in_.int32());
    for (const char* option : {"orire-fc", "orire-tau"}) in_.idle(option, in_.real());
    in_.idle("nstorireout", in_.int32());
  }

  void read_solvers() {
    const double initial_step = in_.idle("emstep", in_.number());
    const double force_tolerance = in_.idle("emtol", in_.number());
    if (auto* minimisation = std::get_if<Minimisation>(&params_.method)) {
      minimisation->initial_step = initial_step;
      minimisation->force_tolerance = force_tolerance;
    }
    in_.idle_word("Shake-SOR", in_.flag() ? "true" : "false");
    in_.idle("niter", in_.int32());
    in_.idle("fcstep", in_.real());
    ConstraintParams& constraints = params_.constraints;
    constraints.shake = in_.choice("constraint-algorithm", {"LINCS", "SHAKE"}) == "SHAKE";
    constraints.lincs_order = in_.int32();
    constraints.lincs_warn_angle = in_.real();
    constraints.lincs_iterations = in_.int32();
    in_.idle("bd-fric", in_.real());
    params_.seed = in_.int64();
    if (const Matrix3 rates = in_.number_matrix(); rates != Matrix3{}) {
      // Earlier files lack the flow in their velocities.
      if (!in_.has(awh_growth_factor)) in_.refuse("deform in a file from before GROMACS 2024");
      params_.deformation = Deformation{rates};
    }
    params_.cosine_acceleration = in_.number();
    for (int k = 1; k <= 4; ++k) in_.idle_word(text("userint{}", k), text("{}", in_.int32()));
    for (int k = 1; k <= 4; ++k) in_.idle(text("userreal{}", k), in_.real());
  }

  void read_groups() {
    std::vector<TemperatureGroup>& groups = params_.thermostat.groups;
    groups.resize(in_.count(3 * in_.real_size() + 8));
    params_.thermostat.chain_length = std::max(in_.int32(), 1);
    const bool has_accelerations = !in_.has(no_acceleration) || in_.has(acceleration_again);
    if (has_accelerations) params_.accelerations.resize(in_.count(3 * in_.real_size()));
    params_.frozen_axes.resize(in_.count(12));
    const std::int64_t energy_group_count = in_.count(4);

    for (TemperatureGroup& group : groups) group.degrees_of_freedom = in_.number();
    for (TemperatureGroup& group : groups) group.temperature = in_.number();
    for (TemperatureGroup& group : groups) group.tau = in_.number();
    for (std::array<bool, 3>& axes : params_.frozen_axes) {
      for (bool& axis : axes) axis = in_.int32() != 0;
    }
    for (Vec3& acceleration : params_.accelerations) acceleration = in_.number_triple();
    if (!has_accelerations) params_.accelerations.resize(system_.groups(GroupKind::acceleration).names.size());
    for (const int flags : in_.integers(energy_group_count * energy_group_count)) {
      if ((flags & 1) != 0) in_.refuse("energygrp-excl");
      if ((flags & 2) != 0) in_.refuse("energygrp-table");
    }
    read_annealing(groups);
  }

  void read_annealing(std::vector<TemperatureGroup>& groups) {
    std::vector<std::string_view> modes(groups.size());
    for (std::string_view& mode : modes) mode = in_.choice("annealing", {"no", "single", "periodic"});
    const std::vector<int> point_counts = in_.integers(std::ssize(groups));
    for (std::size_t group = 0; group < groups.size(); ++group) {
      Annealing annealing{modes[group] == "periodic", in_.numbers(point_counts[group]),
                          in_.numbers(point_counts[group])};
      if (modes[group] != "no") groups[group].annealing = std::move(annealing);
    }
  }

  void read_walls() {
    Walls& walls = params_.walls;
    walls.count = in_.int32();
    const std::string_view type = in_.choice("wall-type", {"9-3", "10-4", "table", "12-6"});
    if (type == "table" && walls.count > 0) in_.refuse("wall-type", type);
    walls.kind = type == "9-3" ? Walls::Kind::lj_9_3 : type == "10-4" ? Walls::Kind::lj_10_4 : Walls::Kind::lj_12_6;
    walls.linear_below = in_.number();
    for (int& lj_type : walls.lj_type) lj_type = in_.int32();
    for (double& density : walls.density) density = in_.number();
    walls.ewald_z_factor = in_.number();
  }

  Stream& in_;
  const System& system_;
  RunParams params_;
  bool has_lj_mesh_ = false;
};

}  // namespace

RunParams read_settings(Stream& in, const System& system) { return SettingsReader(in, system).read(); }

}  // namespace octomd::tpr
