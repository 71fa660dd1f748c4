#include "harness/verify/trial.hpp"

#include <algorithm>
#include <ranges>

#include "core/fail.hpp"
#include "core/samples.hpp"

namespace crosspass {
namespace {

/// A right value can equal one poison, but not both.
constexpr std::byte poisons[] = {poison, ~poison};

std::vector<Stage> stages_of(Machine& machine, const Contender& contender) {
  if (contender.refusal) throw Error(*contender.refusal);
  std::vector<Stage> stages;
  bool crosses = false;
  const Api first = api_of(contender.picks.at(0).backend);
  for (const Pick& pick : contender.picks) {
    stages.push_back({&machine.device(api_of(pick.backend)), pick.candidate.plan});
    crosses |= api_of(pick.backend) != first;
  }
  for (const std::optional<Place> place : {contender.placement.input, contender.placement.output}) {
    crosses |= place && api_of(*place).value_or(first) != first;
  }
  if (crosses) machine.route(contender.placement);  // Its probe is no part of the build time.
  return stages;
}

std::string position_of(const Work& work, const Comparison& comparison, int channels, std::size_t output) {
  if (work.workload->describe_position && output == 0)
    return work.workload->describe_position(work.problem, comparison.index, comparison.y);
  return fmt::format("{}({}, {}){}", output == 0 ? "" : fmt::format("output {} ", output + 1),
                     comparison.index / channels, comparison.y,
                     channels == 1 ? "" : fmt::format(", channel {}", comparison.index % channels));
}

std::vector<Image> copies_of(std::span<const ConstImageView> views) { return {views.begin(), views.end()}; }

}  // namespace

Trial::Trial(Machine& machine, Fixture& fixture, const Contender& contender)
    : Trial(machine, fixture, contender, stages_of(machine, contender)) {}

Trial::Trial(Machine& machine, Fixture& fixture, const Contender& contender, const std::vector<Stage>& stages)
    : machine_(machine),
      fixture_(fixture),
      contender_(contender),
      input_ends_(machine.ends(contender.placement.input, stages.front(), Role::input)),
      output_ends_(machine.ends(contender.placement.output, stages.back(), Role::output)),
      pipeline_(stages, input_ends_, output_ends_,
                [&]() -> Route& { return machine.route(contender.placement); }),
      build_time_(Microseconds(Clock::now() - started_).count()) {
  const auto shapes_match = [](const Ends& ends, const std::vector<Shape>& shapes) {
    return std::ranges::equal(ends.layouts, shapes, {}, &Layout::shape);
  };
  const Work& first = fixture.works().front();
  const Work& last = fixture.works().back();
  if (!shapes_match(input_ends_, input_shapes(*first.workload, first.problem)) ||
      !shapes_match(output_ends_, output_shapes(*last.workload, last.problem))) {
    bad_input("its inputs or outputs differ in size or format from those of {}", fixture.workload_name());
  }
  // Host memory is pinned by the device that moves it.
  Device& loader = input_ends_.device != nullptr ? *input_ends_.device : *stages.front().device;
  for (const Layout& layout : input_ends_.layouts)
    inputs_.push_back(&fixture.input_on(loader, layout, inputs_.size()));
  for (const Layout& layout : output_ends_.layouts)
    outputs_.push_back(&fixture.output_on(pipeline_.last_device(), layout, outputs_.size()));
  finish();
}

Memory& Trial::pinned_output(std::size_t index) {
  const Layout& layout = outputs_[index]->layout();
  return fixture_.output_on(pipeline_.last_device(), {Storage::host, layout.shape, layout.stride}, index);
}

void Trial::enqueue_with_transfers() {
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const Layout& layout = inputs_[i]->layout();
    Device& device = *inputs_[i]->device();
    if (layout.storage != Storage::host)
      device.copy(fixture_.input_on(device, {Storage::host, layout.shape, layout.stride}, i), *inputs_[i]);
  }
  enqueue();
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    if (outputs_[i]->layout().storage != Storage::host)
      pipeline_.last_device().copy(*outputs_[i], pinned_output(i));
  }
}

std::vector<ConstImageView> Trial::run_from(std::byte poison_value) {
  Device& device = pipeline_.last_device();
  pipeline_.overwrite(outputs_, poison_value);

  const Clock::time_point start = Clock::now();
  enqueue();
  finish();
  if (!first_run_) first_run_ = Microseconds(Clock::now() - start).count();

  std::vector<ConstImageView> views;
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    Memory& pinned = pinned_output(i);
    if (&pinned != outputs_[i]) device.copy(*outputs_[i], pinned);
    views.emplace_back(pinned.pixels());
  }
  device.finish();
  return views;
}

std::string Trial::check(std::span<const Expected> expected, std::byte poison_value, double slack,
                         Verdict& verdict) {
  const std::vector<ConstImageView> outputs = run_from(poison_value);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const auto& [image, tolerance] = expected[i];
    const Comparison comparison =
        compare(outputs[i], image.view(), {tolerance.absolute + slack, tolerance.relative}, poison_value);
    verdict.max_error = std::max(verdict.max_error, comparison.max_error);
    if (comparison.matches()) continue;

    std::string_view kind;
    if (2 * comparison.unwritten > comparison.differing) {
      kind = count_poisoned(outputs[i], poison_value) == comparison.samples ? "output never written: "
                                                                            : "output only partly written: ";
    }
    return fmt::format("{}{}", kind,
                       describe(comparison, position_of(fixture_.works().back(), comparison,
                                                        image.shape().format.channels, i)));
  }
  return {};
}

std::string Trial::become_baseline() {
  std::vector<Expected> first;
  for (Image& output : copies_of(run_from(poisons[0]))) {
    const Tolerance tolerance = fixture_.agreement(output.shape().format);
    first.push_back({std::move(output), tolerance});
  }
  Verdict ignored;
  const std::string fault = check(first, poisons[1], 0, ignored);
  if (!fault.empty())
    return fault.starts_with("output") ? fault.substr(0, fault.find(':'))
                                       : "the output changes between runs: " + fault;

  fixture_.set_baseline(contender_.label, first | std::views::as_rvalue |
                                              std::views::transform(&Expected::image) |
                                              std::ranges::to<std::vector>());
  return {};
}

std::vector<Expected> Trial::expected_stage_by_stage(double slack, std::string& fault) {
  const std::vector<Work>& works = fixture_.works();
  std::vector<Image> handed;
  for (const Image& input : fixture_.inputs()) handed.emplace_back(input.view());
  for (std::size_t n = 0;; ++n) {
    const auto& [workload, problem] = works[n];
    Fixture alone({works[n]}, std::move(handed), fixture_.content());
    const Backend first = workload->variants[0].backends[0];
    if (!workload->reference && machine_.has(api_of(first))) {
      const Target target{problem, first, machine_.device(api_of(first)).info().limits};
      Trial(machine_, alone,
            {workload->variants[0].name, {{first, plan_variant(workload->variants[0], target)}}})
          .verify();
    }
    Trial stage(machine_, alone, {contender_.label, {contender_.picks[n]}});
    fault = stage.verify(slack).fault;
    if (!fault.empty()) return {};
    if (n + 1 == works.size()) return alone.take_expected();
    handed = copies_of(stage.run_from(poison));
  }
}

Verdict Trial::verify(double slack) {
  Verdict verdict;
  const std::vector<Expected>* expected = fixture_.expected();
  const auto is_approximate = [](const Pick& pick) { return pick.candidate.variant->approximate; };
  std::vector<Expected> own;
  if (contender_.picks.size() > 1 &&
      (fixture_.has_inexact_stage() || std::ranges::any_of(contender_.picks, is_approximate))) {
    expected = &(own = expected_stage_by_stage(slack, verdict.fault));
  }

  if (expected == nullptr) verdict.fault = become_baseline();
  for (const std::byte value : poisons) {
    if (expected == nullptr || !verdict.fault.empty()) break;
    verdict.fault = check(*expected, value, slack, verdict);
    if (value != poisons[0] && !verdict.fault.empty() && !verdict.fault.starts_with("output")) {
      verdict.fault.insert(0, "the output changes between runs: ");
    }
  }
  verdict.first_run = first_run_.value_or(0);
  return verdict;
}

}  // namespace crosspass
