#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "core/device.hpp"
#include "crosspass/workload.hpp"
#include "harness/verify/patterns.hpp"

namespace crosspass {

/// A workload with one of its problems.
struct Work {
  const Workload* workload = nullptr;
  Problem problem;
};

/// The stages of a pipeline: each after the first takes the shape that the one before gives. `parameters`
/// has those of all stages.
std::vector<Work> chain_works(std::span<const Workload* const> workloads, Shape shape,
                              const Settings& parameters);

/// What contenders have in common: the work, the inputs, the right answer, and the memory at their ends.
/// It must go before the devices do.
class Fixture : Immovable {
 public:
  Fixture(std::vector<Work> works, std::vector<Image> inputs, std::string content);
  Fixture(const std::vector<Work>& works, Pattern pattern);

  [[nodiscard]] const std::vector<Work>& works() const { return works_; }
  [[nodiscard]] const std::string& content() const { return content_; }
  [[nodiscard]] const std::vector<Image>& inputs() const { return inputs_; }

  /// "blur+histogram"
  [[nodiscard]] std::string workload_name() const;
  [[nodiscard]] Settings parameters() const;
  /// The start of a row's name: workloads, parameters, format, size and content.
  [[nodiscard]] std::string name() const;
  /// What a run has to read and write at the least.
  [[nodiscard]] std::size_t bytes() const;

  /// From the references, or from the baseline. Null while there is neither.
  const std::vector<Expected>* expected();
  /// Hands that over. There must be one.
  std::vector<Expected> take_expected() { return std::move(expected_).value(); }
  /// Whether a pipeline has a stage that is inexact or has no reference, so that no one answer holds for
  /// every contender.
  bool has_inexact_stage();

  /// For work without a reference: holds all later contenders to these outputs.
  void set_baseline(std::string label, std::vector<Image> outputs);
  /// How far outputs of this format may be from a baseline.
  [[nodiscard]] Tolerance agreement(PixelFormat format) const;
  [[nodiscard]] const std::string& baseline() const { return baseline_; }

  /// Memory that holds input `index`, or that takes output `index`. Contenders share it.
  Memory& input_on(Device& device, const Layout& layout, std::size_t index);
  Memory& output_on(Device& device, const Layout& layout, std::size_t index);

 private:
  using Key = std::tuple<Device*, Layout, Role, std::size_t>;

  void run_references();

  std::vector<Work> works_;
  std::vector<Image> inputs_;
  std::string content_;
  bool references_run_ = false;
  bool inexact_stage_ = false;
  std::optional<std::vector<Expected>> expected_;
  std::string baseline_;
  std::map<Key, std::unique_ptr<Memory>> memories_;
};

}  // namespace crosspass
