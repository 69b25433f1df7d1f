// For kernels that give each row a sub-group. row_groups.h chooses how many of them make a work-group.
#pragma once

#define ROWS_PER_GROUP (GROUP_SIZE / SUBGROUP_WIDTH)

// The shuffle shows the compiler that all lanes agree, so that it can keep the i-atoms in scalar registers.
INLINE int row_in_group(ITEM_PARAM) { return ROWS_PER_GROUP > 1 ? subgroup_shuffle_int(SUBGROUP_ID, 0) : 0; }
