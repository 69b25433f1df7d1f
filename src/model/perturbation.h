#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/frame.h"
#include "model/run_params.h"
#include "model/state.h"
#include "model/system.h"
#include "physics/host_dialect.h"

// What a free-energy run changes between its states A and B, and how far along it is.
namespace octomd {

#include "physics/lambda_ramp.inc"

/// Zero throughout without free energy. `per_step` is zero unless the run is a slow growth.
LambdaRamp lambda_ramp(const RunParams& params, LambdaKind kind);

/// With FreeEnergyParams::moves, the one value under this name is the lambda state: in State::modules that of the next
/// step, and in Frame::samples that of the frame.
inline constexpr const char* lambda_state_name = "lambda-state";

/// The state in such a map, or else the input's.
int lambda_state(const RunParams& params, const std::map<std::string, ModuleState>& modules);
int lambda_state(const RunParams& params, const Frame& frame);

/// At a step, if the run is in that state.
double lambda_value(const RunParams& params, LambdaKind kind, double step, int state);

/// The value at the run's first step of something that goes from `a` to `b` with a kind of lambda.
double at_initial_lambda(const RunParams& params, LambdaKind kind, double a, double b);

/// The states to which energy differences are reported, as indices into FreeEnergyParams::lambdas.
std::vector<int> foreign_states(const FreeEnergyParams& params);

/// The non-bonded interactions of such an atom are all the free-energy term's.
inline bool is_perturbed(const Atom& atom) {
  return atom.a.mass != atom.b.mass || atom.a.charge != atom.b.charge || atom.a.lj_type != atom.b.lj_type;
}

bool has_perturbed_atoms(const System& system);

/// The names of the observables that dhdl.xvg is made from.
std::string derivative_name(LambdaKind kind);
std::string foreign_energy_name(int state);

}  // namespace octomd
