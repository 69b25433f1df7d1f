// What each operation of a formula computes, and its derivatives.
#pragma once

#include "domain/domain.inc"
#include "model/formula.inc"

typedef struct {
  GLOBAL const FormulaNode* nodes;
  GLOBAL const float* table;
  GLOBAL const float* globals;
  GLOBAL const float* first_parameters;
  GLOBAL const float* second_parameters;
  int node_count, table_size, parameters_each;
  DeviceBox box;
} Program;

// A node's value, and its derivatives by its operands.
typedef struct {
  float value, by_a, by_b, by_c;
} Operated;

INLINE Operated operated(float value, float by_a, float by_b, float by_c) {
  const Operated result = {value, by_a, by_b, by_c};
  return result;
}

INLINE Operated unary(float value, float slope) { return operated(value, slope, 0.0f, 0.0f); }

// Where a length or an angle has a cusp, its slope counts as zero.
INLINE float over(float numerator, float denominator) { return denominator == 0.0f ? 0.0f : numerator / denominator; }

INLINE Operated operate(const Program* program, int operation, float a, float b, float c) {
  const float two_over_root_pi = 1.12837917f;
  // clang-format off
  switch (operation) {
    case formula_lookup:   return unary(program->table[(int)fmin(fmax(rint(a), 0.0f), (float)(program->table_size - 1))], 0.0f);
    case formula_sqrt:     return unary(sqrt(a), over(0.5f, sqrt(a)));
    case formula_exp:      return unary(exp(a), exp(a));
    case formula_log:      return unary(log(a), 1.0f / a);
    case formula_sin:      return unary(sin(a), cos(a));
    case formula_cos:      return unary(cos(a), -sin(a));
    case formula_asin:     return unary(asin(a), over(1.0f, sqrt(1.0f - a * a)));
    case formula_acos:     return unary(acos(a), over(-1.0f, sqrt(1.0f - a * a)));
    case formula_tanh:     return unary(tanh(a), 1.0f - tanh(a) * tanh(a));
    case formula_erf:      return unary(erf(a), two_over_root_pi * exp(-a * a));
    case formula_erfc:     return unary(erfc(a), -two_over_root_pi * exp(-a * a));
    case formula_step:     return unary(a < 0.0f ? 0.0f : 1.0f, 0.0f);
    case formula_floor:    return unary(floor(a), 0.0f);
    case formula_add:      return operated(a + b, 1.0f, 1.0f, 0.0f);
    case formula_subtract: return operated(a - b, 1.0f, -1.0f, 0.0f);
    case formula_multiply: return operated(a * b, b, a, 0.0f);
    case formula_divide:   return operated(a / b, 1.0f / b, -a / b / b, 0.0f);
    case formula_power:    return operated(pow(a, b), b * pow(a, b - 1.0f), a > 0.0f ? pow(a, b) * log(a) : 0.0f, 0.0f);
    case formula_atan2:    return operated(atan2(a, b), over(b, a * a + b * b), over(-a, a * a + b * b), 0.0f);
    case formula_select:   return operated(a != 0.0f ? b : c, 0.0f, (float)(a != 0.0f), (float)(a == 0.0f));
    case formula_image_x:  return operated(nearest_image(program->box, make_float3(a, b, c)).x, 1.0f, 0.0f, 0.0f);
    case formula_image_y:  return operated(nearest_image(program->box, make_float3(a, b, c)).y, 0.0f, 1.0f, 0.0f);
    default:               return operated(nearest_image(program->box, make_float3(a, b, c)).z, 0.0f, 0.0f, 1.0f);
  }
  // clang-format on
}
