#pragma once

#include <deque>
#include <optional>

#include "crosspass/session.hpp"
#include "library/selector.hpp"

namespace crosspass {

/// While it lasts, a session's own GL context is current. Then the thread gets back what it had.
class ContextScope : Immovable {
 public:
  /// With no context, it does nothing.
  explicit ContextScope(GlContext* own);
  /// Only puts the present context back.
  ContextScope() : active_(true), previous_(current_native_context()) {}
  ~ContextScope();

 private:
  bool active_;
  std::optional<NativeContext> previous_;
};

/// Makes a context current in order to destroy what lives in it, which has to go ahead either way.
void destroy_in(GlContext* own, const std::function<void()>& destroy) noexcept;

struct Session::State : Immovable {
  explicit State(const SessionOptions& options);
  ~State();

  std::vector<Option> rank(const Workload& workload, const Request& request);

  struct Answer {
    std::string workload;
    Request request;
    Selection selection;
  };

  std::unique_ptr<Machine> machine;
  std::optional<Selector> selector;
  GlContext* own_context = nullptr;  ///< Null if GL is borrowed or unused.
  std::deque<Answer> answers;
};

inline Placement placement_of(const Request& request) { return {request.input_on, request.output_on}; }

}  // namespace crosspass
