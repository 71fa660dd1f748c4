#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/device.hpp"
#include "core/route.hpp"

namespace crosspass {

struct Stage {
  Device* device = nullptr;
  Plan plan;
};

/// Where the caller keeps a pipeline's inputs, or wants its outputs. Host memory has no device.
struct Ends {
  Device* device = nullptr;
  std::vector<Layout> layouts;
};

/// Prepared stages, each feeding its outputs to the next one's inputs. It adds a copy wherever layouts
/// differ and a crossing wherever devices do, and nothing anywhere else.
class Pipeline : Immovable {
 public:
  /// Called only if the data has to cross.
  using RouteProvider = std::function<Route&()>;
  /// Must call `enqueue` once.
  using StepRunner =
      std::function<void(const std::string& name, Device& device, const std::function<void()>& enqueue)>;

  Pipeline(const std::vector<Stage>& stages, const Ends& inputs, const Ends& outputs,
           const RouteProvider& provide_route);

  /// The memory must match the ends. It waits only where the route or ordinary host memory requires.
  void run(Memories inputs, Memories outputs);
  /// The same work, handed to `runner` one pass, copy or crossing at a time.
  void run_stepwise(Memories inputs, Memories outputs, const StepRunner& runner);
  /// Waits for every device that the pipeline uses.
  void finish();

  /// Overwrites the memory between the steps and `callers`, and waits. A check then cannot pass on an
  /// earlier run's leavings.
  void overwrite(Memories callers, std::byte value);

  /// Null if nothing crosses.
  [[nodiscard]] const Route* route() const { return route_; }
  /// The device that completes the outputs.
  [[nodiscard]] Device& last_device() const { return *last_device_; }

 private:
  /// Memory by its index in `slots_`. The caller's memory is only known during a run.
  using Slot = std::size_t;

  struct Step {
    Device* device = nullptr;
    std::vector<std::string> parts;  ///< A stage has a part for each pass; other steps have one.
    std::function<void(std::size_t first_part, std::size_t last_part)> enqueue;
    std::vector<Slot> touched;
  };

  /// One end of a connection: the caller's memory, which has a slot already, or a stage's.
  struct Port {
    Device* device = nullptr;
    Layout layout;
    std::optional<Slot> slot;
  };

  void connect(std::vector<Port>& from, std::vector<Port>& to, const RouteProvider& provide_route);
  void connect_locally(Port& from, Port& to);
  void connect_across(Port& from, Port& to, std::vector<Step>& arrivals);
  void add_stage(const Stage& stage, const std::vector<Port>& inputs, const std::vector<Port>& outputs);
  void add_handovers();
  Step copy_step(Device& device, const Port& from, const Port& to);
  Slot add_slot(Memory* memory, SharedMemory* shared = nullptr);
  void allocate(Port& port);
  void bind(Memories inputs, Memories outputs);

  Route* route_ = nullptr;
  Device* last_device_ = nullptr;
  std::size_t input_count_;
  std::size_t output_count_;
  std::vector<Device*> devices_;
  std::vector<Memory*> slots_;              ///< The caller's inputs, then outputs, then the rest.
  std::vector<SharedMemory*> slot_shares_;  ///< For each slot, the shared memory that it is a side of.
  std::vector<std::unique_ptr<Memory>> owned_;
  std::vector<std::unique_ptr<SharedMemory>> shared_;
  std::vector<std::unique_ptr<Prepared>> prepared_;
  std::vector<Step> steps_;
};

}  // namespace crosspass
