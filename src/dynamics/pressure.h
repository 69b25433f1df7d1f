#pragma once

#include <string>
#include <vector>

#include "base/box.h"
#include "model/frame.h"
#include "model/run_params.h"

namespace octomd {

/// In bar. It is zero for a system that is open on one side, and so has no volume.
Matrix3 pressure_tensor(const Matrix3& kinetic, const Matrix3& virial, const Box& box, const RunParams& params);

/// Appends the elements of both tensors, and the surface tension.
void observe_tensors(const Matrix3& virial, const Matrix3& pressure, const Box& box,
                     std::vector<Observable>& observables);

/// Appends the diagonal, and with shear the elements below it.
void observe_lower_triangle(const std::string& prefix, const char* unit, const Matrix3& tensor, bool with_shear,
                            std::vector<Observable>& observables);

/// Appends the elements of the box that the barostat changes, the volume and the density.
void observe_box_size(const Box& box, double mass, const RunParams& params, std::vector<Observable>& observables);

}  // namespace octomd
