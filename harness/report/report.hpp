#pragma once

#include "harness/results/result.hpp"

namespace crosspass {

struct NamedResults {
  std::string name;
  Results results;
};

/// For each sweep that several machines ran: the config whose worst slowdown across them is least.
std::vector<Finding> portable_choices(std::span<const NamedResults> files);

/// One page that needs no network.
std::string report_html(std::span<const NamedResults> files);

}  // namespace crosspass
