#include "harness/tune/tuner.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/fail.hpp"
#include "harness/tune/moves.hpp"

namespace crosspass {
namespace {

/// A variant this far behind the best for its kind of input is not searched further. Smaller sizes are
/// mostly launch costs, so there only a leader is.
constexpr double hopeless = 1.6;
constexpr double hopeless_when_small = 1.02;
/// A kind of input this far behind its backend's best loses even to a copy and the better kernel.
constexpr double worse_than_copying = 3;
constexpr double clearly_worse = 1.05;
/// A candidate this far behind at one size is not tried at larger ones.
constexpr double far_behind = 4;
/// Those this near the best meet again, with careful timing.
constexpr double playoff_reach = 1.12;
constexpr std::size_t playoff_size = 3;
/// The search's share of the budget; the rest is for the playoffs.
constexpr double search_share = 0.8;

const Sampling quick{
    .budget = Seconds(0.004), .precision = 0.02, .least_samples = 3, .batch_time = Microseconds(400)};
const Sampling careful{.budget = Seconds(0.04), .precision = 0.01, .least_samples = 8};

std::vector<Size> default_sizes(const Machine& machine, PixelFormat format) {
  const auto is_gpu = [&](Api api) { return machine.has(api) && !machine.device(api).info().limits.is_cpu; };
  if (!is_gpu(Api::opencl) && !is_gpu(Api::opengl)) return {{256, 256}, {960, 540}, {1920, 1080}};
  return {{512, 512},
          {1920, 1080},
          {3840, 2160},
          format.pixel_bytes() <= 4 ? Size{8192, 8192} : Size{8192, 4096}};
}

/// One config of one variant, with what is known of it.
struct Probe {
  Backend backend = Backend::opencl;
  const Variant* variant = nullptr;
  Settings config;
  Storage input = Storage::buffer;
  std::vector<double> times;  ///< At each size; infinite where it did not run.

  /// Selection needs the best for each kind of input, since a copy may cost more than a kernel.
  [[nodiscard]] std::pair<Backend, Storage> track() const { return {backend, input}; }
};

/// A walk through one variant's configs.
struct Climb {
  Backend backend;
  const Variant* variant;
  std::vector<Tunable> tunables;
  Storage input;
};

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
    start_climbs();
    if (!monitor_.interrupted())
      time_moves(racer_, workload_, natural_, options_.lineup.backends, outcome_.tuning, deadline(0.4));
    if (options_.exhaustive) {
      for (const Climb& climb : climbs_) {
        for (const Settings& config : configs(climb)) probe(climb, config);
      }
    } else {
      search();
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
  [[nodiscard]] bool must_stop() const {
    return monitor_.interrupted() || Clock::now() > deadline(search_share);
  }
  [[nodiscard]] const Problem& problem(std::size_t size) const { return natural_[size]->works()[0].problem; }

  static std::vector<Settings> configs(const Climb& climb) {
    Sweep sweep;
    for (const Tunable& tunable : climb.tunables) sweep[tunable.name] = tunable.values;
    return combinations(sweep);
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

  /// Probes each variant's default for each kind of input, the most preferred variants first.
  void start_climbs() {
    std::vector<std::pair<std::size_t, Climb>> found;
    for (const Backend backend : options_.lineup.backends) {
      if (!machine_.has(api_of(backend))) continue;
      for (const Storage input : {Storage::buffer, Storage::image}) {
        const Target target = target_for(machine_, problem(0), backend, place_of(api_of(backend), input));
        std::size_t preference = 0;
        for (const Variant* variant : variants_by_preference(workload_, target)) {
          if (auto climb = plan_climb(*variant, target)) found.emplace_back(preference++, std::move(*climb));
        }
      }
    }
    std::ranges::stable_sort(found, {}, [](const auto& entry) { return entry.first; });
    for (const auto& [preference, climb] : found) {
      climbs_.push_back(climb);
      const std::vector<Settings> all = configs(climb);
      outcome_.possible += static_cast<int>(
          std::ranges::count_if(all, [&](const Settings& config) { return fits(climb, config); }));
      const Target target =
          target_for(machine_, problem(0), climb.backend, place_of(api_of(climb.backend), climb.input));
      const auto first =
          std::ranges::find_if(all, [&](const Settings& config) { return fits(climb, config); });
      const Settings usual = plan_variant(*climb.variant, target).config;
      probe(climb, std::ranges::count(all, usual) != 0 && fits(climb, usual) ? usual : *first);
    }
  }

  [[nodiscard]] std::optional<Climb> plan_climb(const Variant& variant, const Target& target) const {
    const Lineup& lineup = options_.lineup;
    if (!lineup.variants.empty() && std::ranges::count(lineup.variants, variant.name) == 0)
      return std::nullopt;
    Climb climb{target.backend, &variant, tunables_of(variant, target), *target.held_as};
    for (Tunable& tunable : climb.tunables) {
      if (const auto given = lineup.tunables.find(tunable.name); given != lineup.tunables.end())
        tunable.values = given->second;
    }
    if (std::ranges::none_of(configs(climb), [&](const Settings& config) { return fits(climb, config); }))
      return std::nullopt;
    return climb;
  }

  /// Whether the config is within the device's limits and takes the climb's kind of input. Compiles nothing.
  [[nodiscard]] bool fits(const Climb& climb, const Settings& config) const {
    const Contender contender =
        make_contender(machine_, problem(0), climb.backend, *climb.variant, config, {});
    return !contender.refusal &&
           contender.picks[0].candidate.plan.layouts(Role::input).at(0).storage == climb.input;
  }

  [[nodiscard]] Contender contender_for(const Probe& probe, std::size_t size) const {
    return make_contender(
        machine_, problem(size), probe.backend, *probe.variant, probe.config,
        fmt::format("{}/{}/{}", to_string(probe.backend), probe.variant->name, to_string(probe.config)));
  }

  /// The least time at a size among the probes that `include` admits.
  template <class Include>
  [[nodiscard]] const Probe* best_at(std::size_t size, const Include& include) const {
    const Probe* best = nullptr;
    for (const Probe& probe : probes_) {
      if (include(probe) && probe.times[size] < (best != nullptr ? best->times[size] : INFINITY))
        best = &probe;
    }
    return best;
  }

  [[nodiscard]] double lag(const Probe& probe, std::size_t size) const {
    const Probe* leader = best_at(size, [&](const Probe& other) { return other.track() == probe.track(); });
    return leader != nullptr ? probe.times[size] / leader->times[size] : 1;
  }

  /// Times a config at each size. Returns whether it was new.
  bool probe(const Climb& climb, const Settings& config) {
    if (!seen_.emplace(climb.backend, climb.variant, climb.input, to_string(config)).second ||
        !fits(climb, config))
      return false;
    if (must_stop()) return outcome_.complete = false;

    Probe probe{climb.backend, climb.variant, config, climb.input,
                std::vector<double>(natural_.size(), INFINITY)};
    monitor_.progress(fmt::format("tuning {}: {} of {} configs tried", workload_.name, outcome_.tried++,
                                  outcome_.possible));
    for (std::size_t size = 0; size < natural_.size() && !monitor_.interrupted(); ++size) {
      probe.times[size] = quick_time(probe, size);
      if (!std::isfinite(probe.times[size]) || (!options_.exhaustive && lag(probe, size) > far_behind)) break;
    }
    probes_.push_back(std::move(probe));
    return true;
  }

  /// The mean over both contents. Only the smallest size is verified here; the playoff verifies the rest.
  double quick_time(const Probe& probe, std::size_t size) {
    const Contender contender = contender_for(probe, size);
    if (size == 0 && !passes(racer_.race(*natural_[0], {&contender, 1}, {.timed = false}))) return INFINITY;
    double total = 0;
    try {
      for (Fixture* fixture : {natural_[size].get(), flat_[size].get()}) {
        std::optional<Trial> trial;
        const std::string name = fixture->name() + "/" + contender.label;
        monitor_.guard(name, [&] { trial.emplace(machine_, *fixture, contender); });
        total += sample_median({name, [&] { trial->enqueue(); }, [&] { trial->finish(); }},
                               options_.exhaustive ? careful : quick, quiet_);
      }
    } catch (const Error&) {
      return INFINITY;
    }
    return total / 2;
  }

  bool passes(const std::vector<Result>& rows) {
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
    return !rows.empty() && rows[0].status == Status::ok;
  }

  /// Changes one tunable at a time, around the config that leads at each size, until nothing is new.
  void search() {
    for (bool advanced = true; advanced && !must_stop();) {
      advanced = false;
      for (std::size_t size = natural_.size(); size-- > 0;) {
        for (const Climb& climb : climbs_) {
          for (const Tunable& tunable : climb.tunables) advanced |= vary(climb, tunable, size);
        }
      }
    }
    if (must_stop()) outcome_.complete = false;
  }

  bool vary(const Climb& climb, const Tunable& tunable, std::size_t size) {
    const Probe* leader = best_at(size, [&](const Probe& probe) {
      return probe.variant == climb.variant && probe.track() == std::pair(climb.backend, climb.input);
    });
    if (leader == nullptr) return false;
    const Probe& backends_best =
        *best_at(size, [&](const Probe& probe) { return probe.backend == climb.backend; });
    if (lag(*leader, size) > (size + 1 == natural_.size() ? hopeless : hopeless_when_small) ||
        leader->times[size] > worse_than_copying * backends_best.times[size]) {
      return false;
    }
    Settings config = leader->config;
    const double time = leader->times[size];
    bool advanced = false;
    for (const std::string& value : tunable.values) {
      config.set(tunable.name, value);
      if (!probe(climb, config)) continue;
      advanced = true;
      // Values come in order of promise, so after one that is clearly worse the rest are passed over.
      if (probes_.back().times[size] > clearly_worse * time) {
        for (const std::string& rest : std::span(&value, std::to_address(tunable.values.end()))) {
          config.set(tunable.name, rest);
          seen_.emplace(climb.backend, climb.variant, climb.input, to_string(config));
        }
        break;
      }
    }
    return advanced;
  }

  void play_off(std::size_t size) {
    std::map<std::pair<Backend, Storage>, std::vector<const Probe*>> tracks;
    for (const Probe& probe : probes_) {
      if (std::isfinite(probe.times[size])) tracks[probe.track()].push_back(&probe);
    }
    for (auto& [track, probes] : tracks) {
      std::ranges::sort(probes, {}, [&](const Probe* probe) { return probe->times[size]; });
      // If all of the leaders turn out wrong at this size, the next ones get their turn.
      for (auto next = probes.begin(); next != probes.end();) {
        const bool hurried = monitor_.interrupted() || Clock::now() > deadline(0.9);
        const double reach = (*next)->times[size] * playoff_reach;
        std::vector<Contender> finalists;
        for (; next != probes.end() && finalists.size() < (hurried ? 1 : playoff_size) &&
               (*next)->times[size] <= reach;
             ++next) {
          finalists.push_back(contender_for(**next, size));
        }
        if (crown(finalists, size, hurried)) break;
      }
    }
  }

  /// Verifies and times the finalists, and records the fastest. An interrupt does not stop this: it is how
  /// what was found is kept.
  bool crown(const std::vector<Contender>& finalists, std::size_t size, bool hurried) {
    const RaceOptions options{.sampling = hurried ? quick : careful};
    Racer racer(machine_, quiet_);
    monitor_.progress(
        fmt::format("tuning {}: playoff at {}", workload_.name, to_string(problem(size).shape.size)));
    const std::vector<Result> natural = racer.race(*natural_[size], finalists, options);
    const std::vector<Result> flat = hurried ? natural : racer.race(*flat_[size], finalists, options);
    passes(natural);
    if (!hurried) passes(flat);

    const auto total = [&](std::size_t i) {
      return natural[i].is_timed() && flat[i].is_timed() ? natural[i].time() + flat[i].time() : INFINITY;
    };
    std::size_t best = 0;
    for (std::size_t i = 1; i < finalists.size(); ++i) best = total(i) < total(best) ? i : best;
    if (!std::isfinite(total(best))) return false;

    const auto& [backend, candidate, basis] = finalists[best].picks[0];
    const Place input_on = place_of(api_of(backend), candidate.plan.layouts(Role::input).at(0).storage);
    outcome_.tuning.device(machine_.device(api_of(backend)).info())
        .kernels.push_back({workload_.name, problem(size), backend, input_on, candidate.variant->name,
                            candidate.config, source_hash(candidate.plan), natural[best].time()});
    outcome_.winners.push_back(natural[best]);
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
  const Workload& workload_;
  const TuneOptions& options_;
  std::vector<std::unique_ptr<Fixture>> natural_;  ///< By size, the smallest first.
  std::vector<std::unique_ptr<Fixture>> flat_;
  std::vector<Climb> climbs_;
  std::vector<Probe> probes_;
  std::set<std::tuple<Backend, const Variant*, Storage, std::string>> seen_;
  TuneOutcome outcome_;
};

}  // namespace

TuneOutcome tune(Racer& racer, const Workload& workload, const TuneOptions& options) {
  return Tuner(racer, workload, options).run();
}

}  // namespace crosspass
