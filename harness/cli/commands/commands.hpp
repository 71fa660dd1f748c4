#pragma once

#include "harness/cli/app.hpp"
#include "harness/cli/request.hpp"

// Each command returns its exit status, or throws `Error`.
namespace crosspass {

int tour_command(App& app);
int devices_command(App& app);
int list_command(App& app);
int verify_command(App& app);
int bench_command(App& app);
int run_command(App& app);
int interop_command(App& app);
int tune_command(App& app);
int select_command(App& app);
int study_command(App& app);
int report_command(App& app);
int diff_command(App& app);
int compare_command(App& app);
int new_command(App& app);

/// The devices in use, a line for each API.
void print_devices_in_use(App& app);

/// Races the tasks and prints each one's table, as `bench` does.
void bench_tasks(App& app, std::span<const Task> tasks, bool explain);

/// --budget, over these defaults.
Sampling requested_sampling(const Options& options, Sampling defaults = {});

}  // namespace crosspass
