#include "backends/opengl/gl_prepared.hpp"

#include <algorithm>
#include <array>
#include <deque>

#include "core/compilation.hpp"
#include "core/fail.hpp"

namespace crosspass {
namespace {

GlObject make_sampler(const Gl& gl, const Binding& binding) {
  constexpr std::array<GLint, 3> wraps{GL_CLAMP_TO_EDGE, GL_REPEAT,
                                       GL_MIRRORED_REPEAT};  // In the order of `Wrap`.
  GlObject sampler(gl, GlObject::Kind::sampler);
  for (const GLenum name : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER}) {
    gl.SamplerParameteri(sampler.name(), name, binding.filter == Filter::linear ? GL_LINEAR : GL_NEAREST);
  }
  for (const GLenum name : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T}) {
    gl.SamplerParameteri(sampler.name(), name, wraps[static_cast<std::size_t>(binding.wrap)]);
  }
  return sampler;
}

GLenum image_access(Use use) {
  return use == Use::read ? GL_READ_ONLY : use == Use::write ? GL_WRITE_ONLY : GL_READ_WRITE;
}

class GlPrepared final : public Prepared {
 public:
  GlPrepared(GlDevice& device, const Plan& plan) : Prepared(device, plan), device_(device), gl_(device.gl()) {
    for (const Pass& pass : plan.passes) {
      if (const auto* dispatch = std::get_if<Dispatch>(&pass.work)) {
        steps_.push_back(dispatch_step(plan, *dispatch));
      } else if (const auto* draw = std::get_if<Draw>(&pass.work)) {
        steps_.push_back(draw_step(plan, *draw));
      } else {
        steps_.push_back(transfer_step(plan, pass));
      }
    }
  }

 private:
  /// A binding, matched with a port of the program.
  struct Link {
    std::size_t resource = 0;
    Access access = Access::sampled;
    Use use = Use::read;
    int unit = 0;
    PixelFormat format;
    GlObject sampler;
  };

  struct Shading {
    GlProgram* program = nullptr;
    std::uint64_t user = 0;
    std::vector<GlProgram::Encoded> uniforms;
    std::vector<Link> links;
    std::vector<Touch> touches;
    GlObject framebuffer;
  };

  Shading& add_shading(const Plan& plan, const Kernel& kernel, std::span<const GlShaderSource> shaders) {
    const std::string& file = kernel.source.files.at(0);
    Shading& shading = shadings_.emplace_back(Shading{&device_.program(shaders), device_.new_program_user()});
    for (const GlProgram::Value& value : shading.program->values()) {
      const auto given = kernel.uniforms.find(value.name);
      shading.uniforms.push_back(
          GlProgram::encode(value, given != kernel.uniforms.end() ? given->second : value.initial, file));
    }
    for (const GlProgram::Port& port : shading.program->ports()) {
      const auto binding = std::ranges::find(kernel.bindings, port.name, &Binding::name);
      if (binding != kernel.bindings.end()) {
        shading.links.push_back(make_link(plan, *binding, port, file));
      } else if (port.access != Access::target) {
        bad_input("{}: nothing is bound to '{}'", file, port.name);
      }
    }
    shading.touches.resize(shading.links.size());
    return shading;
  }

  Link make_link(const Plan& plan, const Binding& binding, const GlProgram::Port& port,
                 const std::string& file) {
    if (binding.access != port.access)
      bad_input("{}: '{}' is bound as another kind than it is declared", file, port.name);
    const std::size_t resource = plan.index_of(binding.resource);
    const Layout& layout = plan.resources[resource].layout;
    const PixelFormat format = binding.view.value_or(layout.shape.format);
    if (layout.storage == Storage::image && port.integer == (format.is_float() || format.is_unorm())) {
      bad_input("{}: '{}' is declared for {}, but '{}' is {}", file, port.name,
                port.integer ? "integers" : "floats", binding.resource, to_string(format));
    }
    return {resource,    binding.access,
            binding.use, port.unit,
            format,      binding.access == Access::sampled ? make_sampler(gl_, binding) : GlObject()};
  }

  std::function<void()> dispatch_step(const Plan& plan, const Dispatch& dispatch) {
    const Kernel& kernel = dispatch.kernel;
    const GlShaderSource shader{GL_COMPUTE_SHADER, with_defines(kernel.source, kernel.defines)};
    Shading& shading = add_shading(plan, kernel, {&shader, 1});
    if (const Size declared = shading.program->group(); declared != dispatch.group) {
      bad_input("{} declares a group of {}, but the plan has {}", kernel.source.files[0], to_string(declared),
                to_string(dispatch.group));
    }
    return [this, &shading, grid = dispatch.grid] {
      bind(shading);
      gl_.DispatchCompute(grid.width, grid.height, 1);
    };
  }

  std::function<void()> draw_step(const Plan& plan, const Draw& draw) {
    const Kernel& kernel = draw.kernel;
    const std::array shaders{
        GlShaderSource{GL_VERTEX_SHADER, with_defines(draw.vertex_source, kernel.defines)},
        GlShaderSource{GL_FRAGMENT_SHADER, with_defines(kernel.source, kernel.defines)}};
    Shading& shading = add_shading(plan, kernel, shaders);
    if (vertex_array_.name() == 0) vertex_array_ = GlObject(gl_, GlObject::Kind::vertex_array);

    shading.framebuffer = GlObject(gl_, GlObject::Kind::framebuffer);
    const GLuint framebuffer = shading.framebuffer.name();
    std::array<GLenum, GlState::units> outputs{};
    for (const Link& link : shading.links) {
      if (link.access == Access::target) outputs.at(link.unit) = GL_COLOR_ATTACHMENT0 + link.unit;
    }
    gl_.NamedFramebufferDrawBuffers(framebuffer, outputs.size(), outputs.data());
    gl_.NamedFramebufferReadBuffer(framebuffer, GL_NONE);
    // These give the size where there is no attachment.
    gl_.NamedFramebufferParameteri(framebuffer, GL_FRAMEBUFFER_DEFAULT_WIDTH, draw.viewport.width);
    gl_.NamedFramebufferParameteri(framebuffer, GL_FRAMEBUFFER_DEFAULT_HEIGHT, draw.viewport.height);

    const GLenum mode = draw.primitive == Primitive::points ? GL_POINTS : GL_TRIANGLES;
    return [this, &shading, mode, viewport = draw.viewport, additive = draw.additive,
            vertices = draw.vertices, instances = draw.instances] {
      bind(shading);
      device_.state().begin_draw(shading.framebuffer.name(), vertex_array_.name(), viewport);
      for (const Link& link : shading.links) {
        if (link.access == Access::target) device_.state().begin_attachment(link.unit, additive);
      }
      gl_.DrawArraysInstanced(mode, 0, vertices, instances);
    };
  }

  void bind(Shading& shading) {
    GlState& state = device_.state();
    state.use_program(shading.program->name());
    shading.program->set_uniforms(shading.uniforms, shading.user);

    auto touch = shading.touches.begin();
    for (const Link& link : shading.links) {
      GlMemory& object = gl_memory(memory(link.resource));
      const Layout& layout = object.layout();
      *touch++ = {&object.history(), barrier_for(link.access, layout.storage), link.use != Use::read};
      object.ready_for(link.access, state);
      if (link.access == Access::sampled) {
        state.bind_texture(link.unit, object.view(gl_, link.format), link.sampler.name());
      } else if (link.access == Access::image) {
        state.bind_image(link.unit, object.name(), image_access(link.use),
                         to_gl_format(link.format).internal);
      } else if (link.access == Access::target) {
        gl_.NamedFramebufferTexture(shading.framebuffer.name(), GL_COLOR_ATTACHMENT0 + link.unit,
                                    object.view(gl_, link.format), 0);
      } else {
        state.bind_buffer(link.access == Access::storage ? GL_SHADER_STORAGE_BUFFER : GL_UNIFORM_BUFFER,
                          link.unit, object.name(), layout.bytes());
      }
    }
    device_.synchronize(shading.touches);
  }

  void enqueue(std::size_t first, std::size_t last) override {
    const GlState::Scope scope(device_.state());
    for (std::size_t pass = first; pass < last; ++pass) steps_[pass]();
  }

  GlDevice& device_;
  const Gl& gl_;
  GlObject vertex_array_;
  std::deque<Shading> shadings_;
  std::vector<std::function<void()>> steps_;
};

}  // namespace

std::unique_ptr<Prepared> prepare_for_gl(GlDevice& device, const Plan& plan) {
  return std::make_unique<GlPrepared>(device, plan);
}

}  // namespace crosspass
