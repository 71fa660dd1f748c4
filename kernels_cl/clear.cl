// Zeroes some words. On some drivers a fill takes several times as long as a launch.
#include "samples.cl"

KERNEL clear(global uint* Words, const int count) {
  if (position().x < count) Words[position().x] = 0;
}
