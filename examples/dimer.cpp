// Builds a diatomic molecule in open space, with no input file, and prints the period of its vibration in ps.
#include <exception>
#include <iostream>
#include <octomd/octomd.hpp>
#include <vector>

int main() try {
  octomd::System molecule({.masses = {14, 14}});
  molecule.add("bond", {0, 1}, {0.11, 1.4e6});
  const octomd::Input input(molecule, {.positions = {{0, 0, 0}, {0.115F, 0, 0}}}, {{"dt", "0.0001"}});

  octomd::Simulation simulation(input);
  std::vector<double> crossings;
  bool was_stretched = true;
  simulation.every(1, octomd::positions, [&](const octomd::Frame& frame) {
    const bool is_stretched = frame.positions[1][0] - frame.positions[0][0] > 0.11;
    if (was_stretched && !is_stretched) crossings.push_back(frame.time);
    was_stretched = is_stretched;
  });
  simulation.run(2000);
  std::cout << (crossings.back() - crossings.front()) / static_cast<double>(crossings.size() - 1) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
