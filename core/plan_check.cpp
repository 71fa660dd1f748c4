#include "core/plan_check.hpp"

#include <set>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace crosspass {
namespace {

bool exceeds(Size size, Size limit) { return size.width > limit.width || size.height > limit.height; }
bool is_empty(Size size) { return size.width < 1 || size.height < 1; }

void check_resource(const Resource& resource, const Limits& limits) {
  if (resource.layout.storage == Storage::host) bad_input("'{}' must be an image or a buffer", resource.name);
  if (!resource.contents.empty() &&
      (resource.role != Role::scratch || resource.contents.size() != resource.layout.shape.bytes())) {
    bad_input("'{}' has contents, so it must be scratch of just their size", resource.name);
  }
  check_layout(resource.layout, limits);
}

void check_binding(const Pass& pass, const Binding& binding, const Resource& resource, const Limits& limits) {
  const auto refuse = [&](std::string_view fault) {
    bad_input("pass '{}' {} '{}'", pass.name, fault, resource.name);
  };
  const bool wants_buffer = binding.access == Access::storage || binding.access == Access::uniform;
  const bool is_buffer = resource.layout.storage == Storage::buffer;
  const bool read_only = binding.access == Access::sampled || binding.access == Access::uniform;

  if (binding.access != Access::transfer && wants_buffer != is_buffer) {
    refuse(is_buffer ? "needs an image in place of the buffer" : "needs a buffer in place of the image");
  }
  if (binding.use != Use::read && resource.role == Role::input) refuse("writes to the input");
  if (binding.use != Use::read && read_only) refuse("writes through a read-only binding to");
  if (binding.access == Access::target && !std::holds_alternative<Draw>(pass.work)) {
    refuse("is not a draw, so it cannot render to");
  }
  if (binding.view && binding.view->pixel_bytes() != resource.layout.shape.format.pixel_bytes()) {
    refuse("has a view whose pixel size differs from that of");
  }
  if (limits.garbles_r16f_images && !is_buffer && binding.access != Access::transfer &&
      resource.layout.shape.format == formats::r16f) {
    unsupported("this driver's kernels get r16f images wrong; use a buffer");
  }
}

void check_loops(const Kernel& kernel, const Limits& limits) {
  if (limits.loop_iterations != 0 && kernel.loop_iterations > limits.loop_iterations) {
    unsupported("loops of {} iterations are past this device's limit of {}", kernel.loop_iterations,
                limits.loop_iterations);
  }
}

void check_dispatch(const Pass& pass, const Dispatch& dispatch, const Limits& limits) {
  check_loops(dispatch.kernel, limits);
  if (is_empty(dispatch.group) || is_empty(dispatch.grid))
    bad_input("pass '{}' has no invocations", pass.name);
  if (dispatch.group.area() > limits.group_invocations) {
    unsupported("a group of {} is past this device's limit of {} invocations", to_string(dispatch.group),
                limits.group_invocations);
  }
  if (exceeds(dispatch.group, limits.group)) {
    unsupported("a group of {} is past this device's limit of {}", to_string(dispatch.group),
                to_string(limits.group));
  }
  if (exceeds(dispatch.grid, limits.grid)) {
    unsupported("a grid of {} groups is past this device's limit of {}", to_string(dispatch.grid),
                to_string(limits.grid));
  }
  if (dispatch.shared_bytes > limits.shared_bytes) {
    unsupported("{} of shared memory is past this device's limit of {}", format_bytes(dispatch.shared_bytes),
                format_bytes(limits.shared_bytes));
  }
}

void check_draw(const Plan& plan, const Pass& pass, const Draw& draw, const Limits& limits) {
  check_loops(draw.kernel, limits);
  if (is_empty(draw.viewport)) bad_input("pass '{}' has an empty viewport", pass.name);
  if (exceeds(draw.viewport, {limits.image_side, limits.image_side})) {
    unsupported("a viewport of {} is past this device's limit of {} pixels a side", to_string(draw.viewport),
                limits.image_side);
  }
  for (const Binding& target : draw.kernel.bindings) {
    if (target.access != Access::target) continue;
    const PixelFormat format =
        target.view.value_or(plan.resources[plan.index_of(target.resource)].layout.shape.format);
    if (draw.additive && !format.is_float() && !format.is_unorm()) {
      bad_input("pass '{}' blends into '{}', but integer targets do not blend", pass.name, target.resource);
    }
    for (const Binding& other : draw.kernel.bindings) {
      if (&other != &target && other.resource == target.resource) {
        bad_input("pass '{}' uses '{}' while it renders to it", pass.name, target.resource);
      }
    }
  }
}

void check_work(const Plan& plan, const Pass& pass, Api api, const Limits& limits) {
  if (const auto* dispatch = std::get_if<Dispatch>(&pass.work)) check_dispatch(pass, *dispatch, limits);
  if (const auto* draw = std::get_if<Draw>(&pass.work)) {
    if (api == Api::opencl) unsupported("OpenCL cannot draw");
    check_draw(plan, pass, *draw, limits);
  }
  if (const auto* copy = std::get_if<Copy>(&pass.work)) {
    const auto shape = [&](const std::string& name) {
      return plan.resources[plan.index_of(name)].layout.shape;
    };
    if (copy->from == copy->to || shape(copy->from) != shape(copy->to)) {
      bad_input("pass '{}' must copy between two resources of one size and format", pass.name);
    }
  }
}

}  // namespace

void check_layout(const Layout& layout, const Limits& limits) {
  const Shape& shape = layout.shape;
  if (is_empty(shape.size)) bad_input("an image of {} has no pixels", to_string(shape.size));
  if (shape.format.channels != 1 && shape.format.channels != 2 && shape.format.channels != 4) {
    bad_input("a pixel has 1, 2 or 4 channels, not {}", shape.format.channels);
  }
  if (layout.stride < shape.row_bytes() || layout.stride % shape.format.pixel_bytes() != 0) {
    bad_input("a stride of {} bytes is not a whole number of pixels that holds a row of {} bytes",
              layout.stride, shape.row_bytes());
  }
  if (layout.storage == Storage::image) {
    if (limits.image_side == 0) unsupported("this device has no images");
    if (exceeds(shape.size, {limits.image_side, limits.image_side})) {
      unsupported("an image of {} is past this device's limit of {} pixels a side", to_string(shape.size),
                  limits.image_side);
    }
  } else if (layout.storage == Storage::buffer && layout.bytes() > limits.buffer_bytes) {
    unsupported("a buffer of {} is past this device's limit of {}", format_bytes(layout.bytes()),
                format_bytes(limits.buffer_bytes));
  }
}

void check_plan(const Plan& plan, Api api, const Limits& limits) {
  std::set<std::string> names;
  std::set<std::string> defined;
  for (const Resource& resource : plan.resources) {
    if (!names.insert(resource.name).second)
      bad_input("the plan has two resources named '{}'", resource.name);
    check_resource(resource, limits);
    if (resource.role == Role::input || !resource.contents.empty()) defined.insert(resource.name);
  }

  for (const Pass& pass : plan.passes) {
    const std::vector<Binding> bindings = bindings_of(pass);
    for (const Binding& binding : bindings) {
      check_binding(pass, binding, plan.resources[plan.index_of(binding.resource)], limits);
      if (binding.use == Use::read && !defined.contains(binding.resource)) {
        bad_input("pass '{}' reads '{}' before anything writes it", pass.name, binding.resource);
      }
    }
    for (const Binding& binding : bindings) defined.insert(binding.resource);
    check_work(plan, pass, api, limits);
  }

  if (plan.passes.empty()) return;  // It only stands for a place that data is moved to or from.
  for (const Resource& resource : plan.resources) {
    if (resource.role == Role::output && !defined.contains(resource.name)) {
      bad_input("no pass writes the output '{}'", resource.name);
    }
  }
}

}  // namespace crosspass
