// Which bin a sample falls in. Bin BINS counts NaNs and whatever lies outside the range.

uint bin_of(Sample value) {
#if IS_FLOAT
  // Devices may flush subnormals, so all do. A difference times a scale cannot be fused.
  if ((floatBitsToUint(value) & 0x7F800000u) == 0u) value = 0.0;
  bool is_number = (floatBitsToUint(value) & 0x7FFFFFFFu) <= 0x7F800000u;
  bool outside = !is_number || value < uintBitsToFloat(LOW) || value > uintBitsToFloat(HIGH);
  precise float scaled = (value - uintBitsToFloat(LOW)) * uintBitsToFloat(SCALE);
  uint bin = min(uint(scaled), BINS - 1u);
#else
  bool outside = WHOLE_RANGE == 0 && value - LOW >= HIGH - LOW;
  uint bin = HIGH - LOW == BINS ? value - LOW : (value - LOW) * BINS / (HIGH - LOW);
#endif
  return outside ? BINS : bin;
}
