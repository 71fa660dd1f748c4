find_package(CLI11 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(vips REQUIRED IMPORTED_TARGET GLOBAL vips>=8.13)

crosspass_layer(harness
  SOURCES explain/diagnosis.cpp explain/output_faults.cpp explain/speed_faults.cpp
          measure/clock_keeper.cpp measure/cpu_pinning.cpp measure/gpu_clocks.cpp measure/lineup.cpp
          measure/race.cpp measure/ranking.cpp measure/sampler.cpp measure/statistics.cpp
          report/changes.cpp report/report.cpp studies/studies.cpp studies/study.cpp
          results/result.cpp results/results_csv.cpp results/results_json.cpp
          sync/api_costs.cpp sync/baselines.cpp sync/relay.cpp sync/round_trips.cpp sync/trace.cpp sync/trip.cpp
          tune/moves.cpp tune/probe_timer.cpp tune/search.cpp tune/space.cpp tune/standings.cpp tune/tuner.cpp
          verify/comparison.cpp verify/fixture.cpp verify/patterns.cpp verify/trial.cpp
  LINKS crosspass_library)
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)
file(GLOB page CONFIGURE_DEPENDS report/page.*)
crosspass_embed(crosspass_harness embedded_page ${page} ${CHART_JS})

crosspass_layer(cli
  SOURCES cli/app.cpp cli/console.cpp cli/diff_image.cpp cli/image_file.cpp cli/options.cpp cli/request.cpp
          cli/result_csv.cpp cli/supervisor.cpp cli/table.cpp cli/tables.cpp
          cli/commands/bench.cpp cli/commands/compare.cpp cli/commands/devices.cpp cli/commands/interop.cpp
          cli/commands/list.cpp cli/commands/new.cpp cli/commands/report.cpp cli/commands/run.cpp
          cli/commands/study.cpp cli/commands/tour.cpp cli/commands/tune.cpp
  LINKS crosspass_harness crosspass_glfw CLI11::CLI11 PkgConfig::vips)

file(GLOB starter CONFIGURE_DEPENDS cli/starter/*)
crosspass_embed(crosspass_cli embedded_starter ${starter})

add_executable(crosspass_command cli/main.cpp)
crosspass_configure(crosspass_command)
target_link_libraries(crosspass_command PRIVATE crosspass_cli)
set_target_properties(crosspass_command PROPERTIES OUTPUT_NAME crosspass RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
