#include "harness/tune/moves.hpp"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "core/fail.hpp"

namespace crosspass {
namespace {

constexpr Place all_places[] = {Place::host, Place::gl_texture, Place::gl_buffer, Place::cl_image,
                                Place::cl_buffer};

/// The callers' side of the moves, kept from one to the next: pinning memory takes longer than moving it.
using Stock = std::map<std::pair<Device*, Layout>, std::unique_ptr<Memory>>;

/// Enough for two or three turns each.
constexpr Sampling move_sampling{
    .budget = Seconds(0.02), .precision = 0.02, .least_samples = 8, .batch_time = Microseconds(1000)};

Place kernels_place(const TunedMove& move) { return move.to_kernel ? move.to : move.from; }

/// The pipeline of a stage that does nothing has only the steps that bring its data or take it away.
Subject subject_for(Machine& machine, Stock& stock, TunedMove& move, const Shape& shape) {
  const Place own = kernels_place(move);
  const Role role = move.to_kernel ? Role::input : Role::output;
  const Stage stage{&machine.device(*api_of(own)),
                    {{{"data", role, aligned_layout(storage_of(own), shape)}}}};
  const Ends ends = machine.ends(move.to_kernel ? move.from : move.to, stage, role);
  const Ends none{stage.device};
  const auto pipeline = std::make_shared<Pipeline>(std::vector{stage}, move.to_kernel ? ends : none,
                                                   move.to_kernel ? none : ends,
                                                   [&]() -> Route& { return machine.route(Placement()); });
  if (pipeline->route() != nullptr) move.route = to_string(pipeline->route()->kind());

  Device* holder = ends.device != nullptr ? ends.device : stage.device;
  std::unique_ptr<Memory>& memory = stock[{holder, ends.layouts[0]}];
  const bool is_new = !memory;
  if (is_new) memory = holder->allocate(ends.layouts[0]);
  const std::array callers{memory.get()};
  // Pages that were never written are all one page of zeros, which a CPU reads from its cache.
  pipeline->overwrite(is_new ? callers : Memories(), poison);
  const auto run = [pipeline, callers, inputs = move.to_kernel ? 1U : 0U] {
    pipeline->run(Memories(callers).first(inputs), Memories(callers).subspan(inputs));
  };
  return {fmt::format("the move from {} to {}", to_string(move.from), to_string(move.to)), run,
          [pipeline] { pipeline->finish(); }};
}

/// Other programs load the host's bus in bursts, by more than these rivals differ. So they are timed in
/// turns, and each keeps its least time. Those that fail, as in a place too small for the data, are dropped,
/// and selection has no prediction for them.
void add_times(Racer& racer, Stock& stock, std::vector<TunedMove>& rivals, const Shape& shape) {
  std::vector<TunedMove> built;
  std::vector<Subject> subjects;
  for (TunedMove& move : std::exchange(rivals, {})) {
    if (!attempt([&] { subjects.push_back(subject_for(racer.machine(), stock, move, shape)); }))
      built.push_back(std::move(move));
  }
  const std::vector<Sampled> sampled = racer.sample(subjects, move_sampling);
  for (const auto& [move, result] : std::views::zip(built, sampled)) {
    if (result.failure) continue;
    move.times[static_cast<std::int64_t>(shape.bytes())] = std::ranges::min(result.timing.samples);
    rivals.push_back(std::move(move));
  }
}

/// With a tiny one, which shows what a move costs whatever its size.
std::set<Shape> shapes_of(const Workload& workload, std::span<const std::unique_ptr<Fixture>> fixtures,
                          bool inputs) {
  std::set<Shape> shapes;
  for (const std::unique_ptr<Fixture>& fixture : fixtures) {
    const Shape shape = (inputs ? input_shapes : output_shapes)(workload, fixture->works()[0].problem).at(0);
    shapes.insert({shape, {{16, 1}, shape.format}});
  }
  return shapes;
}

}  // namespace

void time_moves(Racer& racer, const Workload& workload, std::span<const std::unique_ptr<Fixture>> fixtures,
                std::span<const Backend> backends, Tuning& tuning, Clock::time_point deadline) {
  Stock stock;
  for (const bool to_kernel : {true, false}) {
    const std::set<Shape> shapes = shapes_of(workload, fixtures, to_kernel);
    for (const Place callers : all_places) {
      if (racer.monitor().interrupted() || Clock::now() > deadline) return;
      std::vector<TunedMove> rivals;
      for (const Place own : all_places) {
        const auto runs_there = [&](Backend backend) { return api_of(backend) == api_of(own); };
        if (own != callers && std::ranges::any_of(backends, runs_there))
          rivals.push_back(
              {to_kernel, to_kernel ? callers : own, to_kernel ? own : callers, shapes.begin()->format});
      }
      for (const Shape& shape : shapes) add_times(racer, stock, rivals, shape);
      for (TunedMove& move : rivals) {
        const DeviceInfo& info = racer.machine().device(*api_of(kernels_place(move))).info();
        tuning.device(info).moves.push_back(std::move(move));
      }
    }
  }
}

}  // namespace crosspass
