#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "harness/cli/console.hpp"
#include "harness/cli/options.hpp"
#include "harness/measure/lineup.hpp"
#include "harness/measure/race.hpp"

namespace crosspass {

namespace exit_status {
inline constexpr int ok = 0, mismatch = 1, bad_input = 2, could_not_run = 3;
}

int exit_status_for(ErrorCode code);

/// What the commands share. Devices are opened on first use, so that bad input is refused without them.
class App : Immovable {
 public:
  /// Refuses destinations that cannot be written, or that would replace an input.
  App(const Options& options, Worker& worker);

  const Options& options;
  Console console;

  /// Those of --backend, or else all.
  [[nodiscard]] std::vector<Backend> backends() const;
  [[nodiscard]] bool backends_named() const;
  [[nodiscard]] Placement placement() const;
  [[nodiscard]] std::optional<std::filesystem::path> tuning_path() const;

  /// A built-in workload by its name, or a user's by its path. It lasts as long as the app.
  const Workload& workload(const std::string& name);
  const Workload& adopt(Workload workload);

  Machine& machine();
  /// Closes the devices, and opens these.
  void reopen_machine(const DeviceFilters& filters);
  Selector& selector();
  Racer& racer();

  /// Keeps rows for --json, --csv and the exit status.
  void record(std::span<const Result> rows);
  void record(Finding finding) { results_.findings.push_back(std::move(finding)); }
  /// The same for rows of one group, which count as a failure if a backend that was asked for could not run.
  void record_race(std::span<const Result> rows);

  /// Writes the results files, and returns the exit status that the rows call for.
  int conclude();

 private:
  [[nodiscard]] MachineOptions machine_options() const;

  std::deque<Workload> workloads_;
  bool has_users_kernels_ = false;
  bool named_backend_missing_ = false;
  Results results_;
  std::unique_ptr<Machine> machine_;
  std::optional<Selector> selector_;
  std::optional<Racer> racer_;
};

}  // namespace crosspass
