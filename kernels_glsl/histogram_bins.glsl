// Which bin a sample falls in. Bin BINS counts NaNs and whatever lies outside the range.

uint bin_of(Sample value) {
#if IS_FLOAT
  // Devices may flush subnormals, so all do. A difference times a scale cannot be fused.
  if ((floatBitsToUint(value) & 0x7F800000u) == 0u) value = 0.0;
  bool is_number = (floatBitsToUint(value) & 0x7FFFFFFFu) <= 0x7F800000u;
  if (!is_number || value < uintBitsToFloat(LOW) || value > uintBitsToFloat(HIGH)) return BINS;
  precise float scaled = (value - uintBitsToFloat(LOW)) * uintBitsToFloat(SCALE);
  return min(uint(scaled), BINS - 1u);
#else
  if (WHOLE_RANGE == 0 && value - LOW >= HIGH - LOW) return BINS;
  return HIGH - LOW == BINS ? value - LOW : (value - LOW) * BINS / (HIGH - LOW);
#endif
}
