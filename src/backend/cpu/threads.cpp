#include <weft/backend/cpu/threads.hpp>

#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <exception>
#include <functional>
#include <utility>

#include <weft/plan/strategy.hpp>

#include "even_parts.hpp"

namespace weft::inline WEFT_ABI::detail {
namespace {

// A forked child has lost libgomp's threads, and would wait for them for ever.
constinit bool has_lost_threads = false;

index_t available_threads() { return has_lost_threads || omp_in_parallel() != 0 ? 1 : omp_get_max_threads(); }

void watch_for_forks() {
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { has_lost_threads = true; });
}

void fork_over(index_t begin, index_t end, index_t workers, range_body body, const void* context) {
  watch_for_forks();
  note(strategy::threaded);
  std::exception_ptr failure;
  // The whole team starts even if some have no work: libgomp ends the threads that a smaller team leaves out.
#pragma omp parallel default(none) shared(failure) firstprivate(begin, end, workers, body, context)
  {
    const index_t parts = std::min<index_t>(workers, omp_get_num_threads());
    const index_t part = omp_get_thread_num();
    const auto edge = [&](index_t at) { return begin + part_begin(end - begin, parts, at); };
    try {
      if (part < parts) body(context, edge(part), edge(part + 1));
    } catch (...) {
#pragma omp critical(weft_failure)
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

index_t threads_for(index_t bytes) {
  const index_t worthwhile = bytes / planner_thresholds().bytes_per_thread;
  const index_t threads = worthwhile > 1 ? std::min(worthwhile, available_threads()) : 1;
  // They may be a library's, such as FFTW's, which a child loses too.
  if (threads > 1) watch_for_forks();
  return threads;
}

void parallel_ranges(index_t count, index_t bytes, range_body body, const void* context) {
  if (const index_t threads = std::min(count, threads_for(bytes)); threads > 1) {
    fork_over(0, count, threads, body, context);
  } else {
    body(context, 0, count);
  }
}

void parallel_ranges_timed(index_t count, index_t items, range_body body, const void* context) {
  using clock = std::chrono::steady_clock;
  constexpr index_t surely_worthwhile = 64 << 10;
  constexpr std::chrono::microseconds cost_of_fork(10);
  constexpr index_t sampled_share = 32;
  if (count < 2 || available_threads() == 1) {
    body(context, 0, count);
    return;
  }
  if (count >= surely_worthwhile / items) return fork_over(0, count, count, body, context);

  // With few and heavy positions, even one sample would double the time, so the last verdict stands.
  static constinit thread_local range_body heavy[16] = {};
  range_body& verdict = heavy[std::hash<range_body>{}(body) / 16 % std::size(heavy)];
  const clock::time_point start = clock::now();
  index_t done = 0;
  if (verdict != body) {
    const index_t sample = std::max<index_t>(count / sampled_share, 1);
    done = std::min<index_t>(sample, 4);
    body(context, 0, done);
    if (done < sample && clock::now() - start < cost_of_fork)
      body(context, std::exchange(done, sample), sample);
    if ((clock::now() - start) * (count - done) < cost_of_fork * done) return body(context, done, count);
  }
  fork_over(done, count, count - done, body, context);
  verdict = clock::now() - start > 20 * cost_of_fork ? body : nullptr;
}

}  // namespace weft::inline WEFT_ABI::detail
