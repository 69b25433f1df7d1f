#pragma once

// Lengths are in nm, times in ps, masses in u, charges in e and energies in kJ/mol. Values are CODATA 2018.
namespace octomd::units {

inline constexpr double boltzmann = 0.00831446261815324;  ///< kJ/mol/K
inline constexpr double coulomb = 138.93545764438198;     ///< 1/(4 pi eps0), kJ/mol nm/e^2
inline constexpr double bar = 16.605390671738468;         ///< bar per kJ/mol/nm^3
inline constexpr double kg_per_m3 = 1.66053906660;        ///< kg/m^3 per u/nm^3
inline constexpr double volt_per_nm = 96.48533212331;     ///< kJ/mol/nm/e per V/nm

}  // namespace octomd::units
