#include "backends/opencl/cl_kernel.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace crosspass {
namespace {

using Bytes = std::optional<std::vector<std::byte>>;

template <class Scalar>
Bytes encode(std::span<const double> values) {
  // A vector of three takes the room of four.
  std::vector<std::byte> bytes((values.size() == 3 ? 4 : values.size()) * sizeof(Scalar));
  for (std::size_t i = 0; i < values.size(); ++i) {
    if constexpr (std::is_integral_v<Scalar>) {
      using Range = std::numeric_limits<Scalar>;
      const bool fits =
          values[i] >= static_cast<double>(Range::min()) && values[i] < std::ldexp(1, Range::digits);
      if (!fits || values[i] != std::floor(values[i])) return std::nullopt;
    }
    const auto scalar = static_cast<Scalar>(values[i]);
    std::memcpy(&bytes[i * sizeof scalar], &scalar, sizeof scalar);
  }
  return bytes;
}

constexpr std::pair<std::string_view, Bytes (*)(std::span<const double>)> encoders[] = {
    {"char", encode<cl_char>},     {"uchar", encode<cl_uchar>}, {"short", encode<cl_short>},
    {"int", encode<cl_int>},       {"uint", encode<cl_uint>},   {"ushort", encode<cl_ushort>},
    {"long", encode<cl_long>},     {"ulong", encode<cl_ulong>}, {"float", encode<cl_float>},
    {"double", encode<cl_double>},
};

}  // namespace

ClKernelHandle make_cl_kernel(cl_program program, const std::string& entry, const std::string& file) {
  std::vector<std::string> names =
      split(cl_query<std::string>(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), ';');
  std::erase(names, "");
  if (names.empty()) bad_input("{} has no kernel function", file);
  if (entry.empty() && names.size() > 1) {
    bad_input("{} has several kernels ({}); name one with 'entry' in a manifest", file, join(names, ", "));
  }
  const std::string& name = names[entry.empty() ? 0 : choose_name(entry, names, "kernel in " + file)];
  return ClKernelHandle(cl_create("clCreateKernel", clCreateKernel, program, name.c_str()));
}

std::vector<ClArgument> arguments_of(cl_kernel kernel) {
  std::vector<ClArgument> arguments(cl_query<cl_uint>(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS));
  for (cl_uint index = 0; index < arguments.size(); ++index) {
    const auto query = [&]<class Result>(cl_kernel_arg_info name, const Result&) {
      return cl_query<Result>(clGetKernelArgInfo, kernel, index, name);
    };
    ClArgument& argument = arguments[index];
    argument.name = query(CL_KERNEL_ARG_NAME, std::string());
    argument.type = query(CL_KERNEL_ARG_TYPE_NAME, std::string());
    argument.space = query(CL_KERNEL_ARG_ADDRESS_QUALIFIER, cl_kernel_arg_address_qualifier{});
    argument.read_only = argument.is_image()
                             ? query(CL_KERNEL_ARG_ACCESS_QUALIFIER, cl_kernel_arg_access_qualifier{}) ==
                                   CL_KERNEL_ARG_ACCESS_READ_ONLY
                             : (query(CL_KERNEL_ARG_TYPE_QUALIFIER, cl_kernel_arg_type_qualifier{}) &
                                CL_KERNEL_ARG_TYPE_CONST) != 0;
  }
  return arguments;
}

Bytes encode_argument(const ClArgument& argument, std::span<const double> values) {
  const std::string length = values.size() == 1 ? "" : std::to_string(values.size());
  for (const auto& [scalar, encoder] : encoders) {
    if (argument.type == std::string(scalar) + length) return encoder(values);
  }
  return std::nullopt;
}

}  // namespace crosspass
