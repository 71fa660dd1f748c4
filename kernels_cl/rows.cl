// For kernels shaped for CPUs: reads the samples of a buffer's row, one or 16 at a time.

// Some compilers take vload16 apart into scalars, so unaligned vectors go through packed structs.
#define UNALIGNED(type)                    \
  typedef struct __attribute__((packed)) { \
    type##16 value;                        \
  } unaligned_##type
UNALIGNED(uchar);
UNALIGNED(ushort);
UNALIGNED(uint);
UNALIGNED(float);
#define IN_ROW(type, row, i) ((global unaligned_##type*)((global type*)(row) + (i)))->value

FUNCTION Sample sample_at(global const uint* row, int i) {
  if (SOURCE_BITS == 8) return decode(((global const uchar*)row)[i], 8);
  return decode(SOURCE_BITS == 16 ? ((global const ushort*)row)[i] : row[i], SOURCE_BITS);
}

#if IS_FLOAT
typedef float16 Samples;
FUNCTION Samples samples_at(global const uint* row, int i) {
  return SOURCE_BITS == 16 ? vload_half16(0, (global const half*)row + i) : IN_ROW(float, row, i);
}
#else
typedef uint16 Samples;
FUNCTION Samples samples_at(global const uint* row, int i) {
  return SOURCE_BITS == 8 ? convert_uint16(IN_ROW(uchar, row, i)) : convert_uint16(IN_ROW(ushort, row, i));
}
#endif
