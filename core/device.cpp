#include "core/device.hpp"

#include <ranges>

#include "core/fail.hpp"
#include "core/plan_check.hpp"

namespace crosspass {

Prepared::Prepared(Device& device, const Plan& plan) : device_(device), pass_count_(plan.passes.size()) {
  for (const Resource& resource : plan.resources) {
    if (resource.role == Role::input) input_slots_.push_back(slots_.size());
    if (resource.role == Role::output) output_slots_.push_back(slots_.size());
    layouts_.push_back(resource.layout);
    slots_.push_back(nullptr);
    if (resource.role != Role::scratch) continue;

    Memory& scratch = *scratch_.emplace_back(device.allocate(resource.layout));
    slots_.back() = &scratch;
    if (resource.contents.empty()) {
      device.fill(scratch, poison);
    } else {
      device.upload({resource.contents.data(), resource.layout.shape}, scratch);
    }
  }
}

void Prepared::run_passes(Memories inputs, Memories outputs, std::size_t first, std::size_t last) {
  bind(inputs, input_slots_);
  bind(outputs, output_slots_);
  enqueue(first, last);
}

std::function<void()> Prepared::transfer_step(const Plan& plan, const Pass& pass) {
  if (const auto* clear = std::get_if<Clear>(&pass.work)) {
    return [this, index = plan.index_of(clear->resource), value = clear->value] {
      device_.fill(memory(index), value);
    };
  }
  const auto& copy = std::get<Copy>(pass.work);
  return [this, from = plan.index_of(copy.from), to = plan.index_of(copy.to)] {
    device_.copy(memory(from), memory(to));
  };
}

void Prepared::bind(Memories memories, std::span<const std::size_t> slots) {
  if (memories.size() != slots.size()) {
    bad_input("the plan takes {} images here, not {}", slots.size(), memories.size());
  }
  for (const auto& [memory, slot] : std::views::zip(memories, slots)) {
    if (memory->device() != &device_ || memory->layout() != layouts_[slot]) {
      bad_input("the plan was prepared for memory of another device, size, format or layout");
    }
    slots_[slot] = memory;
  }
}

std::unique_ptr<Memory> Device::allocate(const Layout& layout) {
  check_layout(layout, info_.limits);
  return allocate_checked(layout);
}

std::unique_ptr<Prepared> Device::prepare(const Plan& plan) {
  check_plan(plan, info_.api, info_.limits);
  return prepare_checked(plan);
}

void Device::upload(ConstImageView from, Memory& to) {
  Memory host(from);
  copy(host, to);
}

Image Device::download(Memory& from) {
  Image image(from.layout().shape);
  Memory host(image.view());
  copy(from, host);
  return image;
}

}  // namespace crosspass
