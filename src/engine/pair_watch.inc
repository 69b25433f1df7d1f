// What the host and pair_watch.kernel share.
#pragma once

// The watched pairs come in three runs.
typedef struct {
  int exclusions_end, arms_end, constraints_end;
} WatchedRanges;

// The first constraint that was seen to turn too far.
typedef struct {
  double step;
  int is_set;
  int first_atom, second_atom;
  float cosine;
} Turn;
