#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "backends/interop/ways.hpp"
#include "backends/opengl/gl_context.hpp"
#include "backends/pairing.hpp"
#include "core/pipeline.hpp"
#include "crosspass/error.hpp"

struct _cl_command_queue;  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming): OpenCL's
                           // name.

namespace crosspass {

struct MachineOptions {
  using Step = std::function<void()>;

  DeviceFilters filters;
  bool use_cl = true;
  bool use_egl = true;
  /// A context from elsewhere, which is preferred to an EGL one on the same GPU.
  GlContextFactory other_context;
  /// An application's queue, in place of a device of our choosing.
  _cl_command_queue* cl_queue = nullptr;
  bool require_gpu = false;
  bool gl_debug = false;
  /// Runs each step in which a driver starts, or a way is first used. A caller may want to survive its crash.
  std::function<void(const std::string& name, const Step&)> guard = [](const std::string&, const Step& step) {
    step();
  };
};

/// Where data starts and ends, and how it may cross. What is left out is as the stages like it.
struct Placement {
  std::optional<Place> input;
  std::optional<Place> output;
  std::optional<RouteKind> route;
  std::optional<SyncMode> sync_mode;

  auto operator<=>(const Placement&) const = default;
};

/// Whether the placement's route and sync mode, as far as it names them, are this way's.
bool fits(const Way& way, const Placement& placement);

/// None for host memory.
std::optional<Api> api_of(Place place);
Storage storage_of(Place place);
Place place_of(Api api, Storage storage);

/// The device of each API that is in use, and the ways between them. Either may be missing.
class Machine : Immovable {
 public:
  /// Leaves the GL context current. It throws only for a filter that matches nothing.
  explicit Machine(const MachineOptions& options);
  ~Machine();

  [[nodiscard]] bool has(Api api) const;
  /// Whether either device is a CPU, so that work should be kept small.
  [[nodiscard]] bool uses_cpu() const;
  /// Why an API is missing.
  [[nodiscard]] std::string absence(Api api) const;
  /// These throw `unsupported`, with the reason, if the API is missing.
  [[nodiscard]] Device& device(Api api) const;
  [[nodiscard]] GlDevice& gl() const;
  [[nodiscard]] ClDevice& cl() const;

  /// Every usable device of the API, and which of them is in use.
  [[nodiscard]] const std::vector<DeviceInfo>& found(Api api) const {
    return sides_[std::to_underlying(api)].found;
  }
  [[nodiscard]] std::optional<std::size_t> chosen(Api api) const {
    return sides_[std::to_underlying(api)].chosen;
  }

  /// Opens and proves the way on first use. Throws, with the reason, if it does not work.
  Route& route(const Way& way);
  /// The most preferred way that works and fits the placement.
  Route& route(const Placement& placement);

  /// Where a stage's inputs or outputs are for a caller that keeps them in `place`.
  [[nodiscard]] Ends ends(std::optional<Place> place, const Stage& stage, Role role) const;

 private:
  struct Side {
    std::vector<DeviceInfo> found;
    std::optional<std::size_t> chosen;
    std::string absence;
  };
  struct Probed {
    std::unique_ptr<Route> route;
    std::optional<Error> failure;
  };

  Side& side(Api api) { return sides_[std::to_underlying(api)]; }
  std::vector<std::unique_ptr<GlContext>> open_contexts(const MachineOptions& options);
  bool accept(Api api, std::optional<std::size_t> index, const MachineOptions& options);
  std::optional<Error> attempt_guarded(const std::string& name, const MachineOptions::Step& step) const;

  decltype(MachineOptions::guard) guard_;
  std::array<Side, 2> sides_;
  // In this order, routes go first and the GL context last.
  std::unique_ptr<GlDevice> gl_;
  std::unique_ptr<ClDevice> cl_;
  std::map<std::string, Probed> ways_;
  std::optional<Error> sharing_failure_;
};

}  // namespace crosspass
