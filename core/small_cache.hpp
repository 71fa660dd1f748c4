#pragma once

#include <map>
#include <memory>

namespace crosspass {

/// Keeps a few objects that are costly to make, and starts afresh when it is full.
template <class Key, class Value>
class SmallCache {
 public:
  /// The reference lasts until the next call.
  template <class Make>
  Value& get(const Key& key, const Make& make) {
    if (const auto known = values_.find(key); known != values_.end()) return *known->second;
    if (values_.size() == capacity) values_.clear();
    return *values_.emplace(key, make()).first->second;
  }

 private:
  static constexpr std::size_t capacity = 16;
  std::map<Key, std::unique_ptr<Value>> values_;
};

}  // namespace crosspass
