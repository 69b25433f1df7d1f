#include "api/mdp.h"

#include <algorithm>
#include <numeric>
#include <random>

#include "api/mdp_methods.h"
#include "forces/modules.h"
#include "model/require.h"

namespace octomd {
namespace {

/// -1 asks for a random one.
std::int64_t take_seed(Settings& settings, std::string_view key) {
  std::int64_t seed = -1;
  settings.take(key, seed);
  return seed == -1 ? std::random_device()() : seed;
}

class MdpReader {
 public:
  MdpReader(Settings& settings, bool has_box) : settings_(settings) { preparation_.has_box = has_box; }

  Mdp read() {
    for (int kind = 0; kind < group_kind_count; ++kind) {
      preparation_.group_names[kind] = settings_.words(group_options[kind]);
    }
    read_integrator();
    read_output();
    read_boundaries();
    read_cutoffs();
    read_mesh();
    read_thermostat();
    read_barostat();
    read_constraints();
    read_applied_forces();
    params_.formula_globals = settings_.numbers("formula-globals");
    for (const ModuleKind* kind : module_kinds()) {
      if (kind->take != nullptr && settings_.flag(kind->name)) kind->take(settings_, params_.modules);
    }
    params_.free_energy = take_free_energy(settings_);
    if (params_.free_energy) compute_energies_every(params_.free_energy->output_interval);
    if (!preparation_.has_box) refuse_what_needs_a_box();
    return {std::move(params_), std::move(preparation_), std::move(coupling_)};
  }

 private:
  std::size_t count_of(GroupKind kind) const { return preparation_.group_names[static_cast<int>(kind)].size(); }

  void read_integrator() {
    Minimisation steepest;
    settings_.take("emtol", steepest.force_tolerance);
    settings_.take("emstep", steepest.initial_step);
    settings_.take_interval("nstcgsteep", steepest.restart_interval);
    settings_.take("nbfgscorr", steepest.correction_count);
    Minimisation conjugate = steepest, bfgs = steepest;
    bfgs.method = Minimisation::Method::low_memory_bfgs;
    conjugate.method = Minimisation::Method::conjugate_gradient;
    const std::array<Method, 6> methods{LeapFrog{}, VelocityVerlet{}, StochasticDynamics{}, steepest, conjugate, bfgs};
    params_.method =
        methods[settings_.choice("integrator", {"md", "md-vv", "sd", "steep", "cg", "l-bfgs"}).value_or(0)];

    params_.time_step = 0.001;
    settings_.take("dt", params_.time_step);
    settings_.take("tinit", params_.start_time);
    settings_.take("nsteps", params_.step_count);
    settings_.take("init-step", params_.first_step);
    params_.seed = take_seed(settings_, "ld-seed");

    params_.com_removal = ComRemoval::linear;
    settings_.take_choice("comm-mode", {"none", "linear", "angular", "linear-acceleration-correction"},
                          params_.com_removal);
    settings_.take_interval("nstcomm", params_.com_removal_interval);
    if (params_.com_removal_interval == 0 || params_.traits().minimises) {
      params_.com_removal = ComRemoval::none;
    }
    params_.multiple_time_stepping = take_multiple_time_stepping(settings_);

    double temperature = 300;
    settings_.take("gen-temp", temperature);
    require(temperature >= 0, "gen-temp is {:g}, but must not be negative", temperature);
    preparation_.velocity_seed = take_seed(settings_, "gen-seed");
    if (settings_.flag("gen-vel")) preparation_.velocity_temperature = temperature;
  }

  void compute_energies_every(int interval) {
    int& calculation = params_.output.energy_calculation;
    if (interval > 0) calculation = std::gcd(calculation, interval);
  }

  void read_output() {
    OutputIntervals& output = params_.output;
    output.log = output.energy = 1000;
    take_output_intervals(settings_, output);
    settings_.take_interval("nstcalcenergy", output.energy_calculation);
    settings_.take("compressed-x-precision", output.compressed_precision);
    compute_energies_every(output.energy);
  }

  void read_boundaries() {
    constexpr int xyz = 0, none = 2;
    const int pbc = settings_.choice("pbc", {"xyz", "xy", "no"}).value_or(preparation_.has_box ? xyz : none);
    require(preparation_.has_box || pbc == none, "pbc is periodic, but there is no box");
    preparation_.has_box = pbc != none;
    params_.periodic_z = pbc == xyz;
    params_.periodic_molecules = settings_.flag("periodic-molecules");

    Walls& walls = params_.walls;
    settings_.take("nwall", walls.count);
    require(walls.count >= 0 && walls.count <= 2, "nwall is {}, but must be from 0 to 2", walls.count);
    settings_.take_choice("wall-type", {"9-3", "10-4", "12-6"}, walls.kind);
    settings_.take("wall-r-linpot", walls.linear_below);
    settings_.take("wall-ewald-zfac", walls.ewald_z_factor);
    if (walls.count == 0) return;
    const std::vector<int> types = settings_.integers("wall-atomtype", walls.count);
    const std::vector<double> densities = settings_.numbers("wall-density", walls.count);
    require(!types.empty(), "walls need wall-atomtype: the Lennard-Jones type of each");
    require(!densities.empty() || walls.kind == Walls::Kind::lj_12_6, "walls of this type need wall-density");
    std::ranges::copy(types, walls.lj_type.begin());
    std::ranges::copy(densities, walls.density.begin());
  }

  void read_cutoffs() {
    NonbondedParams& pairs = params_.nonbonded;
    pairs.coulomb = CoulombKind::cutoff;
    take_pair_potentials(settings_, pairs);
    LjGridRule rule = LjGridRule::geometric;
    settings_.take_choice("lj-pme-comb-rule", {"Geometric", "Lorentz-Berthelot"}, rule);
    if (settings_.choice("vdwtype", {"Cut-off", "PME"}) == 1) pairs.lj_pme = rule;

    pairs.lj_cutoff = preparation_.has_box ? 1 : 0;
    const bool has_lj_cutoff = settings_.take("rvdw", pairs.lj_cutoff);
    pairs.coulomb_cutoff = pairs.lj_cutoff;
    settings_.take("rcoulomb", pairs.coulomb_cutoff);
    if (!has_lj_cutoff) pairs.lj_cutoff = pairs.coulomb_cutoff;
    if (!preparation_.has_box && pairs.coulomb_cutoff == 0) {
      require(pairs.coulomb == CoulombKind::cutoff, "with no cut-off, coulombtype must be Cut-off");
      pairs.coulomb_cutoff = no_cutoff;
      pairs.coulomb_shifted = false;
    }
    if (!preparation_.has_box && pairs.lj_cutoff == 0) {
      require(pairs.lj_modifier <= LjModifier::potential_shift, "with no cut-off, vdw-modifier cannot be a switch");
      pairs.lj_cutoff = no_cutoff;
      pairs.lj_modifier = LjModifier::none;
    }
    require(pairs.lj_cutoff <= pairs.coulomb_cutoff, "rvdw must not reach further than rcoulomb");

    PairListParams& list = params_.pair_list;
    list.radius = pairs.coulomb_cutoff;
    settings_.choice("cutoff-scheme", {"Verlet"});
    settings_.take("nstlist", list.interval);
    settings_.take("rlist", list.radius);
    settings_.take("verlet-buffer-tolerance", list.energy_tolerance);
    settings_.take("verlet-buffer-pressure-tolerance", list.pressure_tolerance);
    require(list.energy_tolerance > 0 || list.radius >= pairs.coulomb_cutoff, "rlist is {:g}, but the cut-off is {:g}",
            list.radius, pairs.coulomb_cutoff);
    settings_.take_interval("nrexcl", preparation_.excluded_bonds);
    settings_.take("fudgeQQ", preparation_.fudge_qq);
  }

  void read_mesh() {
    PmeParams& pme = params_.pme;
    settings_.take("fourierspacing", preparation_.grid_spacing);
    require(preparation_.grid_spacing > 0, "fourierspacing is {:g}, but must be positive", preparation_.grid_spacing);
    for (int axis = 0; axis < 3; ++axis) settings_.take(text("fourier-n{}", "xyz"[axis]), pme.grid[axis]);
    settings_.take("pme-order", pme.order);
    settings_.take("ewald-rtol", pme.tolerance);
    settings_.take("ewald-rtol-lj", pme.lj_tolerance);
    pme.slab_correction = settings_.choice("ewald-geometry", {"3d", "3dc"}) == 1;
    settings_.take("epsilon-surface", pme.epsilon_surface);
  }

  bool has_bath() const { return params_.thermostat.kind != ThermostatKind::none || params_.traits().is_stochastic; }

  void read_thermostat() {
    ThermostatParams& thermostat = params_.thermostat;
    constexpr int middle = 4;
    const int kind =
        settings_.choice("tcoupl", {"no", "berendsen", "v-rescale", "nose-hoover", "nose-hoover-middle"}).value_or(0);
    thermostat.acts_in_drift = kind == middle;
    thermostat.kind = kind == middle ? ThermostatKind::nose_hoover : static_cast<ThermostatKind>(kind);
    thermostat.interval = kind == middle ? 1 : -1;
    settings_.take("nsttcouple", thermostat.interval);
    require(kind != middle || thermostat.interval == 1, "tcoupl = nose-hoover-middle needs nsttcouple = 1");
    // Leap-frog's plain Nose-Hoover has no chains.
    int chain_length = 10;
    settings_.take("nh-chain-length", chain_length);
    if (thermostat.kind == ThermostatKind::nose_hoover && (params_.traits().has_half_kicks || kind == middle)) {
      thermostat.chain_length = chain_length;
    }
    thermostat.print_chain_variables = settings_.flag("print-nose-hoover-chain-variables");

    std::vector<std::string>& names = preparation_.group_names[static_cast<int>(GroupKind::temperature)];
    if (names.empty() && has_bath()) names = {"System"};
    thermostat.groups.resize(std::max<std::size_t>(names.size(), 1));
    const std::vector<double> temperatures = settings_.numbers("ref-t", thermostat.groups.size());
    const std::vector<double> times = settings_.numbers("tau-t", thermostat.groups.size());
    require(!has_bath() || (!temperatures.empty() && !times.empty()), "a thermostat needs ref-t and tau-t");
    for (std::size_t k = 0; k < names.size() && has_bath(); ++k) {
      thermostat.groups[k] = {.temperature = temperatures[k], .tau = times[k]};
      require(times[k] != 0 || thermostat.kind == ThermostatKind::none || thermostat.kind == ThermostatKind::v_rescale,
              "tau-t is 0, but must be positive, or -1 for a group that is not coupled");
    }
    take_annealing(settings_, thermostat.groups);
    const std::size_t links = thermostat.groups.size() * std::max(thermostat.chain_length, 1);
    coupling_.nose_hoover_xi = settings_.numbers("nh-chain-positions", links, false);
    coupling_.nose_hoover_velocity = settings_.numbers("nh-chain-velocities", links, false);

    constexpr int constant = 1, not_available = 3;
    const auto setting =
        settings_.choice("ensemble-temperature-setting", {"auto", "constant", "variable", "not-available"});
    double temperature = -1;
    settings_.take("ensemble-temperature", temperature);
    require(setting != constant || temperature >= 0,
            "ensemble-temperature-setting = constant needs ensemble-temperature");
    if (setting == constant) params_.barostat.ensemble_temperature = temperature;
    if (setting == not_available) params_.barostat.ensemble_temperature = 0;
  }

  /// The values are for all axes; for xy and z; or for xx, yy, zz, xy, xz and yz.
  Matrix3 take_tensor(std::string_view key) {
    const BarostatParams& barostat = params_.barostat;
    const bool is_full = barostat.geometry == BarostatGeometry::anisotropic;
    const std::vector<double> v = settings_.numbers(key,
                                                    barostat.geometry == BarostatGeometry::isotropic ? 1
                                                    : is_full                                        ? 6
                                                                                                     : 2,
                                                    !is_full);
    if (barostat.kind == BarostatKind::none) return {};
    require(!v.empty(), "a barostat needs {}", key);
    if (is_full) return {{{v[0], v[3], v[4]}, {v[3], v[1], v[5]}, {v[4], v[5], v[2]}}};
    return {{{v.front(), 0, 0}, {0, v.front(), 0}, {0, 0, v.back()}}};
  }

  void read_barostat() {
    BarostatParams& barostat = params_.barostat;
    settings_.take_choice("pcoupl", {"no", "Berendsen", "C-rescale", "Parrinello-Rahman", "Monte-Carlo"},
                          barostat.kind);
    settings_.take_choice("pcoupltype", {"isotropic", "semiisotropic", "anisotropic", "surface-tension"},
                          barostat.geometry);
    const bool is_monte_carlo = barostat.kind == BarostatKind::monte_carlo;
    barostat.interval = is_monte_carlo ? 25 : -1;
    barostat.tau = 5;
    settings_.take("nstpcouple", barostat.interval);
    settings_.take("tau-p", barostat.tau);
    barostat.pressure = take_tensor("ref-p");
    barostat.compressibility = take_tensor("compressibility");
    for (int axis = 0; axis < 3; ++axis) {
      require(barostat.compressibility[axis][axis] >= 0, "compressibility must not be negative");
    }
    const auto is_as_first = [&](const TemperatureGroup& group) {
      return group.temperature == params_.thermostat.groups[0].temperature;
    };
    const bool has_temperature = barostat.ensemble_temperature
                                     ? *barostat.ensemble_temperature > 0
                                     : has_bath() && std::ranges::all_of(params_.thermostat.groups, is_as_first);
    require((barostat.kind != BarostatKind::c_rescale && !is_monte_carlo) || has_temperature,
            "pcoupl = {} needs a thermostat with one ref-t, or ensemble-temperature",
            is_monte_carlo ? "Monte-Carlo" : "C-rescale");
    if (is_monte_carlo) {
      settings_.take("mc-surface-tension", barostat.surface_tension);
      settings_.take("mc-energy-times-volume", barostat.energy_times_volume);
      barostat.keeps_volume = settings_.flag("mc-constant-volume");
    }
    settings_.take_choice("refcoord-scaling", {"no", "all", "com"}, params_.restraints.scaling);
  }

  void read_constraints() {
    ConstraintParams& constraints = params_.constraints;
    settings_.take_choice("constraints", {"none", "h-bonds", "all-bonds"}, preparation_.constrained_bonds);
    constraints.shake = settings_.choice("constraint-algorithm", {"LINCS", "SHAKE"}) == 1;
    constraints.constrain_start = !settings_.flag("continuation");
    settings_.take("shake-tol", constraints.shake_tolerance);
    settings_.take("lincs-order", constraints.lincs_order);
    settings_.take("lincs-iter", constraints.lincs_iterations);
    settings_.take("lincs-warnangle", constraints.lincs_warn_angle);

    RestraintParams& restraints = params_.restraints;
    restraints.distance_restraints = settings_.choice("disre", {"no", "simple"}) != 0;
    restraints.distance_weights_equal = settings_.choice("disre-weighting", {"conservative", "equal"}) == 1;
    settings_.take("disre-fc", restraints.distance_force_constant);
  }

  void read_applied_forces() {
    const std::vector<bool> frozen = settings_.letters("freezedim");
    require(frozen.size() == 3 * count_of(GroupKind::freeze),
            "freezedim needs Y or N three times for each of freezegrps");
    for (std::size_t k = 0; k < frozen.size(); k += 3) {
      params_.frozen_axes.push_back({frozen[k], frozen[k + 1], frozen[k + 2]});
    }
    const std::vector<double> pushes = settings_.numbers("accelerate");
    require(pushes.size() == 3 * count_of(GroupKind::acceleration),
            "accelerate needs three numbers for each of acc-grps");
    for (std::size_t k = 0; k < pushes.size(); k += 3) {
      params_.accelerations.push_back({pushes[k], pushes[k + 1], pushes[k + 2]});
    }
    settings_.take("cos-acceleration", params_.cosine_acceleration);
    if (const std::vector<double> v = settings_.numbers("deform", 6, false); v != std::vector<double>(v.size())) {
      params_.deformation = Deformation{{{{v[0], 0, 0}, {v[3], v[1], 0}, {v[4], v[5], v[2]}}}};
    }
    for (int axis = 0; axis < 3; ++axis) {
      const std::vector<double> v = settings_.numbers(text("electric-field-{}", "xyz"[axis]), 4, false);
      if (!v.empty()) params_.electric_field[axis] = {v[0], v[1], v[2], v[3]};
    }
  }

  void refuse_what_needs_a_box() const {
    const auto refuse_if = [](bool is_set, const char* setting) {
      require(!is_set, "{} needs a periodic box", setting);
    };
    refuse_if(params_.nonbonded.coulomb == CoulombKind::ewald, "coulombtype = PME");
    refuse_if(params_.nonbonded.lj_pme.has_value(), "vdwtype = PME");
    refuse_if(params_.nonbonded.dispersion_correction != DispersionCorrection::none, "DispCorr");
    refuse_if(params_.barostat.kind != BarostatKind::none, "pcoupl");
    refuse_if(params_.restraints.scaling != ReferenceScaling::none, "refcoord-scaling");
    refuse_if(params_.walls.count > 0, "nwall");
    refuse_if(params_.deformation.has_value(), "deform");
    refuse_if(params_.cosine_acceleration != 0, "cos-acceleration");
    for (const auto& module : params_.modules) refuse_if(true, std::string(module->name()).c_str());
  }

  Settings& settings_;
  RunParams params_;
  Preparation preparation_;
  CouplingState coupling_;
};

}  // namespace

Mdp take_mdp(Settings& settings, bool has_box) { return MdpReader(settings, has_box).read(); }

}  // namespace octomd
