// Borders, and the sums of a blur's second pass, for images of BLUR_BITS. Integer weights add up to
// 2^BLUR_BITS, and nothing is rounded before the end.

int border(int i, int length) {
#if BORDER_REPLICATE
  return clamp(i, 0, length - 1);
#else
  if (uint(i) < uint(length)) return i;
  int period = max(2 * length - 2, 1);
  int phase = int(uint(abs(i)) % uint(period));
  return min(phase, period - phase);
#endif
}

#if IS_FLOAT
#define Total float
Total widen(Sample sum) { return sum; }
Total weigh(Total term, Sample weight) { return term * weight; }
Sample round_total(Total total) { return total; }
#elif BLUR_BITS == 8
// Totals stay under 2^24, so floats hold them exactly, and GPUs multiply floats faster than integers.
#define Total float
Total widen(Sample sum) { return float(sum); }
Total weigh(Total term, Sample weight) { return term * float(weight); }
Sample round_total(Total total) { return uint(total + 32768.0) >> 16; }
#else
// Totals take 48 bits: the low and the high halves are summed apart.
#define Total uvec2
Total widen(Sample sum) { return uvec2(sum & 0xFFFFu, sum >> 16); }
Total weigh(Total term, Sample weight) { return term * weight; }
Sample round_total(Total total) { return (total.y + (total.x >> 16) + 32768u) >> 16; }
#endif
