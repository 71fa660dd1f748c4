#pragma once

#include "harness/measure/race.hpp"

// A study is a declared sweep over variants. The racer verifies and times them, as it does for `bench`.
namespace crosspass {

/// A run that is known not to be valid, timed only to show what validity costs. It is never ranked.
enum class Invalid { no, writes_nothing, without_barriers };

/// One row of a study's table, on each of its backends.
struct Setting {
  std::string name;
  std::string variant;
  Settings config;
  std::vector<Backend> backends;  ///< If empty, all that the variant has.
  Invalid invalid = Invalid::no;
};

/// Settings that are raced on one problem.
struct Round {
  Workload workload;
  PixelFormat format;
  Settings parameters;
  std::vector<Setting> settings;
  Pattern pattern = Pattern::natural;
};

/// A study's times, by backend and setting.
class Times {
 public:
  explicit Times(std::span<const Result> rows) : rows_(rows) {}

  /// The time of `slow` over that of `fast`, if both ran.
  [[nodiscard]] std::optional<double> ratio(Backend backend, const std::string& slow,
                                            const std::string& fast) const;
  [[nodiscard]] std::optional<double> at(Backend backend, const std::string& setting) const;

  /// Of the valid settings whose names contain `part`. Empty if none ran.
  [[nodiscard]] std::string fastest(Backend backend, const std::string& part = {}) const;
  [[nodiscard]] std::string slowest(Backend backend, const std::string& part = {}) const;

  /// "2.1× on opencl and 3.4× on gl-compute", from the backends for which `describe` gives a text.
  [[nodiscard]] static std::string on_each(
      const std::function<std::optional<std::string>(Backend)>& describe);
  [[nodiscard]] std::string ratios(const std::string& slow, const std::string& fast) const;

 private:
  [[nodiscard]] std::vector<const Result*> matching(Backend backend, const std::string& part) const;

  std::span<const Result> rows_;
};

std::string format_factor(double ratio);  ///< "3.4×"

struct Study {
  std::string name;
  std::string question;
  std::function<std::vector<Round>()> rounds;
  std::function<std::string(const Times&)> finding;
};

std::vector<Study> all_studies();

/// Large enough that a GPU's cache does not hold it, and small enough for a CPU to get through.
Size usual_study_size(const Machine& machine);

std::vector<Result> run_study(Racer& racer, const Study& study, Size size, std::span<const Backend> backends,
                              const Sampling& sampling);

}  // namespace crosspass
