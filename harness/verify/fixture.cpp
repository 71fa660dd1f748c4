#include "harness/verify/fixture.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace crosspass {
namespace {

std::vector<Image> pattern_inputs(const Work& first, Pattern pattern) {
  std::vector<Image> inputs;
  for (const Shape& shape : input_shapes(*first.workload, first.problem))
    inputs.push_back(make_pattern(pattern, shape, inputs.size()));
  return inputs;
}

}  // namespace

std::vector<Work> chain_works(std::span<const Workload* const> workloads, Shape shape,
                              const Settings& parameters) {
  std::vector<Work> works;
  for (const Workload* workload : workloads) {
    Settings own;
    for (const Parameter& parameter : workload->parameters) {
      if (parameters.has(parameter.name)) own.set(parameter.name, parameters.text(parameter.name));
    }
    const std::vector<Shape> handed =
        works.empty() ? std::vector{shape} : output_shapes(*works.back().workload, works.back().problem);
    Work work{workload, make_problem(*workload, handed.at(0), own)};
    if (!works.empty() && input_shapes(*workload, work.problem) != handed) {
      bad_input("{} does not take what {} gives", workload->name, works.back().workload->name);
    }
    works.push_back(std::move(work));
  }
  return works;
}

Fixture::Fixture(std::vector<Work> works, std::vector<Image> inputs, std::string content)
    : works_(std::move(works)), inputs_(std::move(inputs)), content_(std::move(content)) {}

Fixture::Fixture(const std::vector<Work>& works, Pattern pattern)
    : Fixture(works, pattern_inputs(works.at(0), pattern), to_string(pattern)) {}

std::string Fixture::workload_name() const {
  std::vector<std::string> names;
  names.reserve(works_.size());
  for (const Work& work : works_) names.push_back(work.workload->name);
  return join(names, "+");
}

Settings Fixture::parameters() const {
  Settings all;
  for (const Work& work : works_) {
    for (const auto& [name, value] : work.problem.parameters.values()) all.set(name, value);
  }
  return all;
}

std::string Fixture::name() const {
  const Shape& shape = works_[0].problem.shape;
  std::vector<std::string> parts{workload_name(), to_string(parameters()), to_string(shape.format),
                                 to_string(shape.size), content_};
  std::erase(parts, "");
  return join(parts, "/");
}

std::size_t Fixture::bytes() const {
  std::size_t total = 0;
  for (const auto& [workload, problem] : works_) {
    for (const Shape& shape : input_shapes(*workload, problem)) total += shape.bytes();
    for (const Shape& shape : output_shapes(*workload, problem)) total += shape.bytes();
  }
  return total;
}

void Fixture::run_references() {
  if (std::exchange(references_run_, true)) return;
  for (const Work& work : works_) {
    if (work.workload->reference) continue;
    inexact_stage_ = works_.size() > 1;
    if (inexact_stage_) baseline_ = work.workload->variants[0].name;
    return;
  }

  std::vector<Expected> latest;
  for (const auto& [workload, problem] : works_) {
    std::vector<ConstImageView> views;
    for (const Expected& handed : latest) {
      inexact_stage_ |= handed.tolerance.absolute > 0 || handed.tolerance.relative > 0;
      views.push_back(handed.image.view());
    }
    if (views.empty())
      std::ranges::transform(inputs_, std::back_inserter(views),
                             [](const Image& image) { return image.view(); });
    latest = workload->reference(problem, views);
    if (!std::ranges::equal(latest, output_shapes(*workload, problem), {},
                            [](const Expected& it) { return it.image.shape(); })) {
      bad_input("the reference of {} does not give the outputs that it declares", workload->name);
    }
  }
  expected_ = std::move(latest);
}

const std::vector<Expected>* Fixture::expected() {
  run_references();
  return expected_ ? &*expected_ : nullptr;
}

bool Fixture::has_inexact_stage() {
  run_references();
  return inexact_stage_;
}

void Fixture::set_baseline(std::string label, std::vector<Image> outputs) {
  references_run_ = true;
  baseline_ = std::move(label);
  expected_.emplace();
  for (Image& output : outputs) {
    const Tolerance tolerance = agreement(output.shape().format);
    expected_->push_back({std::move(output), tolerance});
  }
}

Tolerance Fixture::agreement(PixelFormat format) const {
  if (const auto& given = works_.back().workload->agreement) return *given;
  if (format.type == SampleType::float16) return {0x1p-13, 0x1p-9};
  if (format.type == SampleType::float32) return {1e-6, 1e-5};
  return {format.is_unorm() ? 1.0 : 0.0};
}

Memory& Fixture::input_on(Device& device, const Layout& layout, std::size_t index) {
  std::unique_ptr<Memory>& known = memories_[{&device, layout, Role::input, index}];
  if (!known) {
    std::unique_ptr<Memory> memory = device.allocate(layout);
    if (layout.storage == Storage::host) {
      copy_pixels(inputs_[index].view(), memory->pixels());
    } else {
      device.fill(*memory, poison);  // So that a kernel that counts the padding is caught.
      device.upload(inputs_[index].view(), *memory);
    }
    known = std::move(memory);
  }
  return *known;
}

Memory& Fixture::output_on(Device& device, const Layout& layout, std::size_t index) {
  std::unique_ptr<Memory>& known = memories_[{&device, layout, Role::output, index}];
  if (!known) known = device.allocate(layout);
  return *known;
}

}  // namespace crosspass
