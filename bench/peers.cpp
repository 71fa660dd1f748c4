// crosspass beside other libraries: in one run, on the same data, by the same sampler, with every output
// checked. Usage: peers [TUNING_FILE]
#include "bench/peers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <ranges>

#include "core/samples.hpp"
#include "harness/cli/table.hpp"
#include "harness/cli/tables.hpp"
#include "harness/measure/cpu_pinning.hpp"
#include "harness/measure/lineup.hpp"
#include "harness/measure/race.hpp"
#include "harness/measure/ranking.hpp"
#include "harness/measure/sampler.hpp"
#include "workloads/blur/gaussian.hpp"

namespace crosspass {
namespace {

struct Event {
  std::string workload;
  Shape shape;
  Settings parameters;
  Pattern pattern = Pattern::natural;
};

std::vector<Event> events(bool on_cpu) {
  using namespace formats;
  constexpr Size hd{1920, 1080};
  constexpr Size large{8192, 8192};
  const Settings five{{"taps", "5"}};
  if (on_cpu)
    return {{"blur", {hd, rgba8}, five, Pattern::noise},
            {"blur", {hd, rgba8}, {}, Pattern::noise},
            {"histogram", {hd, rgba8}, {}, Pattern::noise}};
  return {{"blur", {large, rgba8}},
          {"blur", {large, rgba8}, five},
          {"blur", {large, rgba8}, {{"taps", "33"}}},
          {"blur", {large, r8}},
          {"blur", {large, rgba32f}},
          {"blur", {hd, rgba8}},
          {"histogram", {large, rgba8}, {}, Pattern::noise},
          {"histogram", {large, rgba8}, {}, Pattern::flat},
          {"histogram", {large, r8}, {}, Pattern::noise},
          {"histogram", {hd, rgba8}, {}, Pattern::noise},
          {"block-sum", {large, r32f}}};
}

PeerWork peer_work(const Fixture& fixture) {
  const auto& [workload, problem] = fixture.works()[0];
  if (workload->name != "blur")
    return {workload->name == "histogram" ? PeerWork::Kind::histogram : PeerWork::Kind::sum,
            fixture.inputs()[0].view()};
  PeerWork work{PeerWork::Kind::blur, fixture.inputs()[0].view(),
                problem.parameters.integer("taps", 1, max_blur_taps), problem.parameters.number("sigma")};
  const Gaussian gaussian = gaussian_for({{problem.shape.size, formats::r32f}, problem.parameters});
  for (int d = -gaussian.radius(); d <= gaussian.radius(); ++d)
    work.weights.push_back(static_cast<float>(gaussian.weights[std::abs(d)]));
  return work;
}

/// How far a peer is from the reference: in 255ths for a blur, away from the borders; in counts; or as a
/// share.
double peer_error(const PeerWork& work, const Image& theirs, const Image& ours) {
  if (work.kind == PeerWork::Kind::sum) {
    return std::abs(theirs.as<float>()[0] / std::ranges::fold_left(ours.as<float>(), 0.0, std::plus()) - 1);
  }
  if (work.kind == PeerWork::Kind::histogram) {
    const std::size_t channels = work.input.shape.format.channels;
    const std::size_t merged = 256 * channels / theirs.as<std::uint32_t>().size();
    std::vector<double> differences(theirs.as<std::uint32_t>().begin(), theirs.as<std::uint32_t>().end());
    for (std::size_t i = 0; i < 256 * channels; ++i) differences[i / merged] -= ours.as<std::uint32_t>()[i];
    return std::max(std::ranges::max(differences), -std::ranges::min(differences));
  }
  const auto interior = [radius = work.taps / 2](ConstImageView image) {
    const auto [size, format] = image.shape;
    return ConstImageView{image.row(radius) + radius * format.pixel_bytes(),
                          {{size.width - 2 * radius, size.height - 2 * radius}, format},
                          image.stride};
  };
  return compare(interior(theirs.view()), interior(ours.view()), {}, {}).max_error * 255 /
         full_scale(ours.shape().format);
}

std::vector<Peer> peers_for(const PeerWork& work, bool on_cpu) {
  std::vector<Peer> peers = opencv_peers(work, on_cpu);
#ifdef CROSSPASS_CUDA_PEERS
  if (!on_cpu) peers.append_range(cuda_peers(work) | std::views::as_rvalue);
#endif
  return peers;
}

/// Each compute backend as tuned, and by default.
std::vector<Contender> own_contenders(Machine& machine, Selector& tuned, const Work& work) {
  Selector untuned(machine, {});
  std::vector<Contender> all;
  for (Selector* selector : {&tuned, &untuned}) {
    for (Contender& contender :
         line_up(machine, *selector, {&work, 1}, {{Backend::opencl, Backend::gl_compute}})) {
      contender.label = fmt::format("{} ({})", contender.label, contender.picks[0].basis);
      if (!contender.refusal && !std::ranges::contains(all, contender.label, &Contender::label))
        all.push_back(std::move(contender));
    }
  }
  return all;
}

void run_event(Machine& machine, Selector& tuned, const Event& event) {
  const Workload workload = built_in_workload(event.workload);
  Fixture fixture({{&workload, make_problem(workload, event.shape, event.parameters)}}, event.pattern);
  const PeerWork work = peer_work(fixture);

  std::vector<Subject> subjects;
  std::vector<std::string> checks;
  std::deque<Trial> trials;
  for (const Contender& contender : own_contenders(machine, tuned, fixture.works()[0])) {
    Trial& trial = trials.emplace_back(machine, fixture, contender);
    if (const std::string fault = trial.verify().fault; !fault.empty())
      throw std::runtime_error(contender.label + ": " + fault);
    subjects.push_back(subject_of(contender.label + " " + contender.picks[0].candidate.variant->name, trial));
    checks.emplace_back("correct");
  }
  const std::vector<Peer> peers = peers_for(work, machine.uses_cpu());
  for (const Peer& peer : peers) {
    peer.enqueue();
    peer.finish();
    subjects.push_back({peer.name, peer.enqueue, peer.finish});
    checks.push_back(peer.result ? fmt::format("off by {:.2g}", peer_error(work, peer.result(),
                                                                           fixture.expected()->at(0).image))
                                 : "");
  }

  Monitor monitor;
  const std::vector<Sampled> sampled =
      sample(subjects, {.budget = Seconds(machine.uses_cpu() ? 1 : 0.08)}, monitor);
  const auto time = [&](std::size_t i) {
    return sampled[i].failure ? throw Error(*sampled[i].failure) : median(sampled[i].timing.samples);
  };
  Table table({"", "output", "time", "", "over the first"}, 2);
  for (std::size_t i = 0; i < subjects.size(); ++i) {
    table.add({subjects[i].name, checks[i], format_time(time(i)),
               fmt::format("±{:.1f}%", 100 * relative_margin(sampled[i].timing.samples)),
               fmt::format("{:.2f}", time(i) / time(0))});
  }
  fmt::print("{}\n{}\n\n", fixture.name(), table.text());
  std::fflush(stdout);
}

}  // namespace
}  // namespace crosspass

int main(int count, char** arguments) try {
  using namespace crosspass;
  pin_cpu_driver_threads();
  Machine machine({});
  Selector tuned(machine,
                 open_tunings(count > 1 ? std::optional<std::filesystem::path>(arguments[1]) : std::nullopt));
  const DeviceInfo& device = machine.device(Api::opencl).info();
  setenv("OPENCV_OPENCL_RUNTIME", "libOpenCL.so.1", 0);
  setenv("OPENCV_OPENCL_DEVICE", device.limits.is_cpu ? ":CPU:" : ":GPU:", 0);
  fmt::print("{}\n\n", describe_device(device));
  for (const Event& event : events(device.limits.is_cpu)) run_event(machine, tuned, event);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "peers: %s\n", error.what());
  return 1;
}
