// GlDevice's copies and fills.
#include <algorithm>
#include <array>

#include "backends/opengl/gl_conversion.hpp"
#include "backends/opengl/gl_device.hpp"

namespace crosspass {
namespace {

constexpr std::size_t staging_bytes = std::size_t{8} << 20;

/// The bytes from the first pixel to the last. The last row's padding need not exist.
std::size_t span_of(const Layout& layout, int rows) {
  return layout.stride * (rows - 1) + layout.shape.row_bytes();
}

GLintptr offset_of(const Layout& layout, int row) { return static_cast<GLintptr>(layout.stride * row); }

bool is_image(const Memory& memory) { return memory.layout().storage == Storage::image; }

}  // namespace

void GlDevice::copy(Memory& from, Memory& to) {
  const GlState::Scope scope(state_);
  if (is_image(from) && is_image(to)) {
    const Size size = from.layout().shape.size;
    for (Memory* texture : {&from, &to}) gl_memory(*texture).ready_for(Access::transfer, state_);
    synchronize_copy(from, to, Barrier::buffer_update);
    gl_.CopyImageSubData(gl_memory(from).name(), GL_TEXTURE_2D, 0, 0, 0, 0, gl_memory(to).name(),
                         GL_TEXTURE_2D, 0, 0, 0, 0, size.width, size.height, 1);
  } else if (is_image(from) || is_image(to)) {
    convert(from, to);
  } else {
    synchronize_copy(from, to, Barrier::buffer_update);
    if (from.device() != this) return upload_buffer(from.pixels(), to);
    if (to.device() != this) return read_buffer(from, to.pixels());
    copy_buffer(from, to);
  }
}

void GlDevice::copy_through(const Layout& relay, Memory& from, Memory& to) {
  const auto make = [&] { return allocate(relay); };
  copy(from, relays_.get(relay, make));
  copy(relays_.get(relay, make), to);
}

void GlDevice::convert(Memory& from, Memory& to) {
  Memory& rows = is_image(from) ? to : from;
  const Layout& layout = rows.layout();
  const bool has_wide_gaps_in_host = layout.storage == Storage::host && !is_merely_aligned(layout);
  if (rows.device() != this || has_wide_gaps_in_host || !converts_by_shader(layout, info().limits)) {
    synchronize_copy(from, to, Barrier::pixel_buffer);
    transfer_pixels(is_image(from) ? from : to, rows, is_image(from));
  } else if (layout.storage == Storage::host) {
    copy_through({Storage::buffer, layout.shape, layout.stride}, from, to);
  } else {
    conversions_
        .get({from.layout(), to.layout()},
             [&] { return prepare(conversion_plan(from.layout(), to.layout())); })
        .run(std::array{&from}, std::array{&to});
  }
}

void GlDevice::synchronize_copy(Memory& from, Memory& to, Barrier buffer_path) {
  std::array<Touch, 2> touches;
  std::size_t count = 0;
  for (Memory* memory : {&from, &to}) {
    if (memory->device() != this) continue;
    touches[count++] = {&gl_memory(*memory).history(),
                        is_image(*memory) ? Barrier::texture_update : buffer_path, memory == &to};
  }
  synchronize(std::span(touches).first(count));
}

void GlDevice::transfer_pixels(Memory& texture, Memory& rows, bool pack) {
  const Layout& layout = rows.layout();
  const auto [width, height] = layout.shape.size;
  const GlFormat format = to_gl_format(texture.layout().shape.format);
  const GLuint name = gl_memory(texture).name();
  const bool in_buffer = rows.device() == this;
  state_.begin_transfer(pack, in_buffer ? gl_memory(rows).name() : 0,
                        static_cast<int>(layout.stride / layout.shape.format.pixel_bytes()));

  // GL counts a transfer's bytes in 32 bits.
  const int band =
      static_cast<int>(std::clamp<std::size_t>((std::size_t{1} << 30) / layout.stride, 1, height));
  for (int y = 0; y < height; y += band) {
    const int count = std::min(band, height - y);
    void* data = in_buffer ? reinterpret_cast<void*>(offset_of(layout, y)) : rows.pixels().row(y);
    if (pack) {
      gl_.GetTextureSubImage(name, 0, 0, y, 0, width, count, 1, format.channels, format.type,
                             static_cast<GLsizei>(span_of(layout, count)), data);
    } else {
      gl_.TextureSubImage2D(name, 0, 0, y, width, count, format.channels, format.type, data);
    }
  }
  if (pack && !in_buffer) require_live(gl_);
}

void GlDevice::copy_buffer(Memory& from, Memory& to) {
  const Layout& source = from.layout();
  const Layout& target = to.layout();
  const Shape& shape = source.shape;
  const auto copy_rows = [&](int first, int count) {
    gl_.CopyNamedBufferSubData(gl_memory(from).name(), gl_memory(to).name(), offset_of(source, first),
                               offset_of(target, first), static_cast<GLsizeiptr>(span_of(source, count)));
  };
  if (source.stride == target.stride && is_merely_aligned(target)) {
    return copy_rows(0, shape.size.height);
  }
  constexpr int few_rows = 8;
  if (shape.size.height <= few_rows ||
      std::max(shape.size.width, shape.size.height) > info().limits.image_side) {
    for (int y = 0; y < shape.size.height; ++y) copy_rows(y, 1);
    return;
  }

  // GL has no strided copy between buffers, but it has to and from a texture.
  copy_through({Storage::image, shape}, from, to);
}

void GlDevice::upload_buffer(ConstImageView from, Memory& to) {
  // On NVIDIA's driver 580, a large or unaligned upload overtakes a clear of the same buffer.
  finish();
  const Layout& layout = to.layout();
  const int height = layout.shape.size.height;
  const int band = from.stride == layout.stride && layout.stride == layout.shape.row_bytes() ? height : 1;
  for (int y = 0; y < height; y += band) {
    gl_.NamedBufferSubData(gl_memory(to).name(), offset_of(layout, y),
                           static_cast<GLsizeiptr>(span_of(layout, band)), from.row(y));
  }
}

/// Reading a buffer directly makes some drivers move it to host memory for good, which would spoil
/// every time measured after a check.
void GlDevice::read_buffer(Memory& from, ImageView to) {
  if (staging_.data == nullptr) staging_ = make_mapped_gl_buffer(gl_, staging_bytes);
  const Layout& layout = from.layout();
  const auto [width, height] = layout.shape.size;
  const int band = static_cast<int>(std::clamp<std::size_t>(staging_bytes / layout.stride, 1, height));
  for (int y = 0; y < height; y += band) {
    const Shape part{{width, std::min(band, height - y)}, layout.shape.format};
    gl_.CopyNamedBufferSubData(gl_memory(from).name(), staging_.object.name(), offset_of(layout, y), 0,
                               static_cast<GLsizeiptr>(span_of(layout, part.size.height)));
    finish();
    copy_pixels({staging_.data, part, layout.stride}, {to.row(y), part, to.stride});
  }
}

void GlDevice::fill(Memory& memory, std::byte value) {
  const Layout& layout = memory.layout();
  GlMemory& object = gl_memory(memory);
  const Touch touch{&object.history(), barrier_for(Access::transfer, layout.storage), true};
  synchronize({&touch, 1});

  alignas(4) std::array<std::byte, 16> pixel{};
  pixel.fill(value);
  if (is_image(memory)) {
    const GlFormat format = to_gl_format(layout.shape.format);
    gl_.ClearTexImage(object.name(), 0, format.channels, format.type, pixel.data());
  } else {
    const GlFormat unit = to_gl_format({layout.bytes() % 4 == 0 ? SampleType::uint32 : SampleType::uint8, 1});
    gl_.ClearNamedBufferSubData(object.name(), unit.internal, 0, static_cast<GLsizeiptr>(layout.bytes()),
                                unit.channels, unit.type, pixel.data());
  }
}

}  // namespace crosspass
