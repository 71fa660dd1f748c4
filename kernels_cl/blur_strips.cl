// A blur shaped for CPUs. A group of one takes a block of rows, and works in vectors of 16 samples: it sums
// each row's columns into a line that stays in the cache, then sums along that line. There is no barrier.
#include "samples.cl"
#include "source.cl"
#include "target.cl"
#include "rows.cl"
#include "blur_arithmetic.cl"

#define CHANNELS SOURCE_CHANNELS
// Samples taken at a time. They fill a cache line, which rows that share a cache set would otherwise evict
// before its last use, and their sums do not wait for each other.
#define STEP 64
#define STEP_ALONG (!IS_FLOAT && BLUR_BITS == 16 ? 16 : STEP)  // 64-bit totals fill the registers sooner.
#define MARGIN ((RADIUS * CHANNELS + STEP - 1) / STEP * STEP)

constant Sample weights[RADIUS + 1] = {WEIGHTS};  // By distance.

// Lanes are the first pass's sums, a Line holds them, and Totals are the second pass's.
#if IS_FLOAT
typedef float16 Lanes, Totals;
typedef float Lane, Line;
#define IN_LINE(at) ((unaligned_float*)(at))->value
#define TO_LINE(lanes) (lanes)
#define TERM(at) IN_LINE(at)
#define LOAD samples_at
#if BLUR_BITS == 16
#define STORE(totals, row, i) vstore_half16(totals, 0, (global half*)(row) + (i))
#else
#define STORE(totals, row, i) IN_ROW(float, row, i) = totals
#endif
#elif BLUR_BITS == 8
typedef ushort16 Lanes;
typedef float16 Totals;
typedef ushort Lane;
typedef float Line;
#define IN_LINE(at) ((unaligned_float*)(at))->value
#define TO_LINE(lanes) convert_float16(lanes)
#define TERM(at) IN_LINE(at)
#define LOAD(row, i) convert_ushort16(IN_ROW(uchar, row, i))
#define STORE(totals, row, i) IN_ROW(uchar, row, i) = convert_uchar16(convert_int16(totals + 32768.0f) >> 16)
#else
typedef uint16 Lanes;
typedef ulong16 Totals;
typedef uint Lane, Line;
#define IN_LINE(at) ((unaligned_uint*)(at))->value
#define TO_LINE(lanes) (lanes)
#define TERM(at) convert_ulong16(IN_LINE(at))
#define LOAD samples_at
#define STORE(totals, row, i) IN_ROW(ushort, row, i) = convert_ushort16((totals + 0x80000000ul) >> 32)
#endif

// With a constant bound, since a compiler may unroll before it inlines.
#define FOR_VECTORS(v, samples) _Pragma("unroll") for (int v = 0; v < STEP / 16; ++v) if (16 * v < (samples))

// `centre` points among the rows, at the one whose line this is.
FUNCTION void sum_columns(global const uint* const* centre, int i, int samples, Line* line) {
  Lanes sums[STEP / 16];
  FOR_VECTORS(v, samples) sums[v] = LOAD(*centre, i + 16 * v) * (Lane)weights[0];
#pragma unroll UNROLL
  for (int d = 1; d <= RADIUS; ++d) {
    FOR_VECTORS(v, samples) {
      const int at = i + 16 * v;
      sums[v] = ADD_PAIR(sums[v], LOAD(centre[-d], at), LOAD(centre[d], at), (Lane)weights[d]);
    }
  }
  FOR_VECTORS(v, samples) IN_LINE(line + 16 * v) = TO_LINE(sums[v]);
}

FUNCTION void sum_along(const Line* line, int i, int samples, global uint* row) {
  Totals totals[STEP / 16];
  FOR_VECTORS(v, samples) totals[v] = TERM(line + 16 * v) * (Line)weights[0];
#pragma unroll UNROLL
  for (int d = 1; d <= RADIUS; ++d) {
    FOR_VECTORS(v, samples) {
      const Line* at = line + 16 * v;
      totals[v] = ADD_PAIR(totals[v], TERM(at - d * CHANNELS), TERM(at + d * CHANNELS), (Line)weights[d]);
    }
  }
  FOR_VECTORS(v, samples) STORE(totals[v], row, i + 16 * v);
}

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

    const int end = min(right + MARGIN, row_samples);
    int next = max(origin, 0);
    for (; next + STEP <= end; next += STEP) sum_columns(rows + RADIUS, next, STEP, line + (next - origin));
    for (; next < end; next += 16) {
      const int i = min(next, last_vector);
      sum_columns(rows + RADIUS, i, 16, line + (i - origin));
    }

    for (int i = max(-RADIUS * CHANNELS, origin); i < 0; ++i) {
      const int channel = i & (CHANNELS - 1);
      line[i - origin] = line[border((i - channel) / CHANNELS, source_size.x) * CHANNELS + channel - origin];
    }
    for (int i = row_samples; i < right + RADIUS * CHANNELS; ++i) {
      line[i - origin] = line[border(i / CHANNELS, source_size.x) * CHANNELS + i % CHANNELS - origin];
    }

    global uint* row = target_row(TARGET, y);
    for (next = left; next + STEP_ALONG <= right; next += STEP_ALONG)
      sum_along(line + (next - origin), next, STEP_ALONG, row);
    for (; next < right; next += 16) {
      const int i = min(next, last_vector);
      sum_along(line + (i - origin), i, 16, row);
    }
  }
}
