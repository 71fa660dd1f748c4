#pragma once

#include "harness/cli/app.hpp"

namespace crosspass {

/// One piece of work on one image, and who is to do it.
struct Task {
  std::vector<Work> works;
  Lineup lineup;
  Pattern pattern = Pattern::natural;
  std::shared_ptr<const Image> image;  ///< In place of the pattern.
  std::string image_name;
  std::shared_ptr<const Image> expected;  ///< From the workload's sample output.

  [[nodiscard]] std::unique_ptr<Fixture> make_fixture() const;
};

using Stages = std::vector<const Workload*>;

/// The operands as workloads or pipelines; with none, the built-in workloads.
std::vector<Stages> requested_pipelines(App& app);

/// The --set values, sorted into each pipeline's parameters and tunables.
struct Sorted {
  Sweep parameters;
  Lineup lineup;
};
std::vector<Sorted> requested_settings(App& app, const std::vector<Stages>& pipelines);

/// The values of --set by name, as typed.
Sweep requested_sweep(const Options& options);
std::vector<Size> requested_sizes(const Options& options, const std::vector<Size>& otherwise);
std::vector<PixelFormat> requested_formats(const Options& options, const Workload& workload);

/// Every combination of pipeline, parameters, format, size and content. All input is checked here.
std::vector<Task> requested_tasks(App& app, const std::vector<Stages>& pipelines,
                                  const std::vector<Size>& default_sizes);

}  // namespace crosspass
