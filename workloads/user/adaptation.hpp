#pragma once

#include "workloads/user/kernel_interface.hpp"

// The small changes that a copy of a user's kernel needs. Every line keeps its number.
namespace crosspass {

/// Blanks the source's own `#define` of each of these names, so that ours counts.
Source without_defines(Source source, const Defines& defines);

/// Adds a `#version` if there is none: an old one for a shader in the old style.
Source with_version(Source source, const KernelInterface& interface, Backend backend);

/// Rewrites `local_size` or `reqd_work_group_size`. The interface must be that of this very text.
Source with_group(Source source, const KernelInterface& interface, Backend backend, Size group);

/// One triangle over the viewport, which gives each of the fragment shader's inputs the coordinates from 0
/// to 1.
Source vertex_source_for(const KernelInterface& fragment);

/// One component of a 32-bit scalar, vector or matrix type.
std::uint32_t encode_word(std::string_view type, double number);

/// A uniform block's bytes under the std140 rules. `value_of` gives each member's numbers.
std::vector<std::uint32_t> std140_words(
    const KernelPort& block, const std::function<std::vector<double>(const Declaration&)>& value_of);

}  // namespace crosspass
