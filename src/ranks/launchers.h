#pragma once

namespace octomd {

/// What the environment says of the copies of this process that mpirun, srun or the like has started.
struct Launch {
  long copies = 1;
  bool may_be_more = false;   ///< The launcher tells only MPI how many there are.
  const char* variable = "";  ///< Setting it to 1 makes each copy run alone.
};

Launch detect_launch();

}  // namespace octomd
