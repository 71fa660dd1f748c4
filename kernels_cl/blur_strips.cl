// A blur shaped for CPUs. A group of one takes a block of rows, and works 16 samples at a time: it sums
// each row's columns into a line that stays in the cache, then sums along that line. There is no barrier.
#include "samples.cl"
#include "source.cl"
#include "target.cl"
#include "blur_arithmetic.cl"

#define CHANNELS SOURCE_CHANNELS
#define MARGIN ((RADIUS * CHANNELS + 15) / 16 * 16)

constant Sample weights[RADIUS + 1] = {WEIGHTS};  // By distance.

// Lanes are the first pass's sums, a Line holds them, and Totals are the second pass's.
#if IS_FLOAT
typedef float16 Lanes, Totals;
typedef float Lane, Line;
#define TO_TOTALS(lanes) (lanes)
#if BLUR_BITS == 16
#define LOAD(row, i) vload_half16(0, (global const half*)(row) + (i))
#define STORE(totals, row, i) vstore_half16(totals, 0, (global half*)(row) + (i))
#else
#define LOAD(row, i) vload16(0, (global const float*)(row) + (i))
#define STORE(totals, row, i) vstore16(totals, 0, (global float*)(row) + (i))
#endif
#define TO_LINE(lanes) (lanes)
#elif BLUR_BITS == 8
typedef ushort16 Lanes;
typedef float16 Totals;
typedef ushort Lane;
typedef float Line;
#define LOAD(row, i) convert_ushort16(vload16(0, (global const uchar*)(row) + (i)))
#define TO_LINE(lanes) convert_float16(lanes)
#define TO_TOTALS(line) (line)
#define STORE(totals, row, i) \
  vstore16(convert_uchar16(convert_int16((totals) + 32768.0f) >> 16), 0, (global uchar*)(row) + (i))
#else
typedef uint16 Lanes;
typedef ulong16 Totals;
typedef uint Lane, Line;
#define LOAD(row, i) convert_uint16(vload16(0, (global const ushort*)(row) + (i)))
#define TO_LINE(lanes) (lanes)
#define TO_TOTALS(line) convert_ulong16(line)
#define STORE(totals, row, i) \
  vstore16(convert_ushort16(((totals) + 0x80000000ul) >> 32), 0, (global ushort*)(row) + (i))
#endif

KERNEL blur_strips(SOURCE_PARAMETER, TARGET_PARAMETER, const int strip_rows) {
  Line line[SPAN + 2 * MARGIN + 32] __attribute__((aligned(64)));
  const int row_samples = source_size.x * CHANNELS;
  // A vector that would pass the padded row's end moves back, and does some samples again.
  const int last_vector = quads_in_row(source_size.x, SOURCE_PIXEL_BITS) * (128 / BLUR_BITS) - 16;
  const int left = position().x * SPAN;
  // The last block also takes what is left of a vector, so that it never moves back into its neighbour.
  const int right = position().x + 1 == get_global_size(0) ? row_samples : left + SPAN;
  const int origin = left - MARGIN;  // The sample that line[0] stands for.
  const int top = position().y * strip_rows;

  for (int y = top; y < min(top + strip_rows, source_size.y); ++y) {
    global const uint* rows[2 * RADIUS + 1];
    for (int d = -RADIUS; d <= RADIUS; ++d)
      rows[RADIUS + d] = source_row(SOURCE, border(y + d, source_size.y));

    for (int next = max(origin, 0); next < min(right + MARGIN, row_samples); next += 16) {
      const int i = min(next, last_vector);
      Lanes sums = LOAD(rows[RADIUS], i) * (Lane)weights[0];
#pragma unroll UNROLL
      for (int d = 1; d <= RADIUS; ++d)
        sums = ADD_PAIR(sums, LOAD(rows[RADIUS - d], i), LOAD(rows[RADIUS + d], i), (Lane)weights[d]);
      vstore16(TO_LINE(sums), 0, line + (i - origin));
    }

    for (int i = max(-RADIUS * CHANNELS, origin); i < 0; ++i) {
      const int channel = i & (CHANNELS - 1);
      line[i - origin] = line[border((i - channel) / CHANNELS, source_size.x) * CHANNELS + channel - origin];
    }
    for (int i = row_samples; i < right + RADIUS * CHANNELS; ++i) {
      line[i - origin] = line[border(i / CHANNELS, source_size.x) * CHANNELS + i % CHANNELS - origin];
    }

    for (int next = left; next < right; next += 16) {
      const int i = min(next, last_vector);
      const Line* centre = line + (i - origin);
      Totals totals = TO_TOTALS(vload16(0, centre)) * (Line)weights[0];
#pragma unroll UNROLL
      for (int d = 1; d <= RADIUS; ++d) {
        totals = ADD_PAIR(totals, TO_TOTALS(vload16(0, centre - d * CHANNELS)),
                          TO_TOTALS(vload16(0, centre + d * CHANNELS)), (Line)weights[d]);
      }
      STORE(totals, target_row(TARGET, y), i);
    }
  }
}
