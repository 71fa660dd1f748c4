// A live blur with its histogram, in an application that has its own GL context and its own loader.
// Keys: 0 lets crosspass choose; 1, 2 and 3 take OpenCL, GL compute and fragment passes; Escape quits.
// With a number of frames as its argument, it goes through the backends by itself and then quits.
#include <GL/glew.h>
// GLEW has to come first.
#include <GLFW/glfw3.h>

#include <algorithm>
#include <array>
#include <crosspass/crosspass.hpp>
#include <cstdio>
#include <stdexcept>
#include <utility>

namespace {

constexpr crosspass::Size frame{960, 540};

constexpr const char* cover_text = R"(#version 430
out vec2 uv;
void main() {
  uv = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
  gl_Position = vec4(uv * 2.0 - 1.0, 0.0, 1.0);
})";

constexpr const char* scene_text = R"(#version 430
layout(location = 0) uniform float time;
in vec2 uv;
out vec4 colour;
void main() {
  vec2 p = (uv - 0.5) * vec2(16.0, 9.0);
  float rings = step(0.5, fract(length(p - 2.0 * vec2(cos(time), sin(time))) * 0.8));
  float squares = mod(floor(p.x) + floor(p.y), 2.0);
  colour = vec4(0.15 + 0.6 * rings * uv.x + 0.2 * uv.y, 0.2 + 0.4 * squares + 0.3 * uv.y, 0.9 - 0.5 * rings - 0.3 * uv.x, 1.0);
})";

constexpr const char* display_text = R"(#version 430
layout(binding = 0) uniform sampler2D sharp;
layout(binding = 1) uniform sampler2D blurred;
layout(binding = 2) uniform sampler2D bars;
in vec2 uv;
out vec4 colour;
void main() {
  colour = uv.x < 0.5 ? texture(sharp, uv) : texture(blurred, uv);
  vec2 chart = (uv - vec2(0.6, 0.05)) / vec2(0.37, 0.3);
  if (chart == clamp(chart, 0.0, 1.0)) colour.rgb = 0.15 * colour.rgb + 0.8 * step(chart.y, texture(bars, chart).rgb);
})";

GLuint make_program(const char* fragment_text) {
  const GLuint program = glCreateProgram();
  for (const auto& [stage, text] :
       {std::pair(GL_VERTEX_SHADER, cover_text), std::pair(GL_FRAGMENT_SHADER, fragment_text)}) {
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &text, nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
  }
  glLinkProgram(program);
  return program;
}

GLuint make_texture(int unit, GLenum format, crosspass::Size size) {
  GLuint texture = 0;
  glGenTextures(1, &texture);
  glActiveTexture(GL_TEXTURE0 + unit);
  glBindTexture(GL_TEXTURE_2D, texture);
  glTexStorage2D(GL_TEXTURE_2D, 1, format, size.width, size.height);
  return texture;
}

struct Jobs {
  crosspass::Job blur;
  crosspass::Job histogram;
};

Jobs prepare(crosspass::Session& session, std::optional<crosspass::Backend> backend) {
  using crosspass::Place;
  return {session.prepare(crosspass::blur_workload(), {.size = frame,
                                                       .input_on = Place::gl_texture,
                                                       .output_on = Place::gl_texture,
                                                       .next_use = crosspass::NextUse::sampler,
                                                       .backend = backend}),
          session.prepare(
              crosspass::histogram_workload(),
              {.size = frame, .input_on = Place::gl_texture, .frames_in_flight = 2, .backend = backend})};
}

/// Into the texture on the active unit, scaled so that the tallest colour bar is 1.
void upload_bars(std::span<const std::uint32_t> counts) {
  std::array<float, std::size_t{256} * 4> bars{};
  float tallest = 1;
  for (std::size_t i = 0; i < bars.size(); ++i)
    tallest = std::max(tallest, bars[i] = i % 4 == 3 ? 0 : static_cast<float>(counts[i]));
  for (float& bar : bars) bar /= tallest;
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 256, 1, GL_RGBA, GL_FLOAT, bars.data());
}

void show(GLFWwindow* window, int frames) {
  const GLuint scene = make_program(scene_text);
  const GLuint display = make_program(display_text);
  const crosspass::GlTexture sharp{make_texture(0, GL_RGBA8, frame)};
  const crosspass::GlTexture blurred{make_texture(1, GL_RGBA8, frame)};
  make_texture(2, GL_RGBA32F, {256, 1});
  GLuint vertex_array = 0;
  GLuint framebuffer = 0;
  glGenVertexArrays(1, &vertex_array);
  glBindVertexArray(vertex_array);
  glGenFramebuffers(1, &framebuffer);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, sharp.name, 0);

  crosspass::Session session;
  Jobs jobs = prepare(session, std::nullopt);
  crosspass::Image counts(jobs.histogram.output_shape());
  for (int number = 0, shown = -1, wanted = 0;
       glfwWindowShouldClose(window) == 0 && glfwGetKey(window, GLFW_KEY_ESCAPE) == 0; ++number) {
    for (int key = 0; key <= 3; ++key) wanted = glfwGetKey(window, GLFW_KEY_0 + key) != 0 ? key : wanted;
    if (frames > 0) wanted = 4 * number / frames;
    if (wanted > 3) break;
    if (std::exchange(shown, wanted) != wanted) {
      try {
        jobs =
            prepare(session, wanted == 0 ? std::nullopt : std::optional(crosspass::all_backends[wanted - 1]));
      } catch (const crosspass::Error& error) {
        std::puts(error.what());
      }
      const crosspass::Choice& choice = jobs.blur.choice();
      const std::string title = to_string(choice.backend) + ", " + choice.variant +
                                (choice.route ? ", by " + to_string(*choice.route) : "");
      glfwSetWindowTitle(window, (title + " (keys 0 to 3)").c_str());
      std::puts(title.c_str());
    }

    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glViewport(0, 0, frame.width, frame.height);
    glUseProgram(scene);
    glUniform1f(0, static_cast<float>(glfwGetTime()));
    glDrawArrays(GL_TRIANGLES, 0, 3);

    jobs.blur.run(sharp, blurred);
    if (jobs.histogram.poll(counts.view())) upload_bars(counts.as<std::uint32_t>());
    jobs.histogram.submit(blurred);

    crosspass::Size size;
    glfwGetFramebufferSize(window, &size.width, &size.height);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glViewport(0, 0, size.width, size.height);
    glUseProgram(display);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glfwSwapBuffers(window);
    glfwPollEvents();
  }
  if (glGetError() != GL_NO_ERROR) throw std::runtime_error("OpenGL reported an error");
}

}  // namespace

int main(int count, char** arguments) try {
  if (glfwInit() != GLFW_TRUE) throw std::runtime_error("there is no display");
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  GLFWwindow* window = glfwCreateWindow(frame.width, frame.height, "crosspass", nullptr, nullptr);
  if (window == nullptr) throw std::runtime_error("the display has no OpenGL 4.3");
  glfwMakeContextCurrent(window);
  glfwSetInputMode(window, GLFW_STICKY_KEYS, GLFW_TRUE);
  if (glewInit() != GLEW_OK) throw std::runtime_error("GLEW did not start");
  show(window, count > 1 ? std::stoi(arguments[1]) : 0);
  glfwTerminate();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
