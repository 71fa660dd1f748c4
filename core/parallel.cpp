#include "core/parallel.hpp"

#include <algorithm>
#include <cstdint>
#include <future>
#include <thread>
#include <vector>

namespace crosspass {

void for_row_bands(int rows, std::size_t bytes, const std::function<void(int, int)>& work) {
  constexpr std::size_t bytes_worth_a_thread = std::size_t{1} << 19;
  if (bytes < 2 * bytes_worth_a_thread) return work(0, rows);
  const auto bands = static_cast<std::int64_t>(std::max<std::size_t>(
      1, std::min<std::size_t>({std::thread::hardware_concurrency(), bytes / bytes_worth_a_thread,
                                static_cast<std::size_t>(rows)})));
  const auto edge = [&](std::int64_t band) { return static_cast<int>(rows * band / bands); };

  std::vector<std::future<void>> others;
  for (std::int64_t band = 1; band < bands; ++band) {
    others.push_back(std::async(std::launch::async, work, edge(band), edge(band + 1)));
  }
  work(0, edge(1));
  for (std::future<void>& other : others) other.get();
}

}  // namespace crosspass
