// After a GPU reset, GL calls do nothing and queries leave their results untouched. No driver resets on
// request, but a context that is not current behaves in the same way.
#include "backends/opengl/gl_device.hpp"
#include "tests/support/devices.hpp"

namespace crosspass {
namespace {

class LostContext : public DeviceTest {
 protected:
  void TearDown() override {
    if (machine().has(Api::opengl)) machine().gl().context().make_current();
  }
  static void lose() { restore_native_context(std::nullopt); }

  Workload blur = blur_workload();
  Settings parameters{{"taps", "5"}};
  Image input = make_pattern(Pattern::noise, {{67, 45}, formats::rgba8});
};

TEST_F(LostContext, IsReportedToOurOwnContextsWhereTheDriverCan) {
  const Gl& gl = machine().gl().gl();
  if (gl.VERSION_4_5 == 0 || machine().gl().context().kind() != "egl")
    GTEST_SKIP() << "older drivers, and some X servers, have no reset notification";
  EXPECT_EQ(gl_integer(gl, GL_RESET_NOTIFICATION_STRATEGY), GL_LOSE_CONTEXT_ON_RESET);
}

TEST_F(LostContext, InARaceCostsOnlyTheGlBackends) {
  lose();
  Machine own({});
  const_cast<Gl&>(own.gl().gl()).DispatchCompute = [](GLuint, GLuint, GLuint) { lose(); };
  Fixture fixture({{&blur, make_problem(blur, input.shape(), parameters)}}, Pattern::noise);
  const std::vector<Result> rows =
      verify(fixture, {{Backend::gl_compute, Backend::gl_fragment, Backend::opencl}}, own);

  ASSERT_EQ(rows.size(), 3);
  for (const Result& row : rows) {
    EXPECT_EQ(row.status, row.backend == "opencl" ? Status::ok : Status::error) << row.name;
    EXPECT_EQ(row.reason.contains("context is lost"), row.backend != "opencl") << row.reason;
  }
}

TEST_F(LostContext, InAnApplicationGivesAnErrorAndNeverAStaleResult) {
  Session session({.use_tuning = false});
  for (const Backend backend : {Backend::gl_compute, Backend::gl_fragment}) {
    const Request request{
        .size = input.shape().size, .parameters = parameters, .frames_in_flight = 2, .backend = backend};
    Job job = session.prepare(blur, request);
    Image output(job.output_shape());
    job.run(job.pinned_input(), job.pinned_output());
    job.submit(input.view());

    lose();
    const std::function<void()> calls[] = {[&] { job.run(input.view(), output.view()); },
                                           [&] { job.run(job.pinned_input(), job.pinned_output()); },
                                           [&] { job.poll(output.view()); },
                                           [&] { session.prepare(blur, request); }};
    for (const auto& call : calls)
      EXPECT_THAT(error_of(ErrorCode::driver, call), HasSubstr("context is lost"));
    machine().gl().context().make_current();
  }
}

}  // namespace
}  // namespace crosspass
