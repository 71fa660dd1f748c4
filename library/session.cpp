#include <algorithm>

#include "backends/opengl/gl_device.hpp"
#include "core/fail.hpp"
#include "library/session_state.hpp"

namespace crosspass {

ContextScope::ContextScope(GlContext* own) : active_(own != nullptr) {
  if (own == nullptr) return;
  previous_ = current_native_context();
  try {
    own->make_current();
  } catch (const Error&) {
    restore_native_context(previous_);
    throw;
  }
}

ContextScope::~ContextScope() {
  if (active_) restore_native_context(previous_);
}

void destroy_in(GlContext* own, const std::function<void()>& destroy) noexcept {
  try {
    const ContextScope scope(own);
    destroy();
  } catch (const Error&) {
    // With no context current the deletions do nothing, where in the application's they would do harm.
    const ContextScope restore;
    restore_native_context(std::nullopt);
    destroy();
  }
}

Session::State::State(const SessionOptions& options) {
  std::vector<Tuning> tunings =
      options.use_tuning ? open_tunings(options.tuning_file) : std::vector<Tuning>();
  GlUse gl = options.gl;
  if (gl == GlUse::automatic) {
    gl = current_native_context() ? GlUse::current : options.cl_queue != nullptr ? GlUse::none : GlUse::own;
  }
  if (gl == GlUse::current && !current_native_context())
    bad_input("no OpenGL context is current on this thread");

  const ContextScope restore;
  machine = std::make_unique<Machine>(MachineOptions{
      .filters = {options.device},
      .use_cl = options.use_opencl,
      .use_egl = gl == GlUse::own,
      .other_context = gl == GlUse::current ? borrow_current_context : GlContextFactory(),
      .cl_queue = options.cl_queue,
      .require_gpu = options.require_gpu,
  });
  if (!machine->has(Api::opencl) && !machine->has(Api::opengl)) {
    unsupported("{}; {}", machine->absence(Api::opencl), machine->absence(Api::opengl));
  }
  if (gl == GlUse::own && machine->has(Api::opengl)) own_context = &machine->gl().context();
  selector.emplace(*machine, std::move(tunings));
}

Session::State::~State() {
  destroy_in(own_context, [this] { machine.reset(); });
}

std::vector<Option> Session::State::rank(const Workload& workload, const Request& request) {
  const Problem problem = make_problem(workload, {request.size, request.format}, request.parameters);
  const std::span<const Backend> backends =
      request.backend ? std::span(&*request.backend, 1) : std::span<const Backend>(all_backends);
  return selector->rank(backends, workload, problem, placement_of(request));
}

Session::Session(const SessionOptions& options) : state_(std::make_shared<State>(options)) {}

const Selection& Session::select(const Workload& workload, const Request& request) {
  constexpr std::size_t most_remembered = 64;
  std::deque<State::Answer>& answers = state_->answers;
  for (const State::Answer& answer : answers) {
    if (answer.request == request && answer.workload == workload.name) return answer.selection;
  }

  const ContextScope scope(state_->own_context);
  Selection selection = state_->selector->explain(state_->rank(workload, request), placement_of(request));
  if (answers.size() == most_remembered) answers.pop_back();
  answers.push_front({workload.name, request, std::move(selection)});
  return answers.front().selection;
}

const DeviceInfo* Session::device(Api api) const {
  return state_->machine->has(api) ? &state_->machine->device(api).info() : nullptr;
}

}  // namespace crosspass
