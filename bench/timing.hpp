// Wall time per call over back-to-back calls, best of several rounds.
#pragma once

#include <functional>
#include <vector>

#include "bench/workload.hpp"

namespace weft::bench {

using timed_call = std::function<void()>;

/// Seconds per call of a device statement: best of 5 rounds of about 30 ms, each ending in a wait.
double time_on_device(const timed_call& call, sizes size);

/// Seconds per call of each host contender: best of 25 rounds of about 4 ms. They take turns in
/// short rounds, so that a busy machine slows them alike.
std::vector<double> time_in_turns(const std::vector<timed_call>& contenders, sizes size);

}  // namespace weft::bench
