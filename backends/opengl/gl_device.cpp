#include "backends/opengl/gl_device.hpp"

#include <array>
#include <utility>

#include "backends/opengl/gl_discovery.hpp"
#include "backends/opengl/gl_prepared.hpp"
#include "core/arithmetic.hpp"
#include "core/fail.hpp"

namespace crosspass {
namespace {

class GlFence final : public Fence {
 public:
  explicit GlFence(const Gl& gl) : gl_(gl), sync_(gl) {}

  void place() override {
    sync_.reset(gl_.FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0));
    gl_.Flush();
  }
  bool reached() override { return wait_for({}); }
  void wait() override {
    while (!wait_for(std::chrono::seconds(1))) {
    }
  }

 private:
  bool wait_for(std::chrono::nanoseconds time) {
    const GLenum status =
        sync_.get() != nullptr ? gl_.ClientWaitSync(sync_.get(), 0, time.count()) : GL_ALREADY_SIGNALED;
    if (status == GL_TIMEOUT_EXPIRED) return false;
    require_live(gl_);
    if (status == GL_WAIT_FAILED) fail(ErrorCode::driver, "glClientWaitSync failed");
    return true;
  }

  const Gl& gl_;
  GlSync sync_;
};

void GLAPIENTRY collect_error(GLenum /*source*/, GLenum type, GLuint /*id*/, GLenum /*severity*/,
                              GLsizei /*length*/, const GLchar* message, const void* log) {
  if (type == GL_DEBUG_TYPE_ERROR || type == GL_DEBUG_TYPE_UNDEFINED_BEHAVIOR) {
    static_cast<std::string*>(const_cast<void*>(log))->append(message).push_back('\n');
  }
}

}  // namespace

GLbitfield to_gl_barriers(Barriers barriers) {
  // In the order of `Barrier`.
  constexpr std::array<GLbitfield, barrier_count> bits{
      GL_TEXTURE_FETCH_BARRIER_BIT, GL_SHADER_IMAGE_ACCESS_BARRIER_BIT, GL_SHADER_STORAGE_BARRIER_BIT,
      GL_UNIFORM_BARRIER_BIT,       GL_FRAMEBUFFER_BARRIER_BIT,         GL_TEXTURE_UPDATE_BARRIER_BIT,
      GL_BUFFER_UPDATE_BARRIER_BIT, GL_PIXEL_BUFFER_BARRIER_BIT,        GL_CLIENT_MAPPED_BUFFER_BARRIER_BIT};
  if (barriers == all_barriers) return GL_ALL_BARRIER_BITS;
  GLbitfield mask = 0;
  for (int index = 0; index < barrier_count; ++index) mask |= (barriers >> index & 1) != 0 ? bits[index] : 0;
  return mask;
}

GlDevice::GlDevice(std::unique_ptr<GlContext> context) : GlDevice(load_gl(*context), context) {}

GlDevice::GlDevice(const Gl& gl, std::unique_ptr<GlContext>& context)
    : Device(describe_gl_device(gl, *context)),
      context_(std::move(context)),
      gl_(gl),
      state_(gl_, context_->is_borrowed()) {
  if (!context_->is_borrowed() && (gl_integer(gl_, GL_CONTEXT_FLAGS) & GL_CONTEXT_FLAG_DEBUG_BIT) != 0) {
    gl_.Enable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    gl_.DebugMessageCallback(collect_error, &debug_errors_);
    // A shader that does not compile is reported through its log.
    gl_.DebugMessageControl(GL_DEBUG_SOURCE_SHADER_COMPILER, GL_DONT_CARE, GL_DONT_CARE, 0, nullptr,
                            GL_FALSE);
  }
}

GlDevice::~GlDevice() {
  if (!context_->is_borrowed()) gl_.DebugMessageCallback(nullptr, nullptr);
}

void GlDevice::synchronize(std::span<const Touch> touches) {
  const Barriers needed = forced_barriers_.value_or(tracker_.before(touches));
  if (needed != 0) gl_.MemoryBarrier(to_gl_barriers(needed));
}

void GlDevice::issue(Barriers barriers) {
  if (barriers == 0) return;
  gl_.MemoryBarrier(to_gl_barriers(barriers));
  tracker_.issued(barriers);
}

GlProgram& GlDevice::program(std::span<const GlShaderSource> shaders) {
  std::string key;
  for (const auto& [stage, source] : shaders) key += fmt::format("{}\n{}", stage, source.text);
  return programs_.try_emplace(key, gl_, shaders).first->second;
}

std::unique_ptr<Memory> GlDevice::allocate_checked(const Layout& layout) {
  const std::size_t bytes = round_up(layout.bytes(), 16);
  try {
    if (layout.storage == Storage::host) {
      MappedGlBuffer buffer = make_mapped_gl_buffer(gl_, bytes);
      return std::make_unique<GlMemory>(*this, layout, std::move(buffer.object), buffer.data);
    }
    return std::make_unique<GlMemory>(*this, layout,
                                      layout.storage == Storage::image
                                          ? make_gl_texture(gl_, layout.shape)
                                          : make_gl_buffer(gl_, bytes, GL_DYNAMIC_STORAGE_BIT));
  } catch (const Error& error) {
    throw Error(error.code(), error.what(), std::exchange(debug_errors_, {}));
  }
}

std::unique_ptr<Prepared> GlDevice::prepare_checked(const Plan& plan) { return prepare_for_gl(*this, plan); }

void GlDevice::finish() {
  gl_.Finish();
  require_live(gl_);
  if (context_->is_borrowed()) return;  // The error flag is the application's.
  const GLenum error = gl_.GetError();
  if (error == GL_NO_ERROR && debug_errors_.empty()) return;

  const std::string log = std::exchange(debug_errors_, {});
  if (error == GL_OUT_OF_MEMORY) throw Error(ErrorCode::unsupported, "OpenGL ran out of memory", log);
  throw Error(ErrorCode::driver,
              fmt::format("OpenGL reported error {:#x} {}", error, log.substr(0, log.find('\n'))), log);
}

std::unique_ptr<Fence> GlDevice::make_fence() { return std::make_unique<GlFence>(gl_); }

std::optional<Microseconds> GlDevice::time_on_device(const std::function<void()>& enqueue) {
  // A pair of stamps is right on more drivers than GL_TIME_ELAPSED is.
  const std::array queries{GlObject(gl_, GlObject::Kind::timestamp),
                           GlObject(gl_, GlObject::Kind::timestamp)};
  finish();
  gl_.QueryCounter(queries[0].name(), GL_TIMESTAMP);
  enqueue();
  gl_.QueryCounter(queries[1].name(), GL_TIMESTAMP);
  finish();
  std::array<GLuint64, 2> stamps{};
  for (std::size_t i = 0; i < stamps.size(); ++i)
    gl_.GetQueryObjectui64v(queries[i].name(), GL_QUERY_RESULT, &stamps[i]);
  if (stamps[1] <= stamps[0]) return std::nullopt;
  return std::chrono::nanoseconds(stamps[1] - stamps[0]);
}

}  // namespace crosspass
