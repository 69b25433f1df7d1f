#pragma once

#include <map>
#include <string>
#include <vector>

// What GROMACS computed for the inputs in tests/data.
namespace octomd::testing {

/// The values of tests/data/NAME.energies, by name.
std::map<std::string, double> recorded_energies(const std::string& name);

struct XvgFile {
  std::vector<std::string> legends;
  std::vector<std::vector<double>> rows;
};

XvgFile read_xvg(const std::string& path);

}  // namespace octomd::testing
