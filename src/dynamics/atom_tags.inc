// The groups of an atom, in one word.
#pragma once

enum {
  // The lowest byte is the temperature group.
  tag_group_mask = 255,
  tag_acceleration_shift = 8,
  // One bit each for x, y and z.
  tag_frozen_x = 1 << 16,
  tag_frozen_everywhere = 7 << 16,
};
