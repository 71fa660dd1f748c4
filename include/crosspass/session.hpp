#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <variant>

#include "crosspass/selection.hpp"
#include "crosspass/workload.hpp"

// OpenCL's own names, so that this header needs none of its headers.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
struct _cl_command_queue;
struct _cl_mem;
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

// Threads: a session and its jobs belong to one thread at a time. Separate sessions are independent.
// A session on the application's GL context needs that context current for every call, and when the session
// and its jobs are destroyed. Failures throw `Error`; nothing prints or exits.
namespace crosspass {

/// Level 0 of a `GL_TEXTURE_2D` with a sized internal format.
struct GlTexture {
  unsigned int name = 0;
};
struct GlBuffer {
  unsigned int name = 0;
};
/// A 2D image or a buffer in the context of the session's queue.
struct ClMem {
  _cl_mem* handle = nullptr;
};

using Input = std::variant<ConstImageView, GlTexture, GlBuffer, ClMem>;
using Output = std::variant<ImageView, GlTexture, GlBuffer, ClMem>;

/// What the application does next with a GL output. A run ends with the barrier for it.
enum class NextUse { any, sampler, image, storage_block, framebuffer, read_back };

struct Request {
  Size size;
  PixelFormat format = formats::rgba8;
  Settings parameters;
  Place input_on = Place::host;
  Place output_on = Place::host;
  /// Bytes between the rows of a GL or CL buffer; 0 means no padding. The fast kernels work in place on
  /// rows padded to the next 16 bytes, and may overwrite that padding. Other strides cost a copy.
  std::size_t input_stride = 0;
  std::size_t output_stride = 0;
  NextUse next_use = NextUse::any;
  /// How many results `Job::submit` may have under way. It needs `output_on` to be host memory.
  int frames_in_flight = 0;
  /// Rules the other backends out.
  std::optional<Backend> backend;

  bool operator==(const Request&) const = default;
};

/// A workload that is ready to run: nothing is compiled, allocated or tuned from here on. It keeps its
/// session's devices alive.
class Job {
 public:
  Job(Job&&) noexcept;
  Job& operator=(Job&&) noexcept;
  ~Job();

  /// Enqueues the work after what the application has enqueued. It waits only for host memory, and for a
  /// route that goes through the host. The output must not be the input, unless both are host memory.
  void run(const Input& input, const Output& output) { run({&input, 1}, {&output, 1}); }
  void run(std::span<const Input> inputs, std::span<const Output> outputs);

  /// Starts a run whose one result `poll` collects, and returns its number. If `frames_in_flight` are
  /// under way, the oldest is dropped.
  std::uint64_t submit(const Input& input);
  /// Copies out the newest finished result and returns its number, if there is a new one. Never waits.
  std::optional<std::uint64_t> poll(ImageView output);

  /// Changes the frame size and keeps the kernel. Strides go back to 0. If it throws, the job is as it was.
  void resize(Size size);

  /// Pinned memory, allocated at the first call, that `run` moves several times faster than other host
  /// memory. It lasts until the job is resized or destroyed.
  ImageView pinned_input();
  ImageView pinned_output();

  [[nodiscard]] Shape output_shape(std::size_t index = 0) const;
  [[nodiscard]] const Choice& choice() const;

 private:
  friend class Session;
  class State;
  explicit Job(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

enum class GlUse {
  automatic,  ///< `current` if a context is current; else `none` if a queue is given; else `own`.
  current,    ///< The application's context, which is current now.
  own,        ///< A context without a display. The thread's own context is put back after each call.
  none,
};

struct SessionOptions {
  GlUse gl = GlUse::automatic;
  bool use_opencl = true;
  /// The application's in-order queue. Without one, the session makes its own.
  _cl_command_queue* cl_queue = nullptr;
  /// An index or part of a name. By default, one GPU for both APIs.
  std::string device;
  bool require_gpu = false;
  /// Without tuning, built-in or from a file, every choice is a default.
  bool use_tuning = true;
  /// By default, the file that `crosspass tune` writes, if there is one.
  std::optional<std::filesystem::path> tuning_file;
};

class Session {
 public:
  /// Throws `unsupported` only if neither API can be used.
  explicit Session(const SessionOptions& options = {});

  /// Which backend, variant and config `prepare` would try first. Answers are remembered by the workload's
  /// name, and a reference stays valid until the next call.
  const Selection& select(const Workload& workload, const Request& request);

  /// Compiles, allocates and runs once on memory of its own. If the selected choice cannot be prepared,
  /// the next best is.
  Job prepare(const Workload& workload, const Request& request);

  /// Null if the API is not in use.
  [[nodiscard]] const DeviceInfo* device(Api api) const;

 private:
  friend class Job;
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace crosspass
