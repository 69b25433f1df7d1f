// The steps of a formula, shared by the host and the kernels.
#pragma once

enum {
  // These take no operands. The last three take their index from the node's value.
  formula_constant,
  formula_input,
  formula_parameter,
  formula_global,
  // One operand.
  formula_lookup,
  formula_sqrt,
  formula_exp,
  formula_log,
  formula_sin,
  formula_cos,
  formula_asin,
  formula_acos,
  formula_tanh,
  formula_erf,
  formula_erfc,
  formula_step,
  formula_floor,
  // Two.
  formula_add,
  formula_subtract,
  formula_multiply,
  formula_divide,
  formula_power,
  formula_atan2,
  // Three.
  formula_select,
  formula_image_x,
  formula_image_y,
  formula_image_z,
  formula_operation_count,
  formula_most_nodes = 512,
  formula_most_atoms = 8,
};

// The operands are earlier nodes. Those that the operation does not take are 0.
typedef struct {
  int operation, a, b, c;
  float value;
} FormulaNode;
