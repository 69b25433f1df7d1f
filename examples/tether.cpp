// Drags the first atom 0.3 nm along x with a spring of its own, and ends the run by throwing. Usage: tether FILE.tpr
#include <cmath>
#include <iostream>
#include <octomd/octomd.hpp>

struct Arrived {
  double distance;
};

int main(int argc, char** argv) try {
  octomd::Simulation simulation(octomd::Input(argc > 1 ? argv[1] : "demo.tpr"));
  const double start = simulation.frame().positions[0][0];

  constexpr double stiffness = 20000;
  constexpr std::array atoms{0};
  simulation.add_force(atoms, [&](const octomd::ForceCall& call) {
    const double distance = std::remainder(call.positions[0][0] - start, call.box[0]);
    if (call.step == 300) throw Arrived{distance};
    const double stretch = distance - 0.001 * static_cast<double>(call.step);
    call.energy = stiffness * stretch * stretch / 2;
    call.forces[0][0] = static_cast<float>(-stiffness * stretch);
  });
  simulation.run(1000);
  return 1;
} catch (const Arrived& arrived) {
  std::cout << "The atom has moved by " << arrived.distance << " nm\n";
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
