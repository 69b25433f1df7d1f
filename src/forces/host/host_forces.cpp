#include "forces/host/host_forces.h"

#include <algorithm>
#include <iterator>

namespace octomd {
namespace {

std::size_t most_atoms_of(const std::vector<HostForce*>& forces) {
  std::size_t count = 0;
  for (const HostForce* force : forces) count += force->is_on_device() ? 0 : force->most_atoms();
  return count;
}

std::size_t query_bytes(std::size_t atoms) { return sizeof(HostQuery) + atoms * sizeof(Vec3f); }

}  // namespace

class HostForces::Term final : public ForceTerm {
 public:
  explicit Term(HostForces& host) : host_(&host) {}

  void add_first_tasks(Plan& plan, Step step) const override {
    if (!host_->needs_potential_) host_->add_query(plan, step);
  }
  void add_tasks(Plan& plan, Step step, const Buffer<Float4>& forces) const override {
    if (!host_->needs_potential_) host_->add_answer(plan, step, forces);
  }
  void add_later_tasks(Plan& plan, Step step, const Buffer<Float4>& forces) const override {
    if (!host_->needs_potential_) return;
    host_->add_query(plan, step);
    host_->add_answer(plan, step, forces);
  }
  void start(const State& state) override { host_->restart_at(state.step); }

 private:
  HostForces* host_;
};

std::unique_ptr<ForceTerm> HostForces::make_term() { return std::make_unique<Term>(*this); }

HostForces::HostForces(Domain& domain, std::vector<HostForce*> forces)
    : domain_(&domain),
      forces_(std::move(forces)),
      energy_entry_(domain.peers.any(std::ranges::any_of(forces_, &HostForce::has_energy))
                        ? domain.registry.energy("External")
                        : -1),
      needs_potential_(domain.peers.any(std::ranges::any_of(forces_, &HostForce::needs_potential))),
      most_atoms_(most_atoms_of(forces_)),
      atoms_(domain.device(), 1 + most_atoms_),
      query_(domain.device(), query_bytes(most_atoms_)),
      pushes_(domain.device(), 1 + most_atoms_),
      sums_(domain.device(), host_sum_count) {
  if (needs_potential_) {
    domain.registry.every({.interval = 1, .needs_energies = true});
    domain.registry.needs_whole_ledger();
  }
  // A force may ask for other atoms at each step.
  for (AtomId atom = 0; !forces_.empty() && atom < domain.atom_count(); ++atom) domain.need(atom);
  for (HostForce* force : forces_) {
    if (force->is_on_device()) exchanges_.emplace_back(domain, force->atoms_at(0));
  }
}

template <typename... Args>
void HostForces::launch(Plan& plan, const char* name, const Args&... arguments) const {
  Device& device = domain_->device();
  const int size = device.properties().group_size(256);
  const int groups = std::min(static_cast<int>(most_atoms_ / 256) + 1, device.properties().compute_units);
  plan.launch(device.kernel({.file = "forces/host/host_forces.kernel", .name = name, .group_size = size}), groups,
              arguments...);
}

// The copy of the step before is over, since the host has waited for this step's query.
template <typename T>
void HostForces::send(std::span<const T> values, Channel<T>& channel) const {
  std::ranges::copy(values, channel.host->template as<T>());
  domain_->device().queue_write(*channel.host, *channel.buffer.memory(), values.size_bytes());
}

void HostForces::add_query(Plan& plan, Step step) {
  launch(plan, "gather_for_host", reads(atoms_.buffer), reads(domain_->positions), reads(domain_->slot_of_atom),
         reads(domain_->box), reads(domain_->status), reads(domain_->controls), step.offset, writes(query_.buffer));
  if (needs_potential_) {
    const Buffer<int> entries = domain_->device().upload(domain_->ledger.potential_entries());
    launch(plan, "sum_potential", reads(domain_->ledger.sums()), reads(entries), static_cast<int>(entries.size()),
           writes(query_.buffer));
  }
  for (const DeviceExchange& exchange : exchanges_) exchange.add_gathering(plan);
  plan.call_host([this] {
    domain_->device().queue_read(*query_.buffer.memory(), *query_.host, query_bytes(all_atoms_.front()));
    arrival_ = domain_->device().mark();
  });
}

void HostForces::add_answer(Plan& plan, Step step, const Buffer<Float4>& forces) {
  plan.call_host([this, step] {
    const Answer& given = answer();
    send<HostPush>(given.pushes, pushes_);
    if (step.virial) send<double>(given.sums, sums_);
    for (std::size_t k = 0; k < given.on_device.size(); ++k) exchanges_[k].load(*given.on_device[k]);
  });
  if (needs_potential_) {
    domain_->peers.broadcast(plan, sums_.buffer);
    launch(plan, "amplify_forces", reads(sums_.buffer), domain_->slot_count(), writes(forces),
           writes(domain_->ledger.sums()));
  }
  for (const DeviceExchange& exchange : exchanges_) exchange.add_forces(plan, forces);
  const int sum_count = energy_entry_ >= 0 ? host_slope_sum : host_energy_sum;
  launch(plan, "add_host_forces", reads(pushes_.buffer), reads(domain_->slot_of_atom), adds_to(forces),
         reads(sums_.buffer), step.virial ? sum_count : 0, energy_entry_, adds_to(domain_->ledger.common_sums()));
}

void HostForces::restart_at(std::int64_t step) {
  domain_->device().finish();
  answers_.clear();
  first_answered_ = step;
  halt_.reset();
  ask_for_atoms(step);
}

void HostForces::forget_before(std::int64_t step) {
  for (; first_answered_ < step; ++first_answered_) answers_.pop_front();
}

void HostForces::rethrow_failure() {
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void HostForces::ask_for_atoms(std::int64_t step) {
  atoms_of_force_.clear();
  std::vector<int> all{0};
  for (HostForce* force : forces_) {
    atoms_of_force_.push_back(force->is_on_device() ? std::span<const AtomId>() : force->atoms_at(step));
    std::ranges::copy(atoms_of_force_.back(), std::back_inserter(all));
  }
  all.front() = static_cast<int>(all.size()) - 1;
  if (all == all_atoms_) return;
  all_atoms_ = std::move(all);
  send<int>(all_atoms_, atoms_);
}

HostForces::Answer HostForces::compute(std::int64_t step, const Box& box) {
  Answer result;
  const auto* positions = reinterpret_cast<const Vec3f*>(query_.host->data() + sizeof(HostQuery));
  for (std::size_t index = 0; index < forces_.size(); ++index) {
    const std::span<const AtomId> atoms = atoms_of_force_[index];
    std::vector<Vec3f> forces(atoms.size());
    DeviceExchange* exchange = forces_[index]->is_on_device() ? &exchanges_[result.on_device.size()] : nullptr;
    if (needs_potential_) forces_[index]->note_potential(query_.host->as<HostQuery>()->potential);
    const HostForce::Result own = forces_[index]->compute(
        step, box, exchange != nullptr ? exchange->positions() : std::span(positions, atoms.size()), forces);
    if (exchange != nullptr) result.on_device.push_back(exchange->keep(own.device_forces));
    positions += atoms.size();
    for (std::size_t k = 0; k < atoms.size(); ++k) {
      if (forces[k] != Vec3f{}) result.pushes.push_back({forces[k].x, forces[k].y, forces[k].z, atoms[k]});
    }
    for (int k = 0; k < host_energy_sum; ++k) result.sums[k] += own.virial[k / 3][k % 3];
    result.sums[host_energy_sum] += own.energy;
    result.sums[host_slope_sum] += own.by_potential;
    if (own.ends_run) halt_ = step;
  }
  result.pushes.front().atom = static_cast<int>(result.pushes.size()) - 1;
  return result;
}

const HostForces::Answer& HostForces::answer() {
  static const Answer none;
  arrival_->wait();
  const HostQuery& query = *query_.host->as<HostQuery>();
  if (query.trouble != trouble_none || halt_) return none;

  const auto step = static_cast<std::int64_t>(query.step);
  if (step == first_answered_ + std::ssize(answers_)) {
    try {
      answers_.push_back(compute(step, to_box(query.box)));
      ask_for_atoms(step + 1);
    } catch (...) {
      failure_ = std::current_exception();
      halt_ = step;
      return none;
    }
  }
  return answers_.at(step - first_answered_);
}

}  // namespace octomd
