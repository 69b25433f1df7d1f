#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace octomd {

struct HealthPage {
  std::string html;                   ///< It needs no other file and no network.
  std::vector<std::string> warnings;  ///< What is wrong with the energies. The page says so too.
};

/// Plots of the energy, temperature, pressure, density and drift in one or more .edr files, and tables of all terms.
HealthPage make_health_page(std::span<const std::filesystem::path> files);

}  // namespace octomd
