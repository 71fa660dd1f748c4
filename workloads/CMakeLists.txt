crosspass_layer(workloads
  SOURCES copy.cpp float_bounds.cpp kernel_kit.cpp
          block_sum/block_sum.cpp block_sum/blocks.cpp
          blur/approximate.cpp blur/blur.cpp blur/fused.cpp blur/gaussian.cpp blur/matrix.cpp blur/reference.cpp
          blur/strips.cpp blur/two_passes.cpp
          histogram/binning.cpp histogram/direct.cpp histogram/histogram.cpp histogram/tables.cpp
  LINKS crosspass_core)

file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels_cl/* ${PROJECT_SOURCE_DIR}/kernels_glsl/*)
crosspass_embed(crosspass_workloads embedded_kernels ${kernels})
