#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "backends/opencl/cl_api.hpp"

namespace crosspass {

/// What the driver says of one kernel argument.
struct ClArgument {
  std::string name;
  std::string type;  ///< "uchar4*", "int2", "image2d_t"
  cl_kernel_arg_address_qualifier space = 0;
  bool read_only = false;

  [[nodiscard]] bool is_image() const { return type.starts_with("image"); }
  [[nodiscard]] bool is_memory() const {
    return is_image() || space == CL_KERNEL_ARG_ADDRESS_GLOBAL || space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
  }
};

/// An empty `entry` takes the program's only kernel. `file` is for messages.
ClKernelHandle make_cl_kernel(cl_program program, const std::string& entry, const std::string& file);

std::vector<ClArgument> arguments_of(cl_kernel kernel);

/// The bytes of a scalar or vector argument, or nothing if the values do not fit its type.
std::optional<std::vector<std::byte>> encode_argument(const ClArgument& argument,
                                                      std::span<const double> values);

}  // namespace crosspass
