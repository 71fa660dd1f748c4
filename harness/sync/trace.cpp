#include "harness/sync/trace.hpp"

#include <algorithm>

#include "library/json_file.hpp"

namespace crosspass {

void Trace::add(const std::string& track, std::string_view name, Clock::time_point start,
                Clock::time_point end) {
  const auto index = static_cast<std::size_t>(std::ranges::find(tracks_, track) - tracks_.begin());
  if (index == tracks_.size()) tracks_.push_back(track);
  spans_.push_back({index, std::string(name), start - origin_, end - start});
}

std::string Trace::to_json_text() const {
  Json events = Json::array();
  for (std::size_t i = 0; i < tracks_.size(); ++i) {
    events.push_back(
        {{"ph", "M"}, {"name", "thread_name"}, {"pid", 1}, {"tid", i + 1}, {"args", {{"name", tracks_[i]}}}});
  }
  for (const Span& span : spans_) {
    events.push_back({{"ph", "X"},
                      {"name", span.name},
                      {"pid", 1},
                      {"tid", span.track + 1},
                      {"ts", span.start.count()},
                      {"dur", span.length.count()}});
  }
  return write_json({{"traceEvents", events}}, 2);
}

}  // namespace crosspass
