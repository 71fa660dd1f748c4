#include <fmt/core.h>

#include <algorithm>

#include "harness/studies/study.hpp"
#include "library/selector.hpp"
#include "workloads/specimens/specimens.hpp"

namespace crosspass {
namespace {

using enum Backend;
using Text = std::optional<std::string>;

const std::vector<Backend> compute{opencl, gl_compute};

/// The fastest of the settings that contain `part`, with how far ahead of the slowest it is.
std::string spread(const Times& times, const std::string& part) {
  return Times::on_each([&](Backend backend) -> Text {
    const std::string best = times.fastest(backend, part);
    const std::string worst = times.slowest(backend, part);
    if (best == worst) return std::nullopt;
    const auto bare = [&](std::string name) {
      return name.starts_with(part) ? name.erase(0, part.size()) : name;
    };
    return fmt::format("{} ({} as fast as {})", bare(best), format_factor(*times.ratio(backend, worst, best)),
                       bare(worst));
  });
}

Study group_size() {
  return {"group-size", "What do tiny groups cost, and do multiples of 32 or 64 matter?",
          [] {
            Round round{probe_workload(), formats::rgba8, {{"work", "64"}}};
            for (const int size : {1, 2, 4, 8, 16, 32, 33, 48, 64, 65, 96, 128, 256, 512, 1024, 2048, 4096}) {
              const std::string group = fmt::format("{}x1", size);
              round.settings.push_back({group, "pixel", {{"group", group}}, compute});
            }
            return std::vector{round};
          },
          [](const Times& times) {
            return fmt::format(
                "Against groups of 256, groups of 1 take {}, and groups of 32 take {}. One invocation past a "
                "multiple of 32, groups of 65 take {} the time of groups of 64.",
                times.ratios("1x1", "256x1"), times.ratios("32x1", "256x1"), times.ratios("65x1", "64x1"));
          }};
}

Round group_shape_round(PixelFormat format) {
  Round round{probe_workload(), format, {{"reach", "1"}}};
  for (const bool texture : {true, false}) {
    const std::string prefix = fmt::format("{} {}, ", to_string(format), texture ? "texture" : "buffer");
    for (const Backend backend : compute) {
      const std::string read = !texture ? "buffer" : backend == opencl ? "image" : "texture";
      const std::string write = texture ? "image" : "buffer";
      for (const char* group : {"64x1", "16x4", "8x8", "4x16"})
        round.settings.push_back(
            {prefix + group, "pixel", {{"group", group}, {"read", read}, {"write", write}}, {backend}});
      round.settings.push_back(
          {prefix + "64x1 as 8x8", "pixel", {{"remap", "1"}, {"read", read}, {"write", write}}, {backend}});
    }
    if (texture) round.settings.push_back({prefix + "fragment pass", "pixel", {}, {gl_fragment}});
  }
  return round;
}

Study group_shape() {
  return {"group-shape", "Which shape should a group of 64 have, on textures and on buffers?",
          [] { return std::vector{group_shape_round(formats::rgba8), group_shape_round(formats::r32f)}; },
          [](const Times& times) {
            return fmt::format(
                "For a 3x3 filter on an rgba8 texture, the best shape is {}. On a buffer it is {}.",
                spread(times, "rgba8 texture, "), spread(times, "rgba8 buffer, "));
          }};
}

Study access_path() {
  return {"access-path", "Which way of reading and writing is fastest, and do the qualifiers matter?",
          [] {
            Round round{probe_workload(), formats::rgba8, {{"reach", "1"}}};
            const auto add = [&](const std::string& name, const char* read, const char* write,
                                 std::vector<Backend> backends) {
              round.settings.push_back(
                  {"path: " + name, "pixel", {{"read", read}, {"write", write}}, std::move(backends)});
            };
            const std::vector<Backend> gl{gl_compute, gl_fragment};
            add("texelFetch to framebuffer", "texture", "framebuffer", {gl_fragment});
            add("texelFetch to image", "texture", "image", gl);
            add("texelFetch to buffer", "texture", "buffer", gl);
            for (const char* read : {"image", "buffer"}) {
              add(fmt::format("{} to framebuffer", read), read, "framebuffer", {gl_fragment});
              for (const char* write : {"image", "buffer"})
                add(fmt::format("{} to {}", read, write), read, write, {});
            }
            for (const std::string path : {"buffer", "image"}) {
              for (const auto& [name, level] : {std::pair("no qualifiers", "none"),
                                                {"readonly, writeonly", "direction"},
                                                {"and restrict", "restrict"},
                                                {"volatile", "volatile"}}) {
                round.settings.push_back({fmt::format("{}s: {}", path, name),
                                          "pixel",
                                          {{"read", path}, {"write", path}, {"qualifiers", level}},
                                          path == "buffer" ? compute : std::vector{gl_compute}});
              }
            }
            return std::vector{round};
          },
          [](const Times& times) {
            return fmt::format(
                "For a 3x3 filter, the fastest path is {}. Against readonly and restrict, buffers with no "
                "qualifiers take {}, and volatile ones {}.",
                spread(times, "path: "), times.ratios("buffers: no qualifiers", "buffers: and restrict"),
                times.ratios("buffers: volatile", "buffers: and restrict"));
          }};
}

constexpr int stirs[] = {1, 4, 8, 16, 32, 64, 128, 256};
std::string operations(int work) { return fmt::format("{} operations", 3 * work); }

Study alu_fetch() {
  return {"alu-fetch", "As arithmetic per fetch grows, where does each backend stop being bound by memory?",
          [] {
            std::vector<Round> rounds;
            for (const int work : stirs)
              rounds.push_back({probe_workload(),
                                formats::rgba8,
                                {{"work", std::to_string(work)}},
                                {{operations(work), "pixel"}}});
            return rounds;
          },
          [](const Times& times) {
            const std::string free = Times::on_each([&](Backend backend) -> Text {
              Text last;
              for (const int work : stirs) {
                if (times.ratio(backend, operations(work), operations(stirs[0])).value_or(2) > 1.25) break;
                last = std::to_string(3 * work);
              }
              return last;
            });
            return fmt::format(
                "The integer operations that hide behind one fetch and one store, costing under a quarter "
                "more, number up to {}. With {}, the time is {}.",
                free, operations(256), times.ratios(operations(256), operations(1)));
          }};
}

Study divergence() {
  return {
      "divergence", "What does a branch cost when it splits neighbours, and when it splits whole groups?",
      [] {
        std::vector<Round> rounds;
        for (const auto& [name, stripe] : {std::pair("no split", "0"),
                                           {"neighbours split", "1"},
                                           {"runs of 4 split", "4"},
                                           {"whole groups split", "128"}}) {
          rounds.push_back(
              {probe_workload(), formats::rgba8, {{"work", "128"}, {"stripe", stripe}}, {{name, "pixel"}}});
        }
        return rounds;
      },
      [](const Times& times) {
        return fmt::format(
            "Against a branch that all take alike, one that splits neighbours takes {}. One that splits "
            "whole groups takes {}.",
            times.ratios("neighbours split", "no split"), times.ratios("whole groups split", "no split"));
      }};
}

Round shared_blur_round(int radius) {
  const std::string prefix = fmt::format("radius {}, ", radius);
  Round round{blur_with_specimens(),
              formats::r32f,
              {{"taps", std::to_string(2 * radius + 1)}, {"sigma", fmt::format("{}", radius / 2.0)}},
              {{prefix + "direct", "two-pass"}, {prefix + "tiled", "tiled"}, {prefix + "fused", "fused"}}};
  if (radius != 8) return round;
  for (const char* kibibytes : {"12", "30"})
    round.settings.push_back(
        {fmt::format("{}tile of {} KiB", prefix, kibibytes), "tiled", {{"tile_kib", kibibytes}}});
  round.settings.push_back({prefix + "banks conflict", "tiled", {{"conflicted", "1"}}});
  round.settings.push_back({prefix + "weights computed", "tiled", {{"computed", "1"}}});
  return round;
}

Study shared_memory() {
  return {"shared-memory", "Is shared memory worth it, and what do its usual mistakes cost?",
          [] {
            return std::vector{
                shared_blur_round(2), shared_blur_round(8), shared_blur_round(16),
                Round{transpose_workload(),
                      formats::r32f,
                      {},
                      {{"transpose, direct", "direct"}, {"transpose, tiled", "through-tile"}}}};
          },
          [](const Times& times) {
            const auto against_tiled = [&](const std::string& setting) {
              return times.ratios("radius 8, " + setting, "radius 8, tiled");
            };
            return fmt::format(
                "At radius 8, against the tiled blur, the direct one takes {}, and the fused one {}; a "
                "direct transpose takes {} the time of a tiled one. "
                "An oversized tile of 30 KiB takes {}, bank conflicts {}, and computed weights {}.",
                against_tiled("direct"), against_tiled("fused"),
                times.ratios("transpose, direct", "transpose, tiled"), against_tiled("tile of 30 KiB"),
                against_tiled("banks conflict"), against_tiled("weights computed"));
          }};
}

Study histogram_strategy() {
  return {"histogram-strategy", "How should a histogram be counted, and how much does the content matter?",
          [] {
            std::vector<Round> rounds;
            for (const Pattern pattern : {Pattern::flat, Pattern::natural, Pattern::noise}) {
              Round& round =
                  rounds.emplace_back(Round{histogram_with_specimens(), formats::rgba8, {}, {}, pattern});
              for (const char* variant : {"one-group", "global-atomics", "table-per-16x16", "shared-table",
                                          "image-atomics", "scatter"}) {
                round.settings.push_back({fmt::format("{}, {}", to_string(pattern), variant), variant});
              }
            }
            return rounds;
          },
          [](const Times& times) {
            return fmt::format(
                "On a natural image the best is {}. Against noise, a flat image takes {} with global "
                "atomics, and {} with the shared table.",
                spread(times, "natural, "), times.ratios("flat, global-atomics", "noise, global-atomics"),
                times.ratios("flat, shared-table", "noise, shared-table"));
          }};
}

Study reduction_chain() {
  return {"reduction-chain",
          "Compute or fragment for a chain of sums, with which step, and what do its barriers cost?",
          [] {
            Round round{block_sum_workload(), formats::rg32f, {{"block", "256"}}};
            for (const char* step : {"2", "4", "8", "16", "32"}) {
              round.settings.push_back({fmt::format("step {}", step), "chain", {{"step", step}}});
              round.settings.push_back({fmt::format("{} with no barriers", step),
                                        "chain",
                                        {{"step", step}},
                                        {gl_compute},
                                        Invalid::without_barriers});
            }
            round.settings.push_back({"one pass", "single-pass"});
            return std::vector{round};
          },
          [](const Times& times) {
            const std::string best = Times::on_each([&](Backend backend) -> Text {
              const std::string step = times.fastest(backend, "step");
              return step.empty() ? Text()
                                  : fmt::format("{} at {}", step, format_time(*times.at(backend, step)));
            });
            const std::string single = Times::on_each([&](Backend backend) {
              return times.at(backend, "one pass") ? format_time(*times.at(backend, "one pass")) : Text();
            });
            const auto unordered = times.ratio(gl_compute, "2 with no barriers", "step 2");
            return fmt::format(
                "The best chain has {}; a single pass takes {}.{}", best, single,
                unordered ? fmt::format(" Barriers are {:.0f}% of the compute chain's time at step 2.",
                                        100 * std::max(0.0, 1 - *unordered))
                          : "");
          }};
}

Study dead_store() {
  return {"dead-store", "Why does a kernel get so much faster when its store is removed?",
          [] {
            return std::vector{
                Round{probe_workload(), formats::rgba8, {}, {{"store only", "pixel"}}},
                Round{probe_workload(),
                      formats::rgba8,
                      {{"work", "256"}},
                      {{"work and store", "pixel"},
                       {"work, store removed", "store-removed", {}, {}, Invalid::writes_nothing}}}};
          },
          [](const Times& times) {
            return fmt::format(
                "Removing the store makes the kernel {} as fast, though the store alone takes only {} of its "
                "time. The check finds its output unwritten: the compiler drops work that nothing uses, so "
                "that time is invalid.",
                times.ratios("work and store", "work, store removed"),
                Times::on_each([&](Backend backend) -> Text {
                  const auto share = times.ratio(backend, "store only", "work and store");
                  return share ? fmt::format("{:.0f}%", 100 * *share) : Text();
                }));
          }};
}

Study quad_or_triangle() {
  return {"quad-or-triangle", "Two triangles, one oversized triangle, or a compute dispatch?",
          [] {
            return std::vector{
                Round{probe_workload(),
                      formats::rgba8,
                      {{"reach", "1"}},
                      {{"two triangles", "pixel", {{"geometry", "quad"}}, {gl_fragment}},
                       {"one triangle", "pixel", {}, {gl_fragment}},
                       {"a dispatch", "pixel", {{"read", "texture"}, {"write", "image"}}, {gl_compute}}}}};
          },
          [](const Times& times) {
            const auto triangle = times.at(gl_fragment, "one triangle");
            const auto dispatch = times.at(gl_compute, "a dispatch");
            return fmt::format(
                "Two triangles take {} the time of one.{}", times.ratios("two triangles", "one triangle"),
                triangle && dispatch ? fmt::format(" One triangle takes {} the time of a dispatch.",
                                                   format_factor(*triangle / *dispatch))
                                     : "");
          }};
}

}  // namespace

std::vector<Study> all_studies() {
  return {group_size(),    group_shape(),        access_path(),     alu_fetch(),  divergence(),
          shared_memory(), histogram_strategy(), reduction_chain(), dead_store(), quad_or_triangle()};
}

}  // namespace crosspass
