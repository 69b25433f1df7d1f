#include "dynamics/coupling/barostat.h"

#include <algorithm>

#include "base/units.h"

namespace octomd {
namespace {

Tensor to_tensor(const Matrix3& m) {
  return {{{m[0].x, m[0].y, m[0].z}, {m[1].x, m[1].y, m[1].z}, {m[2].x, m[2].y, m[2].z}}};
}

Matrix3 to_matrix(const Tensor& tensor) {
  Matrix3 matrix;
  for (int k = 0; k < 9; ++k) matrix[k / 3][k % 3] = tensor.at[k / 3][k % 3];
  return matrix;
}

// As GROMACS stores it: the elements that the geometry ties to the first one, relative to it.
Matrix3 shape_of(const Box& box, BarostatGeometry geometry) {
  if (geometry != BarostatGeometry::isotropic && geometry != BarostatGeometry::semi_isotropic) return {};
  Matrix3 shape{{{}, box[1] / box[0].x, box[2] / box[0].x}};
  if (geometry == BarostatGeometry::semi_isotropic) shape[2].z = 0;
  return shape;
}

std::vector<BarostatSettings> settings_of(const RunParams& params) {
  const BarostatParams& barostat = params.barostat;
  return {{to_tensor(barostat.pressure), to_tensor(barostat.compressibility), barostat.tau,
           barostat.ensemble_temperature.value_or(params.thermostat.groups.empty() ? 0 : -1), units::bar}};
}

}  // namespace

Barostat::Barostat(Domain& domain, const RunParams& params, const Baths& baths, const Kinetic& kinetic,
                   Buffer<int> tags)
    : domain_(&domain),
      params_(&params),
      baths_(&baths),
      kinetic_(&kinetic),
      settings_(domain.registry.parameters(params, settings_of)),
      first_entry_(domain.ledger.reserve(barostat_entries)),
      tags_(std::move(tags)),
      state_(domain.device().allocate<BarostatState>(1)),
      rescaling_(domain.device().allocate<Rescaling>(1)),
      box_friction_(domain.device().allocate<LowerTriangle>(1)) {
  domain.registry.keep(state_);
}

void Barostat::write(const State& state) const {
  const CouplingState& coupling = state.coupling;
  const bool has_shape = coupling.box_shape != Matrix3{} || params_->barostat.kind == BarostatKind::none;
  const Matrix3 shape = has_shape ? coupling.box_shape : shape_of(state.box, params_->barostat.geometry);
  domain_->device().write(state_, {BarostatState{to_tensor(coupling.box_velocity), to_tensor(shape),
                                                 to_tensor(coupling.previous_pressure), coupling.barostat_integral}});
}

void Barostat::read(CouplingState& coupling) const {
  const BarostatState state = domain_->device().read(state_)[0];
  coupling.box_velocity = to_matrix(state.box_velocity);
  coupling.box_shape = to_matrix(state.box_shape);
  coupling.previous_pressure = to_matrix(state.previous_pressure);
  coupling.barostat_integral = state.integral;
}

Kernel& Barostat::kernel(const char* name) const {
  const BarostatParams& params = params_->barostat;
  KernelOptions options;
  options.set("OPT_C_RESCALE", params.kind == BarostatKind::c_rescale)
      .set("OPT_PARRINELLO_RAHMAN", params.kind == BarostatKind::parrinello_rahman)
      .set("OPT_ISOTROPIC", params.geometry == BarostatGeometry::isotropic)
      .set("OPT_SEMI_ISOTROPIC", params.geometry == BarostatGeometry::semi_isotropic)
      .set("OPT_SURFACE_TENSION", params.geometry == BarostatGeometry::surface_tension)
      .set("OPT_SHEAR", has_shear(params.compressibility));
  Device& device = domain_->device();
  return device.kernel({.file = "dynamics/coupling/barostat.kernel",
                        .name = name,
                        .options = options,
                        .group_size = device.properties().group_size(128)});
}

void Barostat::respond(Plan& plan, Step step) const {
  const Domain& domain = *domain_;
  const Buffer<double> virial = domain.ledger.whole(plan, ledger_virial + 9);
  plan.launch(kernel("respond_to_pressure"), 1, reads(settings_), coupling_clock(*params_, params_->barostat.interval),
              writes(state_), reads(domain.box), static_cast<int>(domain.periodic_z()), step.offset, writes(rescaling_),
              adds_to(domain.status), reads(domain.controls), reads(virial), reads(kinetic_->rows()),
              kinetic_->chunks().count(), kinetic_->is_leap_frog(), reads(baths_->baths), reads(baths_->points));
}

void Barostat::accelerate(Plan& plan, Step step) const {
  const Domain& domain = *domain_;
  plan.launch(kernel("accelerate_box"), 1, reads(settings_), coupling_clock(*params_, params_->barostat.interval),
              writes(state_), reads(domain.box), static_cast<int>(domain.periodic_z()), step.offset, writes(rescaling_),
              adds_to(domain.status), writes(box_friction_));
}

void Barostat::rescale(Plan& plan) const {
  const Domain& domain = *domain_;
  plan.launch_items(kernel("rescale"), std::max(domain.owned_count(), 1), reads(rescaling_), domain.owned_count(),
                    reads(domain.slot_of_place), reads(tags_), writes(domain.positions),
                    writes(used_if(params_->barostat.kind == BarostatKind::c_rescale, domain.velocities)),
                    writes(domain.box));
}

void Barostat::straighten_box(Plan& plan) const {
  if (!params_->changes_box() || keeps_box_shape(params_->barostat)) return;
  plan.launch(kernel("straighten_box"), 1, writes(domain_->box));
}

void Barostat::record(Plan& plan) const {
  if (params_->barostat.kind == BarostatKind::none) return;
  plan.launch(kernel("record_barostat"), 1, reads(settings_), reads(state_), reads(domain_->box),
              adds_to(domain_->ledger.common_sums()), first_entry_);
}

Matrix3 Barostat::box_velocity(Record record) const {
  Matrix3 velocity;
  for (int k = 0; k < 9; ++k) velocity[k / 3][k % 3] = record[first_entry_ + barostat_box_velocity + k];
  return velocity;
}

}  // namespace octomd
