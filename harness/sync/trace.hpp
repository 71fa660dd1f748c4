#pragma once

#include <string>
#include <vector>

#include "core/device.hpp"

namespace crosspass {

/// Spans of the calling thread's time, on named tracks.
class Trace {
 public:
  void add(const std::string& track, std::string_view name, Clock::time_point start, Clock::time_point end);

  /// Chrome's trace event format, which Perfetto opens.
  [[nodiscard]] std::string to_json_text() const;

 private:
  struct Span {
    std::size_t track = 0;
    std::string name;
    Microseconds start;
    Microseconds length;
  };

  Clock::time_point origin_ = Clock::now();
  std::vector<std::string> tracks_;
  std::vector<Span> spans_;
};

}  // namespace crosspass
