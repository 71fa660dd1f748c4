#pragma once

#include <cstddef>
#include <functional>

namespace crosspass {

/// Calls `work(first, last)` on bands that cover rows 0 to `rows`, on as many cores as `bytes` of work
/// are worth. Returns when all are done.
void for_row_bands(int rows, std::size_t bytes, const std::function<void(int first, int last)>& work);

}  // namespace crosspass
