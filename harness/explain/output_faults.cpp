// Why an output is wrong.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/samples.hpp"
#include "harness/explain/case.hpp"

namespace crosspass {
namespace {

/// A workload's output for an input, by some means.
using ImageFunction = std::function<Image(Image input)>;

Image output_of(const Case& it, const Contender& contender, Image input) {
  std::vector<Image> inputs;
  inputs.push_back(std::move(input));
  Fixture fixture(it.fixture.works(), std::move(inputs), "probe");
  Image output;
  it.racer.monitor().guard(it.row.name + " on a probe", [&] {
    output = Image(Trial(it.racer.machine(), fixture, contender).run_from(poison)[0]);
  });
  return output;
}

/// Black, with `level` where `is_lit(x, y)`.
template <class Lit>
Image make_probe(const Shape& shape, double level, const Lit& is_lit) {
  Image image(shape);
  std::ranges::fill(image.as<std::byte>(), std::byte{0});
  for (int y = 0; y < shape.size.height; ++y) {
    for (int i = 0; i < samples_per_row(shape); ++i) {
      if (is_lit(i / shape.format.channels, y)) set_sample(image.view(), i, y, level);
    }
  }
  return image;
}

/// Nothing unless it acts as a linear filter does: black stays black away from a line.
std::optional<FilterResponse> response_of(const Shape& shape, const ImageFunction& filter) {
  const auto [width, height] = shape.size;
  const double white = full_scale(shape.format);
  const auto level = [&](const Image& image, int x, int y) {
    return sample_at(image.view(), x * image.shape().format.channels, y) / full_scale(image.shape().format);
  };
  const auto extent = [](int length, const auto& at) {
    // Linear filtering at coordinates that are not quite exact leaks a little to the next pixel.
    double peak = 0;
    for (int i = 0; i < length; ++i) peak = std::max(peak, std::abs(at(i)));
    std::vector<int> lit;
    for (int i = 0; i < length; ++i) {
      if (std::abs(at(i)) > peak / 200) lit.push_back(i);
    }
    return lit.empty() || lit.front() == 0 || lit.back() == length - 1 ? 0 : lit.back() - lit.front() + 1;
  };

  const Image upright = filter(make_probe(shape, white, [x0 = width / 2](int x, int) { return x == x0; }));
  const Image lying = filter(make_probe(shape, white, [y0 = height / 2](int, int y) { return y == y0; }));
  const Size taps{extent(width, [&, y0 = height / 2](int x) { return level(upright, x, y0); }),
                  extent(height, [&, x0 = width / 2](int y) { return level(lying, x0, y); })};
  if (taps.area() <= 1) return std::nullopt;
  const Image grey = make_probe(shape, shape.format.is_float() ? 0.5 : std::floor(0.75 * white),
                                [](int, int) { return true; });
  return FilterResponse{level(filter(Image(grey.view())), width / 2, height / 2) / level(grey, 0, 0), taps};
}

void examine_filter(Case& it) {
  const Work& work = it.fixture.works()[0];
  const std::vector<Shape> outputs = output_shapes(*work.workload, work.problem);
  if (it.fixture.inputs().size() != 1 || outputs.size() != 1 || outputs[0].size != work.problem.shape.size)
    return;
  const Shape& shape = it.fixture.inputs()[0].shape();
  it.response =
      response_of(shape, [&](Image input) { return output_of(it, it.contender, std::move(input)); });
  if (!it.response) return;

  // Edge detectors and the like are not meant to keep brightness.
  const double drift = std::abs(it.response->gain - 1);
  if (drift > 0.008 && drift < 0.5) {
    it.findings.push_back(
        fmt::format("Its weights sum to {:.3f}, not 1, so a flat image comes out {:.1f}% {}. Divide by the "
                    "sum of the taps that the loop really takes.",
                    it.response->gain, 100 * drift, it.response->gain < 1 ? "darker" : "brighter"));
  }
  if (it.row.status != Status::mismatch || (it.baseline == nullptr && !work.workload->reference)) return;
  const auto rival = response_of(shape, [&](Image input) {
    if (it.baseline != nullptr) return output_of(it, *it.baseline, std::move(input));
    const ConstImageView view = input.view();
    return std::move(work.workload->reference(work.problem, {&view, 1})[0].image);
  });
  if (rival && rival->taps != it.response->taps) {
    it.findings.push_back(fmt::format(
        "Its filter is {} taps wide and {} tall, where that of {} is {} by {}. Check the loop's bounds.",
        it.response->taps.width, it.response->taps.height,
        it.baseline != nullptr ? it.baseline->label : "the reference", rival->taps.width,
        rival->taps.height));
  }
}

/// Returns whether all of the output was written.
bool examine_coverage(Case& it) {
  std::array<Image, 2> runs;
  it.racer.monitor().guard(it.row.name, [&] {
    Trial trial(it.racer.machine(), it.fixture, it.contender);
    for (Image& run : runs) run = Image(trial.run_from(poison)[0]);
  });
  const Comparison drift = compare(runs[1].view(), runs[0].view(), {}, poison);
  if (!drift.matches()) {
    it.findings.push_back(
        fmt::format("Its output changes between runs on the same input, in {} of {} samples. Look for memory "
                    "that is read before it is written, and for a missing barrier.",
                    drift.differing, drift.samples));
  }
  if (!it.row.reason.starts_with("output")) return true;

  const double unwritten =
      static_cast<double>(count_poisoned(runs[0].view(), poison)) / static_cast<double>(drift.samples);
  it.findings.push_back(
      unwritten == 1 ? "Its output is never written, so any time for it would be that of doing nothing. "
                       "Check the store, and the test around it."
                     : fmt::format("Its output is only partly written: {:.3g}% is not. Check that the grid "
                                   "and the bounds test cover the whole image; --diff-image shows where.",
                                   100 * unwritten));
  return false;
}

void examine_shared_tables(Case& it) {
  for (const Pass& pass : it.pick().candidate.plan.passes) {
    const auto* dispatch = std::get_if<Dispatch>(&pass.work);
    if (dispatch == nullptr) continue;
    for (const SharedArray& array : it.interface_of(*dispatch).shared) {
      if (!array.accumulated || array.assigned) continue;
      it.findings.push_back(
          fmt::format("It adds to the shared table '{}' ({}) and never clears it. Shared memory starts "
                      "undefined: zero it, then put a barrier before the first add.",
                      array.name, array.where));
    }
  }
}

/// Gives each output buffer more rows than the kernel is told of, and sees whether they stay untouched.
void examine_overruns(Case& it) {
  constexpr int extra_rows = 64;
  Device& device = it.racer.machine().device(api_of(it.pick().backend));
  Plan plan = it.pick().candidate.plan;
  std::vector<Memory*> inputs;
  std::vector<std::unique_ptr<Memory>> owned;
  std::vector<Memory*> outputs;
  for (Resource& resource : plan.resources) {
    if (resource.role == Role::input)
      inputs.push_back(&it.fixture.input_on(device, resource.layout, inputs.size()));
    if (resource.role != Role::output) continue;
    if (resource.layout.storage == Storage::buffer) resource.layout.shape.size.height += extra_rows;
    outputs.push_back(owned.emplace_back(device.allocate(resource.layout)).get());
    device.fill(*outputs.back(), poison);
  }
  // A clear would cover the extra rows too.
  std::erase_if(plan.passes, [&](const Pass& pass) {
    const auto* clear = std::get_if<Clear>(&pass.work);
    return clear != nullptr && plan.resources[plan.index_of(clear->resource)].role == Role::output;
  });
  it.racer.monitor().guard(it.row.name + " with guard rows", [&] {
    device.prepare(plan)->run(inputs, outputs);
    device.finish();
  });

  for (Memory* output : outputs) {
    if (output->layout().storage != Storage::buffer) continue;
    const Image all = device.download(*output);
    const auto [size, format] = all.shape();
    const ConstImageView extra{all.view().row(size.height - extra_rows), {{size.width, extra_rows}, format}};
    if (const std::int64_t written =
            extra.shape.size.area() * format.channels - count_poisoned(extra, poison)) {
      it.findings.push_back(
          fmt::format("It writes {} samples past the end of its output. The grid is rounded up to whole "
                      "groups, so return where x or y is outside the image.",
                      written));
    }
  }
}

}  // namespace

void examine_output(Case& it) {
  const bool covered = it.row.status != Status::mismatch || examine_coverage(it);
  if (!it.is_users()) return;
  examine_shared_tables(it);
  examine_overruns(it);
  if (covered) examine_filter(it);
}

}  // namespace crosspass
