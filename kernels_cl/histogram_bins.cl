// Which bin a sample falls in. Bin BINS counts NaNs and whatever lies outside the range.

FUNCTION uint bin_of(Sample value) {
#if IS_FLOAT
  // Devices may flush subnormals, so all do. A difference times a scale cannot be fused.
  if ((as_uint(value) & 0x7F800000u) == 0) value = 0;
  const bool is_number = (as_uint(value) & 0x7FFFFFFFu) <= 0x7F800000u;
  if (!is_number || value < as_float(LOW) || value > as_float(HIGH)) return BINS;
  return min((uint)((value - as_float(LOW)) * as_float(SCALE)), BINS - 1u);
#else
  if (!WHOLE_RANGE && value - LOW >= HIGH - LOW) return BINS;
  return HIGH - LOW == BINS ? value - LOW : (value - LOW) * BINS / (HIGH - LOW);
#endif
}
