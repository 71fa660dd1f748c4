// A workload of one's own in C++: a threshold, with a parameter, a tunable and a reference.
#include <algorithm>
#include <crosspass/crosspass.hpp>
#include <cstdio>
#include <print>

namespace {

using namespace crosspass;

constexpr const char* opencl_text = R"(
kernel void threshold(global const float* source, global float* target, int count, float level) {
  const int i = get_global_id(0);
  if (i < count) target[i] = source[i] >= level;
})";

constexpr const char* compute_text = R"(#version 430
layout(local_size_x = GROUP) in;
layout(std430) readonly buffer source { float from[]; };
layout(std430) writeonly buffer target { float to[]; };
uniform int count;
uniform float level;

void main() {
  int i = int(gl_GlobalInvocationID.x);
  if (i < count) to[i] = float(from[i] >= level);
})";

Plan plan(const Target& target, const Settings& config) {
  const Layout layout{Storage::buffer, target.problem.shape};
  const auto count = static_cast<int>(layout.bytes() / sizeof(float));
  const int group = config.integer("group", 1, 1024);
  const Kernel kernel{
      .source = load_source(
          "threshold",
          [&](const std::string&) { return target.backend == Backend::opencl ? opencl_text : compute_text; }),
      .defines = {{"GROUP", std::to_string(group)}},
      .bindings = {{"source", "input"}, {"target", "output", Access::storage, Use::write}},
      .uniforms = {{"count", {static_cast<double>(count)}},
                   {"level", {target.problem.parameters.number("level")}}},
  };
  return {{{"input", Role::input, layout}, {"output", Role::output, layout}},
          {{"threshold",
            Dispatch{.kernel = kernel, .group = {group, 1}, .grid = {(count + group - 1) / group, 1}}}}};
}

std::vector<Expected> reference(const Problem& problem, std::span<const ConstImageView> inputs) {
  std::vector<Expected> outputs;
  outputs.push_back({Image(inputs[0])});
  const auto level = static_cast<float>(problem.parameters.number("level"));
  for (float& sample : outputs[0].image.as<float>()) sample = sample >= level ? 1 : 0;
  return outputs;
}

}  // namespace

int main() try {
  const Workload threshold{
      .name = "threshold",
      .parameters = {{"level", "the least value that becomes 1"}},
      .variants = {{.name = "per-sample",
                    .backends = {Backend::opencl, Backend::gl_compute},
                    .tunables =
                        [](const Target&) {
                          return std::vector<Tunable>{
                              {"group", "invocations in a group", {"256", "64", "1"}}};
                        },
                    .plan = plan}},
      .reference = reference,
  };

  Image input(Shape{{100, 30}, formats::r32f});
  std::ranges::generate(input.as<float>(), [next = 0]() mutable { return static_cast<float>(next++ % 10); });
  const Settings parameters{{"level", "6.5"}};
  const ConstImageView view = input.view();
  const Image expected =
      std::move(threshold.reference(make_problem(threshold, input.shape(), parameters), {&view, 1})[0].image);

  Session session;
  for (const Backend backend : threshold.variants[0].backends) {
    Job job = session.prepare(
        threshold,
        {.size = input.shape().size, .format = formats::r32f, .parameters = parameters, .backend = backend});
    Image output(job.output_shape());
    job.run(input.view(), output.view());
    const bool right = std::ranges::equal(output.as<float>(), expected.as<float>());
    std::println("{}: {}", to_string(backend), right ? "equals the reference" : "WRONG");
    if (!right) return 1;
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
