#include <algorithm>

#include "backends/opengl/gl_device.hpp"
#include "core/fail.hpp"
#include "library/operands.hpp"
#include "library/session_state.hpp"

namespace crosspass {
namespace {

Ends callers_ends(const Machine& machine, Place place, std::size_t stride, const Stage& stage, Role role) {
  Ends ends = machine.ends(place, stage, role);
  for (Layout& layout : ends.layouts) {
    if (layout.storage == Storage::buffer) layout.stride = stride != 0 ? stride : layout.shape.row_bytes();
  }
  return ends;
}

/// A result that `submit` has under way.
struct Frame {
  std::unique_ptr<Memory> result;
  std::unique_ptr<Fence> done;
  std::uint64_t number = 0;
};

/// All of a job that depends on the frame size.
struct Sized {
  Sized(Machine& machine, const Request& request, const Stage& stage)
      : device(*stage.device),
        inputs(callers_ends(machine, request.input_on, request.input_stride, stage, Role::input)),
        outputs(callers_ends(machine, request.output_on, request.output_stride, stage, Role::output)),
        pipeline({stage}, inputs, outputs, [&]() -> Route& { return machine.route(placement_of(request)); }),
        operands(inputs.layouts.size() + outputs.layouts.size()),
        memories(operands.size()) {
    for (int i = 0; i < request.frames_in_flight; ++i)
      frames.push_back({device.allocate(outputs.layouts[0]), device.make_fence()});
    warm_up();
  }

  /// Drivers put off work until the first launch: some even compile then.
  void warm_up() {
    std::vector<std::unique_ptr<Memory>> stand_ins;
    for (const Ends* ends : {&inputs, &outputs}) {
      for (const Layout& layout : ends->layouts) {
        stand_ins.push_back((ends->device != nullptr ? *ends->device : device).allocate(layout));
        memories[stand_ins.size() - 1] = stand_ins.back().get();
      }
    }
    run();
    pipeline.finish();
  }

  void run() {
    pipeline.run(Memories(memories).first(inputs.layouts.size()),
                 Memories(memories).last(outputs.layouts.size()));
  }

  Device& device;
  Ends inputs;
  Ends outputs;
  Pipeline pipeline;
  std::vector<Operand> operands;  ///< The inputs, then the outputs.
  std::vector<Memory*> memories;  ///< Likewise.
  std::array<std::unique_ptr<Memory>, 2> pinned;
  std::vector<Frame> frames;
};

}  // namespace

class Job::State : Immovable {
 public:
  State(std::shared_ptr<Session::State> session, Workload workload, Request request, const Option& option)
      : session_(std::move(session)),
        workload_(std::move(workload)),
        request_(std::move(request)),
        choice_(option.choice) {
    Machine& machine = *session_->machine;
    sized_ = std::make_unique<Sized>(machine, request_,
                                     Stage{&machine.device(api_of(choice_.backend)), option.candidate.plan});
    if (const Route* route = sized_->pipeline.route()) choice_.route = route->kind();
    if (api_of(choice_.backend) == Api::opengl || choice_.route) context_ = session_->own_context;
  }

  ~State() {
    destroy_in(context_, [this] { sized_.reset(); });
  }

  /// A submitted `frame` stands in for the outputs.
  void run(std::span<const Input> inputs, std::span<const Output> outputs, Frame* frame = nullptr) {
    Sized& sized = *sized_;
    if (inputs.size() != sized.inputs.layouts.size() ||
        (frame == nullptr && outputs.size() != sized.outputs.layouts.size())) {
      bad_input("the job takes {} inputs and {} outputs", sized.inputs.layouts.size(),
                sized.outputs.layouts.size());
    }
    const ContextScope context(context_);
    const auto release_all = [](std::vector<Operand>* operands) {
      std::ranges::for_each(*operands, &Operand::release);
    };
    const std::unique_ptr<std::vector<Operand>, decltype(release_all)> borrowed(&sized.operands);

    bool uses_pinned = false;
    const auto borrow = [&](std::size_t slot, const auto& operand, const Ends& ends, std::size_t index) {
      Memory* memory =
          std::visit([&](auto object) { return &sized.operands[slot].borrow(object, ends, index); }, operand);
      for (const std::unique_ptr<Memory>& pinned : sized.pinned) {
        if (!pinned || pinned->layout() != memory->layout() || pinned->pixels().data != memory->pixels().data)
          continue;
        memory = pinned.get();
        uses_pinned = true;
      }
      sized.memories[slot] = memory;
    };
    for (std::size_t i = 0; i < inputs.size(); ++i) borrow(i, inputs[i], sized.inputs, i);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const std::size_t slot = inputs.size() + i;
      borrow(slot, outputs[i], sized.outputs, i);
      for (std::size_t other = 0; other < slot; ++other) {
        if (sized.operands[slot].aliases(sized.operands[other]))
          bad_input("an output must be an object of its own, not an input");
      }
    }
    if (frame != nullptr) sized.memories.back() = frame->result.get();

    sized.run();
    for (Operand& output : std::span(sized.operands).subspan(inputs.size()))
      output.prepare_for(request_.next_use);
    if (frame != nullptr) frame->done->place();
    if (uses_pinned) sized.device.finish();
  }

  std::uint64_t submit(const Input& input) {
    std::vector<Frame>& frames = sized_->frames;
    if (frames.empty()) bad_input("submit needs a request with frames_in_flight above 0");
    Frame& frame = frames[submitted_ % frames.size()];
    frame.number = 0;
    run({&input, 1}, {}, &frame);
    return frame.number = ++submitted_;
  }

  std::optional<std::uint64_t> poll(ImageView output) {
    const ContextScope context(context_);
    const Frame* newest = nullptr;
    for (const Frame& frame : sized_->frames) {
      if (frame.number > (newest != nullptr ? newest->number : polled_) && frame.done->reached())
        newest = &frame;
    }
    if (newest == nullptr) return std::nullopt;
    copy_pixels(newest->result->pixels(), output);
    return polled_ = newest->number;
  }

  void resize(Size size) {
    const ContextScope context(context_);
    Machine& machine = *session_->machine;
    Request request = request_;
    request.size = size;
    request.input_stride = request.output_stride = 0;
    const Problem problem = make_problem(workload_, {size, request.format}, request.parameters);
    const Variant& variant = *std::ranges::find(workload_.variants, choice_.variant, &Variant::name);
    const Target target = target_for(machine, problem, choice_.backend, request.input_on);
    sized_ = std::make_unique<Sized>(
        machine, request, Stage{&sized_->device, plan_variant(variant, target, choice_.config).plan});
    request_ = request;
    choice_.predicted_time.reset();
  }

  ImageView pinned(Role role) {
    const Ends& ends = role == Role::input ? sized_->inputs : sized_->outputs;
    if (ends.device != nullptr) bad_input("the job does not take host memory there");
    const ContextScope context(context_);
    std::unique_ptr<Memory>& memory = sized_->pinned[role == Role::input ? 0 : 1];
    if (!memory) memory = sized_->device.allocate(ends.layouts.at(0));
    return memory->pixels();
  }

  [[nodiscard]] const Ends& outputs() const { return sized_->outputs; }
  [[nodiscard]] const Choice& choice() const { return choice_; }

 private:
  std::shared_ptr<Session::State> session_;
  Workload workload_;
  Request request_;
  Choice choice_;
  GlContext* context_ = nullptr;  ///< The session's own context, if this job uses it.
  std::unique_ptr<Sized> sized_;
  std::uint64_t submitted_ = 0;
  std::uint64_t polled_ = 0;
};

Job Session::prepare(const Workload& workload, const Request& request) {
  constexpr int most_in_flight = 64;
  if (request.frames_in_flight < 0 || request.frames_in_flight > most_in_flight)
    bad_input("frames_in_flight must be from 0 to {}", most_in_flight);
  const bool borrowed_gl = state_->own_context == nullptr;
  if (!borrowed_gl && (api_of(request.input_on) == Api::opengl || api_of(request.output_on) == Api::opengl)) {
    bad_input("GL objects need a session that was made while their context was current");
  }
  const ContextScope scope(state_->own_context);
  const std::vector<Option> options = state_->rank(workload, request);
  if (request.frames_in_flight > 0 &&
      (request.output_on != Place::host || options[0].candidate.plan.layouts(Role::output).size() != 1)) {
    bad_input("frames_in_flight needs a single output, in host memory");
  }
  return first_that_works(options, [&](const Option& option) {
    return Job(std::make_unique<Job::State>(state_, workload, request, option));
  });
}

Job::Job(std::unique_ptr<State> state) : state_(std::move(state)) {}
Job::Job(Job&&) noexcept = default;
Job& Job::operator=(Job&&) noexcept = default;
Job::~Job() = default;

void Job::run(std::span<const Input> inputs, std::span<const Output> outputs) {
  state_->run(inputs, outputs);
}
std::uint64_t Job::submit(const Input& input) { return state_->submit(input); }
std::optional<std::uint64_t> Job::poll(ImageView output) { return state_->poll(output); }
void Job::resize(Size size) { state_->resize(size); }
ImageView Job::pinned_input() { return state_->pinned(Role::input); }
ImageView Job::pinned_output() { return state_->pinned(Role::output); }
const Choice& Job::choice() const { return state_->choice(); }

Shape Job::output_shape(std::size_t index) const {
  const std::vector<Layout>& layouts = state_->outputs().layouts;
  if (index >= layouts.size()) bad_input("the job has {} outputs", layouts.size());
  return layouts[index].shape;
}

}  // namespace crosspass
