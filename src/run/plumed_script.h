#pragma once

#include <filesystem>
#include <optional>
#include <string>

// Unless MPI joins them, the copies of PLUMED in an ensemble each take themselves to be the first and only replica.
// What would follow from its true number is done here, to the text of its script.
namespace octomd {

struct PlumedScript {
  std::filesystem::path path;
  std::filesystem::path log = "PLUMED.OUT";
  /// Where PLUMED reads and writes, if that is not the working folder. The process's working folder may then change at
  /// any time, so all other paths must be absolute.
  std::filesystem::path folder;
  std::optional<int> replica;  ///< Its place among the folders of -multidir, if there are several.
  int replica_count = 1;
  std::filesystem::path first_folder;  ///< That of replica 0.
  std::optional<int> mpi_group;        ///< The handle of the communicator that joins the replicas, if one does.
};

/// The script without comments, and with the files that it includes. A replica prefers NAME.N.EXT to each NAME.EXT, and
/// gets its own value of each `@replicas:` list. Without an MPI group, walkers that ask for one share their hills
/// through files.
std::string read_plumed_script(const PlumedScript& script);

/// A word of the script that works only if MPI joins the replicas.
std::optional<std::string> joining_word(const PlumedScript& script);

/// Throws if the script would give wrong results in one of several simulations, which may exchange their atoms.
void check_for_ensemble(const PlumedScript& script, bool exchanges);

bool uses_energy(const PlumedScript& script);

}  // namespace octomd
