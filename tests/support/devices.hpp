#pragma once

#include "harness/measure/lineup.hpp"
#include "harness/measure/race.hpp"
#include "tests/support/support.hpp"

namespace crosspass {

/// A test on the machine's devices, in a debug context where a GL error fails the work that caused it.
/// It is skipped if an API is missing, unless CROSSPASS_REQUIRE_BACKENDS names one of that API's backends.
class DeviceTest : public testing::Test {
 protected:
  void SetUp() override;

  static Machine& machine();
  static Device& device(Backend backend) { return machine().device(api_of(backend)); }

  /// Verifies, and does not time.
  static std::vector<Result> verify(Fixture& fixture, const Lineup& lineup, Machine& on = machine());
  /// Verifies the contenders on an image, and expects each to be right or unsupported. Returns those that are
  /// right.
  static std::vector<Result> expect_right(const Workload& workload, Image input, const Settings& parameters,
                                          const Lineup& lineup);
  /// What a backend's default gives.
  static Image run(const Workload& workload, Backend backend, ConstImageView input,
                   const Settings& parameters = {});
};

Lineup every_variant();
Lineup only(Backend backend, const std::string& variant = {}, Sweep tunables = {});

}  // namespace crosspass
