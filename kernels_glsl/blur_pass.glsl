// One pass of a two-pass blur, with its weights in a buffer. The first pass keeps whole sums.

layout(std140) uniform Weights { Pixel packed_weights[WEIGHT_QUADS]; };
uniform int radius;

Sample weight_at(int i) { return packed_weights[i >> 2][i & 3]; }

#if SECOND_PASS
#define Sum Total
#define TERM(value) widen(value)
#define WEIGH(term, weight) weigh(term, weight)
#define FINISH(sum) round_total(sum)
#else
#define Sum Sample
#define TERM(value) (value)
#define WEIGH(term, weight) ((term) * (weight))
#define FINISH(sum) (sum)
#endif

#define FINISH_PIXEL(sums) Pixel(FINISH(sums[0]), FINISH(sums[1]), FINISH(sums[2]), FINISH(sums[3]))
