#include "backends/opengl/gl_discovery.hpp"

#include <algorithm>
#include <array>
#include <thread>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace crosspass {
namespace {

std::string gl_string(const Gl& gl, GLenum name) {
  const GLubyte* text = gl.GetString(name);
  return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

/// GL has no query for this, so the names have to serve.
DeviceKind kind_of(const DeviceInfo& info) {
  const std::string name = lower_case(info.vendor + " " + info.name);
  if (name.contains("llvmpipe") || name.contains("softpipe") || name.contains("swiftshader"))
    return DeviceKind::software;
  const bool integrated =
      (name.contains("intel") && !name.contains("arc")) || name.contains("radeon graphics");
  return integrated ? DeviceKind::integrated : DeviceKind::discrete;
}

Limits read_limits(const Gl& gl, DeviceKind kind) {
  constexpr int typical_compute_units = 40;
  const auto pair = [&](GLenum name) { return Size{gl_integer(gl, name, 0), gl_integer(gl, name, 1)}; };
  GLint64 block_bytes = 0;
  gl.GetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &block_bytes);

  Limits limits{
      .group_invocations = gl_integer(gl, GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS),
      .group = pair(GL_MAX_COMPUTE_WORK_GROUP_SIZE),
      .grid = pair(GL_MAX_COMPUTE_WORK_GROUP_COUNT),
      .shared_bytes = static_cast<std::size_t>(gl_integer(gl, GL_MAX_COMPUTE_SHARED_MEMORY_SIZE)),
      .buffer_bytes = static_cast<std::size_t>(block_bytes),
      .image_side = std::min({gl_integer(gl, GL_MAX_TEXTURE_SIZE), gl_integer(gl, GL_MAX_FRAMEBUFFER_WIDTH),
                              gl_integer(gl, GL_MAX_FRAMEBUFFER_HEIGHT)}),
      .compute_units = typical_compute_units,
      .is_cpu = kind == DeviceKind::software,
  };
  if (limits.is_cpu)
    limits.compute_units = std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
  if (gl.NV_shader_thread_group != 0) {
    limits.compute_units = gl_integer(gl, GL_SM_COUNT_NV);
    limits.warp_size = gl_integer(gl, GL_WARP_SIZE_NV);
  } else if (gl.KHR_shader_subgroup != 0) {
    limits.warp_size = gl_integer(gl, GL_SUBGROUP_SIZE_KHR);
  }
  return limits;
}

}  // namespace

Gl load_gl(GlContext& context) {
  Gl gl{};
  const auto find = [](void* user, const char* name) {
    return static_cast<GlContext*>(user)->function(name);
  };
  if (gladLoadGLContextUserPtr(&gl, find, &context) == 0) unsupported("the OpenGL context does not answer");

  const std::string device =
      fmt::format("{} (OpenGL {})", gl_string(gl, GL_RENDERER), gl_string(gl, GL_VERSION));
  if (gl.VERSION_4_3 == 0) unsupported("{} is older than OpenGL 4.3", device);
  // All four are part of 4.5, and 4.3 drivers offer them as extensions.
  const std::pair<int, const char*> needed[] = {
      {gl.ARB_direct_state_access, "GL_ARB_direct_state_access"},
      {gl.ARB_buffer_storage, "GL_ARB_buffer_storage"},
      {gl.ARB_clear_texture, "GL_ARB_clear_texture"},
      {gl.ARB_get_texture_sub_image, "GL_ARB_get_texture_sub_image"}};
  for (const auto& [present, name] : needed) {
    if (gl.VERSION_4_5 == 0 && present == 0) unsupported("{} lacks {}", device, name);
  }
  return gl;
}

DeviceInfo describe_gl_device(const Gl& gl, const GlContext& context) {
  // The version reads "4.5 (Core Profile) Mesa 22.3.6". The profile is no part of the driver's identity.
  const std::string version = gl_string(gl, GL_VERSION);
  const std::size_t after_profile = version.find("Profile) ");
  const std::size_t driver = after_profile != std::string::npos ? after_profile + 9 : version.find(' ') + 1;

  DeviceInfo info{
      .api = Api::opengl,
      .name = gl_string(gl, GL_RENDERER),
      .vendor = gl_string(gl, GL_VENDOR),
      .driver = version.substr(driver),
      .context = context.kind(),
  };
  info.kind = kind_of(info);
  info.limits = read_limits(gl, info.kind);
  info.limits.loop_iterations = loop_limit_of(info.name);
  if (gl.EXT_memory_object != 0 && gl_integer(gl, GL_NUM_DEVICE_UUIDS_EXT) > 0) {
    std::array<GLubyte, GL_UUID_SIZE_EXT> uuid{};
    gl.GetUnsignedBytei_vEXT(GL_DEVICE_UUID_EXT, 0, uuid.data());
    info.uuid = hexadecimal(uuid);
  }
  return info;
}

}  // namespace crosspass
