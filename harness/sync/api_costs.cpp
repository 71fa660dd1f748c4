#include "harness/sync/api_costs.hpp"

#include <algorithm>
#include <ranges>

#include "backends/opengl/gl_device.hpp"
#include "core/fail.hpp"
#include "harness/measure/ranking.hpp"
#include "harness/sync/relay.hpp"
#include "library/selector.hpp"
#include "workloads/kernel_kit.hpp"

namespace crosspass {
namespace {

const std::string no_barrier = "no barrier";
const std::string needed_barrier = "SHADER_STORAGE";
const std::string all_bits = "all bits";
const std::string tiny = "tiny passes";
const std::string image_sized = "1024x1024 passes";

/// Two fragment passes that each add one. If `dependent`, the second samples what the first rendered.
class DrawPair {
 public:
  DrawPair(Device& device, Size size, bool dependent) : device_(device), expected_(dependent ? 2 : 1) {
    const Layout layout{Storage::image, {size, formats::r32ui}};
    const auto pass = [&](const std::string& from, const std::string& to) {
      return PassBuilder(Backend::gl_fragment, "add_one", formats::r32ui)
          .bind({"source", from, Access::sampled})
          .bind({"target", to, Access::target, Use::write})
          .over(to, size, {});
    };
    prepared_ = device.prepare({{{"zeros", Role::scratch, layout, std::vector<std::byte>(layout.bytes())},
                                 {"first", Role::scratch, layout},
                                 {"second", Role::output, layout}},
                                {pass("zeros", "first"), pass(dependent ? "first" : "zeros", "second")}});
    output_ = device.allocate(layout);
    device.fill(*output_, poison);
  }

  void run_next() {
    prepared_->run_passes({}, std::array{output_.get()}, next_, next_ + 1);
    next_ = 1 - next_;
  }

  void check(Result& row) {
    if (next_ == 1) run_next();
    const Image output = device_.download(*output_);
    if (std::ranges::all_of(output.as<std::uint32_t>(),
                            [&](std::uint32_t value) { return value == expected_; }))
      return;
    row.status = Status::mismatch;
    row.reason = "the second pass did not see the first one's output";
  }

 private:
  Device& device_;
  std::uint32_t expected_;
  std::unique_ptr<Prepared> prepared_;
  std::unique_ptr<Memory> output_;
  std::size_t next_ = 0;
};

Experiment set_up(Result row, Device& device, Monitor& monitor,
                  const std::function<void(Experiment&)>& build) {
  return make_experiment(std::move(row), [&device] { device.finish(); }, monitor, build);
}

void relay_on(Experiment& experiment, Device& device, int words) {
  const auto pair = std::make_shared<RelayPair>(device, words);
  experiment.enqueue = [pair] { pair->run_next(); };
  experiment.check = [pair](Result& row) { check_relays(row, pair->first, pair->second); };
}

void draws_on(Experiment& experiment, Device& device, Size size, bool dependent) {
  const auto pair = std::make_shared<DrawPair>(device, size, dependent);
  experiment.row.backend = to_string(Backend::gl_fragment);
  experiment.enqueue = [pair] { pair->run_next(); };
  experiment.check = [pair](Result& row) { pair->check(row); };
}

void force_barriers(Experiment& experiment, GlDevice& device, Barriers barriers) {
  experiment.enqueue = [&device, barriers, run = experiment.enqueue] {
    device.force_barriers(barriers);
    run();
    device.force_barriers(std::nullopt);
  };
  experiment.check = [&device, barriers, check = experiment.check](Result& row) {
    device.issue(all_barriers);
    check(row);
    // Without the bit that the specification asks for, wrong data is no fault of the driver's.
    if (row.status == Status::mismatch && (barriers & bit(Barrier::shader_storage)) == 0)
      row.status = Status::unsupported;
  };
}

}  // namespace

std::vector<Result> measure_launches(Racer& racer, const Sampling& sampling) {
  const std::pair<Backend, std::string> launches[] = {{Backend::gl_compute, "GL dispatch"},
                                                      {Backend::gl_fragment, "GL draw"},
                                                      {Backend::opencl, "CL launch"}};
  std::vector<Experiment> experiments;
  for (const auto& [backend, label] : launches) {
    if (!racer.machine().has(api_of(backend))) continue;
    Device& device = racer.machine().device(api_of(backend));
    const std::shared_ptr<Fence> fence = device.make_fence();
    const std::pair<std::string, std::function<void()>> waits[] = {
        {"queued up", [] {}},
        {"with a flush", [&device] { device.flush(); }},
        {"with a fence or event wait", [fence] { fence->place(), fence->wait(); }},
        {"with a finish", [&device] { device.finish(); }}};
    for (const auto& wait : waits) {
      experiments.push_back(set_up(interop_row(device, "launch", wait.first, label), device, racer.monitor(),
                                   [&, draws = backend == Backend::gl_fragment](Experiment& it) {
                                     draws ? draws_on(it, device, {1, 1}, false) : relay_on(it, device, 1);
                                     it.enqueue = [run = it.enqueue, then = wait.second] { run(), then(); };
                                   }));
    }
  }
  return run_experiments(std::move(experiments), sampling, racer);
}

std::vector<Result> measure_barriers(Racer& racer, const Sampling& sampling) {
  // In the order of `Barrier`.
  const std::string bit_names[] = {"TEXTURE_FETCH", "SHADER_IMAGE_ACCESS", needed_barrier,
                                   "UNIFORM",       "FRAMEBUFFER",         "TEXTURE_UPDATE",
                                   "BUFFER_UPDATE", "PIXEL_BUFFER",        "CLIENT_MAPPED_BUFFER"};
  std::vector<std::pair<std::string, Barriers>> choices{{no_barrier, 0}};
  for (int index = 0; index < barrier_count; ++index)
    choices.emplace_back(bit_names[index], bit(static_cast<Barrier>(index)));
  choices.emplace_back(all_bits, all_barriers);

  GlDevice& device = racer.machine().gl();
  std::vector<Result> rows;
  for (const Size size : {Size{8, 8}, Size{1024, 1024}}) {
    const std::string& content = size.width == 8 ? tiny : image_sized;
    std::vector<Experiment> experiments;
    experiments.reserve(choices.size() + 2);
    for (const auto& choice : choices) {
      experiments.push_back(set_up(interop_row(device, "barrier", content, choice.first), device,
                                   racer.monitor(), [&](Experiment& it) {
                                     relay_on(it, device, static_cast<int>(size.area()));
                                     device.issue(all_barriers);
                                     force_barriers(it, device, choice.second);
                                   }));
    }
    for (const bool dependent : {false, true}) {
      experiments.push_back(set_up(interop_row(device, "barrier", content,
                                               dependent ? "render, then sample it" : "render, then another"),
                                   device, racer.monitor(),
                                   [&](Experiment& it) { draws_on(it, device, size, dependent); }));
    }
    rows.append_range(run_experiments(std::move(experiments), sampling, racer) | std::views::as_rvalue);
  }
  return rows;
}

std::string barrier_verdict(std::span<const Result> rows) {
  const auto find = [&](const std::string& content, const std::string& label) -> const Result* {
    const auto row = std::ranges::find_if(
        rows, [&](const Result& it) { return it.content == content && it.label == label && it.is_timed(); });
    return row != rows.end() ? &*row : nullptr;
  };
  std::string verdict;
  if (const Result *needed = find(tiny, needed_barrier), *all = find(tiny, all_bits);
      needed != nullptr && all != nullptr) {
    verdict = fmt::format("A tiny pass takes {} with the bit that it needs, and {} with all bits. ",
                          format_time(needed->time()), format_time(all->time()));
  }
  const bool went_wrong = std::ranges::any_of(
      rows, [](const Result& row) { return row.label == no_barrier && row.reason.starts_with("stale"); });
  return verdict + (went_wrong ? "Leaving the barrier out gave wrong data here. Where another bit gave right "
                                 "data, that proves nothing."
                               : "Leaving the barrier out gave right data here, which proves nothing: the "
                                 "specification requires it.");
}

}  // namespace crosspass
