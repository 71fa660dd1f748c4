#include "backends/opengl/gl_conversion.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/embedded.hpp"

namespace crosspass {

std::span<const EmbeddedFile> embedded_gl_shaders();

bool converts_by_shader(const Layout& rows, const Limits& limits) {
  const bool whole_words =
      rows.stride % 4 == 0 && (rows.shape.row_bytes() % 4 == 0 || is_merely_aligned(rows));
  return !limits.is_cpu && whole_words && rows.bytes() <= limits.buffer_bytes;
}

Plan conversion_plan(const Layout& from, const Layout& to) {
  const bool to_buffer = to.storage == Storage::buffer;
  const Layout& rows = to_buffer ? to : from;
  const auto [size, format] = rows.shape;
  const Size units = divide_up(size, {std::max(4 / format.pixel_bytes(), 1), 1});
  const auto use = [](bool written) { return written ? Use::write : Use::read; };
  const std::size_t stride_words = rows.stride / 4;

  const Kernel kernel{
      embedded_source(embedded_gl_shaders(), "backends/opengl/convert.glsl"),
      {{"FORMAT", to_string(bare_bits(format))},
       {"PIXEL_BITS", std::to_string(8 * format.pixel_bytes())},
       {"TO_BUFFER", to_buffer ? "1" : "0"}},
      {{.name = "image",
        .resource = to_buffer ? "from" : "to",
        .access = Access::image,
        .use = use(!to_buffer),
        .view = bare_bits(format)},
       {"Rows", to_buffer ? "to" : "from", Access::storage, use(to_buffer)}},
      {{"units", {1.0 * units.width, 1.0 * units.height}}, {"stride", {static_cast<double>(stride_words)}}}};
  const Size group{64, 4};
  return {{{"from", Role::input, from}, {"to", Role::output, to}},
          {{"convert", Dispatch{kernel, {}, group, divide_up(units, group)}}}};
}

}  // namespace crosspass
