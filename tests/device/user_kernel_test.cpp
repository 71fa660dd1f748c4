// Shaders as people really write them.
#include "backends/opencl/cl_device.hpp"
#include "harness/explain/diagnosis.hpp"
#include "tests/support/devices.hpp"

namespace crosspass {
namespace {

class UserKernels : public DeviceTest {
 protected:
  /// Loads the manifest, and verifies all of its variants.
  std::vector<Result> verify_manifest(const std::string& manifest, Size size = {70, 45}) {
    workload = load_workload(folder.write("workload.toml", manifest));
    fixture.emplace(std::vector<Work>{{&workload, make_problem(workload, {size, workload.usual_format})}},
                    Pattern::noise);
    return verify(*fixture, {});
  }

  void expect_all_right(const std::string& manifest, std::size_t count) {
    const std::vector<Result> rows = verify_manifest(manifest);
    EXPECT_EQ(rows.size(), count);
    for (const Result& row : rows)
      EXPECT_EQ(row.status, Status::ok) << row.label << ": " << row.reason << "\n" << row.log;
  }

  std::string explain(const std::string& manifest) {
    machine().cl().leave_room_for_overruns();
    const std::vector<Result> rows = verify_manifest(manifest);
    Monitor monitor;
    Selector untuned(machine(), {});
    Racer racer(machine(), monitor);
    std::string text;
    for (const Finding& finding :
         diagnose(racer, *fixture, line_up(machine(), untuned, fixture->works(), {}), rows))
      text += finding.text + "\n";
    return text;
  }

  std::string variant(const std::string& file, const std::string& text, const std::string& more = {}) {
    folder.write(file, text);
    return "[[variants]]\nkernel = '" + file + "'\n" + more + "\n";
  }

  Folder folder;
  Workload workload;
  std::optional<Fixture> fixture;
};

TEST_F(UserKernels, EveryDialectOfAnInversionAgrees) {
  folder.write("lib/invert.glsl", "vec4 invert(vec4 c) { return level - c; }\r\n");
  const std::string dialects[] = {
      variant("a.frag",
              "#version 330 core\nuniform sampler2D t; uniform float level; in vec2 TexCoord; out vec4 "
              "o;\n#include \"lib/invert.glsl\"\nvoid main() { o = invert(texture(t, TexCoord)); }"),
      variant("none.frag",
              "uniform sampler2D t; varying vec2 uv; void main() { vec4 sample = texture2D(t, uv); "
              "gl_FragColor = 1.0 - sample; }"),
      variant("fixed.frag",
              "#version 430 compatibility\nuniform sampler2D t; void main() { gl_FragColor = 1.0 - "
              "texture2D(t, gl_TexCoord[0].xy); }"),
      variant("es.frag",
              "#version 300 es\nprecision highp float; uniform highp sampler2D t; uniform vec2 u_resolution; "
              "out vec4 o;\nvoid main() { o = 1.0 - texture(t, gl_FragCoord.xy / u_resolution); }"),
      variant("block.frag",
              "#version 450\nlayout(binding = 3) uniform sampler2D t; in Data { vec2 uv; } v; "
              "layout(location = 0) out vec4 o;\n"
              "layout(std140) uniform Look { float level; vec2 size; mat2 turn; };\nvoid main() { o = level "
              "- texture(t, turn * v.uv * size / vec2(textureSize(t, 0))); }",
              "uniforms = { turn = [1, 0, 0, 1] }"),
      variant("integer.comp",
              "\xEF\xBB\xBFlayout(local_size_x = 8, local_size_y = 8) in;\r\nlayout(rgba8ui) uniform "
              "uimage2D a; layout(r32ui) writeonly uniform uimage2D b;\r\n"
              "void main() { ivec2 p = ivec2(gl_GlobalInvocationID.xy); uvec4 c = imageLoad(a, p); "
              "imageStore(b, p, uvec4(~(c.x | c.y << 8 | c.z << 16 | c.w << 24))); }"),
      variant("buffer.comp",
              "#version 430\nlayout(local_size_x = 64) in; layout(std430, binding = 1) buffer In { uint a[]; "
              "}; layout(std430, binding = 0) buffer Out { uint b[]; };\n"
              "uniform uint count; void main() { uint i = gl_GlobalInvocationID.x; if (i < count) b[i] = "
              "~a[i]; }",
              "grid = 'width * height / group_x'\nuniforms = { count = 'width * height' }"),
      variant("image.cl",
              "__kernel void invert(__read_only image2d_t a, __write_only image2d_t b, sampler_t s, const "
              "int2 size) {\n"
              "int2 p = (int2)(get_global_id(0), get_global_id(1)); if (all(p < size)) write_imagef(b, p, "
              "1.0f - read_imagef(a, s, convert_float2(p) + 0.5f)); }"),
      variant("two.cl",
              "kernel void other(global int* x) {}\n__kernel __attribute__((reqd_work_group_size(16, 2, 1))) "
              "void invert(__global unsigned char* a, __global unsigned char* b, int w, int h, constant "
              "uint* mask) {\n"
              "int x = get_global_id(0), y = get_global_id(1); if (x < w && y < h) vstore4(vload4(y * w + x, "
              "a) ^ (uchar)mask[1], y * w + x, b); }",
              "entry = 'invert'\nuniforms = { mask = [0, 255] }"),
  };
  std::string manifest = "tolerance = 0\n[parameters]\nlevel = 1.0\n";
  for (const std::string& dialect : dialects) manifest += dialect;
  expect_all_right(manifest, std::size(dialects));
  EXPECT_EQ(sample_at(fixture->expected()->at(0).image.view(), 9, 7),
            255 - sample_at(fixture->inputs()[0].view(), 9, 7));
}

TEST_F(UserKernels, AFragmentPassThatOnlyDoesAtomicsIsHeldToTheReference) {
  expect_all_right("extends = 'histogram'\npixel_format = 'r8'\n" +
                       variant("count.frag",
                               "#version 420\nuniform usampler2D t; layout(r32i) uniform iimage2D bins;\n"
                               "void main() { imageAtomicAdd(bins, ivec2(texelFetch(t, "
                               "ivec2(gl_FragCoord.xy), 0).r, 0), 1); }",
                               "clear = 'output'"),
                   4);
}

TEST_F(UserKernels, SharedMemoryThatIsNeverClearedIsAMismatch) {
  const auto counting = [&](const std::string& start) {
    const std::string kernel =
        "kernel void f(global const uchar* a, global uint* b, int width) { local uint t[256]; "
        "int i = get_local_id(0);" +
        start +
        "barrier(CLK_LOCAL_MEM_FENCE); "
        "atomic_inc(&t[a[get_global_id(1) * width + i]]); barrier(CLK_LOCAL_MEM_FENCE); "
        "atomic_add(&b[i], t[i]); }";
    const std::vector<Result> rows =
        verify_manifest("extends = 'histogram'\npixel_format = 'r8'\n" +
                            variant("a.cl", kernel, "clear = 'output'\ngroup = '256x1'"),
                        {256, 4000});
    return std::ranges::find(rows, "a.cl", &Result::variant)->status;
  };
  EXPECT_EQ(counting("t[i] = 0;"), Status::ok);
  EXPECT_EQ(counting(""), Status::mismatch);
}

TEST_F(UserKernels, SeveralPassesInputsAndOutputsWork) {
  folder.write("halve.frag",
               "#version 330\nuniform sampler2D t; out vec4 o; void main() { o = texelFetch(t, 2 * "
               "ivec2(gl_FragCoord.xy), 0); }");
  folder.write("mix.frag",
               "#version 330\nuniform sampler2D small, mask; layout(location = 1) out vec4 low; "
               "layout(location = 0) out vec4 high;\n"
               "void main() { ivec2 p = ivec2(gl_FragCoord.xy); vec4 a = texelFetch(small, p / 2, 0), b = "
               "texelFetch(mask, p, 0); low = min(a, b); high = max(a, b); }");
  expect_all_right(
      "pixel_format = "
      "'r16f'\n[inputs.picture]\n[inputs.mask]\n[outputs.low]\n[outputs.high]\n[scratch.small]\ndivide = "
      "2\n[[variants]]\n"
      "[[variants.passes]]\nkernel = 'halve.frag'\nbind = { t = 'picture', o = 'small' "
      "}\n[[variants.passes]]\nkernel = 'mix.frag'\n" +
          variant("all.cl",
                  "kernel void f(global const half* picture, global const half* mask, global half* low, "
                  "global half* high, int width, int height) {\n"
                  "int x = get_global_id(0), y = get_global_id(1), i = y * width + x; if (x >= width || y >= "
                  "height) return;\n"
                  "float a = vload_half((y & ~1) * width + (x & ~1), picture), b = vload_half(i, mask); "
                  "vstore_half(min(a, b), i, low); vstore_half(max(a, b), i, high); }"),
      2);
}

TEST_F(UserKernels, CompileErrorsPointAtTheUsersLine) {
  folder.write("inc.h", "\nfloat broken() { return nonsense; }\n");
  const std::vector<Result> rows =
      verify_manifest(variant("a.comp",
                              "#version 430\n#include \"inc.h\"\nlayout(local_size_x = 8) in; layout(rgba8) "
                              "uniform image2D b; void main() { imageStore(b, ivec2(0), vec4(broken())); }",
                              "tunables = { extra = [1] }") +
                      variant("a.cl", "\n\nkernel void f(global uint* b) { b[0] = nonsense; }"));
  EXPECT_THAT(rows.at(0).reason, HasSubstr("inc.h:2"));
  EXPECT_THAT(rows.at(1).reason, HasSubstr("a.cl:3"));
  EXPECT_TRUE(rows[0].users_fault && rows[1].users_fault);
}

TEST_F(UserKernels, TheDiagnosisNamesOverrunsAndUnwrittenOutput) {
  const std::string head =
      "kernel void f(global const uint* a, global uint* b, int width) { int x = get_global_id(0), y = "
      "get_global_id(1);";
  EXPECT_THAT(explain(variant("a.cl", head + "if (x < width) b[y * width + x] = a[x]; }")),
              testing::ContainsRegex("writes 8[0-9][0-9] samples past the end"));
  EXPECT_THAT(explain(variant("a.cl", head + "if (x < 35 && y < 45) b[y * width + x] = a[x]; }")),
              HasSubstr("only partly written: 50"));
  EXPECT_THAT(explain(variant("a.cl", head + "}")), HasSubstr("never written"));
}

TEST_F(UserKernels, TheDiagnosisFindsGroupsThatChangeTheAnswer) {
  const std::string head =
      "#version 430\nlayout(local_size_x = 1) in; layout(rgba8) uniform image2D b; void main() { ivec2 p = "
      "ivec2(gl_GlobalInvocationID.xy);";
  EXPECT_THAT(explain(variant("a.comp", head + "imageStore(b, p, vec4(gl_LocalInvocationIndex) / 255.0); }")),
              HasSubstr("changes with the group size (8x8, 16x16"));
}

}  // namespace
}  // namespace crosspass
