#pragma once

#include "harness/cli/console.hpp"
#include "harness/cli/image_file.hpp"
#include "harness/verify/fixture.hpp"

// What `run` writes for an output that is not a picture.
namespace crosspass {

/// Whether the workload's output is a histogram or block sums.
bool gives_table(const Workload& workload);

/// Refuses a name that promises an image.
void check_table_destination(const std::string& path);

/// `outputs` has the file's traits, and for each of its planes the output of the work at the same index.
std::string result_csv(std::span<const Work> works, const ImageFile& outputs, Console& console);

}  // namespace crosspass
