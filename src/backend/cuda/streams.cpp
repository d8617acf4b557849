// Each host thread has a stream of its own. Streams are never destroyed: a thread that ends hands its
// stream on, and static destructors can still use one.
#include <deque>
#include <mutex>

#include "cuda.hpp"

namespace weft::detail::driver {
namespace {

struct stream_record {
  cudaStream_t stream = nullptr;
  void* result_slot = nullptr;
  bool taken = false;
};

struct stream_registry {
  std::mutex mutex;
  std::deque<stream_record> records;
  cudaStream_t after_all = nullptr;
  cudaEvent_t marker = nullptr;
};

stream_registry& registry() {
  static stream_registry& all = *new stream_registry;
  return all;
}

constinit thread_local stream_record* own = nullptr;

struct thread_lease {
  thread_lease() = default;
  thread_lease(const thread_lease&) = delete;
  thread_lease& operator=(const thread_lease&) = delete;
  // Waits, so that whoever joins this thread sees its results.
  ~thread_lease() {
    cudaStreamSynchronize(own->stream);
    const std::lock_guard lock(registry().mutex);
    own->taken = false;
    // A later destructor that needs a stream takes one anew, and keeps it.
    own = nullptr;
  }
};

stream_record& take_stream() {
  check(cudaSetDevice(ordinal()), "select the device");
  stream_registry& all = registry();
  const std::lock_guard lock(all.mutex);
  for (stream_record& record : all.records) {
    if (!record.taken) own = &record;
  }
  if (own == nullptr) {
    // A blocking stream, so that a user's calls on CUDA's default stream are ordered with weft's.
    cudaStream_t made = nullptr;
    check(cudaStreamCreate(&made), "create a stream");
    own = &all.records.emplace_back(stream_record{made});
  }
  own->taken = true;
  thread_local const thread_lease lease;
  return *own;
}

stream_record& own_record() { return own != nullptr ? *own : take_stream(); }

}  // namespace

stream_handle current_stream() { return own_record().stream; }

void wait() {
  check(cudaStreamSynchronize(stream()), "synchronize");
  report_bounds_fault();
}

void* result_slot() {
  stream_record& record = own_record();
  if (record.result_slot == nullptr) record.result_slot = allocate_mapped(result_bytes);
  return record.result_slot;
}

cudaStream_t stream_after_all() noexcept {
  stream_registry& all = registry();
  const std::lock_guard lock(all.mutex);
  int in_use = 0;
  cudaStream_t only = all.records.front().stream;
  for (const stream_record& record : all.records) {
    if (!record.taken) continue;
    ++in_use;
    only = record.stream;
  }
  if (in_use <= 1) return only;
  // A stream apart does the waiting, so that no stream with real work is held up by another.
  if (all.after_all == nullptr &&
      (cudaEventCreateWithFlags(&all.marker, cudaEventDisableTiming) != cudaSuccess ||
       cudaStreamCreateWithFlags(&all.after_all, cudaStreamNonBlocking) != cudaSuccess)) {
    return nullptr;
  }
  for (const stream_record& record : all.records) {
    if (record.taken && (cudaEventRecord(all.marker, record.stream) != cudaSuccess ||
                         cudaStreamWaitEvent(all.after_all, all.marker) != cudaSuccess)) {
      return nullptr;
    }
  }
  return all.after_all;
}

}  // namespace weft::detail::driver
