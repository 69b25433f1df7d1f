#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace octomd {

enum class LambdaKind : std::uint8_t { general, mass, coulomb, lj, bonded, restraint, temperature };
inline constexpr int lambda_kind_count = 7;

struct SoftCore {
  enum class Function : std::uint8_t { beutler, gapsys };
  Function function = Function::beutler;
  double alpha = 0;
  int power = 1;
  double sigma = 0.3;
  bool coulomb = false;  ///< `sc-coul`
  double gapsys_lj_scale = 0.85, gapsys_coulomb_scale = 0.3, gapsys_sigma = 0.3;
};

struct FreeEnergyParams {
  enum class PrintedEnergy : std::uint8_t { none, total, potential };
  int initial_state = -1;      ///< `init-lambda-state`; negative if initial_lambda is given.
  double initial_lambda = -1;  ///< `init-lambda`; negative if initial_state is given.
  double lambda_per_step = 0;  ///< `delta-lambda`
  /// For each LambdaKind, its value in each state.
  std::array<std::vector<double>, lambda_kind_count> lambdas;
  std::array<bool, lambda_kind_count> separate_derivative{};
  int neighbours = 1;                ///< `calc-lambda-neighbors`; -1 means all states.
  bool moves = false;                ///< A module moves the run between the states, which are then all neighbours.
  bool prints_state = false;         ///< In a column of dhdl.xvg.
  std::vector<double> temperatures;  ///< Of each state, with `simulated-tempering`.
  SoftCore soft_core;
  int output_interval = 0;  ///< `nstdhdl`
  bool separate_file = true, print_derivatives = true;
  PrintedEnergy printed_energy = PrintedEnergy::none;
  int histogram_size = 0;
  double histogram_spacing = 0.1;
};

}  // namespace octomd
