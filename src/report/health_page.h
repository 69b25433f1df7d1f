#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace octomd {

struct HealthPage {
  std::string html;                   ///< It needs no other file and no network.
  std::vector<std::string> warnings;  ///< What is wrong with the energies. The page says so too.
};

/// Plots of the energy, temperature, pressure, density and drift in an .edr file, and a table of all its terms.
HealthPage make_health_page(const std::filesystem::path& energies);

}  // namespace octomd
