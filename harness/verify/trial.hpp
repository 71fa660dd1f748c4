#pragma once

#include "backends/machine.hpp"
#include "core/candidates.hpp"
#include "harness/verify/comparison.hpp"
#include "harness/verify/fixture.hpp"

namespace crosspass {

/// One stage of a contender.
struct Pick {
  Backend backend = Backend::opencl;
  Candidate candidate;
  std::string basis = "default";
  /// They take its place, in order, if the compiler refuses it.
  std::vector<Pick> stand_ins;
};

/// One way of doing a fixture's work.
struct Contender {
  std::string label;
  std::vector<Pick> picks;
  Placement placement;
  /// Why it could not even be planned. Its picks then hold only what was asked for.
  std::optional<Error> refusal;
};

struct Verdict {
  std::string fault;  ///< Empty if the output is right.
  double max_error = 0;
  double first_run = 0;  ///< Microseconds.
};

/// A contender, built and bound to a fixture's memory. What is verified here is the very thing that is timed.
class Trial : Immovable {
 public:
  Trial(Machine& machine, Fixture& fixture, const Contender& contender);

  void enqueue() { pipeline_.run(inputs_, outputs_); }
  void finish() { pipeline_.finish(); }
  void run_stepwise(const Pipeline::StepRunner& runner) { pipeline_.run_stepwise(inputs_, outputs_, runner); }
  /// A run between an upload from pinned memory and a read-back to it.
  void enqueue_with_transfers();

  /// Runs twice, over outputs filled with two different poisons. `slack` widens the tolerance. If the fixture
  /// has nothing to hold it to, it must write its outputs the same way twice, and becomes the baseline.
  Verdict verify(double slack = 0);

  /// Runs over poisoned outputs, and returns them. The views last until the fixture's next run.
  std::vector<ConstImageView> run_from(std::byte poison_value);

  [[nodiscard]] const Route* route() const { return pipeline_.route(); }
  [[nodiscard]] Device& last_device() const { return pipeline_.last_device(); }
  [[nodiscard]] double build_time() const { return build_time_; }

 private:
  Trial(Machine& machine, Fixture& fixture, const Contender& contender, const std::vector<Stage>& stages);

  Memory& pinned_output(std::size_t index);
  std::string check(std::span<const Expected> expected, std::byte poison_value, double slack,
                    Verdict& verdict);
  std::string become_baseline();
  /// Verifies each stage on what the one before really gave, and returns what the last must make of that.
  std::vector<Expected> expected_stage_by_stage(double slack, std::string& fault);

  Machine& machine_;
  Fixture& fixture_;
  Contender contender_;
  Ends input_ends_;
  Ends output_ends_;
  Clock::time_point started_ = Clock::now();
  Pipeline pipeline_;
  double build_time_;
  std::vector<Memory*> inputs_;
  std::vector<Memory*> outputs_;
  std::optional<double> first_run_;
};

}  // namespace crosspass
