// One pass of a two-pass blur, with its weights in a buffer. The first pass keeps whole sums.

// By distance, and followed by zeros. They lie 16 bytes apart, as a GLSL uniform block has them.
#define WEIGHTS_PARAMETER constant Weight *Weights, const int radius
#define WEIGHT_AT(offset) Weights[4 * abs(offset)]

#if SECOND_PASS
typedef Total Sum;
#define TERM(value) widen(value)
#define FINISH(sum) round_total(sum)
#else
typedef Weight Sum;
#define TERM(value) (Sum)(value)
#define FINISH(sum) (Sample)(sum)
#endif

#define FINISH_PIXEL(sums) (Pixel)(FINISH(sums[0]), FINISH(sums[1]), FINISH(sums[2]), FINISH(sums[3]))
