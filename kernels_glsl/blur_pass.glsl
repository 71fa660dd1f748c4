// One pass of a two-pass blur, with its weights in a buffer. The first pass keeps whole sums.

// By distance, and followed by zeros.
layout(std140) uniform Weights { Weight weights_by_distance[WEIGHT_COUNT]; };
uniform int radius;
#define WEIGHT_AT(offset) weights_by_distance[abs(offset)]

#if SECOND_PASS
#define Sum Total
#define TERM(value) widen(value)
#define FINISH(sum) round_total(sum)
#else
#define Sum Weight
#define TERM(value) Sum(value)
#define FINISH(sum) Sample(sum)
#endif

#define FINISH_PIXEL(sums) Pixel(FINISH(sums[0]), FINISH(sums[1]), FINISH(sums[2]), FINISH(sums[3]))
