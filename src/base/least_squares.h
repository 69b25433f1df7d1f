#pragma once

#include <vector>

namespace octomd {

/// The weights of the other columns that come nearest to the last.
std::vector<double> least_squares(std::vector<std::vector<double>> columns);

}  // namespace octomd
