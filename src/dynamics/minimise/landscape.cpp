#include "dynamics/minimise/landscape.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "model/atom_labels.h"

namespace octomd {
namespace {

constexpr int survey_groups = 128;

}  // namespace

Landscape::Landscape(Domain& domain, const System& system, const RunParams& params, Evaluate evaluate)
    : domain_(&domain),
      device_(&domain.device()),
      system_(&system),
      constrain_start_(params.constraints.constrain_start),
      evaluate_(std::move(evaluate)),
      constraints_(domain, system, params),
      memory_(device_->allocate<float>(1)),
      scale_(device_->allocate<double>(1)),
      status_(device_->allocate<Status>(1)),
      survey_parts_(device_->allocate<Survey>(survey_groups)) {
  for (auto* vectors : {&base_positions_, &base_forces_, &probed_positions_, &probed_forces_, &heading_, &moves_}) {
    *vectors = device_->allocate<Float4>(domain.owned_count());
  }
}

Kernel& Landscape::kernel(const char* name) const {
  return device_->kernel({.file = "dynamics/minimise/landscape.kernel",
                          .name = name,
                          .group_size = device_->properties().group_size(128)});
}

void Landscape::add_gather(Plan& plan, const Buffer<Float4>& by_slot, const Buffer<Float4>& by_atom) const {
  const int count = domain_->owned_count();
  plan.launch_items(kernel("gather_by_atom"), count, reads(by_slot), reads(domain_->slot_of_place), count,
                    writes(by_atom));
}

void Landscape::add_survey(Plan& plan, const Buffer<Float4>& forces) const {
  plan.launch(kernel("survey_forces"), survey_groups, reads(forces), reads(base_forces_), reads(heading_),
              reads(constraints_.tags()), domain_->owned_count(), writes(survey_parts_));
}

void Landscape::prepare_plans() {
  const int count = domain_->owned_count();
  Plan turn;
  turn.launch_items(kernel("turn_heading"), count, reads(base_forces_), reads(constraints_.tags()), reads(memory_),
                    count, writes(heading_));
  add_survey(turn, base_forces_);
  turn_ = device_->prepare(std::move(turn));

  Plan move;
  move.launch_items(kernel("propose_moves"), count, reads(base_positions_), reads(heading_), reads(scale_),
                    reads(domain_->slot_of_place), count, writes(domain_->positions), writes(moves_));
  constraints_.constrain(move, moves_, status_, true);
  move.launch_items(kernel("make_moves"), count, reads(moves_), reads(constraints_.tags()),
                    reads(domain_->slot_of_place), count, writes(domain_->positions));
  constraint_record_ = device_->allocate<double>(std::size_t{2} * domain_->ledger.size());
  domain_->close_ledger(move, constraint_record_, 0);
  move_ = device_->prepare(std::move(move));

  Plan survey;
  add_gather(survey, domain_->positions, probed_positions_);
  add_gather(survey, domain_->forces, probed_forces_);
  constraints_.project(survey, probed_forces_, true);
  domain_->close_ledger(survey, constraint_record_, 1);
  add_survey(survey, probed_forces_);
  survey_ = device_->prepare(std::move(survey));
}

void Landscape::start() {
  if (!turn_) prepare_plans();
  const AtomLabels labels(*system_);
  if (constrain_start_ && !constraints_.empty()) {
    Plan plan;
    add_gather(plan, domain_->positions, base_positions_);
    device_->run(std::move(plan));
    if (const Status status = move(0); status.trouble != trouble_none) {
      throw Error(ErrorKind::unstable,
                  text("the starting structure cannot be constrained at {}", labels.describe(std::max(status.atom, 0))),
                  "minimise without constraints first: `constraints = none` and `define = -DFLEXIBLE`");
    }
  }
  evaluate();
  if (!std::isfinite(probed_.potential)) {
    throw Error(ErrorKind::unstable,
                text("the starting structure has no finite energy or force at {}",
                     labels.describe(probed_.survey.max_force_atom)),
                "that atom probably lies on another; move one of them");
  }
  advance();
}

double Landscape::turn(double memory) {
  device_->write(memory_, {static_cast<float>(memory)});
  turn_->run();
  const Survey survey = read_survey();
  heading_length_ = std::sqrt(survey.max_heading2);
  return -survey.along_heading / heading_length_;
}

const Evaluation& Landscape::probe(double distance) {
  probed_ = {};
  if (heading_length_ > 0 && move(distance / heading_length_).trouble == trouble_none) evaluate();
  return probed_;
}

void Landscape::advance() {
  base_ = probed_;
  const std::size_t bytes = base_positions_.size() * sizeof(Float4);
  device_->queue_copy(*probed_positions_.memory(), *base_positions_.memory(), bytes);
  device_->queue_copy(*probed_forces_.memory(), *base_forces_.memory(), bytes);
}

Status Landscape::move(double scale) {
  device_->write(scale_, {scale});
  move_->run();
  const Status status = constraints_.empty() ? Status{} : device_->read(status_)[0];
  if (status.trouble != trouble_none) device_->write(status_, {Status{}});
  return status;
}

void Landscape::evaluate() {
  probed_.record = evaluate_();
  survey_->run();
  probed_.survey = read_survey();
  if (!constraints_.empty()) {
    const std::vector<double> rows = device_->read(constraint_record_);
    for (std::size_t n = 0; n < rows.size(); ++n) probed_.record[n % probed_.record.size()] += rows[n];
  }
  const double potential = domain_->ledger.potential(probed_.record);
  if (std::isfinite(potential) && std::isfinite(probed_.survey.max_force2)) probed_.potential = potential;
}

Survey Landscape::read_survey() const {
  Survey total{};
  for (const Survey& part : device_->read(survey_parts_)) total = merge_surveys(total, part);
  return total;
}

std::vector<Vec3f> Landscape::read(const Buffer<Float4>& vectors) const {
  std::vector<Vec3f> values;
  values.reserve(vectors.size());
  for (const Float4& vector : device_->read(vectors)) values.push_back({vector.x, vector.y, vector.z});
  return values;
}

}  // namespace octomd
