#include "dynamics/coupling/thermostat.h"

#include <algorithm>

#include "base/text.h"
#include "dynamics/atom_tags.h"
#include "model/perturbation.h"

namespace octomd {

Thermostat::Thermostat(Domain& domain, const RunParams& params, const Baths& baths, const Kinetic& kinetic)
    : domain_(&domain),
      params_(&params),
      baths_(&baths),
      kinetic_(&kinetic),
      has_chains_(params.thermostat.kind == ThermostatKind::nose_hoover &&
                  (params.traits().has_half_kicks || params.thermostat.acts_in_drift)) {
  if (params.thermostat.kind == ThermostatKind::nose_hoover) {
    links_ = has_chains_ ? std::max(1, params.thermostat.chain_length) : 1;
  }
  first_entry_ = domain.ledger.reserve(baths.count() * stride());
  state_ = domain.device().allocate<double>(static_cast<std::size_t>(baths.count()) * stride());
  factors_ = domain.device().upload(std::vector<VelocityFactors>(tag_group_mask + 1, {1, 1, 1, 0}));
  domain.registry.keep(state_);
  if (!params.free_energy || params.free_energy->temperatures.empty()) return;
  temperatures_ = domain.device().upload(params.free_energy->temperatures);
  next_lambda_state_ = domain.registry.state(lambda_state_name, 1, ModuleState::Owner::simulation);
  domain.registry.keep(baths.baths);
}

void Thermostat::write(const CouplingState& coupling) const {
  const auto or_zero = [](const std::vector<double>& values, int index) {
    return index < std::ssize(values) ? values[index] : 0.0;
  };
  const int stored_links = std::max(1, params_->thermostat.chain_length);
  std::vector<double> state(state_.size());
  for (int group = 0; group < baths_->count(); ++group) {
    const int first = group * stride();
    state[first + thermostat_energy] = or_zero(coupling.thermostat_integral, group);
    for (int link = 0; link < links_; ++link) {
      const int stored = group * stored_links + link;
      state[first + thermostat_chain + link] = or_zero(coupling.nose_hoover_xi, stored);
      state[first + thermostat_chain + links_ + link] = or_zero(coupling.nose_hoover_velocity, stored);
    }
  }
  domain_->device().write(state_, state);
}

void Thermostat::read(CouplingState& coupling) const {
  const std::vector<double> state = domain_->device().read(state_);
  const int stored_links = links_ > 0 ? std::max(1, params_->thermostat.chain_length) : 0;
  for (int group = 0; group < baths_->count(); ++group) {
    const int first = group * stride();
    coupling.thermostat_integral.push_back(state[first + thermostat_energy]);
    for (int link = 0; link < stored_links; ++link) {
      coupling.nose_hoover_xi.push_back(link < links_ ? state[first + thermostat_chain + link] : 0);
      coupling.nose_hoover_velocity.push_back(link < links_ ? state[first + thermostat_chain + links_ + link] : 0);
    }
  }
}

Kernel& Thermostat::kernel(const char* name) const {
  const ThermostatKind kind = params_->thermostat.kind;
  KernelOptions options;
  options.set("OPT_V_RESCALE", kind == ThermostatKind::v_rescale)
      .set("OPT_NOSE_HOOVER", kind == ThermostatKind::nose_hoover && !has_chains_)
      .set("OPT_CHAINS", has_chains_)
      .set("OPT_IN_DRIFT", params_->thermostat.acts_in_drift)
      .set("OPT_STOCHASTIC", params_->traits().is_stochastic);
  Device& device = domain_->device();
  return device.kernel({.file = "dynamics/coupling/thermostat.kernel",
                        .name = name,
                        .options = options,
                        .group_size = device.properties().group_size(64)});
}

void Thermostat::couple(Plan& plan, int offset) const {
  plan.launch_items(kernel("couple_temperature"), baths_->count(), reads(baths_->baths), reads(baths_->points),
                    baths_->count(), links_, coupling_clock(*params_, params_->thermostat.interval),
                    reads(domain_->controls), offset, writes(state_), reads(kinetic_->rows()),
                    reads(kinetic_->chunks().first_chunks), writes(factors_));
}

void Thermostat::temper(Plan& plan, bool scales) const {
  plan.launch_items(kernel("temper"), baths_->count(), writes(baths_->baths), baths_->count(), links_,
                    reads(next_lambda_state_), reads(temperatures_), static_cast<int>(scales), writes(state_),
                    writes(factors_));
}

void Thermostat::scale_velocities(Plan& plan, int offset, const Buffer<int>& tags) const {
  plan.launch_items(kernel("scale_velocities"), std::max(domain_->owned_count(), kinetic_->chunks().count()),
                    domain_->owned_count(), reads(tags), reads(factors_), writes(domain_->velocities),
                    reads(kinetic_->chunks().chunks), kinetic_->chunks().count(), reads(domain_->controls), offset,
                    writes(kinetic_->rows()), reads(domain_->slot_of_place),
                    writes(used_if(params_->thermostat.acts_in_drift, domain_->positions)));
}

void Thermostat::record(Plan& plan, Step step, bool has_acted) const {
  if (params_->thermostat.kind == ThermostatKind::none) return;
  plan.launch_items(kernel("record_thermostat"), baths_->count(), reads(baths_->baths), reads(baths_->points),
                    baths_->count(), links_, coupling_clock(*params_, params_->thermostat.interval),
                    reads(domain_->controls), step.offset, writes(state_), static_cast<int>(has_acted),
                    adds_to(domain_->ledger.common_sums()), first_entry_);
}

double Thermostat::energy(Record record) const {
  double total = 0;
  for (int group = 0; group < baths_->count(); ++group) {
    total += record[first_entry_ + group * stride() + thermostat_energy];
  }
  return total;
}

void Thermostat::observe(Record record, const std::vector<std::string>& group_names,
                         std::vector<Observable>& observables) const {
  if (params_->thermostat.kind == ThermostatKind::none) return;
  for (int group = 0; group < baths_->count(); ++group) {
    const Record variables = record.subspan(first_entry_ + group * stride());
    if (links_ == 0) observables.push_back({"Lamb-" + group_names[group], "", variables[thermostat_scale]});
    for (int link = 0; link < links_; ++link) {
      const std::string name = has_chains_ ? text("Xi-{}-{}", link, group_names[group]) : "Xi-" + group_names[group];
      observables.push_back({name, "1/ps", variables[thermostat_chain + link]});
      observables.push_back({"v" + name, "1/ps", variables[thermostat_chain + links_ + link]});
    }
  }
}

}  // namespace octomd
