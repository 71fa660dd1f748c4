#pragma once

#include <span>
#include <string>
#include <vector>

#include "backends/opengl/gl_api.hpp"
#include "crosspass/plan.hpp"

namespace crosspass {

struct GlShaderSource {
  GLenum stage = 0;
  Source source;
};

/// A linked program and its interface. Each sampler, image and block has been given a unit of its own.
class GlProgram {
 public:
  /// A sampler, image, block or fragment output.
  struct Port {
    std::string name;
    Access access = Access::sampled;
    int unit = 0;          ///< For an output, its location.
    bool integer = false;  ///< An `isampler`, `usampler`, `iimage` or `uimage`.
  };

  /// A plain uniform.
  struct Value {
    std::string name;
    std::string type;  ///< "vec2", "int"
    GLint location = 0;
    int count = 1;                ///< Array elements.
    int components = 1;           ///< In each element.
    char scalar = 'f';            ///< 'f', 'i' or 'u'; 'm' for a square matrix.
    std::vector<double> initial;  ///< What the shader's initializer, or else zero, gives it.
  };

  /// Throws `compile`, with the log's lines located in the sources' own files.
  GlProgram(const Gl& gl, std::span<const GlShaderSource> shaders);

  [[nodiscard]] GLuint name() const { return object_.name(); }
  [[nodiscard]] const std::vector<Port>& ports() const { return ports_; }
  [[nodiscard]] const std::vector<Value>& values() const { return values_; }
  /// For a compute shader.
  [[nodiscard]] Size group() const;

  /// A value in the form that its uniform takes.
  struct Encoded {
    const Value* uniform = nullptr;
    std::vector<GLuint> words;
  };
  /// Throws `bad_input`, which starts with `file`, if the numbers do not fit the uniform.
  static Encoded encode(const Value& uniform, std::span<const double> numbers, const std::string& file);

  /// Plans share programs, so uniforms are set again when another `user` had the program last.
  void set_uniforms(std::span<const Encoded> values, std::uint64_t user);

 private:
  void link(std::span<const GlShaderSource> shaders);
  void reflect_uniforms();
  void reflect_blocks_and_outputs();
  int add_port(const std::string& name, Access access, bool integer = false);

  const Gl& gl_;
  GlObject object_;
  std::vector<Port> ports_;
  std::vector<Value> values_;
  std::uint64_t last_user_ = 0;
};

}  // namespace crosspass
