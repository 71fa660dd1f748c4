#include "harness/tune/moves.hpp"

#include <algorithm>
#include <set>

#include "core/fail.hpp"

namespace crosspass {
namespace {

constexpr Place all_places[] = {Place::host, Place::gl_texture, Place::gl_buffer, Place::cl_image,
                                Place::cl_buffer};

/// The callers' side of the moves, kept from one to the next: pinning memory takes longer than moving it.
using Stock = std::map<std::pair<Device*, Layout>, std::unique_ptr<Memory>>;

/// The pipeline of a stage that does nothing has only the steps that bring its data or take it away.
double time_move(Racer& racer, Stock& stock, TunedMove& move, const Shape& shape) {
  Machine& machine = racer.machine();
  const Place own = move.to_kernel ? move.to : move.from;
  const Role role = move.to_kernel ? Role::input : Role::output;
  const Stage stage{&machine.device(*api_of(own)),
                    {{{"data", role, aligned_layout(storage_of(own), shape)}}}};
  const Ends ends = machine.ends(move.to_kernel ? move.from : move.to, stage, role);
  const Ends none{stage.device};
  Pipeline pipeline({stage}, move.to_kernel ? ends : none, move.to_kernel ? none : ends,
                    [&]() -> Route& { return machine.route(Placement()); });
  if (pipeline.route() != nullptr) move.route = to_string(pipeline.route()->kind());

  Device* holder = ends.device != nullptr ? ends.device : stage.device;
  std::unique_ptr<Memory>& memory = stock[{holder, ends.layouts[0]}];
  if (!memory) memory = holder->allocate(ends.layouts[0]);
  const std::array callers{memory.get()};
  const Memories inputs = Memories(callers).first(move.to_kernel ? 1 : 0);
  const Memories outputs = Memories(callers).subspan(inputs.size());
  return racer.sample_median(
      {fmt::format("the move from {} to {}", to_string(move.from), to_string(move.to)),
       [&] { pipeline.run(inputs, outputs); }, [&] { pipeline.finish(); }},
      {.budget = Seconds(0.01), .precision = 0.02, .least_samples = 3, .batch_time = Microseconds(1500)});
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
  Machine& machine = racer.machine();
  Stock stock;
  for (const bool to_kernel : {true, false}) {
    const std::set<Shape> shapes = shapes_of(workload, fixtures, to_kernel);
    for (const Place own : all_places) {
      if (std::ranges::none_of(backends, [&](Backend backend) { return api_of(backend) == api_of(own); }))
        continue;
      for (const Place other : all_places) {
        if (racer.monitor().interrupted() || Clock::now() > deadline) return;
        if (other == own) continue;
        TunedMove move{to_kernel, to_kernel ? other : own, to_kernel ? own : other, shapes.begin()->format};
        try {
          for (const Shape& shape : shapes)
            move.times[static_cast<std::int64_t>(shape.bytes())] = time_move(racer, stock, move, shape);
          tuning.device(machine.device(*api_of(own)).info()).moves.push_back(std::move(move));
        } catch (const Error&) {
          continue;  // A missing API, or a place too small for the data: selection has no prediction for it.
        }
      }
    }
  }
}

}  // namespace crosspass
