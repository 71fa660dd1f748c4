#include "harness/measure/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>

namespace crosspass {
namespace {

constexpr int block_samples = 4;
constexpr int fewest_samples = 3;
constexpr int fewest_for_an_interval = 6;
constexpr int most_samples = 200;
constexpr int largest_batch = 2000;
/// A run this long hardly notices what ran before it.
constexpr double self_contained_time = 100'000;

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

  void take_block(Monitor& monitor) {
    const auto guarded = [&](const std::function<void()>& work) {
      spent_ += Microseconds(time_once([&] { monitor.guard(subject_->name, work); }));
    };
    try {
      if (latest_ < self_contained_time) guarded([&] { latest_ = time_batch(1); });
      if (batch_ == 0) guarded([&] { choose_batch(); });
      for (int i = 0; i < block_samples && (i == 0 || !is_done()); ++i) guarded([&] { take_sample(); });
    } catch (const Error& error) {
      result.failure = error;
    }
  }

  Sampled result;

 private:
  [[nodiscard]] double time_batch(int runs) const {
    return time_once([&] {
      for (int i = 0; i < runs; ++i) subject_->enqueue();
      subject_->finish();
    });
  }

  void choose_batch() {
    batch_ = 1;
    const double wanted = subject_->before ? 0 : sampling_->batch_time.count();
    // A single run is mostly its wait, so the first estimate is too low.
    for (double time = latest_; time < 0.7 * wanted && batch_ < largest_batch; time = time_batch(batch_)) {
      batch_ =
          static_cast<int>(std::min<double>(std::ceil(batch_ * wanted / std::max(time, 1.0)), largest_batch));
    }
  }

  void take_sample() {
    if (subject_->before) subject_->before();
    const double cpu_before = thread_cpu_time();
    latest_ = std::max(time_batch(batch_), 1e-3) / batch_;
    cpu_total_ += thread_cpu_time() - cpu_before;

    Timing& timing = result.timing;
    timing.samples.push_back(latest_);
    timing.iterations += batch_;
    timing.cpu_time = cpu_total_ / static_cast<double>(timing.iterations);
  }

  const Subject* subject_;
  const Sampling* sampling_;
  int batch_ = 0;
  double latest_ = 0;
  double cpu_total_ = 0;
  Microseconds spent_{};
};

}  // namespace

std::vector<Sampled> sample(std::span<const Subject> subjects, const Sampling& sampling, Monitor& monitor) {
  std::vector<Progress> all;
  for (const Subject& subject : subjects) all.emplace_back(subject, sampling);
  do {
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (all[i].is_done()) continue;
      monitor.progress("timing " + subjects[i].name);
      all[i].take_block(monitor);
    }
  } while (!monitor.interrupted() && !std::ranges::all_of(all, &Progress::is_done));

  std::vector<Sampled> results;
  results.reserve(all.size());
  for (Progress& progress : all) results.push_back(std::move(progress.result));
  return results;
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
