// Heats a system to 350 K, and writes the files that mdrun would. Usage: heat FILE.tpr
#include <iostream>
#include <octomd/octomd.hpp>

int main(int argc, char** argv) try {
  octomd::Input input(argc > 1 ? argv[1] : "demo.tpr");
  input.set("ref-t", "350");
  input.set("tau-t", "0.1");

  octomd::Simulation simulation(input);
  simulation.write_files("heat");
  simulation.every(100, octomd::energies, [](const octomd::Frame& frame) {
    std::cout << frame.time << " ps: " << frame.energies.at("Temperature") << " K\n";
  });
  simulation.run(500);
  simulation.finish_files();
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
