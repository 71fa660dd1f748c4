#pragma once

#include <map>
#include <string>
#include <vector>

#include "backends/opengl/gl_api.hpp"
#include "core/device.hpp"

namespace crosspass {

/// All of the context's state that a library could have a reason to touch, and a texture's parameters.
std::map<std::string, std::vector<double>> gl_snapshot(const Gl& gl, GLuint texture);

/// While it lasts, the context is set up so that careless draws and transfers go wrong.
class UnusualGlState : Immovable {
 public:
  explicit UnusualGlState(const Gl& gl);
  ~UnusualGlState();

 private:
  void set(bool unusual) const;

  const Gl& gl_;
  GlObject buffer_, texture_, sampler_, framebuffer_, vertex_array_, program_;
};

}  // namespace crosspass
