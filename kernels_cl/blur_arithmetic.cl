// Borders, and the sums of a blur's second pass, for images of BLUR_BITS. Integer weights add up to
// 2^BLUR_BITS, and nothing is rounded before the end.

FUNCTION int border(int i, int length) {
#if BORDER_REPLICATE
  return clamp(i, 0, length - 1);
#else
  if ((uint)i < (uint)length) return i;
  const int period = max(2 * length - 2, 1);
  const int phase = abs(i) % (uint)period;
  return min(phase, period - phase);
#endif
}

#if IS_FLOAT
typedef float Weight;
typedef float Total;
FUNCTION Total widen(Sample sum) { return sum; }
FUNCTION Sample round_total(Total total) { return total; }
#elif BLUR_BITS == 8
// Totals stay under 2^24, so floats hold them exactly, and GPUs multiply floats faster than integers.
typedef float Weight;
typedef float Total;
FUNCTION Total widen(Sample sum) { return (float)sum; }
FUNCTION Sample round_total(Total total) { return (uint)(total + 32768.0f) >> 16; }
#else
// Totals take 48 bits: the low and the high halves are summed apart.
typedef uint Weight;
typedef uint2 Total;
FUNCTION Total widen(Sample sum) { return (uint2)(sum & 0xFFFFu, sum >> 16); }
FUNCTION Sample round_total(Total total) { return (total.y + (total.x >> 16) + 32768u) >> 16; }
#endif

// Mirrored taps have one weight. Integers are added first, which saves a multiply; two floats could overflow.
#if IS_FLOAT
#define ADD_PAIR(sum, a, b, weight) ((sum) + (a) * (weight) + (b) * (weight))
#else
#define ADD_PAIR(sum, a, b, weight) ((sum) + ((a) + (b)) * (weight))
#endif
