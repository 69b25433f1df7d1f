#pragma once

// What the program asks of MPI, without MPI's types: they differ between libraries. Groups, windows and requests are
// MPI's integer handles, and sizes are in bytes. MPI itself ends the run if a call fails. The plug-in exports one of
// these as `octomd_mpi_3`; the number goes up with each change here.
struct OctomdMpi {
  /// Returns the group of all ranks.
  int (*start)(void);
  void (*finish)(void);
  void (*abort)(int status);
  int (*takes_cuda_memory)(void);

  int (*rank)(int group);
  int (*size)(int group);
  int (*split)(int group, int colour);
  int (*split_by_node)(int group);
  void (*free_group)(int group);

  /// For a group on one node. Makes a window, and fills `parts` with where each rank's bytes are. Returns 0 if this
  /// MPI cannot do so, which alone does not end the run.
  int (*share_memory)(int group, int size, int* window, void** parts);
  void (*free_memory)(int window);

  /// A request is gone once this has said that it is done.
  int (*is_done)(int request);
  int (*has_message)(int group);

  // Each of these returns a request. Its arrays must last until it is done.
  int (*send)(int group, const void* bytes, int size, int to, int tag);
  int (*receive)(int group, void* bytes, int size, int from, int tag);
  int (*reduce)(int group, void* values, int count, int are_doubles, int is_sum);
  int (*broadcast)(int group, void* bytes, int size, int root);
  int (*all_gather)(int group, const void* own, void* all, const int* sizes, const int* starts);
  int (*all_to_all)(int group, const void* sent, const int* sent_sizes, const int* sent_starts, void* received,
                    const int* received_sizes, const int* received_starts);
};
