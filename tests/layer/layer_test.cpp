#include "tests/layer/layer.hpp"

#include <cstdlib>

#include "backends/opengl/gl_device.hpp"
#include "tests/support/devices.hpp"

namespace crosspass {
namespace {

using Sharing = LayerControl::Sharing;

/// The ICD loader reads this at its first call.
const int layer_is_named = setenv("OPENCL_LAYERS", CROSSPASS_LAYER, 1);

class Layer : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    ASSERT_GT(layer.calls + layer.live_objects, layer_is_named)
        << "the ICD loader did not load " CROSSPASS_LAYER;
    if (!machine().uses_cpu()) GTEST_SKIP() << "the layer plays a driver's faults on software devices only";
  }
  void TearDown() override { layer.sharing = Sharing::real; }

  /// Blurs a GL buffer through OpenCL by the machine's best route, and returns the route.
  std::string blur_across(Machine& on, const std::function<void(Trial&)>& then = {}) {
    Fixture fixture({{&blur, make_problem(blur, {{64, 8}, formats::rgba8}, {{"taps", "3"}})}},
                    Pattern::noise);
    Selector untuned(on, {});
    Trial trial(
        on, fixture,
        line_up(on, untuned, fixture.works(),
                {.backends = {Backend::opencl}, .placement = {Place::gl_buffer, Place::gl_buffer}})[0]);
    EXPECT_EQ(trial.verify().fault, "");
    if (then) then(trial);
    return to_string(trial.route()->kind());
  }

  LayerControl& layer = *crosspass_layer_control();
  Workload blur = blur_workload();
};

TEST_F(Layer, SharingCallsComeInTheOrderThatTheSpecificationAsks) {
  layer.sharing = Sharing::works;
  Machine sharing({});
  const auto watch_one_run = [&](Trial& trial) {
    EXPECT_THAT(layer.log, Not(testing::Contains(HasSubstr("BREACH"))));
    layer.log.clear();
    Gl& gl = const_cast<Gl&>(sharing.gl().gl());
    const Gl real = gl;
    gl.Finish = [] { crosspass_layer_control()->log.emplace_back("glFinish"); };
    gl.MemoryBarrier = [](GLbitfield bits) {
      crosspass_layer_control()->log.emplace_back(bits == GL_ALL_BARRIER_BITS ? "all barriers"
                                                                              : "some barriers");
    };
    trial.enqueue();
    gl = real;
    EXPECT_THAT(layer.log, testing::ElementsAre("all barriers", "glFinish", "acquire 2", "kernel",
                                                "release 2", "clFinish"));
  };
  EXPECT_EQ(blur_across(sharing, watch_one_run), "gl-sharing");
  EXPECT_THAT(error_of(ErrorCode::unsupported,
                       [&] { sharing.route(Way{RouteKind::gl_sharing, SyncMode::implicit}); }),
              HasSubstr("cl_khr_gl_event"));
}

TEST_F(Layer, AFailedSharingContextIsShownAndAllElseRuns) {
  layer.sharing = Sharing::context_fails;
  Machine failing({});
  EXPECT_THAT(error_of(ErrorCode::unsupported, [&] { failing.route(Way{RouteKind::gl_sharing}); }),
              HasSubstr("clCreateContext failed with error -9999"));
  EXPECT_EQ(blur_across(failing), "host-mapped");
}

TEST_F(Layer, SharingThatGivesZerosIsDisabled) {
  layer.sharing = Sharing::gives_zeros;
  Machine lying({});
  EXPECT_THAT(error_of(ErrorCode::unsupported, [&] { lying.route(Way{RouteKind::gl_sharing}); }),
              HasSubstr("known data in a buffer does not reach OpenCL"));
  EXPECT_EQ(blur_across(lying), "host-mapped");
}

TEST_F(Layer, EachCallMayFailWithNoCrashLeakOrWrongResult) {
  const Image input = make_pattern(Pattern::noise, {{67, 9}, formats::rgba8});
  const Workload histogram = histogram_workload();
  const Image expected = reference_of(histogram, input.view()).image;
  const auto texture = machine().gl().allocate({Storage::image, input.shape()});
  machine().gl().upload(input.view(), *texture);

  const int live = layer.live_objects;
  int errors = 0;
  for (layer.failing_call = 1;; ++layer.failing_call) {
    layer.calls = 0;
    try {
      Session session({.use_tuning = false});
      Job job = session.prepare(
          histogram, {.size = input.shape().size, .input_on = Place::gl_texture, .backend = Backend::opencl});
      Image counts(job.output_shape());
      job.run(GlTexture{gl_memory(*texture).name()}, counts.view());
      ASSERT_TRUE(same_pixels(counts.view(), expected.view())) << "call " << layer.failing_call;
    } catch (const Error&) {
      ++errors;
    }
    ASSERT_EQ(layer.live_objects, live) << "call " << layer.failing_call;
    if (layer.calls < layer.failing_call) break;
  }
  EXPECT_GT(std::exchange(layer.failing_call, 0), 50);
  EXPECT_GT(errors, 10);
}

}  // namespace
}  // namespace crosspass
