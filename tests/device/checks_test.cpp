// The checks can fail: each planted fault is caught.
#include "backends/opengl/gl_device.hpp"
#include "harness/measure/ranking.hpp"
#include "harness/sync/trip.hpp"
#include "tests/support/devices.hpp"
#include "workloads/specimens/specimens.hpp"

namespace crosspass {
namespace {

/// The blur, with only a two-pass variant whose plan has been tampered with.
Workload tampered_blur(const std::function<void(Kernel&)>& tamper) {
  Workload blur = blur_workload();
  std::erase_if(blur.variants, [](const Variant& variant) { return variant.name != "two-pass"; });
  blur.variants[0].plan = [tamper, plan = blur.variants[0].plan](const Target& target,
                                                                 const Settings& config) {
    Plan it = plan(target, config);
    auto& work = it.passes.back().work;
    tamper(std::holds_alternative<Draw>(work) ? std::get<Draw>(work).kernel
                                              : std::get<Dispatch>(work).kernel);
    return it;
  };
  return blur;
}

class Checks : public DeviceTest {
 protected:
  static std::vector<Result> race(const Workload& workload, const Lineup& lineup = {}) {
    Fixture fixture({{&workload, make_problem(workload, {{50, 40}, formats::rgba8})}}, Pattern::noise);
    Monitor monitor;
    Selector untuned(machine(), {});
    return Racer(machine(), monitor)
        .race(fixture, line_up(machine(), untuned, fixture.works(), lineup),
              {.detailed = true, .per_pass = true, .sampling = {.budget = Seconds(0.01)}});
  }
};

TEST_F(Checks, TwoTapsTooFewAreAMismatchWithItsPosition) {
  const std::vector<Result> rows =
      race(tampered_blur([](Kernel& kernel) { kernel.uniforms["radius"] = {7}; }));
  ASSERT_EQ(rows.size(), 3);
  for (const Result& row : rows) {
    EXPECT_EQ(row.status, Status::mismatch);
    EXPECT_THAT(row.reason,
                testing::ContainsRegex(
                    R"(of 8000 samples differ, first at \(0, 0\), channel 0: expected [0-9]+, got [0-9]+)"));
  }
  EXPECT_TRUE(ranked(rows).empty());
}

TEST_F(Checks, AnOffByOneInTheBoundsIsCaught) {
  for (const Result& row : race(tampered_blur([](Kernel& kernel) { kernel.uniforms["target_size"][1] -= 1; }),
                                {{Backend::opencl, Backend::gl_compute}})) {
    EXPECT_THAT(row.reason, testing::ContainsRegex(R"(^output only partly written: .* first at \(0, 39\))"));
  }
}

TEST_F(Checks, ADroppedStoreIsNeverAFastTime) {
  const std::vector<Result> rows = race(probe_workload(), {.variants = {"store-removed"}});
  ASSERT_EQ(rows.size(), 3);
  for (const Result& row : rows) {
    EXPECT_THAT(row.reason, testing::StartsWith("output never written"));
    EXPECT_FALSE(row.is_timed());
  }
}

TEST_F(Checks, BuildFirstRunAndSteadyStateAreReportedApart) {
  for (const Result& row : race(tampered_blur([](Kernel&) {}))) {
    ASSERT_TRUE(row.is_timed()) << row.reason;
    for (const auto& figure : {row.build_time, row.first_run, row.latency, row.end_to_end, row.copy_share})
      EXPECT_GT(figure.value_or(0), 0);
    EXPECT_THAT(row.steps, testing::ElementsAre(testing::Field(&StepTime::name, "rows"),
                                                testing::Field(&StepTime::name, "columns")));
  }
}

TEST_F(Checks, AGlErrorFailsTheWork) {
  machine().gl().gl().Enable(0);
  EXPECT_THAT(error_of(ErrorCode::driver, [] { machine().gl().finish(); }), HasSubstr("0x500"));
}

/// Software drivers give right data without barriers, so the calls themselves are watched.
class BarrierSpy : Immovable {
 public:
  explicit BarrierSpy(GlDevice& device) : gl_(const_cast<Gl&>(device.gl())) {
    real = std::exchange(gl_.MemoryBarrier, [](GLbitfield bits) {
      seen.push_back(bits);
      real(bits);
    });
  }
  ~BarrierSpy() { gl_.MemoryBarrier = real; }

  static std::vector<GLbitfield> during(const std::function<void()>& work) {
    seen.clear();
    work();
    return seen;
  }

 private:
  static inline PFNGLMEMORYBARRIERPROC real;
  static inline std::vector<GLbitfield> seen;
  Gl& gl_;
};

TEST_F(Checks, EachUseOfComputeOutputGetsItsOwnBarrierBit) {
  GlDevice& gl = machine().gl();
  const Workload probe = probe_workload();
  const Shape shape{{16, 16}, formats::rgba8};
  const auto pass = [&](const char* read, const char* write) {
    return gl.prepare(plan_variant(probe.variants[0],
                                   {make_problem(probe, shape), Backend::gl_compute, gl.info().limits},
                                   {{"read", read}, {"write", write}})
                          .plan);
  };
  const auto fresh = [&](Storage storage) { return gl.allocate({storage, shape}); };
  const auto texture = fresh(Storage::image);
  const auto buffer = fresh(Storage::buffer);
  const auto run = [](const std::unique_ptr<Prepared>& prepared, const std::unique_ptr<Memory>& from,
                      const std::unique_ptr<Memory>& to) {
    return BarrierSpy::during([&] { prepared->run(std::array{from.get()}, std::array{to.get()}); });
  };

  const BarrierSpy spy(gl);
  using testing::ElementsAre;
  EXPECT_THAT(run(pass("buffer", "image"), fresh(Storage::buffer), texture), ElementsAre());
  EXPECT_THAT(run(pass("texture", "buffer"), texture, buffer), ElementsAre(GL_TEXTURE_FETCH_BARRIER_BIT));
  EXPECT_THAT(run(pass("image", "buffer"), texture, fresh(Storage::buffer)),
              ElementsAre(GL_SHADER_IMAGE_ACCESS_BARRIER_BIT));
  EXPECT_THAT(BarrierSpy::during([&] { gl.download(*texture); }), ElementsAre(GL_TEXTURE_UPDATE_BARRIER_BIT));
  EXPECT_THAT(BarrierSpy::during([&] { gl.download(*buffer); }), ElementsAre(GL_BUFFER_UPDATE_BARRIER_BIT));

  // With a bit dropped, the same watch sees it missing.
  gl.force_barriers(0);
  EXPECT_THAT(run(pass("buffer", "image"), buffer, fresh(Storage::image)), ElementsAre());
  gl.force_barriers(std::nullopt);
}

/// Forgets one handover in fifty.
class ForgetfulRoute final : public Route {
 public:
  explicit ForgetfulRoute(Route& real) : real_(real) {}

  [[nodiscard]] RouteKind kind() const override { return real_.kind(); }
  [[nodiscard]] SyncMode sync_mode() const override { return real_.sync_mode(); }
  [[nodiscard]] bool shares_images() const override { return real_.shares_images(); }
  std::unique_ptr<SharedMemory> allocate(const Layout& layout, Flow flow) override {
    return real_.allocate(layout, flow);
  }
  void hand_to_cl(std::span<SharedMemory* const> objects) override {
    if (++calls_ % 50 != 0) real_.hand_to_cl(objects);
  }
  void hand_to_gl(std::span<SharedMemory* const> objects) override { real_.hand_to_gl(objects); }

 private:
  Route& real_;
  int calls_ = 0;
};

TEST_F(Checks, AStaleFrameFailsTheStressTest) {
  ForgetfulRoute route(machine().route(Way{RouteKind::host_copy}));
  Result row;
  stress(device(Backend::gl_compute), device(Backend::opencl), route, row);
  EXPECT_EQ(row.status, Status::mismatch);
  EXPECT_EQ(row.reason, "stale data in 4 of 200 frames");
}

}  // namespace
}  // namespace crosspass
