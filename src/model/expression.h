#pragma once

#include <string_view>
#include <vector>

#include "model/formula.h"

namespace octomd {

/// Turns arithmetic in muParser's notation, which .mdp files use, into nodes. The last one has its value. x1, x2 and so
/// on are the inputs, and t is global 0. Throws an input Error that quotes the place of a mistake.
std::vector<FormulaNode> parse_expression(std::string_view expression, int input_count);

}  // namespace octomd
