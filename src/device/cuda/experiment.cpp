#include "device/cuda/experiment.h"

#include "base/error.h"
#include "device/environment.h"

namespace octomd::cuda {

const Experiment& experiment() {
  static const Experiment chosen = [] {
    Experiment e;
    for (const std::string& item : environment_list("OCTOMD_CUDA_TRY")) {
      if (item == "no-graphs") {
        e.graphs = false;
      } else if (item == "no-priorities") {
        e.priorities = false;
      } else if (item == "serial") {
        e.serial = true;
      } else if (item == "edges=urgent") {
        e.edges = Experiment::Edges::urgent;
      } else if (item == "edges=single") {
        e.edges = Experiment::Edges::single;
      } else if (item == "edges=all") {
        e.edges = Experiment::Edges::all;
      } else if (item == "early") {
        e.early_launch = true;
      } else if (item.starts_with("carveout=")) {
        e.carveout = std::stoi(item.substr(item.find('=') + 1));
      } else {
        throw Error(ErrorKind::usage, "OCTOMD_CUDA_TRY has an unknown item: " + item);
      }
    }
    return e;
  }();
  return chosen;
}

}  // namespace octomd::cuda
