#include "backends/opengl/gl_program.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "backends/opengl/gl_state.hpp"
#include "core/compilation.hpp"
#include "core/fail.hpp"

namespace crosspass {
namespace {

struct ValueType {
  GLenum type;
  const char* name;
  char scalar;
  int components;
};
constexpr ValueType value_types[] = {
    {GL_FLOAT, "float", 'f', 1},
    {GL_FLOAT_VEC2, "vec2", 'f', 2},
    {GL_FLOAT_VEC3, "vec3", 'f', 3},
    {GL_FLOAT_VEC4, "vec4", 'f', 4},
    {GL_INT, "int", 'i', 1},
    {GL_INT_VEC2, "ivec2", 'i', 2},
    {GL_INT_VEC3, "ivec3", 'i', 3},
    {GL_INT_VEC4, "ivec4", 'i', 4},
    {GL_UNSIGNED_INT, "uint", 'u', 1},
    {GL_UNSIGNED_INT_VEC2, "uvec2", 'u', 2},
    {GL_UNSIGNED_INT_VEC3, "uvec3", 'u', 3},
    {GL_UNSIGNED_INT_VEC4, "uvec4", 'u', 4},
    {GL_BOOL, "bool", 'i', 1},
    {GL_BOOL_VEC2, "bvec2", 'i', 2},
    {GL_BOOL_VEC3, "bvec3", 'i', 3},
    {GL_BOOL_VEC4, "bvec4", 'i', 4},
    {GL_FLOAT_MAT2, "mat2", 'm', 4},
    {GL_FLOAT_MAT3, "mat3", 'm', 9},
    {GL_FLOAT_MAT4, "mat4", 'm', 16},
};

template <class Query, class Read>
std::string info_log(GLuint object, Query query, Read read) {
  GLint length = 0;
  query(object, GL_INFO_LOG_LENGTH, &length);
  std::string log(length, '\0');
  read(object, length, &length, log.data());
  log.resize(length);
  return log;
}

/// One entry in a program's interface.
class Entry {
 public:
  Entry(const Gl& gl, GLuint program, GLenum interface, GLuint index)
      : gl_(&gl), program_(program), interface_(interface), index_(index) {}

  [[nodiscard]] GLuint index() const { return index_; }
  [[nodiscard]] GLint property(GLenum name) const {
    GLint value = 0;
    gl_->GetProgramResourceiv(program_, interface_, index_, 1, &name, 1, nullptr, &value);
    return value;
  }
  [[nodiscard]] std::string name() const {
    GLsizei length = property(GL_NAME_LENGTH);
    std::string name(length, '\0');
    gl_->GetProgramResourceName(program_, interface_, index_, length, &length, name.data());
    name.resize(length);
    if (name.ends_with("[0]")) name.resize(name.size() - 3);
    return name;
  }

 private:
  const Gl* gl_;
  GLuint program_;
  GLenum interface_;
  GLuint index_;
};

std::vector<Entry> entries(const Gl& gl, GLuint program, GLenum interface) {
  GLint count = 0;
  gl.GetProgramInterfaceiv(program, interface, GL_ACTIVE_RESOURCES, &count);
  std::vector<Entry> found;
  found.reserve(count);
  for (GLint index = 0; index < count; ++index) found.emplace_back(gl, program, interface, index);
  return found;
}

}  // namespace

GlProgram::GlProgram(const Gl& gl, std::span<const GlShaderSource> shaders)
    : gl_(gl), object_(gl, GlObject::Kind::program) {
  link(shaders);
  reflect_uniforms();
  reflect_blocks_and_outputs();
}

void GlProgram::link(std::span<const GlShaderSource> shaders) {
  GLint succeeded = GL_FALSE;
  for (const auto& [stage, source] : shaders) {
    const GlObject shader(gl_, GlObject::Kind::shader, stage);
    const char* text = source.text.c_str();
    gl_.ShaderSource(shader.name(), 1, &text, nullptr);
    gl_.CompileShader(shader.name());
    gl_.GetShaderiv(shader.name(), GL_COMPILE_STATUS, &succeeded);
    if (succeeded == GL_FALSE) {
      throw compile_error(info_log(shader.name(), gl_.GetShaderiv, gl_.GetShaderInfoLog), source);
    }
    gl_.AttachShader(name(), shader.name());
  }
  gl_.LinkProgram(name());
  gl_.GetProgramiv(name(), GL_LINK_STATUS, &succeeded);
  if (succeeded == GL_FALSE) {
    throw compile_error(info_log(name(), gl_.GetProgramiv, gl_.GetProgramInfoLog), shaders.back().source);
  }
}

int GlProgram::add_port(const std::string& name, Access access, bool integer) {
  const auto unit = static_cast<int>(std::ranges::count(ports_, access, &Port::access));
  if (unit == GlState::units)
    unsupported("'{}' is past the limit of {} bindings of one kind", name, GlState::units);
  ports_.push_back({name, access, unit, integer});
  return unit;
}

void GlProgram::reflect_uniforms() {
  for (const Entry& entry : entries(gl_, name(), GL_UNIFORM)) {
    const GLint location = entry.property(GL_LOCATION);
    if (location < 0) continue;  // Built in, or in a block.
    const auto type = static_cast<GLenum>(entry.property(GL_TYPE));

    if (type == GL_SAMPLER_2D || type == GL_INT_SAMPLER_2D || type == GL_UNSIGNED_INT_SAMPLER_2D) {
      gl_.ProgramUniform1i(name(), location, add_port(entry.name(), Access::sampled, type != GL_SAMPLER_2D));
    } else if (type == GL_IMAGE_2D || type == GL_INT_IMAGE_2D || type == GL_UNSIGNED_INT_IMAGE_2D) {
      gl_.ProgramUniform1i(name(), location, add_port(entry.name(), Access::image, type != GL_IMAGE_2D));
    } else {
      const auto* known = std::ranges::find(value_types, type, &ValueType::type);
      if (known == std::end(value_types)) {
        unsupported("the uniform '{}' has a type ({:#x}) that crosspass cannot set; images must be 2D",
                    entry.name(), type);
      }
      Value& value =
          values_.emplace_back(Value{entry.name(), known->name, location, entry.property(GL_ARRAY_SIZE),
                                     known->components, known->scalar});
      value.initial.resize(static_cast<std::size_t>(value.count) * value.components);
      for (int element = 0; element < value.count; ++element) {
        const std::string indexed = value.count > 1 ? fmt::format("{}[{}]", value.name, element) : value.name;
        gl_.GetUniformdv(name(), gl_.GetUniformLocation(name(), indexed.c_str()),
                         &value.initial[static_cast<std::size_t>(element) * value.components]);
      }
    }
  }
}

void GlProgram::reflect_blocks_and_outputs() {
  for (const Entry& block : entries(gl_, name(), GL_SHADER_STORAGE_BLOCK)) {
    gl_.ShaderStorageBlockBinding(name(), block.index(), add_port(block.name(), Access::storage));
  }
  for (const Entry& block : entries(gl_, name(), GL_UNIFORM_BLOCK)) {
    gl_.UniformBlockBinding(name(), block.index(), add_port(block.name(), Access::uniform));
  }
  for (const Entry& output : entries(gl_, name(), GL_PROGRAM_OUTPUT)) {
    const std::string output_name = output.name();
    const bool is_colour = output_name == "gl_FragColor" || output_name == "gl_FragData";
    if (output_name.starts_with("gl_") && !is_colour) continue;
    const ValueType* type = std::ranges::find(value_types, output.property(GL_TYPE), &ValueType::type);
    ports_.push_back({is_colour ? "gl_FragColor" : output_name, Access::target,
                      is_colour ? 0 : output.property(GL_LOCATION),
                      type != std::end(value_types) && type->scalar != 'f'});
  }
}

Size GlProgram::group() const {
  std::array<GLint, 3> size{};
  gl_.GetProgramiv(name(), GL_COMPUTE_WORK_GROUP_SIZE, size.data());
  return {size[0], size[1]};
}

GlProgram::Encoded GlProgram::encode(const Value& uniform, std::span<const double> numbers,
                                     const std::string& file) {
  // An array may be longer than the compiler kept, and what is not given of it keeps its initial value.
  const bool fits = uniform.count > 1 || numbers.size() > 4 ? numbers.size() % uniform.components == 0
                                                            : std::ssize(numbers) == uniform.components;
  if (!fits)
    bad_input("{}: '{}' is a {}, so it cannot take {} numbers", file, uniform.name, uniform.type,
              numbers.size());

  Encoded encoded{&uniform};
  for (std::size_t i = 0; i < uniform.initial.size(); ++i) {
    const double number = i < numbers.size() ? numbers[i] : uniform.initial[i];
    if (uniform.scalar == 'f' || uniform.scalar == 'm') {
      encoded.words.push_back(std::bit_cast<GLuint>(static_cast<GLfloat>(number)));
      continue;
    }
    const double least = uniform.scalar == 'u' ? 0 : -0x1p31;
    if (number != std::floor(number) || number < least || number >= least + 0x1p32) {
      bad_input("{}: '{}' is a {}, so it cannot take {}", file, uniform.name, uniform.type, number);
    }
    encoded.words.push_back(static_cast<GLuint>(static_cast<std::int64_t>(number)));
  }
  return encoded;
}

void GlProgram::set_uniforms(std::span<const Encoded> values, std::uint64_t user) {
  if (std::exchange(last_user_, user) == user) return;
  for (const auto& [uniform, words] : values) {
    const auto set =
        [&]<class Scalar>(std::array<void (*)(GLuint, GLint, GLsizei, const Scalar*), 4> functions) {
          functions[uniform->components - 1](name(), uniform->location, uniform->count,
                                             reinterpret_cast<const Scalar*>(words.data()));
        };
    if (uniform->scalar == 'f') {
      set(std::array{gl_.ProgramUniform1fv, gl_.ProgramUniform2fv, gl_.ProgramUniform3fv,
                     gl_.ProgramUniform4fv});
    } else if (uniform->scalar == 'i') {
      set(std::array{gl_.ProgramUniform1iv, gl_.ProgramUniform2iv, gl_.ProgramUniform3iv,
                     gl_.ProgramUniform4iv});
    } else if (uniform->scalar == 'u') {
      set(std::array{gl_.ProgramUniform1uiv, gl_.ProgramUniform2uiv, gl_.ProgramUniform3uiv,
                     gl_.ProgramUniform4uiv});
    } else {
      const auto set_matrix = uniform->components == 4   ? gl_.ProgramUniformMatrix2fv
                              : uniform->components == 9 ? gl_.ProgramUniformMatrix3fv
                                                         : gl_.ProgramUniformMatrix4fv;
      set_matrix(name(), uniform->location, uniform->count, GL_FALSE,
                 reinterpret_cast<const GLfloat*>(words.data()));
    }
  }
}

}  // namespace crosspass
