// The library, as an application with its own GL context and CL queue uses it.
#include <malloc.h>

#include <future>
#include <thread>

#include "backends/opencl/cl_device.hpp"
#include "backends/opengl/gl_device.hpp"
#include "tests/device/gl_snapshot.hpp"
#include "tests/support/devices.hpp"
#include "workloads/kernel_kit.hpp"

namespace crosspass {
namespace {

const Settings small_blur{{"taps", "5"}};

class Library : public DeviceTest {
 protected:
  [[nodiscard]] static const Gl& gl() { return machine().gl().gl(); }

  /// As applications make them: mutable, with no mipmaps for the default filter, and so incomplete.
  static GLuint make_texture(const Shape& shape, const void* pixels) {
    const GlFormat format = to_gl_format(shape.format);
    GLuint name = 0;
    gl().GenTextures(1, &name);
    gl().BindTexture(GL_TEXTURE_2D, name);
    gl().BindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    gl().PixelStorei(GL_UNPACK_ALIGNMENT, 1);
    gl().PixelStorei(GL_UNPACK_ROW_LENGTH, 0);
    gl().TexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(format.internal), shape.size.width,
                    shape.size.height, 0, format.channels, format.type, pixels);
    return name;
  }

  static Image read_texture(GLuint name, const Shape& shape) {
    GlMemory texture(machine().gl(), {Storage::image, shape}, name);
    return machine().gl().download(texture);
  }

  /// Runs from texture to texture, and expects the context's state and the textures' own to stay as they are.
  static Image run_in_unusual_state(const Workload& workload, const Image& image, const Settings& parameters,
                                    Backend backend) {
    const Shape result = output_shapes(workload, make_problem(workload, image.shape(), parameters)).at(0);
    const GLuint from = make_texture(image.shape(), image.view().data);
    const GLuint to = make_texture(result, nullptr);
    for (const GLuint texture : {from, to}) {
      gl().TextureParameteriv(texture, GL_TEXTURE_SWIZZLE_RGBA,
                              std::array{GL_BLUE, GL_GREEN, GL_RED, GL_ONE}.data());
      gl().TextureParameteri(texture, GL_TEXTURE_BASE_LEVEL, 1);
    }
    {
      const UnusualGlState unusual(gl());
      const auto snapshots = [&] { return std::pair(gl_snapshot(gl(), from), gl_snapshot(gl(), to)); };
      const auto before = snapshots();
      {
        Session session({.use_tuning = false});
        Job job = session.prepare(workload, {.size = image.shape().size,
                                             .format = image.shape().format,
                                             .parameters = parameters,
                                             .input_on = Place::gl_texture,
                                             .output_on = Place::gl_texture,
                                             .backend = backend});
        EXPECT_EQ(job.choice().route.has_value(), backend == Backend::opencl);
        job.run(GlTexture{from}, GlTexture{to});
        EXPECT_EQ(snapshots(), before) << to_string(backend);
      }
      EXPECT_EQ(snapshots(), before) << to_string(backend);
    }
    gl().TextureParameteri(to, GL_TEXTURE_BASE_LEVEL, 0);
    gl().TextureParameteri(to, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    gl().TextureParameteri(to, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    Image output = read_texture(to, result);
    machine().gl().finish();
    return output;
  }

  Workload blur = blur_workload();
  Image input = make_pattern(Pattern::noise, {{67, 45}, formats::rgba8});
  Image expected = reference_of(blur, input.view(), small_blur).image;
};

TEST_F(Library, BlursAnApplicationsTextureAndLeavesItsStateAlone) {
  for (const Backend backend : all_backends)
    EXPECT_TRUE(same_pixels(run_in_unusual_state(blur, input, small_blur, backend).view(), expected.view()))
        << to_string(backend);
}

TEST_F(Library, AnAdditiveDrawLeavesTheApplicationsBlendingAlone) {
  Workload histogram = histogram_workload();
  std::erase_if(histogram.variants, [](const Variant& variant) { return variant.name != "scatter"; });
  EXPECT_TRUE(same_pixels(run_in_unusual_state(histogram, input, {}, Backend::gl_fragment).view(),
                          reference_of(histogram, input.view()).image.view()));
}

TEST_F(Library, CopiesIntegerTexturesThatTheirFiltersLeaveIncomplete) {
  const auto plan = [](const Target& target, const Settings&) {
    Plan it = image_to_image_plan(target, Path::image);
    it.passes.push_back({"copy", Copy{"input", "output"}});
    return it;
  };
  const Workload copy{.name = "copy",
                      .variants = {{.name = "copy", .backends = {Backend::gl_compute}, .plan = plan}}};
  const Image words(
      ConstImageView{input.view().data, {input.shape().size, formats::r32ui}, input.view().stride});
  EXPECT_TRUE(same_pixels(run_in_unusual_state(copy, words, {}, Backend::gl_compute).view(), words.view()));
}

TEST_F(Library, WorksOnAnApplicationsTightBuffers) {
  Session session({.cl_queue = machine().cl().queue(), .use_tuning = false});
  for (const Api api : {Api::opencl, Api::opengl}) {
    Device& own = machine().device(api);
    const auto from = own.allocate({Storage::buffer, input.shape()});
    const auto to = own.allocate({Storage::buffer, input.shape()});
    own.upload(input.view(), *from);
    const Place place = place_of(api, Storage::buffer);
    Job job = session.prepare(
        blur, {.size = {67, 45}, .parameters = small_blur, .input_on = place, .output_on = place});
    EXPECT_EQ(api_of(job.choice().backend), api);
    api == Api::opencl ? job.run(ClMem{cl_handle(*from)}, ClMem{cl_handle(*to)})
                       : job.run(GlBuffer{gl_memory(*from).name()}, GlBuffer{gl_memory(*to).name()});
    EXPECT_TRUE(same_pixels(own.download(*to).view(), expected.view()));
  }
}

TEST_F(Library, WorksOnStridedAndPinnedHostMemoryInAContextOfItsOwn) {
  const void* const applications = current_native_context().value().context;
  Session session({.gl = GlUse::own, .use_tuning = false});
  for (const Backend backend : all_backends) {
    Job job = session.prepare(blur, {.size = {67, 45}, .parameters = small_blur, .backend = backend});
    Image canvas = make_pattern(Pattern::flat, {{100, 45}, formats::rgba8});
    const ImageView window{canvas.view().data, input.shape(), canvas.view().stride};
    copy_pixels(input.view(), window);
    job.run(window, window);
    EXPECT_TRUE(same_pixels(window, expected.view()));
    EXPECT_EQ(sample_at(canvas.view(), 4 * 67, 3), 128);

    copy_pixels(input.view(), job.pinned_input());
    // NVIDIA's driver refuses an EGL context to any thread while another holds a GLX one.
    const NativeContext mine = current_native_context().value();
    if (mine.system == NativeContext::System::glx) restore_native_context(std::nullopt);
    std::async(std::launch::async, [&] { job.run(job.pinned_input(), job.pinned_output()); }).get();
    if (mine.system == NativeContext::System::glx) restore_native_context(mine);
    EXPECT_TRUE(same_pixels(job.pinned_output(), expected.view()));
    EXPECT_EQ(current_native_context().value().context, applications);
  }
}

TEST_F(Library, AHistogramIsPolledAFrameLater) {
  const Workload histogram = histogram_workload();
  const GLuint texture = make_texture(input.shape(), input.view().data);
  Session session({.use_tuning = false});
  for (const Backend backend : all_backends) {
    Job job = session.prepare(
        histogram,
        {.size = {67, 45}, .input_on = Place::gl_texture, .frames_in_flight = 2, .backend = backend});
    Image counts(job.output_shape());
    EXPECT_FALSE(job.poll(counts.view()));
    for (std::uint64_t frame = 1; frame <= 5; ++frame) EXPECT_EQ(job.submit(GlTexture{texture}), frame);
    for (int wait = 0; job.poll(counts.view()) != 5; ++wait) {
      ASSERT_LT(wait, 10'000);
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    EXPECT_TRUE(same_pixels(counts.view(), reference_of(histogram, input.view()).image.view()));
    EXPECT_FALSE(job.poll(counts.view()));
  }
}

TEST_F(Library, ResizingKeepsTheKernel) {
  Session session({.use_tuning = false});
  const Image larger = make_pattern(Pattern::noise, {{301, 77}, formats::rgba8});
  for (const Backend backend : all_backends) {
    Job job = session.prepare(blur, {.size = {67, 45}, .parameters = small_blur, .backend = backend});
    EXPECT_THAT(refusal_of([&] { job.resize({0, 5}); }), HasSubstr("no pixels"));
    job.resize(larger.shape().size);
    Image output(job.output_shape());
    job.run(larger.view(), output.view());
    EXPECT_TRUE(same_pixels(output.view(), reference_of(blur, larger.view(), small_blur).image.view()));
  }
}

TEST_F(Library, ANewSizeCompilesNothing) {
  for (const Workload& workload : {blur, histogram_workload()}) {
    for (const Backend backend : all_backends) {
      const auto target = [&](Size size) {
        return target_for(machine(), make_problem(workload, {size, formats::rgba8}), backend, std::nullopt);
      };
      const Candidate first = plan_default(workload, target({64, 64}));
      device(backend).prepare(first.plan);
      const std::size_t built = device(backend).programs_built();
      for (const Size size : {Size{5, 9}, Size{1921, 1081}})
        device(backend).prepare(plan_variant(*first.variant, target(size), first.config).plan);
      EXPECT_EQ(device(backend).programs_built(), built);
    }
  }
}

TEST_F(Library, AKernelThatMustNotSpillAndDoesGivesWayToTheNextVariant) {
  // No device has registers for a table of this size that is indexed by the data.
  const Source spilling = load_source("spilling.cl", [](const std::string&) {
    return R"(kernel void fill(global const uint* source, global uint* target) {
                uint table[512];
                for (uint i = 0; i < 512; ++i) table[i] = source[i];
                table[source[0] % 512] = 0;
                target[0] = table[source[1] % 512];
              })";
  });
  for (const bool must_not_spill : {false, true}) {
    Workload workload = blur;
    const auto plan = [&](const Target& target, const Settings&) {
      Plan it = image_to_image_plan(target, Path::buffer);
      const Kernel kernel{.source = spilling,
                          .bindings = {{"source", it.resources[0].name},
                                       {"target", it.resources[1].name, Access::storage, Use::write}},
                          .must_not_spill = must_not_spill};
      it.passes.push_back({"fill", Dispatch{kernel, {}, {1, 1}, {1, 1}}});
      return it;
    };
    workload.variants.insert(workload.variants.begin(),
                             {.name = "spilling", .backends = {Backend::opencl}, .plan = plan});

    Session session({.use_tuning = false});
    Job job =
        session.prepare(workload, {.size = {67, 45}, .parameters = small_blur, .backend = Backend::opencl});
    Image output(input.shape());
    job.run(input.view(), output.view());
    EXPECT_EQ(job.choice().variant != "spilling", must_not_spill);
    EXPECT_EQ(same_pixels(output.view(), expected.view()), must_not_spill);
    if (must_not_spill) {
      EXPECT_THAT(expect_right(workload, Image(input.view()), small_blur, {{Backend::opencl}}),
                  testing::ElementsAre(testing::Field(&Result::variant, job.choice().variant)));

      const Work stage{&workload, make_problem(workload, input.shape(), small_blur)};
      Fixture pipeline({stage, stage}, Pattern::noise);
      const Result row = verify(pipeline, {{Backend::opencl}}).at(0);
      EXPECT_EQ(row.status, Status::ok) << row.reason;
      EXPECT_EQ(row.variant, job.choice().variant + "+" + job.choice().variant);
    }
  }
}

TEST_F(Library, WrongOperandsAreRefusedByName) {
  Session session({.use_tuning = false});
  Job job = session.prepare(blur, {.size = {67, 45},
                                   .parameters = small_blur,
                                   .input_on = Place::gl_texture,
                                   .output_on = Place::gl_texture});
  const GlTexture right{make_texture(input.shape(), nullptr)};
  EXPECT_THAT(refusal_of([&] { job.run(right, right); }), HasSubstr("an object of its own"));
  EXPECT_THAT(refusal_of([&] { job.run(right, GlTexture{make_texture({{8, 8}, formats::r8}, nullptr)}); }),
              HasSubstr("was given 8x8 r8"));
  EXPECT_THAT(refusal_of([&] { job.run(GlTexture{987654}, right); }), HasSubstr("not a texture"));
  EXPECT_THAT(refusal_of([&] { job.run(input.view(), right); }),
              HasSubstr("prepared for gl-texture, and was given host"));
  machine().gl().finish();
}

/// Bytes in use on the heap, and open file descriptors.
std::pair<std::size_t, std::ptrdiff_t> footprint() {
  return {mallinfo2().uordblks + mallinfo2().hblkhd,
          std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {})};
}

TEST_F(Library, ManyRunsAndJobsLeaveMemoryAndHandlesFlat) {
  Session session({.cl_queue = machine().cl().queue(), .use_tuning = false});
  const Shape shape{{16, 4}, formats::rgba8};
  const GlTexture from{make_texture(shape, nullptr)};
  const GlTexture to{make_texture(shape, nullptr)};
  const auto cycles = [&](int count) {
    for (int cycle = 0; cycle < count; ++cycle) {
      // Crossing to OpenCL takes many times as long, so it has one cycle in twenty.
      const Backend backend = cycle % 20 == 0  ? Backend::opencl
                              : cycle % 2 == 0 ? Backend::gl_compute
                                               : Backend::gl_fragment;
      Job job = session.prepare(blur, {.size = shape.size,
                                       .parameters = small_blur,
                                       .input_on = Place::gl_texture,
                                       .output_on = Place::gl_texture,
                                       .backend = backend});
      for (int run = 0; run < 100; ++run) job.run(from, to);
    }
    machine().gl().finish();
  };
  const auto handles = [&] {
    int live = 0;
    for (GLuint name = 1; name < 20'000; ++name)
      live += gl().IsTexture(name) + gl().IsBuffer(name) + gl().IsSampler(name) + gl().IsFramebuffer(name) +
              gl().IsVertexArray(name);
    return std::pair(
        live, cl_query<cl_uint>(clGetContextInfo, machine().cl().context(), CL_CONTEXT_REFERENCE_COUNT));
  };

  cycles(100);
  const auto [bytes, descriptors] = footprint();
  const auto handles_before = handles();
  cycles(1000);
  EXPECT_EQ(handles(), handles_before);
  EXPECT_EQ(footprint().second, descriptors);
  EXPECT_LT(footprint().first, bytes + (2 << 20));
}

}  // namespace
}  // namespace crosspass
