#include "backends/opencl/cl_memory.hpp"

#include <utility>

#include "core/fail.hpp"

namespace crosspass {
namespace {

constexpr std::pair<SampleType, cl_channel_type> channel_types[] = {
    {SampleType::unorm8, CL_UNORM_INT8},     {SampleType::unorm16, CL_UNORM_INT16},
    {SampleType::float16, CL_HALF_FLOAT},    {SampleType::float32, CL_FLOAT},
    {SampleType::uint8, CL_UNSIGNED_INT8},   {SampleType::uint16, CL_UNSIGNED_INT16},
    {SampleType::uint32, CL_UNSIGNED_INT32}, {SampleType::int32, CL_SIGNED_INT32},
};
constexpr std::pair<int, cl_channel_order> channel_orders[] = {{1, CL_R}, {2, CL_RG}, {4, CL_RGBA}};

}  // namespace

cl_image_format to_cl_format(PixelFormat format) {
  cl_image_format result{};
  for (const auto& [channels, order] : channel_orders) {
    if (channels == format.channels) result.image_channel_order = order;
  }
  for (const auto& [type, channel_type] : channel_types) {
    if (type == format.type) result.image_channel_data_type = channel_type;
  }
  return result;
}

PixelFormat from_cl_format(cl_image_format format) {
  for (const auto& [channels, order] : channel_orders) {
    for (const auto& [type, channel_type] : channel_types) {
      if (order == format.image_channel_order && channel_type == format.image_channel_data_type) {
        return {type, channels};
      }
    }
  }
  unsupported("crosspass has no format for a CL image of order {:#x} and type {:#x}",
              format.image_channel_order, format.image_channel_data_type);
}

}  // namespace crosspass
