#include "backends/opencl/cl_prepared.hpp"

#include <algorithm>
#include <array>

#include "backends/opencl/cl_kernel.hpp"
#include "core/fail.hpp"

namespace crosspass {
namespace {

void set_argument(cl_kernel kernel, cl_uint index, std::size_t bytes, const void* value) {
  check_cl(clSetKernelArg(kernel, index, bytes, value), "clSetKernelArg");
}

void check_group(const ClDevice& device, cl_kernel kernel, Size group) {
  const auto declared = cl_query<std::vector<std::size_t>>(clGetKernelWorkGroupInfo, kernel, device.id(),
                                                           CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  if (declared.at(0) == 0) return;
  const Size required{static_cast<int>(declared.at(0)), static_cast<int>(declared.at(1))};
  if (required != group) {
    unsupported("the kernel requires a group of {}, not {}", to_string(required), to_string(group));
  }
}

void check_spills(const ClDevice& device, cl_kernel kernel, const std::string& file) {
  const auto bytes =
      cl_query<cl_ulong>(clGetKernelWorkGroupInfo, kernel, device.id(), CL_KERNEL_PRIVATE_MEM_SIZE);
  if (bytes != 0) unsupported("{} must fit in registers, and this driver spills {} bytes of it", file, bytes);
}

class ClPrepared final : public Prepared {
 public:
  ClPrepared(ClDevice& device, const Plan& plan) : Prepared(device, plan), device_(device) {
    for (const Pass& pass : plan.passes) {
      if (const auto* dispatch = std::get_if<Dispatch>(&pass.work)) {
        launches_.push_back(make_launch(plan, *dispatch));
        steps_.emplace_back([this, index = launches_.size() - 1] { launch(launches_[index]); });
      } else {
        steps_.push_back(transfer_step(plan, pass));
      }
    }
  }

 private:
  struct MemoryArgument {
    cl_uint index = 0;
    std::size_t resource = 0;
  };

  struct Launch {
    ClKernelHandle kernel;
    std::array<std::size_t, 2> group{};
    std::array<std::size_t, 2> invocations{};
    std::vector<MemoryArgument> callers_memory;
    ClSamplerHandle sampler;
  };

  Launch make_launch(const Plan& plan, const Dispatch& dispatch) {
    const Kernel& kernel = dispatch.kernel;
    const std::string& file = kernel.source.files.at(0);
    Launch launch{make_cl_kernel(device_.program(kernel.source, kernel.defines), dispatch.entry, file)};
    launch.group = {static_cast<std::size_t>(dispatch.group.width),
                    static_cast<std::size_t>(dispatch.group.height)};
    launch.invocations = {launch.group[0] * dispatch.grid.width, launch.group[1] * dispatch.grid.height};
    check_group(device_, launch.kernel.get(), dispatch.group);
    if (kernel.must_not_spill) check_spills(device_, launch.kernel.get(), file);

    cl_uint index = 0;
    for (const ClArgument& argument : arguments_of(launch.kernel.get())) {
      if (argument.is_memory()) {
        set_memory(plan, kernel, argument, index++, launch);
      } else if (argument.type == "sampler_t") {
        set_sampler(kernel, index++, launch);
      } else {
        set_value(kernel, argument, index++, launch);
      }
    }
    return launch;
  }

  void set_memory(const Plan& plan, const Kernel& kernel, const ClArgument& argument, cl_uint index,
                  Launch& launch) {
    const auto binding = std::ranges::find(kernel.bindings, argument.name, &Binding::name);
    const std::string& file = kernel.source.files[0];
    if (binding == kernel.bindings.end()) bad_input("{}: nothing is bound to '{}'", file, argument.name);
    const std::size_t resource = plan.index_of(binding->resource);
    if (argument.is_image() != (plan.resources[resource].layout.storage == Storage::image)) {
      bad_input("{}: '{}' is {}, which cannot take '{}'", file, argument.name, argument.type,
                binding->resource);
    }
    if (binding->view) unsupported("OpenCL has no views of an image in another format");

    if (plan.resources[resource].role == Role::scratch) {
      bind(launch, {index, resource});
    } else {
      launch.callers_memory.push_back({index, resource});
    }
  }

  /// A sampler argument takes pixel coordinates, and the filter of the first sampled binding.
  void set_sampler(const Kernel& kernel, cl_uint index, Launch& launch) {
    const auto sampled = std::ranges::find(kernel.bindings, Access::sampled, &Binding::access);
    const bool linear = sampled != kernel.bindings.end() && sampled->filter == Filter::linear;
    if (!launch.sampler) {
      launch.sampler.reset(cl_create("clCreateSampler", clCreateSampler, device_.context(), CL_FALSE,
                                     CL_ADDRESS_CLAMP_TO_EDGE,
                                     linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST));
    }
    cl_sampler sampler = launch.sampler.get();
    set_argument(launch.kernel.get(), index, sizeof(cl_sampler), static_cast<const void*>(&sampler));
  }

  /// A `local` pointer's value is its size in bytes.
  static void set_value(const Kernel& kernel, const ClArgument& argument, cl_uint index, Launch& launch) {
    const auto uniform = kernel.uniforms.find(argument.name);
    const std::string& file = kernel.source.files[0];
    if (uniform == kernel.uniforms.end())
      bad_input("{}: the argument '{}' has no value", file, argument.name);
    const std::vector<double>& values = uniform->second;
    if (argument.space == CL_KERNEL_ARG_ADDRESS_LOCAL && values.size() == 1 && values[0] >= 1 &&
        values[0] < 1e9) {
      return set_argument(launch.kernel.get(), index, static_cast<std::size_t>(values[0]), nullptr);
    }
    const auto bytes = encode_argument(argument, values);
    if (!bytes)
      bad_input("{}: the value of '{}' does not fit its type, {}", file, argument.name, argument.type);
    set_argument(launch.kernel.get(), index, bytes->size(), bytes->data());
  }

  void bind(const Launch& launch, MemoryArgument argument) const {
    cl_mem handle = cl_handle(memory(argument.resource));
    set_argument(launch.kernel.get(), argument.index, sizeof(cl_mem), static_cast<const void*>(&handle));
  }

  void launch(const Launch& launch) const {
    for (const MemoryArgument& argument : launch.callers_memory) bind(launch, argument);
    check_cl(clEnqueueNDRangeKernel(device_.queue(), launch.kernel.get(), 2, nullptr,
                                    launch.invocations.data(), launch.group.data(), 0, nullptr, nullptr),
             "clEnqueueNDRangeKernel");
  }

  void enqueue(std::size_t first, std::size_t last) override {
    for (std::size_t pass = first; pass < last; ++pass) steps_[pass]();
  }

  ClDevice& device_;
  std::vector<Launch> launches_;
  std::vector<std::function<void()>> steps_;
};

}  // namespace

std::unique_ptr<Prepared> prepare_for_cl(ClDevice& device, const Plan& plan) {
  return std::make_unique<ClPrepared>(device, plan);
}

}  // namespace crosspass
