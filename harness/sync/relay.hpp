#pragma once

#include <algorithm>
#include <array>

#include "core/device.hpp"
#include "harness/measure/race.hpp"

namespace crosspass {

/// Words in rows of 1024.
Layout word_buffer(std::size_t bytes);

/// One side of relay.*: a pass that checks and advances a count in a buffer that starts as zeros.
class Relay : Immovable {
 public:
  struct Work {
    int words = 64;  ///< Spread evenly over the buffer.
    int spin = 0;
  };

  /// Side 0 takes the first turn.
  Relay(Device& device, Memory& data, int side, Work work);

  void run();
  /// Waits, and gives the most turns in which any one word was stale.
  [[nodiscard]] std::uint32_t stale_turns() const;
  [[nodiscard]] std::uint32_t turns() const { return turns_; }

 private:
  Device& device_;
  std::unique_ptr<Prepared> prepared_;
  std::unique_ptr<Memory> tallies_;
  std::array<Memory*, 2> outputs_;
  std::uint32_t turns_ = 0;
};

/// Both sides of a relay on one device.
struct RelayPair {
  RelayPair(Device& device, int words)
      : data(device.allocate(word_buffer(std::max(4096, 4 * words)))),
        first(device, *data, 0, {words}),
        second(device, *data, 1, {words}) {
    device.fill(*data, std::byte{0});
  }

  void run_next() { (first.turns() == second.turns() ? first : second).run(); }

  std::unique_ptr<Memory> data;
  Relay first;
  Relay second;
};

/// A row of `crosspass interop`. Its name is interop/KIND/CONTENT/LABEL, with the bytes if there are any.
Result interop_row(const Device& device, const std::string& kind, const std::string& content,
                   const std::string& label, std::size_t bytes = 0);

/// A row with what it times, and what shows afterwards whether the data was right.
struct Experiment {
  Result row;
  std::function<void()> enqueue;
  std::function<void()> finish;
  std::function<void(Result&)> check;  ///< Optional.
};

/// `build` completes the experiment. If it throws, the row says why.
Experiment make_experiment(Result row, std::function<void()> finish, Monitor& monitor,
                           const std::function<void(Experiment&)>& build);

/// Times the experiments against each other. Those whose rows have failed already are only passed on.
std::vector<Result> run_experiments(std::vector<Experiment> experiments, const Sampling& sampling,
                                    Racer& racer);

/// Marks the row as a mismatch if either side found stale data.
void check_relays(Result& row, const Relay& first, const Relay& second);

}  // namespace crosspass
