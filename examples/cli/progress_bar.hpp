#pragma once

#include <thread>

#include <streamload/core/counters.hpp>

namespace cli {

/// While it lives, shows a run's progress, rate and time left on standard error.
class progress_bar {
 public:
  explicit progress_bar(const streamload::counters& progress);

 private:
  std::jthread painter_;
};

}  // namespace cli
