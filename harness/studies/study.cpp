#include "harness/studies/study.hpp"

#include <algorithm>
#include <ranges>

#include "backends/opengl/gl_device.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "harness/measure/lineup.hpp"
#include "harness/measure/ranking.hpp"

namespace crosspass {
namespace {

/// The row keeps its samples, but is no result: it goes among those that are not timed.
void time_invalid(Racer& racer, Fixture& fixture, const Contender& contender, Invalid invalid,
                  const Sampling& sampling, Result& row) {
  const bool as_expected = invalid == Invalid::writes_nothing ? row.reason.starts_with("output never written")
                                                              : row.status == Status::ok;
  if (!as_expected) return;
  Trial trial(racer.machine(), fixture, contender);
  const auto enqueue = [&] {
    if (invalid == Invalid::without_barriers) racer.machine().gl().force_barriers(0);
    trial.enqueue();
    if (invalid == Invalid::without_barriers) racer.machine().gl().force_barriers(std::nullopt);
  };
  const Subject subject{row.name, enqueue, [&] { trial.finish(); }};
  Sampled sampled = racer.sample({&subject, 1}, sampling)[0];
  if (sampled.failure) return row.fail_with(*sampled.failure);

  row.timing = std::move(sampled.timing);
  row.status = Status::unsupported;
  row.reason = fmt::format(
      "invalid, and never ranked: {}; it took {}",
      invalid == Invalid::writes_nothing ? "its output is never written" : "its barriers are left out",
      format_time(row.time()));
}

std::vector<Result> run_round(Racer& racer, const Round& round, Size size, std::span<const Backend> backends,
                              const Sampling& sampling) {
  Machine& machine = racer.machine();
  const Problem problem = make_problem(round.workload, {size, round.format}, round.parameters);
  std::vector<Contender> contenders;
  std::vector<const Setting*> settings;
  for (const Setting& setting : round.settings) {
    const Variant& variant = *std::ranges::find(round.workload.variants, setting.variant, &Variant::name);
    for (const Backend backend : setting.backends.empty() ? variant.backends : setting.backends) {
      if (!std::ranges::contains(backends, backend) || !machine.has(api_of(backend))) continue;
      contenders.push_back(make_contender(machine, problem, backend, variant, setting.config,
                                          to_string(backend) + "/" + setting.name));
      settings.push_back(&setting);
    }
  }
  if (contenders.empty()) return {};

  Fixture fixture({{&round.workload, problem}}, round.pattern);
  std::vector<Result> rows = racer.race(fixture, contenders, {.sampling = sampling});
  for (const auto& [row, setting, contender] : std::views::zip(rows, settings, contenders)) {
    row.setting = setting->name;
    if (setting->invalid != Invalid::no)
      time_invalid(racer, fixture, contender, setting->invalid, sampling, row);
  }
  return rows;
}

}  // namespace

std::optional<double> Times::at(Backend backend, const std::string& setting) const {
  for (const Result& row : rows_) {
    if (row.backend == to_string(backend) && row.setting == setting && !row.timing.samples.empty())
      return row.time();
  }
  return std::nullopt;
}

std::optional<double> Times::ratio(Backend backend, const std::string& slow, const std::string& fast) const {
  const std::optional<double> above = at(backend, slow);
  const std::optional<double> below = at(backend, fast);
  return above && below ? std::optional(*above / *below) : std::nullopt;
}

std::vector<const Result*> Times::matching(Backend backend, const std::string& part) const {
  std::vector<const Result*> order = ranked(rows_);
  std::erase_if(order, [&](const Result* row) {
    return row->backend != to_string(backend) || !row->setting.contains(part);
  });
  return order;
}

std::string Times::fastest(Backend backend, const std::string& part) const {
  const std::vector<const Result*> order = matching(backend, part);
  return order.empty() ? "" : order.front()->setting;
}

std::string Times::slowest(Backend backend, const std::string& part) const {
  const std::vector<const Result*> order = matching(backend, part);
  return order.empty() ? "" : order.back()->setting;
}

std::string Times::on_each(const std::function<std::optional<std::string>(Backend)>& describe) {
  std::vector<std::string> parts;
  for (const Backend backend : all_backends) {
    if (const auto text = describe(backend)) parts.push_back(*text + " on " + to_string(backend));
  }
  if (parts.empty()) return "(not measured)";
  return parts.size() == 1 ? parts[0]
                           : join(std::span(parts).first(parts.size() - 1), ", ") + " and " + parts.back();
}

std::string Times::ratios(const std::string& slow, const std::string& fast) const {
  return on_each([&](Backend backend) {
    const std::optional<double> value = ratio(backend, slow, fast);
    return value ? std::optional(format_factor(*value)) : std::nullopt;
  });
}

std::string format_factor(double ratio) { return format_ratio(ratio) + "×"; }

Size usual_study_size(const Machine& machine) {
  return machine.uses_cpu() ? Size{768, 512} : Size{4096, 4096};
}

std::vector<Result> run_study(Racer& racer, const Study& study, Size size, std::span<const Backend> backends,
                              const Sampling& sampling) {
  std::vector<Result> rows;
  for (const Round& round : study.rounds()) {
    if (racer.monitor().interrupted()) break;
    for (Result& row : run_round(racer, round, size, backends, sampling)) {
      row.study = study.name;
      row.group.insert(0, "study/" + study.name + "/");
      row.name = row.group + "/" + row.label;
      rows.push_back(std::move(row));
    }
  }
  return rows;
}

}  // namespace crosspass
