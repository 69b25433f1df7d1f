#include "dynamics/flow.h"

#include <cmath>
#include <numbers>

#include "base/units.h"

namespace octomd {
namespace {

LowerTriangle lower_triangle_of(const Matrix3& m) {
  const Vec3f a = narrow(m[0]), b = narrow(m[1]), c = narrow(m[2]);
  return {a.x, b.x, b.y, c.x, c.y, c.z};
}

}  // namespace

Flow::Flow(Domain& domain, const RunParams& params, Buffer<int> tags)
    : domain_(&domain),
      params_(&params),
      chunks_(domain, Groups(), {true}),
      first_entry_(domain.ledger.reserve(2)),
      tags_(std::move(tags)),
      rows_(domain.device().allocate<double>(static_cast<std::size_t>(chunks_.count()) * flow_sums)),
      thermal_(domain.device().allocate<Float4>(domain.owned_count())) {
  if (params.deformation) rates_ = lower_triangle_of(params.deformation->rates);
}

Kernel& Flow::kernel(const char* name) const {
  Device& device = domain_->device();
  return device.kernel({.file = "dynamics/flow.kernel",
                        .name = name,
                        .options = KernelOptions().set("OPT_DEFORMS", params_->deformation.has_value()),
                        .group_size = device.properties().group_size(128)});
}

void Flow::measure(Plan& plan) const {
  const Domain& domain = *domain_;
  plan.launch(kernel("measure_flow"), chunks_.count(), reads(chunks_.chunks), reads(chunks_.atoms),
              reads(domain.slot_of_place), reads(domain.positions), reads(domain.box), rates_, reads(domain.velocities),
              writes(rows_));
  domain_->peers.sum(plan, rows_);
}

const Buffer<Float4>& Flow::thermal_velocities(Plan& plan) const {
  const Domain& domain = *domain_;
  measure(plan);
  plan.launch_items(kernel("subtract_flow"), domain.owned_count(), domain.owned_count(), reads(domain.slot_of_place),
                    reads(domain.positions), reads(domain.box), rates_, reads(rows_), chunks_.count(),
                    reads(domain.velocities), writes(thermal_));
  return thermal_;
}

void Flow::drive(Plan& plan, bool is_coupled, const Buffer<VelocityFactors>& factors) const {
  const Domain& domain = *domain_;
  if (is_coupled) measure(plan);
  if (!is_coupled && params_->deformation) return;
  plan.launch_items(kernel("drive_flow"), domain.owned_count(), domain.owned_count(), reads(domain.slot_of_place),
                    reads(domain.positions), reads(domain.box), rates_, reads(rows_), is_coupled ? chunks_.count() : 0,
                    reads(tags_), reads(factors), static_cast<float>(params_->cosine_acceleration * params_->time_step),
                    writes(domain.velocities));
}

void Flow::add_stream(Plan& plan, float sign) const {
  const Domain& domain = *domain_;
  if (!params_->deformation) return;
  plan.launch_items(kernel("add_stream"), domain.owned_count(), domain.owned_count(), reads(domain.slot_of_place),
                    reads(domain.positions), reads(domain.box), rates_, sign, writes(domain.velocities));
}

void Flow::follow_images(const State& state) const {
  if (!params_->deformation) return;
  const std::vector<Vec3f> positions = domain_->read_positions();
  std::vector<Vec3f> velocities = domain_->read_velocities();
  const std::vector<Vec3f> given = domain_->ownership.by_place(state.positions);
  for (std::size_t place = 0; place < positions.size(); ++place) {
    Vec3 moved = widen(positions[place]) - widen(given[place]);
    for (int axis = 2; axis >= 0; --axis) {
      const double images = std::rint(moved[axis] / state.box[axis][axis]);
      moved -= state.box[axis] * images;
      velocities[place] += narrow(params_->deformation->rates[axis] * images);
    }
  }
  domain_->set_owned_velocities(velocities);
}

void Flow::deform_box(Plan& plan, Step step) const {
  if (!params_->deformation) return;
  plan.launch(kernel("deform_box"), 1, lower_triangle_of(params_->deformation->first_box), rates_,
              reads(domain_->controls), step.offset + 1 - params_->first_step, writes(domain_->box));
}

void Flow::record(Plan& plan) const {
  if (params_->deformation) return;
  plan.launch(kernel("record_flow"), 1, reads(rows_), chunks_.count(), adds_to(domain_->ledger.common_sums()),
              first_entry_);
}

void Flow::observe(Record record, const Box& box, std::vector<Observable>& observables) const {
  if (params_->deformation) return;
  const double amplitude = record[first_entry_], density = record[first_entry_ + 1] / volume(box) * units::kg_per_m3;
  const double wave_number = 2 * std::numbers::pi / box[2].z;
  constexpr double ps_per_nm2 = 1e6;  // In s/m^2.
  observables.push_back({"2CosZ*Vel-X", "nm/ps", amplitude});
  observables.push_back(
      {"1/Viscosity", "m s/kg",
       amplitude * wave_number * wave_number * ps_per_nm2 / (params_->cosine_acceleration * density)});
}

}  // namespace octomd
