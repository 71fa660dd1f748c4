#pragma once

#include <map>

#include "backends/opengl/gl_context.hpp"
#include "backends/opengl/gl_memory.hpp"
#include "backends/opengl/gl_program.hpp"
#include "backends/opengl/gl_state.hpp"
#include "core/barrier_tracker.hpp"
#include "core/small_cache.hpp"

namespace crosspass {

/// Serves both GL backends. Its context must be current for every call, and when anything it made goes.
class GlDevice final : public Device {
 public:
  explicit GlDevice(std::unique_ptr<GlContext> context);
  ~GlDevice() override;

  [[nodiscard]] const Gl& gl() const { return gl_; }
  [[nodiscard]] GlContext& context() const { return *context_; }
  [[nodiscard]] GlState& state() { return state_; }

  /// Issues whichever barrier bits the next command needs for these touches.
  void synchronize(std::span<const Touch> touches);
  /// Issues these bits, needed or not.
  void issue(Barriers barriers);
  /// For measuring barriers: `synchronize` issues just these, needed or not, until this is reset.
  void force_barriers(std::optional<Barriers> barriers) { forced_barriers_ = barriers; }
  /// Makes the next use of `memory` wait for shader stores that this device did not see.
  void assume_stored(GlMemory& memory) { tracker_.assume_stored(memory.history()); }

  /// Builds the program on first use. The device keeps it.
  GlProgram& program(std::span<const GlShaderSource> shaders);
  /// A number that no other user of this device's programs has.
  std::uint64_t new_program_user() { return ++program_users_; }

  void copy(Memory& from, Memory& to) override;
  void fill(Memory& memory, std::byte value) override;
  void flush() override { gl_.Flush(); }
  void finish() override;
  std::unique_ptr<Fence> make_fence() override;
  std::optional<Microseconds> time_on_device(const std::function<void()>& enqueue) override;
  [[nodiscard]] std::size_t programs_built() const override { return programs_.size(); }

 private:
  GlDevice(const Gl& gl, std::unique_ptr<GlContext>& context);

  std::unique_ptr<Memory> allocate_checked(const Layout& layout) override;
  std::unique_ptr<Prepared> prepare_checked(const Plan& plan) override;

  void synchronize_copy(Memory& from, Memory& to, Barrier buffer_path);
  void copy_through(const Layout& relay, Memory& from, Memory& to);
  void convert(Memory& from, Memory& to);
  void transfer_pixels(Memory& texture, Memory& rows, bool pack);
  void copy_buffer(Memory& from, Memory& to);
  void upload_buffer(ConstImageView from, Memory& to);
  void read_buffer(Memory& from, ImageView to);

  std::unique_ptr<GlContext> context_;
  Gl gl_;
  GlState state_;
  BarrierTracker tracker_;
  std::optional<Barriers> forced_barriers_;
  std::string debug_errors_;
  std::map<std::string, GlProgram> programs_;
  std::uint64_t program_users_ = 0;
  SmallCache<Layout, Memory> relays_;
  SmallCache<std::pair<Layout, Layout>, Prepared> conversions_;
  MappedGlBuffer staging_;
};

GLbitfield to_gl_barriers(Barriers barriers);

}  // namespace crosspass
