// The PairPotential that set_potential_options describes. Its fields are literals, so unused branches vanish.
#pragma once

#include "physics/pair_potential.inc"

FLOAT_OPTIONS(OPT_POLYNOMIAL_0, OPT_POLYNOMIAL_1, OPT_POLYNOMIAL_2, OPT_POLYNOMIAL_3, OPT_POLYNOMIAL_4,
              OPT_POLYNOMIAL_5, OPT_POLYNOMIAL_6, OPT_POLYNOMIAL_7, OPT_POLYNOMIAL_8, OPT_DENOMINATOR_0,
              OPT_DENOMINATOR_1, OPT_DENOMINATOR_2, OPT_DENOMINATOR_3, OPT_DENOMINATOR_4, OPT_DENOMINATOR_5,
              OPT_DENOMINATOR_6, OPT_DENOMINATOR_7, OPT_DENOMINATOR_8, OPT_BETA, OPT_COULOMB_SHIFT, OPT_SWITCH_RADIUS,
              OPT_INVERSE_SWITCH_WIDTH, OPT_DISPERSION_A, OPT_DISPERSION_B, OPT_REPULSION_A, OPT_REPULSION_B,
              OPT_DISPERSION_SHIFT, OPT_REPULSION_SHIFT, OPT_LJ_BETA2, OPT_LJ_MESH_SHIFT)

#define POTENTIAL_FROM_OPTIONS                                                                          \
  {                                                                                                     \
    OPT_GAUSSIAN, OPT_TERMS,                                                                            \
        {OPT_POLYNOMIAL_0, OPT_POLYNOMIAL_1, OPT_POLYNOMIAL_2, OPT_POLYNOMIAL_3, OPT_POLYNOMIAL_4,      \
         OPT_POLYNOMIAL_5, OPT_POLYNOMIAL_6, OPT_POLYNOMIAL_7, OPT_POLYNOMIAL_8},                       \
        {OPT_DENOMINATOR_0, OPT_DENOMINATOR_1, OPT_DENOMINATOR_2, OPT_DENOMINATOR_3, OPT_DENOMINATOR_4, \
         OPT_DENOMINATOR_5, OPT_DENOMINATOR_6, OPT_DENOMINATOR_7, OPT_DENOMINATOR_8},                   \
        OPT_BETA, OPT_COULOMB_SHIFT, OPT_LJ_SWITCH, OPT_SWITCH_RADIUS, OPT_INVERSE_SWITCH_WIDTH,        \
        {OPT_DISPERSION_A, OPT_DISPERSION_B}, {OPT_REPULSION_A, OPT_REPULSION_B}, OPT_DISPERSION_SHIFT, \
        OPT_REPULSION_SHIFT, OPT_LJ_BETA2, OPT_LJ_MESH_SHIFT                                            \
  }
