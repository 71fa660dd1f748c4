#include "core/pipeline.hpp"

#include <algorithm>
#include <ranges>

#include "core/fail.hpp"

namespace crosspass {
namespace {

bool is_cl(const Device* device) { return device->info().api == Api::opencl; }

std::string copy_name(Storage from, Storage to) {
  if (from == Storage::host) return "upload";
  if (to == Storage::host) return "read back";
  const auto name = [](Storage storage) { return storage == Storage::image ? "image" : "buffer"; };
  return fmt::format("copy {} to {}", name(from), name(to));
}

}  // namespace

Pipeline::Pipeline(const std::vector<Stage>& stages, const Ends& inputs, const Ends& outputs,
                   const RouteProvider& provide_route)
    : input_count_(inputs.layouts.size()), output_count_(outputs.layouts.size()) {
  const auto ports = [&](Device* device, const std::vector<Layout>& layouts, bool callers) {
    if (device != nullptr && !std::ranges::contains(devices_, device)) devices_.push_back(device);
    std::vector<Port> made;
    made.reserve(layouts.size());
    for (const Layout& layout : layouts) {
      made.push_back({device, layout, callers ? std::optional(add_slot(nullptr)) : std::nullopt});
    }
    return made;
  };

  // Joint n lies before stage n; the last one leads to the caller's outputs.
  std::vector<std::vector<Port>> sources{ports(inputs.device, inputs.layouts, true)};
  std::vector<std::vector<Port>> sinks;
  for (const Stage& stage : stages) {
    sinks.push_back(ports(stage.device, stage.plan.layouts(Role::input), false));
    sources.push_back(ports(stage.device, stage.plan.layouts(Role::output), false));
  }
  sinks.push_back(ports(outputs.device, outputs.layouts, true));
  last_device_ = outputs.device != nullptr ? outputs.device : stages.back().device;

  connect(sources[0], sinks[0], provide_route);
  for (std::size_t n = 0; n < stages.size(); ++n) {
    // A stage's output memory is chosen with the joint after it, whose steps must follow the stage's own.
    const auto position = static_cast<std::ptrdiff_t>(steps_.size());
    connect(sources[n + 1], sinks[n + 1], provide_route);
    add_stage(stages[n], sinks[n], sources[n + 1]);
    std::rotate(steps_.begin() + position, steps_.end() - 1, steps_.end());
  }
  if (route_ != nullptr) add_handovers();
}

void Pipeline::connect(std::vector<Port>& from, std::vector<Port>& to, const RouteProvider& provide_route) {
  const auto shape = [](const Port& port) { return port.layout.shape; };
  if (!std::ranges::equal(from, to, {}, shape, shape)) {
    bad_input("a stage's inputs differ in number, size or format from what is handed to it");
  }
  // All departures come before all arrivals, so that one crossing serves every object.
  std::vector<Step> arrivals;
  for (const auto& [source, sink] : std::views::zip(from, to)) {
    if (source.device == nullptr || sink.device == nullptr || source.device == sink.device) {
      connect_locally(source, sink);
    } else {
      if (route_ == nullptr) route_ = &provide_route();
      connect_across(source, sink, arrivals);
    }
  }
  steps_.append_range(arrivals | std::views::as_rvalue);
}

void Pipeline::connect_locally(Port& from, Port& to) {
  if (from.layout == to.layout) {
    if (to.slot) from.slot = to.slot;
    allocate(from);
    to.slot = from.slot;
    return;
  }
  allocate(from);
  allocate(to);
  steps_.push_back(copy_step(from.device != nullptr ? *from.device : *to.device, from, to));
}

void Pipeline::connect_across(Port& from, Port& to, std::vector<Step>& arrivals) {
  // A stage works in the shared memory itself if it has that stage's layout. The caller's memory is
  // never shared: the caller may delete or resize it between runs.
  const auto shareable = [&](const Port& port) {
    return port.layout.storage == Storage::buffer || route_->shares_images();
  };
  const bool sender_first = to.slot.has_value();
  const Port& first = sender_first ? from : to;
  const Port& second = sender_first ? to : from;
  const Layout layout = shareable(first)    ? first.layout
                        : shareable(second) ? second.layout
                                            : Layout{Storage::buffer, to.layout.shape};

  SharedMemory& shared =
      *shared_.emplace_back(route_->allocate(layout, is_cl(to.device) ? Flow::to_cl : Flow::to_gl));
  const auto attach = [&](Port& port) {
    const Port side{port.device, layout, add_slot(is_cl(port.device) ? &shared.cl() : &shared.gl(), &shared)};
    if (!port.slot && port.layout == layout) port.slot = side.slot;
    allocate(port);
    return side;
  };
  if (const Port side = attach(from); side.slot != from.slot) {
    steps_.push_back(copy_step(*from.device, from, side));
  }
  if (const Port side = attach(to); side.slot != to.slot) arrivals.push_back(copy_step(*to.device, side, to));
}

void Pipeline::add_stage(const Stage& stage, const std::vector<Port>& inputs,
                         const std::vector<Port>& outputs) {
  Prepared& prepared = *prepared_.emplace_back(stage.device->prepare(stage.plan));
  Step step{.device = stage.device};
  for (const Pass& pass : stage.plan.passes) step.parts.push_back(pass.name);
  for (const Port& port : inputs) step.touched.push_back(*port.slot);
  for (const Port& port : outputs) step.touched.push_back(*port.slot);

  step.enqueue = [this, &prepared, slots = step.touched, split = inputs.size(),
                  bound = std::vector<Memory*>(step.touched.size())](std::size_t first,
                                                                     std::size_t last) mutable {
    std::ranges::transform(slots, bound.begin(), [&](Slot slot) { return slots_[slot]; });
    prepared.run_passes(Memories(bound).first(split), Memories(bound).subspan(split), first, last);
  };
  steps_.push_back(std::move(step));
}

/// Wraps each unbroken run of CL steps in one handover of all the shared memory that it touches.
void Pipeline::add_handovers() {
  std::vector<Step> steps = std::exchange(steps_, {});
  Device* gl = *std::ranges::find_if_not(devices_, is_cl);
  for (auto step = steps.begin(); step != steps.end();) {
    if (!is_cl(step->device)) {
      steps_.push_back(std::move(*step++));
      continue;
    }
    const auto end = std::find_if_not(step, steps.end(), [](const Step& next) { return is_cl(next.device); });
    std::vector<SharedMemory*> objects;
    for (const Step& member : std::ranges::subrange(step, end)) {
      for (const Slot slot : member.touched) {
        if (slot_shares_[slot] != nullptr) objects.push_back(slot_shares_[slot]);
      }
    }
    steps_.push_back(
        {step->device, {"hand to OpenCL"}, [this, objects](auto, auto) { route_->hand_to_cl(objects); }});
    std::move(step, end, std::back_inserter(steps_));
    steps_.push_back({gl, {"hand to OpenGL"}, [this, objects](auto, auto) { route_->hand_to_gl(objects); }});
    step = end;
  }
}

Pipeline::Step Pipeline::copy_step(Device& device, const Port& from, const Port& to) {
  return {&device,
          {copy_name(from.layout.storage, to.layout.storage)},
          [this, &device, source = *from.slot, target = *to.slot](auto, auto) {
            device.copy(*slots_[source], *slots_[target]);
          },
          {*from.slot, *to.slot}};
}

Pipeline::Slot Pipeline::add_slot(Memory* memory, SharedMemory* shared) {
  slots_.push_back(memory);
  slot_shares_.push_back(shared);
  return slots_.size() - 1;
}

void Pipeline::allocate(Port& port) {
  if (port.slot) return;
  port.slot = add_slot(owned_.emplace_back(port.device->allocate(port.layout)).get());
}

void Pipeline::bind(Memories inputs, Memories outputs) {
  if (inputs.size() != input_count_ || outputs.size() != output_count_) {
    bad_input("the pipeline takes {} inputs and {} outputs", input_count_, output_count_);
  }
  std::ranges::copy(outputs, std::ranges::copy(inputs, slots_.begin()).out);
}

void Pipeline::run(Memories inputs, Memories outputs) {
  bind(inputs, outputs);
  for (const Step& step : steps_) step.enqueue(0, step.parts.size());
}

void Pipeline::run_stepwise(Memories inputs, Memories outputs, const StepRunner& runner) {
  bind(inputs, outputs);
  for (const Step& step : steps_) {
    for (std::size_t part = 0; part < step.parts.size(); ++part) {
      runner(step.parts[part], *step.device, [&] { step.enqueue(part, part + 1); });
    }
  }
}

void Pipeline::overwrite(Memories callers, std::byte value) {
  for (const auto& memory : owned_) memory->device()->fill(*memory, value);
  for (const auto& shared : shared_) shared->gl().device()->fill(shared->gl(), value);
  for (Memory* memory : callers) {
    if (memory->layout().storage == Storage::host) {
      std::fill_n(memory->pixels().data, memory->layout().bytes(), value);
    } else {
      memory->device()->fill(*memory, value);
    }
  }
  finish();
}

void Pipeline::finish() {
  // The last device goes last: waiting there first could leave the other's work unsubmitted.
  for (Device* device : devices_) {
    if (device != last_device_) device->finish();
  }
  last_device_->finish();
}

}  // namespace crosspass
