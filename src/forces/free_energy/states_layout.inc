// Where a step's ledger has what tells the lambda states apart.
#pragma once

typedef struct {
  int count, first_foreign;
  int linear_entries[lambda_ramp_count];
} StateEntries;
