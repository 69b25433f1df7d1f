#include "dynamics/pressure.h"

#include <string>

#include "base/units.h"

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

}  // namespace octomd
