#include "dynamics/pressure.h"

#include <string>
#include <utility>

#include "base/units.h"
#include "dynamics/coupling/barostat.h"

namespace octomd {

Matrix3 pressure_tensor(const Matrix3& kinetic, const Matrix3& virial, const Box& box, const RunParams& params) {
  Matrix3 pressure{};
  if (params.periodic_z || params.walls.count == 2) {
    for (int row = 0; row < 3; ++row) pressure[row] = (kinetic[row] - virial[row]) * (2 * units::bar / volume(box));
  }
  return pressure;
}

void observe_tensors(const Matrix3& virial, const Matrix3& pressure, const Box& box,
                     std::vector<Observable>& observables) {
  const auto add = [&](const std::string& prefix, const char* unit, const Matrix3& tensor) {
    for (int k = 0; k < 9; ++k)
      observables.push_back({prefix + "XYZ"[k / 3] + "XYZ"[k % 3], unit, tensor[k / 3][k % 3]});
  };
  add("Vir-", "kJ/mol", virial);
  add("Pres-", "bar", pressure);
  observables.push_back({"#Surf*SurfTen", "bar nm", (pressure[2].z - (pressure[0].x + pressure[1].y) / 2) * box[2].z});
}

void observe_lower_triangle(const std::string& prefix, const char* unit, const Matrix3& tensor, bool with_shear,
                            std::vector<Observable>& observables) {
  for (const auto& [row, column] : {std::pair{0, 0}, {1, 1}, {2, 2}, {1, 0}, {2, 0}, {2, 1}}) {
    if (with_shear || row == column)
      observables.push_back({prefix + "XYZ"[row] + "XYZ"[column], unit, tensor[row][column]});
  }
}

void observe_box_size(const Box& box, double mass, const RunParams& params, std::vector<Observable>& observables) {
  if (has_shear(params.barostat.compressibility) || (params.deformation && has_shear(params.deformation->rates))) {
    observe_lower_triangle("Box-", "nm", box, true, observables);
  } else {
    observables.insert(observables.end(),
                       {{"Box-X", "nm", box[0].x}, {"Box-Y", "nm", box[1].y}, {"Box-Z", "nm", box[2].z}});
  }
  observables.push_back({"Volume", "nm^3", volume(box)});
  observables.push_back({"Density", "kg/m^3", mass / volume(box) * units::kg_per_m3});
}

}  // namespace octomd
