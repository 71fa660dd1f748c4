#include "harness/sync/round_trips.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "harness/measure/ranking.hpp"
#include "harness/sync/baselines.hpp"
#include "harness/sync/trip.hpp"
#include "library/selector.hpp"

namespace crosspass {
namespace {

const std::string bare_switch = "nothing shared";

/// A route under the name that its rows have.
struct RouteEntrant {
  std::string label;
  Route* route = nullptr;
  bool is_baseline = false;
};

class TripMeter {
 public:
  TripMeter(Racer& racer, const Sampling& sampling, Trace& trace)
      : racer_(racer),
        gl_(racer.machine().device(Api::opengl)),
        cl_(racer.machine().device(Api::opencl)),
        monitor_(racer.monitor()),
        sampling_(sampling),
        trace_(trace) {}

  /// Enters the way if it works and passes the stress test.
  bool qualify(const Way& way) {
    Result& row = rows.emplace_back(make_row("stress", "buffer and texture", to_string(way), 0, &way));
    monitor_.progress("stressing " + row.label);
    try {
      Route& route = racer_.machine().route(way);
      monitor_.guard(row.name, [&] { stress(gl_, cl_, route, row); });
      if (row.status == Status::ok) entrants_.push_back({row.label, &route});
    } catch (const Error& error) {
      row.fail_with(error);
    }
    return row.status == Status::ok;
  }

  void enter_baseline(std::string label, std::unique_ptr<Route> route) {
    entrants_.push_back({std::move(label), baselines_.emplace_back(std::move(route)).get(), true});
  }

  void time(Storage storage, std::size_t bytes) {
    if (monitor_.interrupted()) return;
    const std::string content = storage == Storage::image ? "texture" : "buffer";
    std::vector<Experiment> experiments;
    if (storage == Storage::buffer)
      experiments.push_back(set_up(make_row("round-trip", content, bare_switch, bytes),
                                   [&](Experiment& it) { switch_only(it); }));
    for (const RouteEntrant& entrant : entrants_) {
      if (entrant.is_baseline && (storage != Storage::buffer || bytes > usual_round_trip_bytes)) continue;
      const Way way{entrant.route->kind(), entrant.route->sync_mode()};
      experiments.push_back(set_up(
          make_row(entrant.is_baseline ? "baseline" : "round-trip", content, entrant.label, bytes, &way),
          [&](Experiment& it) { trips_on(it, entrant, storage, bytes); }));
    }
    rows.append_range(run_experiments(std::move(experiments), sampling_, racer_) | std::views::as_rvalue);
  }

  std::vector<Result> rows;

 private:
  Result make_row(const std::string& kind, const std::string& content, const std::string& label,
                  std::size_t bytes, const Way* way = nullptr) const {
    Result row = interop_row(cl_, kind, content, label, bytes);
    row.backend = "gl-compute+opencl";
    if (way != nullptr)
      std::tie(row.route, row.sync_mode) = std::pair(to_string(way->route), to_string(way->sync_mode));
    return row;
  }

  Experiment set_up(Result row, const std::function<void(Experiment&)>& build) {
    return make_experiment(std::move(row), [this] { cl_.finish(), gl_.finish(); }, monitor_, build);
  }

  void switch_only(Experiment& experiment) {
    const auto on_gl = std::make_shared<RelayPair>(gl_, Relay::Work().words);
    const auto on_cl = std::make_shared<RelayPair>(cl_, Relay::Work().words);
    experiment.enqueue = [=, this] {
      on_gl->run_next();
      gl_.finish();
      on_cl->run_next();
      cl_.finish();
    };
    experiment.check = [=](Result& row) {
      for (const auto& pair : {on_gl, on_cl}) check_relays(row, pair->first, pair->second);
    };
  }

  void trips_on(Experiment& experiment, const RouteEntrant& entrant, Storage storage, std::size_t bytes) {
    const auto trip = std::make_shared<Trip>(gl_, cl_, *entrant.route, storage, bytes, Relay::Work());
    experiment.enqueue = [trip] { trip->run(); };
    experiment.check = [this, trip, &entrant](Result& row) {
      if (!entrant.is_baseline) add_steps(*trip, *entrant.route, row);
      trip->check(row);
    };
  }

  /// Single trips from idle devices show what the calling thread waits for.
  void add_steps(Trip& trip, Route& route, Result& row) {
    const int rounds = row.time() > 20'000 ? 1 : 9;
    const std::string track = fmt::format("{}, {} {}", row.label, format_bytes(row.bytes), row.content);
    std::map<std::string, std::vector<double>> times;
    std::vector<double> blocked;
    route.observe([&](std::string_view step, Clock::time_point start, Clock::time_point end) {
      const auto [entry, is_new] = times.try_emplace(std::string(step), rounds);
      if (is_new) row.steps.push_back({entry->first});
      entry->second[blocked.size()] += Microseconds(end - start).count();
      trace_.add(track, step, start, end);
    });
    const auto stop_observing = [](Route* observed) { observed->observe({}); };
    const std::unique_ptr<Route, decltype(stop_observing)> observing(&route);

    for (int round = 0; round < rounds; ++round) {
      const Clock::time_point start = Clock::now();
      blocked.push_back(time_once([&] { trip.run(); }));
      trip.finish();
      trace_.add(track, "round trip", start, Clock::now());
    }
    for (StepTime& step : row.steps) step.wall = median(times[step.name]);
    row.blocked_time = median(blocked);
  }

  Racer& racer_;
  Device& gl_;
  Device& cl_;
  Monitor& monitor_;
  const Sampling& sampling_;
  Trace& trace_;
  std::vector<RouteEntrant> entrants_;
  std::vector<std::unique_ptr<Route>> baselines_;
};

bool is_guaranteed(const Result& row) {
  return std::ranges::any_of(all_ways,
                             [&](const Way& way) { return way.guaranteed && to_string(way) == row.label; });
}

}  // namespace

std::vector<Result> measure_round_trips(Racer& racer, const Sampling& sampling, const Placement& placement,
                                        Trace& trace) {
  TripMeter meter(racer, sampling, trace);
  for (const Way& way : all_ways) {
    if (!fits(way, placement) || racer.monitor().interrupted() || !meter.qualify(way)) continue;
    if (way.route == RouteKind::gl_sharing)
      meter.enter_baseline(to_string(way) + " by hand",
                           make_sharing_baseline(racer.machine(), way.sync_mode));
    if (way.route == RouteKind::host_copy)
      meter.enter_baseline("pageable copy by hand", make_pageable_baseline(racer.machine()));
  }
  for (const std::size_t kibibytes : {4, 1024, 16 * 1024, 256 * 1024})
    meter.time(Storage::buffer, kibibytes << 10);
  meter.time(Storage::image, usual_round_trip_bytes);
  return std::move(meter.rows);
}

std::vector<Result> measure_usual_round_trip(Racer& racer, const Sampling& sampling) {
  Trace unused;
  TripMeter meter(racer, sampling, unused);
  for (const Way& way : all_ways) {
    if (way.guaranteed && meter.qualify(way)) break;
  }
  meter.time(Storage::buffer, usual_round_trip_bytes);
  return std::move(meter.rows);
}

bool is_way(const Result& row) { return row.variant == "round-trip" && !row.route.empty(); }

std::string stress_verdict(std::span<const Result> rows) {
  const auto count = [&](Status status) {
    return std::ranges::count_if(
        rows, [&](const Result& row) { return row.variant == "stress" && row.status == status; });
  };
  const std::string failed =
      count(Status::mismatch) == 0 ? "" : fmt::format(", and {} did not", count(Status::mismatch));
  return fmt::format("{} {} {} frames of slow passes with no stale data{}.", count(Status::ok),
                     count(Status::ok) == 1 ? "way passed" : "ways passed", stress_frames, failed);
}

std::string crossing_verdict(std::span<const Result> rows) {
  const Result* best = nullptr;
  const Result* floor = nullptr;
  for (const Result* row : ranked(rows)) {
    if (row->bytes != usual_round_trip_bytes || row->content != "buffer") continue;
    if (best == nullptr && is_way(*row) && is_guaranteed(*row)) best = row;
    if (row->label == bare_switch) floor = row;
  }
  if (best == nullptr) return "No way that the specifications guarantee was timed.";
  const std::string time = format_time(best->time());
  return fmt::format(
      "A round trip with {} costs {} by {}{}, so OpenCL pays only for work that it does {} faster than GL.",
      format_bytes(best->bytes), time, best->label,
      floor != nullptr ? fmt::format(" (the bare switch of API costs {})", format_time(floor->time())) : "",
      time);
}

}  // namespace crosspass
