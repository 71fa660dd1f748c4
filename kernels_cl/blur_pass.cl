// One pass of a two-pass blur, with its weights in a buffer. The first pass keeps whole sums.

#if SECOND_PASS
typedef Total Sum;
#define TERM(value) widen(value)
#define WEIGH(term, weight) weigh(term, weight)
#define FINISH(sum) round_total(sum)
#else
typedef Sample Sum;
#define TERM(value) (value)
#define WEIGH(term, weight) ((term) * (weight))
#define FINISH(sum) (sum)
#endif

#define FINISH_PIXEL(sums) (Pixel)(FINISH(sums[0]), FINISH(sums[1]), FINISH(sums[2]), FINISH(sums[3]))
