#include "testing/recorded.h"

#include <fstream>
#include <iterator>
#include <sstream>

namespace octomd::testing {

std::map<std::string, double> recorded_energies(const std::string& name) {
  std::ifstream file("tests/data/" + name + ".energies");
  std::map<std::string, double> values;
  for (std::string term, value; std::getline(file, term, '\t') && std::getline(file, value);) {
    values[term] = std::stod(value);
  }
  return values;
}

XvgFile read_xvg(const std::string& path) {
  std::ifstream file(path);
  XvgFile xvg;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("@ s")) xvg.legends.push_back(line);
    if (line.starts_with('@')) continue;
    std::istringstream numbers(line);
    xvg.rows.emplace_back(std::istream_iterator<double>(numbers), std::istream_iterator<double>());
  }
  return xvg;
}

}  // namespace octomd::testing
