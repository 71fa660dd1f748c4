#include "harness/measure/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <ranges>

namespace crosspass {
namespace {

constexpr int block_samples = 4;
constexpr int fewest_samples = 3;
constexpr int fewest_for_an_interval = 6;
constexpr int most_samples = 200;
constexpr int largest_batch = 2000;

double thread_cpu_time() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) * 1e6 + static_cast<double>(now.tv_nsec) / 1e3;
}

class Progress {
 public:
  Progress(const Subject& subject, const Sampling& sampling) : subject_(&subject), sampling_(&sampling) {}

  [[nodiscard]] bool is_done() const {
    const int count = static_cast<int>(result.timing.samples.size());
    if (result.failure || count >= most_samples) return true;
    if (spent_ >= sampling_->budget) {
      const bool far_over = spent_ >= 5 * sampling_->budget;
      return count >= std::min(sampling_->least_samples, far_over ? fewest_samples : fewest_for_an_interval);
    }
    return count >= sampling_->least_samples &&
           relative_margin(result.timing.samples) <= sampling_->precision;
  }

  /// Returns its least sample.
  double take_block(Monitor& monitor) {
    double least = INFINITY;
    const auto guarded = [&](const std::function<void()>& work) {
      spent_ += Microseconds(time_once([&] { monitor.guard(subject_->name, work); }));
    };
    try {
      if (!is_self_contained()) guarded([&] { latest_ = time_batch(*subject_, 1); });
      for (int i = 0; i < block_samples; ++i) {
        guarded([&] { take_sample(); });
        least = std::min(least, latest_);
        if (is_done() || is_self_contained()) break;
      }
    } catch (const Error& error) {
      result.failure = error;
    }
    return least;
  }

  Sampled result;

 private:
  [[nodiscard]] bool is_self_contained() const {
    return Microseconds(latest_) >= sampling_->self_contained_time;
  }

  /// A batch that turns out too short grows, and its samples go. Its size is never settled for good, since
  /// a slow first run, or a stall, would leave the wait in every sample.
  void take_sample() {
    const double wanted = subject_->before ? 0 : sampling_->batch_time.count();
    if (subject_->before) subject_->before();
    const double cpu_before = thread_cpu_time();
    const double time = std::max(time_batch(*subject_, batch_), 1e-3);
    cpu_total_ += thread_cpu_time() - cpu_before;
    latest_ = time / batch_;
    if (time < 0.7 * wanted && batch_ < largest_batch) {
      batch_ = static_cast<int>(std::min<double>(std::ceil(wanted / latest_), largest_batch));
      result.timing = {};
      cpu_total_ = 0;
      return take_sample();
    }

    Timing& timing = result.timing;
    timing.samples.push_back(latest_);
    timing.iterations += batch_;
    timing.cpu_time = cpu_total_ / static_cast<double>(timing.iterations);
  }

  const Subject* subject_;
  const Sampling* sampling_;
  int batch_ = 1;
  double latest_ = 0;
  double cpu_total_ = 0;
  Microseconds spent_{};
};

}  // namespace

double time_batch(const Subject& subject, int runs) {
  return time_once([&] {
    for (int i = 0; i < runs; ++i) subject.enqueue();
    subject.finish();
  });
}

std::vector<Sampled> sample(std::span<const Subject> subjects, const Sampling& sampling, Monitor& monitor) {
  std::vector<Progress> all;
  for (const Subject& subject : subjects) all.emplace_back(subject, sampling);
  do {
    for (const auto& [subject, progress] : std::views::zip(subjects, all)) {
      if (progress.is_done()) continue;
      monitor.progress("timing " + subject.name);
      progress.take_block(monitor);
    }
  } while (!monitor.interrupted() && !std::ranges::all_of(all, &Progress::is_done));

  return all | std::views::as_rvalue | std::views::transform(&Progress::result) |
         std::ranges::to<std::vector>();
}

std::vector<double> relative_times(std::span<const Subject> subjects, const Sampling& sampling,
                                   Monitor& monitor) {
  std::vector<Progress> all;
  for (const Subject& subject : subjects) all.emplace_back(subject, sampling);
  std::vector<std::vector<double>> ratios(all.size());
  const Clock::time_point start = Clock::now();
  for (int round = 0; round < sampling.least_samples || Clock::now() - start < sampling.budget * all.size();
       ++round) {
    double first = 0;
    for (std::size_t i = 0; i < all.size(); ++i) {
      const double time = all[i].take_block(monitor);
      if (const std::optional<Error>& failure = all[i].result.failure) throw Error(*failure);
      if (i == 0) first = time;
      ratios[i].push_back(time / first);
    }
  }
  return ratios | std::views::transform([](const std::vector<double>& it) { return median(it); }) |
         std::ranges::to<std::vector>();
}

double Sampled::median_time() const {
  if (failure) throw Error(*failure);
  return median(timing.samples);
}

std::optional<double> trusted_device_time(std::optional<Microseconds> device, double wall, double overhead) {
  if (!device || device->count() <= 0 || device->count() > 1.02 * wall ||
      device->count() < 0.8 * wall - overhead)
    return std::nullopt;
  return device->count();
}

}  // namespace crosspass
