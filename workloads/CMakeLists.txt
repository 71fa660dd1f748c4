find_package(tomlplusplus REQUIRED GLOBAL)

crosspass_layer(workloads
  SOURCES catalog.cpp copy.cpp float_bounds.cpp kernel_kit.cpp
          block_sum/block_sum.cpp block_sum/blocks.cpp
          blur/approximate.cpp blur/blur.cpp blur/fused.cpp blur/gaussian.cpp blur/matrix.cpp blur/reference.cpp
          blur/strips.cpp blur/two_passes.cpp
          histogram/binning.cpp histogram/direct.cpp histogram/histogram.cpp histogram/tables.cpp
          specimens/probe.cpp specimens/textbook.cpp
          user/adaptation.cpp user/expression.cpp user/kernel_interface.cpp user/manifest.cpp user/scope.cpp
          user/tokens.cpp user/user_planner.cpp user/user_workload.cpp
  LINKS crosspass_core tomlplusplus::tomlplusplus)

file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels_cl/* ${PROJECT_SOURCE_DIR}/kernels_glsl/*)
crosspass_embed(crosspass_workloads embedded_kernels ${kernels})
