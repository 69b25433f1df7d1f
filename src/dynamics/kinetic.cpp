#include "dynamics/kinetic.h"

#include <array>

namespace octomd {
namespace {

constexpr std::array<std::pair<int, int>, kinetic_elements> stored_elements{
    {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}}};

std::size_t row_start(int chunk, std::int64_t step) {
  return (2 * static_cast<std::size_t>(chunk) + (step & 1)) * kinetic_sums;
}

void add_stored(Matrix3& tensor, std::span<const double> stored) {
  for (int k = 0; k < kinetic_elements; ++k) {
    const auto [row, column] = stored_elements[k];
    tensor[column][row] = tensor[row][column] += stored[k];
  }
}

// A group without degrees of freedom has no temperature, and counts for nothing.
std::vector<bool> groups_with_freedom(const RunParams& params) {
  std::vector<bool> wanted;
  wanted.reserve(params.thermostat.groups.size());
  for (const TemperatureGroup& group : params.thermostat.groups) wanted.push_back(group.degrees_of_freedom > 0);
  return wanted;
}

}  // namespace

Kinetic::Kinetic(Domain& domain, const System& system, const RunParams& params)
    : domain_(&domain),
      group_count_(static_cast<int>(params.thermostat.groups.size())),
      is_leap_frog_(params.traits().has_half_kicks ? 0 : 1),
      box_entry_(domain.ledger.reserve(7)),
      tensor_entry_(domain.ledger.reserve(group_count_ * kinetic_elements)),
      chunks_(domain, system.groups(GroupKind::temperature), groups_with_freedom(params)),
      rows_(domain.device().allocate<double>(row_start(chunks_.count(), 0))) {
  domain.registry.keep(rows_);
  if (!params.free_energy) return;
  std::vector<float> changes;
  system.for_each_atom(
      [&](const Atom& atom, AtomId) { changes.push_back(static_cast<float>(atom.b.mass - atom.a.mass)); });
  mass_changes_ = domain.device().upload(domain.ownership.by_place(changes));
  slope_entry_ = domain.ledger.lambda_slope(LambdaKind::mass);
}

Kernel& Kinetic::kernel(const char* name) const {
  Device& device = domain_->device();
  return device.kernel(
      {.file = "dynamics/kinetic.kernel", .name = name, .group_size = device.properties().group_size(512)});
}

void Kinetic::measure(Plan& plan, int offset, const Buffer<Float4>& velocities) const {
  plan.launch(kernel("measure_kinetic"), chunks_.count(), reads(chunks_.chunks), reads(chunks_.atoms),
              reads(velocities), reads(mass_changes_), static_cast<int>(mass_changes_.size() > 0),
              reads(domain_->controls), offset, static_cast<int>(domain_->peers.is_first()), writes(rows_));
  domain_->peers.sum(plan, rows_);
}

void Kinetic::record_box(Plan& plan, Step step) const {
  plan.launch(kernel("record_box"), 1, reads(domain_->box), reads(domain_->controls), step.offset,
              adds_to(domain_->ledger.common_sums()), box_entry_);
}

void Kinetic::record_tensors(Plan& plan, Step step) const {
  plan.launch_items(kernel("record_kinetic"), std::int64_t{group_count_} * kinetic_sums, reads(rows_),
                    reads(chunks_.first_chunks), group_count_, is_leap_frog_, reads(domain_->controls), step.offset,
                    adds_to(domain_->ledger.common_sums()), tensor_entry_, slope_entry_);
}

Box Kinetic::box(Record record) const {
  const Record box = record.subspan(box_entry_);
  return {{{box[0], 0, 0}, {box[1], box[2], 0}, {box[3], box[4], box[5]}}};
}

Matrix3 Kinetic::tensor(Record record, int group) const {
  Matrix3 tensor{};
  add_stored(tensor, record.subspan(tensor_entry_ + group * kinetic_elements));
  return tensor;
}

void Kinetic::read(std::int64_t step, CouplingState& coupling) const {
  const std::vector<double> rows = domain_->device().read(rows_);
  coupling.half_step_kinetic.resize(group_count_);
  for (int group = 0; group < group_count_; ++group) {
    for (int chunk = chunks_.starts[group]; chunk < chunks_.starts[group + 1]; ++chunk) {
      add_stored(coupling.half_step_kinetic[group], std::span(rows).subspan(row_start(chunk, step)));
      coupling.half_step_kinetic_slope += rows[row_start(chunk, step) + kinetic_slope];
    }
  }
}

void Kinetic::write(std::int64_t step, const CouplingState& coupling) const {
  std::vector<double> rows(rows_.size());
  for (int group = 0; group < group_count_; ++group) {
    if (chunks_.starts[group] == chunks_.starts[group + 1]) continue;
    for (int k = 0; k < kinetic_elements; ++k) {
      const auto [row, column] = stored_elements[k];
      rows[row_start(chunks_.starts[group], step) + k] = coupling.half_step_kinetic[group][row][column];
    }
  }
  if (!rows.empty()) rows[row_start(0, step) + kinetic_slope] = coupling.half_step_kinetic_slope;
  domain_->device().write(rows_, rows);
}

}  // namespace octomd
