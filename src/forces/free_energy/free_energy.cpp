#include "forces/free_energy/free_energy.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "forces/free_energy/pairs_cpu.h"
#include "forces/free_energy/tables.h"
#include "pairs/potential.h"

namespace octomd {
namespace {

using alchemy::force_lambdas;

alchemy::PairSettings pair_settings(const RunParams& params, const SoftCore& core, const Splitting& splitting) {
  const NonbondedParams& nonbonded = params.nonbonded;
  const bool gapsys = core.function == SoftCore::Function::gapsys;
  const bool ewald = nonbonded.coulomb == CoulombKind::ewald;
  const double coulomb_alpha = core.coulomb ? core.alpha : 0;
  const double coulomb_cutoff = octomd::coulomb_cutoff(nonbonded, splitting);
  return {.potential = make_pair_potential(params, splitting),
          .limits = {.coulomb_cutoff = coulomb_cutoff,
                     .lj_cutoff = nonbonded.lj_cutoff,
                     .longest_edge = coulomb_cutoff,
                     .coulomb_constant = coulomb_constant(nonbonded),
                     .ewald = int{ewald},
                     .lj_mesh = int{nonbonded.lj_pme.has_value()}},
          .shape = {.gapsys = int{gapsys},
                    .power = core.power,
                    .lj = gapsys ? core.gapsys_lj_scale : core.alpha,
                    .coulomb = gapsys ? core.gapsys_coulomb_scale : coulomb_alpha,
                    .fallback_sigma6 = std::pow(gapsys ? core.gapsys_sigma : core.sigma, 6),
                    .least_sigma6 = !gapsys && core.coulomb ? std::pow(core.sigma, 6) : 0.0}};
}

KernelOptions pair_options(const alchemy::PairSettings& settings) {
  const auto& [potential, limits, shape] = settings;
  KernelOptions options;
  set_potential_options(options, potential);
  return options.set("OPT_GAPSYS", shape.gapsys)
      .set("OPT_SOFT_POWER", shape.power)
      .set("OPT_SOFT_LJ", shape.lj)
      .set("OPT_SOFT_COULOMB", shape.coulomb)
      .set("OPT_FALLBACK_SIGMA6", shape.fallback_sigma6)
      .set("OPT_LEAST_SIGMA6", shape.least_sigma6)
      .set("OPT_EWALD", limits.ewald)
      .set("OPT_LJ_MESH", limits.lj_mesh)
      .set("OPT_COULOMB_CUTOFF", limits.coulomb_cutoff)
      .set("OPT_LJ_CUTOFF", limits.lj_cutoff)
      .set("OPT_COULOMB_CONSTANT", limits.coulomb_constant);
}

/// In any state. One at an end has fewer neighbours.
int most_foreign_states(FreeEnergyParams settings) {
  if (settings.initial_state >= 0) settings.initial_state = static_cast<int>(settings.lambdas[0].size()) / 2;
  return static_cast<int>(foreign_states(settings).size());
}

std::vector<float> foreign_lambdas(const RunParams& params) {
  const FreeEnergyParams& settings = params.free_energy.value();
  std::vector<int> states = foreign_states(settings);
  states.resize(most_foreign_states(settings), settings.initial_state);
  std::vector<float> values;
  for (const int state : states) {
    for (const LambdaKind kind : force_lambdas) {
      values.push_back(static_cast<float>(settings.lambdas[static_cast<int>(kind)][state]));
    }
  }
  return values;
}

class FreeEnergy final : public ForceTerm {
 public:
  FreeEnergy(Domain& domain, const System& system, const RunParams& params, FreeEnergyParams settings,
             const Splitting& splitting)
      : domain_(&domain),
        settings_(std::move(settings)),
        listed_(alchemy::make_listed_tables(system, params, domain.ledger)),
        coulomb_entry_(domain.ledger.entry(EnergyTerm::coulomb)),
        lj_entry_(domain.ledger.entry(EnergyTerm::lj)),
        first_group_entry_(listed_.groups_nonbonded.claim(system, domain.ledger)),
        type_count_(system.lj_type_count) {
    Device& device = domain.device();
    const alchemy::PairSettings for_pairs = pair_settings(params, settings_.soft_core, splitting);
    options_ = pair_options(for_pairs);
    if (device.is_cpu()) cpu_kernel_ = alchemy::make_cpu_pair_kernel(for_pairs);
    for (int kind = 0; kind < lambda_kind_count; ++kind) {
      linear_entries_[kind] = domain.ledger.lambda_slope(static_cast<LambdaKind>(kind));
    }
    foreign_ = domain.registry.parameters(params, foreign_lambdas);
    alchemy_.first_slope = domain.ledger.reserve(alchemy::force_lambda_count);
    alchemy_.first_foreign = domain.ledger.foreign_entries(most_foreign_states(settings_));
    if (settings_.moves) state_entry_ = domain.registry.samples(lambda_state_name, 1);
    alchemy_.step_entry = domain.ledger.reserve(1);
    follow_parameters(params);

    upload_items(std::exchange(listed_.items, {}));
    const alchemy::PairTables pairs = alchemy::make_pair_tables(system, params);
    // Each rank tries all perturbed atoms against those of its home.
    for (const alchemy::PerturbedAtom& perturbed : pairs.perturbed) domain.need(perturbed.atom);
    perturbed_ = device.upload(pairs.perturbed);
    exclusion_bits_ = device.upload(pairs.exclusion_bits);
    atoms_ = device.upload(pairs.atoms);
    lj_table_ = device.upload(pairs.lj);
  }

  bool follow_parameters(const RunParams& params) override {
    states_ = foreign_states(params.free_energy.value());
    for (int kind = 0; kind < lambda_kind_count; ++kind)
      ramps_[kind] = lambda_ramp(params, static_cast<LambdaKind>(kind));
    return false;
  }

  void add_tasks(Plan& plan, Step step, const Buffer<Float4>& forces) const override {
    const Domain& domain = *domain_;
    const int state_count = step.energy ? 1 + most_foreign_states(settings_) : 1;
    alchemy::Alchemy now = alchemy_;
    now.step_offset = step.offset;
    KernelOptions options = options_;
    const bool has_sums = step.virial || step.energy;
    options.set("OPT_SUMS", has_sums);

    const int perturbed_count = static_cast<int>(perturbed_.size());
    const int slots = domain.home_slots();
    const auto launch_pairs = [&](Kernel& pairs, int groups, int shares_or_states) {
      plan.launch(pairs, groups, reads(perturbed_), perturbed_count, shares_or_states, reads(exclusion_bits_),
                  reads(atoms_), reads(lj_table_), type_count_, now, reads(foreign_), reads(domain.controls),
                  reads(domain.positions), reads(domain.slot_of_atom), reads(domain.atom_of_slot), slots,
                  reads(domain.box), adds_to(forces), adds_to(domain.ledger.sums()), coulomb_entry_, lj_entry_,
                  first_group_entry_);
    };
    if (cpu_kernel_) {
      launch_pairs(*cpu_kernel_, perturbed_count > 0 ? slots / super_cluster_size : 0, has_sums ? state_count : 0);
    } else {
      const int blocks = (slots + group_size() - 1) / group_size();
      launch_pairs(kernel("forces/free_energy/pairs.kernel", "perturbed_pairs", options),
                   blocks * share_count() * state_count, share_count());
    }

    const int item_count = static_cast<int>(items_.size());
    plan.launch_items(kernel("forces/free_energy/listed.kernel", "perturbed_listed",
                             options.set("OPT_FORMS", listed_.forms).set("OPT_IMAGES", domain.images.size() > 0)),
                      std::int64_t{item_count} * state_count, reads(items_), item_count, now, reads(foreign_),
                      reads(domain.controls), reads(domain.positions), reads(domain.slot_of_atom), reads(domain.images),
                      reads(domain.box), adds_to(forces), adds_to(domain.ledger.sums()), adds_to(domain.status));
  }

  void observe(Record record, std::vector<Observable>& observables) const override {
    observe_derivatives(record, observables);
    // Each rank has added the number of the step.
    const double step = record[alchemy_.step_entry] / domain_->peers.size();
    for (int entry = alchemy_.first_foreign; const int state : states_) {
      double difference = record[std::exchange(entry, entry + 2)];
      for (int kind = 0; kind < lambda_kind_count; ++kind) {
        const double lambda = settings_.moves ? settings_.lambdas[kind][static_cast<int>(record[state_entry_])]
                                              : lambda_at(ramps_[kind], step);
        difference += (settings_.lambdas[kind][state] - lambda) * record[linear_entries_[kind]];
      }
      observables.push_back({foreign_energy_name(state), "kJ/mol", difference});
    }
    listed_.groups_nonbonded.observe(record, observables);
    listed_.groups_14.observe(record, observables);
  }

 private:
  int group_size() const { return domain_->device().properties().subgroup_kernel_size(128); }

  void upload_items(std::vector<alchemy::PerturbedItem> items) {
    std::erase_if(items, [&](const alchemy::PerturbedItem& item) { return !domain_->ownership.owns(item.atoms[0]); });
    const std::size_t size = group_size();
    items.resize((items.size() / size + 1) * size);
    for (const alchemy::PerturbedItem& item : items) {
      for (const AtomId atom : item.atoms) domain_->need(atom);
    }
    items_ = domain_->device().upload(items);
  }

  Kernel& kernel(const char* file, const char* name, const KernelOptions& options) const {
    return domain_->device().kernel({.file = file, .name = name, .options = options, .group_size = group_size()});
  }

  /// More shares shorten the chain of pairs that one sub-group computes, until the launch is a few times what the
  /// device holds at once.
  int share_count() const {
    const int affordable = domain_->device().properties().compute_units * 4096 / domain_->slot_count();
    return std::min(std::max(affordable, 1), static_cast<int>(perturbed_.size() + 1) / 2);
  }

  /// The kinds that have no column of their own count as general.
  void observe_derivatives(Record record, std::vector<Observable>& observables) const {
    std::array<double, lambda_kind_count> slopes{};
    const auto add = [&](int kind, double slope) { slopes[settings_.separate_derivative[kind] ? kind : 0] += slope; };
    for (int kind = 0; kind < lambda_kind_count; ++kind) add(kind, record[linear_entries_[kind]]);
    for (int entry = alchemy_.first_slope; const LambdaKind kind : force_lambdas) {
      add(static_cast<int>(kind), record[entry++]);
    }
    for (int kind = 0; kind < lambda_kind_count; ++kind) {
      if (!settings_.separate_derivative[kind]) continue;
      observables.push_back({derivative_name(static_cast<LambdaKind>(kind)), "kJ/mol", slopes[kind]});
    }
  }

  Domain* domain_;
  FreeEnergyParams settings_;
  std::vector<int> states_;
  KernelOptions options_;
  std::unique_ptr<Kernel> cpu_kernel_;
  alchemy::ListedTables listed_;
  int coulomb_entry_, lj_entry_, first_group_entry_, type_count_, state_entry_ = -1;
  std::array<LambdaRamp, lambda_kind_count> ramps_{};
  std::array<int, lambda_kind_count> linear_entries_{};
  alchemy::Alchemy alchemy_{};
  Buffer<float> foreign_;
  Buffer<alchemy::PerturbedItem> items_;
  Buffer<alchemy::PerturbedAtom> perturbed_;
  Buffer<std::uint32_t> exclusion_bits_;
  Buffer<alchemy::AtomStates> atoms_;
  Buffer<Float4> lj_table_;
};

bool has_perturbed_masses(const System& system) {
  return std::ranges::any_of(system.molecule_types, [](const MoleculeType& type) {
    return std::ranges::any_of(type.atoms, [](const Atom& atom) { return atom.a.mass != atom.b.mass; });
  });
}

bool has_perturbed(const System& system, std::initializer_list<InteractionKind> kinds) {
  const auto is_one = [&](const Interaction& interaction) {
    const InteractionParams& values = system.interaction_params[interaction.params];
    return values.a != values.b && std::ranges::find(kinds, interaction.kind) != kinds.end();
  };
  return std::ranges::any_of(system.intermolecular, is_one) ||
         std::ranges::any_of(system.molecule_types,
                             [&](const MoleculeType& type) { return std::ranges::any_of(type.interactions, is_one); });
}

}  // namespace

std::unique_ptr<ForceTerm> make_free_energy(Domain& domain, const System& system, const RunParams& params,
                                            const Splitting& splitting) {
  if (!params.free_energy) return nullptr;
  return std::make_unique<FreeEnergy>(domain, system, params, *params.free_energy, splitting);
}

std::vector<std::string> unsupported_free_energy(const System& system, const RunParams& params) {
  if (!params.free_energy) return {};
  const FreeEnergyParams& settings = *params.free_energy;
  std::vector<std::string> names;
  const auto refuse_if = [&](bool condition, const char* name) {
    if (condition) names.emplace_back(name);
  };
  const bool has_atoms = has_perturbed_atoms(system);
  const bool has_field =
      std::ranges::any_of(params.electric_field, [](const ElectricField& field) { return field.amplitude != 0; });
  refuse_if(has_atoms && params.walls.count > 0, "walls with perturbed atoms");
  refuse_if(has_atoms && has_field, "an electric field with perturbed atoms");
  const MultipleTimeStepping& slow = params.multiple_time_stepping;
  refuse_if(slow.factor > 1 && (slow.nonbonded || slow.pairs || slow.dihedrals || slow.angles),
            "free energy with mts-level2-forces nonbonded, pair, dihedral or angle");
  refuse_if(settings.lambda_per_step != 0 && settings.lambdas[0].size() > 2,
            "delta-lambda through more than two lambda states");
  const auto varies = [&](LambdaKind kind) {
    const std::vector<double>& values = settings.lambdas[static_cast<int>(kind)];
    return settings.moves && std::ranges::min(values) != std::ranges::max(values);
  };
  refuse_if(varies(LambdaKind::mass) && has_perturbed_masses(system), "moves between lambda states with other masses");
  refuse_if(varies(LambdaKind::bonded) &&
                has_perturbed(system, {InteractionKind::constraint, InteractionKind::constraint_unconnected}),
            "moves between lambda states with other constraint lengths");
  refuse_if(settings.moves && !settings.separate_file && settings.output_interval > 0,
            "separate-dhdl-file = no with moves between lambda states");
  refuse_if(!settings.separate_file && settings.histogram_size > 0, "dh-hist-size");
  refuse_if(has_perturbed(system, {InteractionKind::restricted_angle, InteractionKind::restricted_dihedral,
                                   InteractionKind::bending_torsion}),
            "perturbed restricted angles, restricted dihedrals or combined bending-torsion dihedrals");
  return names;
}

}  // namespace octomd
