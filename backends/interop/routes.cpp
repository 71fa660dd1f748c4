#include "backends/interop/routes.hpp"

#include "core/fail.hpp"

namespace crosspass {

void require_same_hardware(const Device& gl, const Device& cl) {
  if (same_hardware(gl.info(), cl.info())) return;
  unsupported("OpenGL runs on {} and OpenCL on {}; put both on one GPU with --device", gl.info().name,
              cl.info().name);
}

void* find_cl_function(cl_platform_id platform, const char* name) {
  void* function = clGetExtensionFunctionAddressForPlatform(platform, name);
  if (function == nullptr) unsupported("the OpenCL driver has no {}", name);
  return function;
}

}  // namespace crosspass
