#include "harness/tune/tuner.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "core/fail.hpp"
#include "harness/tune/moves.hpp"
#include "harness/tune/probe_timer.hpp"
#include "harness/tune/search.hpp"
#include "harness/tune/standings.hpp"
#include "library/json_file.hpp"

namespace crosspass {
namespace {

/// A config this far behind at one size is not tried at larger ones.
constexpr double far_behind = 4;
/// Past the smallest size, a run this long grows with the area, so larger sizes are left to the playoff.
constexpr double long_run = 1000;
/// How often a playoff runs a slow finalist, to verify and to time it.
constexpr int hurried_runs = 7;
constexpr int careful_runs = 18;
/// The search's share of the budget; the rest is for the playoffs.
constexpr double search_share = 0.8;
constexpr double search_share_on_cpu = 0.75;

std::vector<Size> default_sizes(const Machine& machine, PixelFormat format) {
  const auto is_gpu = [&](Api api) { return machine.has(api) && !machine.device(api).info().limits.is_cpu; };
  if (!is_gpu(Api::opencl) && !is_gpu(Api::opengl)) return {{256, 256}, {960, 540}, {1920, 1080}};
  return {{512, 512},
          {1920, 1080},
          {3840, 2160},
          format.pixel_bytes() <= 4 ? Size{8192, 8192} : Size{8192, 4096}};
}

class Tuner {
 public:
  Tuner(Racer& racer, const Workload& workload, const TuneOptions& options)
      : racer_(racer),
        machine_(racer.machine()),
        monitor_(racer.monitor()),
        workload_(workload),
        options_(options) {
    std::vector<Size> sizes = options.sizes.empty() ? default_sizes(machine_, options.format) : options.sizes;
    std::ranges::sort(sizes, {}, &Size::area);
    for (const Size size : sizes) {
      const std::vector<Work> works{
          {&workload, make_problem(workload, {size, options.format}, options.parameters)}};
      natural_.push_back(std::make_unique<Fixture>(works, Pattern::natural));
      flat_.push_back(std::make_unique<Fixture>(works, Pattern::flat));
    }
  }

  TuneOutcome run() {
    if (!workload_.reference) set_baselines();
    families_ = families_of(machine_, workload_, problem(0), options_.lineup);
    for (const Family& family : families_) outcome_.possible += static_cast<int>(family.configs.size());
    start();
    if (options_.exhaustive) {
      for (Family& family : families_) {
        for (Config& config : family.configs | std::views::drop(1)) probe(family, config);
      }
    } else {
      search(families_, [&](const Family& family, Config& config) { probe(family, config); });
    }
    for (std::size_t size = 0; size < natural_.size(); ++size) play_off(size);
    return std::move(outcome_);
  }

 private:
  [[nodiscard]] Clock::time_point deadline(double share) const {
    return options_.exhaustive
               ? Clock::time_point::max()
               : started_ + std::chrono::duration_cast<Clock::duration>(options_.budget * share);
  }
  /// Whether work of this length would leave too little time for hurried playoffs from `first_size` on.
  [[nodiscard]] bool must_hurry(std::size_t first_size, Microseconds work = {}) const {
    Microseconds needed = work;
    for (std::size_t size = first_size; size < natural_.size(); ++size) {
      for (const auto& [track, standing] : standings_at(families_, size))
        needed += hurried_runs * Microseconds(standing[0].config->time_at(size));
    }
    return monitor_.interrupted() ||
           Clock::now() + std::chrono::duration_cast<Clock::duration>(needed) > deadline(1);
  }
  [[nodiscard]] Clock::time_point search_deadline() const {
    return deadline(machine_.uses_cpu() ? search_share_on_cpu : search_share);
  }
  [[nodiscard]] bool must_stop() const { return must_hurry(0) || Clock::now() > search_deadline(); }
  [[nodiscard]] const Problem& problem(std::size_t size) const { return natural_[size]->works()[0].problem; }
  [[nodiscard]] double area(std::size_t size) const {
    return static_cast<double>(problem(size).shape.size.area());
  }

  /// Candidates are held to the first variant as its author wrote it, and never to one another.
  void set_baselines() {
    for (const auto* fixtures : {&natural_, &flat_}) {
      for (const std::unique_ptr<Fixture>& fixture : *fixtures) {
        Selector untuned(machine_, {});
        for (const Contender& contender :
             line_up(machine_, untuned, fixture->works(), {options_.lineup.backends})) {
          if (fixture->expected() == nullptr) racer_.race(*fixture, {&contender, 1}, {.timed = false});
        }
      }
    }
  }

  [[nodiscard]] Contender contender_for(const Family& family, const Config& config, std::size_t size) const {
    const Backend backend = family.track.first;
    return make_contender(
        machine_, problem(size), backend, *family.variant, config.settings,
        fmt::format("{}/{}/{}", to_string(backend), family.variant->name, to_string(config.settings)));
  }

  /// Probes are remembered, so that a config which crashes or hangs does not make the tuner time all again.
  void probe(const Family& family, Config& config) {
    const std::vector<Result> rows =
        monitor_.remember_rows([&] { return must_stop() ? std::vector<Result>() : measure(family, config); });
    if (rows.empty()) {
      outcome_.complete = false;
      return;
    }
    if (config.times.empty()) ++outcome_.tried;
    note_failures(rows);
    config.times = rows[0].timing.samples;
    config.times.resize(natural_.size(), INFINITY);
  }

  /// Times each variant's default, and the moves. Those come straight after one kernel for each track:
  /// without them selection cannot leave the API that holds the data, which may cost more than any poor
  /// config.
  void start() {
    std::set<Track> seen;
    std::vector<Family*> firsts;
    std::vector<Family*> others;
    for (Family& family : families_) (seen.insert(family.track).second ? firsts : others).push_back(&family);

    for (Family* family : firsts) probe(*family, family->configs[0]);
    time_moves(racer_, workload_, natural_, options_.lineup.backends, outcome_.tuning, search_deadline());
    for (Family* family : others) probe(*family, family->configs[0]);
    // The first kernel to use a track's memory runs slow for a while. On a CPU it is the yardstick, and
    // timing it against itself would tell nothing.
    for (Family* family : firsts) {
      if (std::isfinite(family->configs[0].time_at(0)) && !is_on_cpu(machine_, family->track))
        probe(*family, family->configs[0]);
    }
  }

  /// A row whose samples are the times at each size, as far as the config keeps up. Only the smallest size is
  /// verified here; the playoff verifies its winners at the rest.
  std::vector<Result> measure(const Family& family, const Config& config) {
    monitor_.progress(
        fmt::format("tuning {}: {} of {} configs tried", workload_.name, outcome_.tried, outcome_.possible));
    std::vector<Result> rows =
        racer_.race(*natural_[0], std::array{contender_for(family, config, 0)}, {.timed = false});
    if (rows.empty() || rows[0].status != Status::ok) return rows;

    // Once for all sizes: a check may run in the other API, and a quick timing should not follow that.
    racer_.at_full_clock([&] { rows[0].timing.samples = time_sizes(family, config); });
    rows[0].timing.iterations = std::ssize(rows[0].timing.samples);
    return rows;
  }

  [[nodiscard]] bool is_extrapolated(std::span<const double> times, std::size_t size) const {
    return !options_.exhaustive && size > 1 && times[size - 1] > long_run;
  }

  std::vector<double> time_sizes(const Family& family, const Config& config) {
    std::vector<double> times;
    for (std::size_t size = 0; size < natural_.size() && !monitor_.interrupted(); ++size) {
      // Rounded as it is remembered, so that a search that starts over takes the same steps.
      const double time = rounded(is_extrapolated(times, size)
                                      ? times.back() * area(size) / area(size - 1)
                                      : timer_.mean_time(family.track, contender_for(family, config, size),
                                                         *natural_[size], *flat_[size]));
      if (!std::isfinite(time)) break;
      times.push_back(time);
      if (!options_.exhaustive && lag(families_, family.track, size, time) > far_behind) break;
    }
    return times;
  }

  void note_failures(const std::vector<Result>& rows) {
    for (const Result& row : rows) {
      if (row.status != Status::mismatch && row.status != Status::error) continue;
      Result& failure = outcome_.failures.emplace_back(row);
      const Variant& variant = *std::ranges::find(workload_.variants, row.variant, &Variant::name);
      const Target target = target_for(machine_, problem(0), parse_backend(row.backend), std::nullopt);
      if (variant.is_users && row.config != configs_of(variant, target).at(0)) {
        failure.reason = "dropped: " + failure.reason;
        failure.status = Status::unsupported;
        failure.users_fault = false;
      }
    }
  }

  void play_off(std::size_t size) {
    for (auto& [track, standing] : standings_at(families_, size)) {
      monitor_.progress(
          fmt::format("tuning {}: playoff at {}", workload_.name, to_string(problem(size).shape.size)));
      const Config* last_winner = std::exchange(last_winners_[track], nullptr);
      const std::size_t seeded = seed_finalists(
          standing, size,
          {.is_noisy = is_on_cpu(machine_, track),
           .last_winner = last_winner,
           .is_extrapolated = last_winner != nullptr && is_extrapolated(last_winner->times, size)},
          [&](const Entrant& entrant) {
            return contender_for(*entrant.family, *entrant.config, size).picks[0].candidate.plan;
          });
      const bool hurried =
          must_hurry(size, Microseconds(standing[0].config->time_at(size)) * careful_runs * seeded);
      if (!hurried) rank(std::span(standing).first(seeded), size);
      // If all of the finalists turn out wrong at this size, the next ones get their turn.
      const auto winner = std::ranges::find_if(standing, [&](const Entrant& entrant) {
        return crown(contender_for(*entrant.family, *entrant.config, size), size, hurried);
      });
      if (winner != standing.end()) last_winners_[track] = winner->config;
    }
  }

  void rank(std::span<Entrant> finalists, std::size_t size) {
    std::vector<Contender> contenders;
    for (const auto& [family, config] : finalists)
      contenders.push_back(contender_for(*family, *config, size));
    const std::vector<Entrant> seeded(finalists.begin(), finalists.end());
    std::ranges::transform(timer_.ranking(seeded[0].family->track, contenders, *natural_[size], *flat_[size]),
                           finalists.begin(), [&](std::size_t index) { return seeded[index]; });
  }

  /// Verifies and times a finalist, and records it if it is right. An interrupt does not stop this: it is how
  /// what was found is kept.
  bool crown(const Contender& finalist, std::size_t size, bool hurried) {
    const RaceOptions options{.sampling = hurried ? quick_sampling : careful_sampling};
    std::vector<Result> rows = quiet_racer_.race(*natural_[size], {&finalist, 1}, options);
    const Result natural = rows.at(0);
    if (natural.is_timed() && !hurried)
      rows = quiet_racer_.race(*flat_[size], {&finalist, 1}, {.timed = false});
    note_failures(rows);
    if (rows.at(0).status != Status::ok) return false;

    const Backend backend = finalist.picks[0].backend;
    const Candidate& candidate = finalist.picks[0].candidate;
    const Place input_on = place_of(api_of(backend), candidate.plan.layouts(Role::input).at(0).storage);
    outcome_.tuning.device(machine_.device(api_of(backend)).info())
        .kernels.push_back({workload_.name, problem(size), backend, input_on, candidate.variant->name,
                            candidate.config, source_hash(candidate.plan), natural.time()});
    outcome_.winners.push_back(natural);
    outcome_.winners.back().input_on = to_string(input_on);
    return true;
  }

  /// Guards as the real monitor does, but shows no progress and never interrupts.
  struct Quiet final : Monitor {
    explicit Quiet(Monitor& monitor) : real(monitor) {}
    void guard(const std::string& name, const std::function<void()>& work) override {
      real.guard(name, work);
    }
    Monitor& real;
  };

  Clock::time_point started_ = Clock::now();
  Racer& racer_;
  Machine& machine_;
  Monitor& monitor_;
  Quiet quiet_{monitor_};
  Racer quiet_racer_{racer_, quiet_};
  const Workload& workload_;
  const TuneOptions& options_;
  std::vector<std::unique_ptr<Fixture>> natural_;  ///< By size, the smallest first.
  std::vector<std::unique_ptr<Fixture>> flat_;
  std::vector<Family> families_;
  std::map<Track, const Config*> last_winners_;
  ProbeTimer timer_{quiet_racer_, options_.exhaustive};
  TuneOutcome outcome_;
};

}  // namespace

TuneOutcome tune(Racer& racer, const Workload& workload, const TuneOptions& options) {
  return Tuner(racer, workload, options).run();
}

}  // namespace crosspass
