#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "backends/machine.hpp"
#include "core/candidates.hpp"
#include "crosspass/selection.hpp"
#include "library/tuning.hpp"

namespace crosspass {

/// A choice with the plan that it stands for.
struct Option {
  Choice choice;
  Candidate candidate;
  std::string grounds;  ///< Where its config and time come from, as in "tuned on this device".
};

/// The user's tuning, then the built-in one. A file that was named must exist; the default need not.
std::vector<Tuning> open_tunings(const std::optional<std::filesystem::path>& named);

/// The target that a backend sees, given where the caller holds the input. Throws if its API is missing.
Target target_for(const Machine& machine, const Problem& problem, Backend backend,
                  std::optional<Place> input_on);

/// Chooses between backends from stored measurements, and measures nothing itself.
class Selector {
 public:
  /// Earlier tunings win where they fit the device equally well.
  Selector(Machine& machine, std::vector<Tuning> tunings) : machine_(machine), tunings_(std::move(tunings)) {}

  /// One backend's ways to run the problem, the best first and its default last. Throws `unsupported`.
  std::vector<Option> options_on(Backend backend, const Workload& workload, const Problem& problem,
                                 const Placement& placement);

  /// The ways of all these backends, the best first. Throws `unsupported`, with each one's reason, if none
  /// has any.
  std::vector<Option> rank(std::span<const Backend> backends, const Workload& workload,
                           const Problem& problem, const Placement& placement);

  /// The first of `rank`'s options, with the runner-up and the reason.
  Selection explain(std::span<const Option> ranked, const Placement& placement);

 private:
  struct Match {
    const TunedDevice* device = nullptr;
    std::string difference;  ///< How it differs from the device in use; empty if it does not.
  };

  [[nodiscard]] std::vector<Match> matches(const DeviceInfo& info) const;
  void add_moves(Option& option, const Placement& placement);
  const Curve* move_times(Place caller, Place own, Role role, PixelFormat format, const Placement& placement);

  Machine& machine_;
  std::vector<Tuning> tunings_;
};

/// What `attempt` returns for the first option that the device does not turn down. A fault in the request
/// or in a user's kernel is not hidden by trying another.
template <class Options, class Attempt>
auto first_that_works(const Options& options, const Attempt& attempt) {
  std::optional<Error> first_failure;
  for (const auto& option : options) {
    try {
      return attempt(option);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::bad_input || error.code() == ErrorCode::compile) throw;
      if (!first_failure) first_failure = error;
    }
  }
  throw Error(first_failure.value());
}

/// Whether a backend's data would have to cross between the APIs.
bool crosses(Backend backend, const Placement& placement);

std::string format_time(double microseconds);  ///< "69.1 µs", "1.35 ms"

}  // namespace crosspass
