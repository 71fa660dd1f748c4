#include "backends/machine.hpp"

#include <utility>

#include "backends/interop/routes.hpp"
#include "backends/opengl/gl_discovery.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"

namespace crosspass {
namespace {

void note(std::string& reasons, const std::optional<Error>& error) {
  if (!error || reasons.contains(error->what())) return;
  reasons += (reasons.empty() ? "" : "; ") + std::string(error->what());
}

}  // namespace

bool fits(const Way& way, const Placement& placement) {
  return placement.route.value_or(way.route) == way.route &&
         placement.sync_mode.value_or(way.sync_mode) == way.sync_mode;
}

std::optional<Api> api_of(Place place) {
  if (place == Place::host) return std::nullopt;
  return place == Place::gl_texture || place == Place::gl_buffer ? Api::opengl : Api::opencl;
}

Storage storage_of(Place place) {
  if (place == Place::host) return Storage::host;
  return place == Place::gl_texture || place == Place::cl_image ? Storage::image : Storage::buffer;
}

Place place_of(Api api, Storage storage) {
  if (storage == Storage::host) return Place::host;
  if (api == Api::opengl) return storage == Storage::image ? Place::gl_texture : Place::gl_buffer;
  return storage == Storage::image ? Place::cl_image : Place::cl_buffer;
}

Machine::Machine(const MachineOptions& options) : guard_(options.guard) {
  Side& cl = side(Api::opencl);
  std::vector<ClCandidate> candidates;
  if (options.cl_queue != nullptr) {
    cl_ = std::make_unique<ClDevice>(options.cl_queue);
    candidates.push_back({cl_->platform(), cl_->id(), cl_->info()});
  } else if (options.use_cl) {
    note(cl.absence, attempt_guarded("finding OpenCL devices", [&] { candidates = find_cl_devices(); }));
  }
  for (const ClCandidate& candidate : candidates) cl.found.push_back(candidate.info);
  std::vector<std::unique_ptr<GlContext>> contexts = open_contexts(options);
  const Pairing pairing = pair_devices(cl.found, found(Api::opengl), options.filters);

  std::unique_ptr<GlContext> context =
      accept(Api::opengl, pairing.gl, options) ? std::move(contexts[*pairing.gl]) : nullptr;
  contexts.clear();
  if (context) {
    note(side(Api::opengl).absence, attempt_guarded("opening the OpenGL device", [&] {
           context->make_current();
           gl_ = std::make_unique<GlDevice>(std::move(context));
         }));
  }

  if (!accept(Api::opencl, pairing.cl, options)) {
    cl_.reset();
  } else if (!cl_) {
    // Sharing has to be asked for when the context is made. If that fails, all else can still work.
    const ClCandidate& candidate = candidates[*pairing.cl];
    if (gl_ && same_hardware(gl_->info(), candidate.info)) {
      sharing_failure_ = attempt_guarded("opening the OpenCL device for sharing", [&] {
        cl_ = std::make_unique<ClDevice>(candidate, gl_sharing_properties(candidate.platform, candidate.id));
      });
    }
    if (!cl_) {
      note(cl.absence, attempt_guarded("opening the OpenCL device",
                                       [&] { cl_ = std::make_unique<ClDevice>(candidate); }));
    }
  }
}

Machine::~Machine() = default;

std::optional<Error> Machine::attempt_guarded(const std::string& name,
                                              const MachineOptions::Step& step) const {
  return attempt([&] { guard_(name, step); });
}

std::vector<std::unique_ptr<GlContext>> Machine::open_contexts(const MachineOptions& options) {
  Side& gl = side(Api::opengl);
  std::vector<GlContextFactory> factories;
  if (options.use_egl) {
    note(gl.absence, attempt_guarded("finding EGL devices",
                                     [&] { factories = egl_context_factories(options.gl_debug); }));
  }
  if (options.other_context) factories.insert(factories.begin(), options.other_context);

  std::vector<std::unique_ptr<GlContext>> contexts;
  for (std::size_t i = 0; i < factories.size(); ++i) {
    note(gl.absence, attempt_guarded(fmt::format("making OpenGL context {}", i), [&] {
           std::unique_ptr<GlContext> context = factories[i]();
           gl.found.push_back(describe_gl_device(load_gl(*context), *context));
           contexts.push_back(std::move(context));
         }));
  }
  return contexts;
}

bool Machine::accept(Api api, std::optional<std::size_t> index, const MachineOptions& options) {
  if (!index) return false;
  Side& it = side(api);
  if (options.require_gpu && it.found[*index].kind == DeviceKind::software) {
    it.absence = fmt::format(
        "{} is a software device, and a GPU is required: install the GPU's {} driver, or leave out "
        "--require-gpu",
        it.found[*index].name, to_string(api));
    return false;
  }
  it.chosen = index;
  it.absence.clear();
  return true;
}

bool Machine::has(Api api) const { return api == Api::opencl ? cl_ != nullptr : gl_ != nullptr; }

bool Machine::uses_cpu() const {
  return (cl_ && cl_->info().limits.is_cpu) || (gl_ && gl_->info().limits.is_cpu);
}

std::string Machine::absence(Api api) const {
  const std::string& reason = sides_[std::to_underlying(api)].absence;
  return fmt::format("no {}: {}", to_string(api), reason.empty() ? "it was not asked for" : reason);
}

Device& Machine::device(Api api) const {
  if (!has(api)) unsupported("{}", absence(api));
  return api == Api::opencl ? static_cast<Device&>(*cl_) : *gl_;
}

GlDevice& Machine::gl() const { return static_cast<GlDevice&>(device(Api::opengl)); }

ClDevice& Machine::cl() const { return static_cast<ClDevice&>(device(Api::opencl)); }

Route& Machine::route(const Way& way) {
  const auto [entry, is_new] = ways_.try_emplace(to_string(way));
  Probed& probed = entry->second;
  if (is_new && way.route == RouteKind::gl_sharing && sharing_failure_) {
    probed.failure = sharing_failure_;
  } else if (is_new) {
    probed.failure =
        attempt_guarded("the probe of " + entry->first, [&] { probed.route = open_way(way, gl(), cl()); });
  }
  if (probed.failure) throw Error(ErrorCode::unsupported, probed.failure->what(), probed.failure->log());
  return *probed.route;
}

Route& Machine::route(const Placement& placement) {
  std::vector<std::string> failures;
  for (const Way& way : all_ways) {
    if (!fits(way, placement) || (!way.guaranteed && !placement.route)) continue;
    Route* working = nullptr;
    const auto failure = attempt([&] { working = &route(way); });
    if (working != nullptr) return *working;
    failures.push_back(fmt::format("{} does not work: {}", to_string(way), failure->what()));
  }
  if (failures.empty()) {
    bad_input("the route {} has no sync mode '{}'", to_string(placement.route.value()),
              to_string(placement.sync_mode.value()));
  }
  unsupported("{}", failures.back());
}

Ends Machine::ends(std::optional<Place> place, const Stage& stage, Role role) const {
  Ends ends{stage.device, stage.plan.layouts(role)};
  if (!place) return ends;
  const Storage storage = storage_of(*place);
  const std::optional<Api> api = api_of(*place);
  ends.device = api ? &device(*api) : nullptr;
  for (Layout& layout : ends.layouts) {
    if (layout.storage != storage)
      layout = api ? aligned_layout(storage, layout.shape) : Layout{storage, layout.shape};
  }
  return ends;
}

}  // namespace crosspass
