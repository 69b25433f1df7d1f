#include "ranks/mpi_plugin.h"

#include <mpi.h>
#include <stddef.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

static int start(void) {
  int provided = 0;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
  return MPI_Comm_c2f(MPI_COMM_WORLD);
}

static void finish(void) { MPI_Finalize(); }

static void abort_all(int status) { MPI_Abort(MPI_COMM_WORLD, status); }

static int takes_cuda_memory(void) {
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
  return MPIX_Query_cuda_support();
#else
  return 0;
#endif
}

static int rank_in(int group) {
  int rank = 0;
  MPI_Comm_rank(MPI_Comm_f2c(group), &rank);
  return rank;
}

static int size_of(int group) {
  int size = 0;
  MPI_Comm_size(MPI_Comm_f2c(group), &size);
  return size;
}

static int split(int group, int colour) {
  MPI_Comm part;
  MPI_Comm_split(MPI_Comm_f2c(group), colour, 0, &part);
  return MPI_Comm_c2f(part);
}

static int split_by_node(int group) {
  MPI_Comm part;
  MPI_Comm_split_type(MPI_Comm_f2c(group), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &part);
  return MPI_Comm_c2f(part);
}

static void free_group(int group) {
  MPI_Comm handle = MPI_Comm_f2c(group);
  MPI_Comm_free(&handle);
}

static int share_memory(int group, int size, int* handle, void** parts) {
  // Each part then has pages of its own, near the rank that writes it.
  MPI_Info hints;
  MPI_Info_create(&hints);
  MPI_Info_set(hints, "alloc_shared_noncontig", "true");
  void* own = NULL;
  MPI_Win window;
  MPI_Comm ranks = MPI_Comm_f2c(group);
  MPI_Comm_set_errhandler(ranks, MPI_ERRORS_RETURN);
  int status = MPI_Win_allocate_shared(size, 1, hints, ranks, &own, &window);
  MPI_Comm_set_errhandler(ranks, MPI_ERRORS_ARE_FATAL);
  MPI_Info_free(&hints);
  if (status != MPI_SUCCESS) return 0;
  MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);
  for (int rank = 0; rank < size_of(group) && status == MPI_SUCCESS; ++rank) {
    MPI_Aint bytes = 0;
    int unit = 0;
    status = MPI_Win_shared_query(window, rank, &bytes, &unit, &parts[rank]);
  }
  *handle = MPI_Win_c2f(window);
  return status == MPI_SUCCESS;
}

static void free_memory(int window) {
  MPI_Win handle = MPI_Win_f2c(window);
  MPI_Win_free(&handle);
}

static int is_done(int request) {
  MPI_Request handle = MPI_Request_f2c(request);
  int done = 0;
  MPI_Test(&handle, &done, MPI_STATUS_IGNORE);
  return done;
}

static int has_message(int group) {
  int found = 0;
  MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_Comm_f2c(group), &found, MPI_STATUS_IGNORE);
  return found;
}

static int send(int group, const void* bytes, int size, int to, int tag) {
  MPI_Request request;
  MPI_Isend(bytes, size, MPI_BYTE, to, tag, MPI_Comm_f2c(group), &request);
  return MPI_Request_c2f(request);
}

static int receive(int group, void* bytes, int size, int from, int tag) {
  MPI_Request request;
  MPI_Irecv(bytes, size, MPI_BYTE, from, tag, MPI_Comm_f2c(group), &request);
  return MPI_Request_c2f(request);
}

static int reduce(int group, void* values, int count, int are_doubles, int is_sum) {
  MPI_Request request;
  MPI_Iallreduce(MPI_IN_PLACE, values, count, are_doubles ? MPI_DOUBLE : MPI_INT64_T, is_sum ? MPI_SUM : MPI_MAX,
                 MPI_Comm_f2c(group), &request);
  return MPI_Request_c2f(request);
}

static int broadcast(int group, void* bytes, int size, int root) {
  MPI_Request request;
  MPI_Ibcast(bytes, size, MPI_BYTE, root, MPI_Comm_f2c(group), &request);
  return MPI_Request_c2f(request);
}

static int all_gather(int group, const void* own, void* all, const int* sizes, const int* starts) {
  MPI_Request request;
  MPI_Iallgatherv(own, sizes[rank_in(group)], MPI_BYTE, all, sizes, starts, MPI_BYTE, MPI_Comm_f2c(group), &request);
  return MPI_Request_c2f(request);
}

static int all_to_all(int group, const void* sent, const int* sent_sizes, const int* sent_starts, void* received,
                      const int* received_sizes, const int* received_starts) {
  MPI_Request request;
  MPI_Ialltoallv(sent, sent_sizes, sent_starts, MPI_BYTE, received, received_sizes, received_starts, MPI_BYTE,
                 MPI_Comm_f2c(group), &request);
  return MPI_Request_c2f(request);
}

const struct OctomdMpi octomd_mpi_3 = {
    .start = start,
    .finish = finish,
    .abort = abort_all,
    .takes_cuda_memory = takes_cuda_memory,
    .rank = rank_in,
    .size = size_of,
    .split = split,
    .split_by_node = split_by_node,
    .free_group = free_group,
    .share_memory = share_memory,
    .free_memory = free_memory,
    .is_done = is_done,
    .has_message = has_message,
    .send = send,
    .receive = receive,
    .reduce = reduce,
    .broadcast = broadcast,
    .all_gather = all_gather,
    .all_to_all = all_to_all,
};
