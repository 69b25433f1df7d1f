#include "engine/evaluator.h"

#include "base/error.h"
#include "engine/blow_up.h"
#include "engine/force_field.h"
#include "forces/host/host_forces.h"

namespace octomd {

Evaluator::Evaluator(Device& device, const System& system, const RunParams& params, const State& state,
                     std::optional<TileShape> tiles, const std::vector<HostForce*>& host_forces)
    : system_(&system),
      domain_(device, system, params),
      force_field_(std::make_unique<ForceField>(domain_, system, params, state, single_point_tuning(params, tiles),
                                                host_forces, false)),
      transfer_(domain_, [](Plan& /*plan*/) {}),
      clean_status_(device.allocate_pinned(sizeof(Status))),
      found_status_(device.allocate_pinned(sizeof(Status))) {
  *clean_status_->as<Status>() = {};
}

Evaluator::~Evaluator() = default;

void Evaluator::load(const State& state, std::int64_t step) {
  domain_.set_box(state.box);
  domain_.set_step(step);
  transfer_.write(state);
  if (!state.modules.empty()) force_field_->start(state);
}

std::vector<double> Evaluator::evaluate() {
  Device& device = domain_.device();
  device.queue_write(*clean_status_, *domain_.status.memory(), sizeof(Status));
  HostForces* host = force_field_->host_forces();
  if (host != nullptr) host->restart_at(device.read(domain_.controls)[0].step);
  while (true) {
    if (!executable_) {
      record_ = device.allocate<double>(domain_.ledger.size());
      found_record_ = device.allocate_pinned(record_.memory()->bytes());
      Plan plan;
      domain_.clear_forces(plan);
      const Step step{{.search = true, .energy = true, .virial = true}};
      force_field_->add_tasks(plan, step);
      force_field_->add_last_tasks(plan, step);
      domain_.close_ledger(plan, record_, 0);
      executable_ = device.prepare(std::move(plan));
    }
    executable_->run();
    device.queue_read(*domain_.status.memory(), *found_status_, sizeof(Status));
    device.queue_read(*record_.memory(), *found_record_, record_.memory()->bytes());
    device.finish();
    const Status status = *found_status_->as<Status>();
    if (host != nullptr) host->rethrow_failure();
    const int trouble = status.trouble;
    if (trouble == trouble_box_too_small) throw Error(ErrorKind::input, "the box is shorter than twice the cut-off");
    if (trouble == trouble_none || trouble == trouble_not_finite) {
      const double* sums = found_record_->as<double>();
      return {sums, sums + record_.size()};
    }
    if (trouble != trouble_list_full && trouble != trouble_exclusion_stretched)
      throw describe_trouble(*system_, domain_.registry, status);
    executable_.reset();
    if (trouble == trouble_exclusion_stretched)
      force_field_->widen(force_field_->long_molecules().type_of(status.atom));
    force_field_->pair_list().grow();
  }
}

std::vector<Observable> Evaluator::potential_energies(Record record) const {
  return force_field_->potential_energies(record);
}

std::vector<Observable> Evaluator::extra_energies(Record record) const { return force_field_->extra_energies(record); }

void Evaluator::sample(Record record, Frame& frame) const { domain_.registry.sample(record, frame); }

}  // namespace octomd
