#include "tests/support/devices.hpp"

#include <cstdlib>

#include "backends/opengl/gl_device.hpp"
#include "backends/opengl/glfw_context.hpp"

namespace crosspass {

Machine& DeviceTest::machine() {
  // Never destroyed, because drivers may have shut down before static objects go.
  static Machine* const shared = [] {
    MachineOptions options{.gl_debug = true};
    if (std::getenv("DISPLAY") != nullptr) options.other_context = [] { return make_glfw_context(true); };
    return new Machine(options);
  }();
  return *shared;
}

void DeviceTest::SetUp() {
  const char* required = std::getenv("CROSSPASS_REQUIRE_BACKENDS");
  for (const Backend backend : all_backends) {
    if (machine().has(api_of(backend))) continue;
    const std::string absence = machine().absence(api_of(backend));
    ASSERT_THAT(required != nullptr ? required : "", Not(HasSubstr(to_string(backend)))) << absence;
    GTEST_SKIP() << absence;
  }
  machine().gl().context().make_current();
}

std::vector<Result> DeviceTest::verify(Fixture& fixture, const Lineup& lineup, Machine& on) {
  Monitor monitor;
  Selector untuned(on, {});
  return Racer(on, monitor)
      .race(fixture, line_up(on, untuned, fixture.works(), lineup), {.timed = false, .max_error = 3});
}

std::vector<Result> DeviceTest::expect_right(const Workload& workload, Image input,
                                             const Settings& parameters, const Lineup& lineup) {
  const Problem problem = make_problem(workload, input.shape(), parameters);
  std::vector<Image> inputs;
  inputs.push_back(std::move(input));
  Fixture fixture({{&workload, problem}}, std::move(inputs), "test");
  std::vector<Result> rows = verify(fixture, lineup);
  for (const Result& row : rows) {
    EXPECT_TRUE(row.status == Status::ok || row.status == Status::unsupported)
        << row.name << " " << to_string(row.config) << ": " << row.reason << "\n"
        << row.log;
  }
  std::erase_if(rows, [](const Result& row) { return row.status != Status::ok; });
  return rows;
}

Image DeviceTest::run(const Workload& workload, Backend backend, ConstImageView input,
                      const Settings& parameters) {
  const Problem problem = make_problem(workload, input.shape, parameters);
  std::vector<Image> inputs;
  inputs.emplace_back(input);
  Fixture fixture({{&workload, problem}}, std::move(inputs), "test");
  Trial trial(
      machine(), fixture,
      {"", {{backend, plan_default(workload, target_for(machine(), problem, backend, std::nullopt))}}});
  return Image(trial.run_from(poison)[0]);
}

Lineup every_variant() { return {.all_variants = true}; }

Lineup only(Backend backend, const std::string& variant, Sweep tunables) {
  return {.backends = {backend},
          .variants = variant.empty() ? std::vector<std::string>() : std::vector{variant},
          .tunables = std::move(tunables)};
}

}  // namespace crosspass
