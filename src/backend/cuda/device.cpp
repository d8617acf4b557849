// Finding the GPU, launching on it, and its errors.
#include <atomic>

#include <weft/backend/cuda/launcher.hpp>
#include <weft/core/bounds.hpp>
#include <weft/core/error.hpp>

#include "cuda.hpp"

namespace weft::detail {
namespace {

constinit std::atomic<bounds_record*> record_in_use = nullptr;

struct found_device {
  int ordinal;
  device_info info;
};

found_device find_device() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess || count == 0) {
    cudaGetLastError();
    throw device_error(std::string("no usable CUDA device (") +
                       cudaGetErrorString(status == cudaSuccess ? cudaErrorNoDevice : status) +
                       "); host arrays still work, and a build with -DWEFT_BACKEND=cpu needs no GPU");
  }
  int ordinal = 0;
  cudaDeviceProp found{};
  driver::check(cudaGetDevice(&ordinal), "find the device");
  driver::check(cudaGetDeviceProperties(&found, ordinal), "describe the device");
  return {ordinal, {found.name, true, found.totalGlobalMem, found.multiProcessorCount}};
}

const found_device& the_device() {
  // Never destroyed, since static destructors may still queue work.
  static const found_device& found = *new found_device(find_device());
  return found;
}

}  // namespace

void cuda_launch(const char* name, const void* entry, const void* argument, const group_range& range) {
  void* arguments[] = {const_cast<void*>(argument)};
  driver::check(
      cudaLaunchKernel(entry, {range.groups}, {group_items}, arguments, range.local_bytes, driver::stream()),
      name);
}

int cuda_resident_groups(const void* entry) {
  const int compute_units = driver::properties().compute_units;
  int groups = 0;
  driver::check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&groups, entry, group_items, 0),
                "load a kernel");
  return groups * compute_units;
}

bounds_record* device_bounds_record() {
  static bounds_record* const record = record_in_use =
      new (driver::allocate_mapped(sizeof(bounds_record))) bounds_record{};
  return record;
}

namespace driver {

const char* name() { return "cuda"; }

const device_info& properties() { return the_device().info; }

int ordinal() { return the_device().ordinal; }

void check(cudaError_t status, const char* operation) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  throw device_error(std::string(operation) + ": " + cudaGetErrorString(status) + " (" +
                     cudaGetErrorName(status) + ")");
}

void report_bounds_fault() {
  bounds_record* const record = record_in_use;
  if (record == nullptr || std::atomic_ref(record->claimed) == 0) return;
  // The faulty kernel may be another thread's, and still writing the record.
  check(cudaDeviceSynchronize(), "synchronize");
  const bounds_fault fault = record->fault;
  if (std::atomic_ref(record->claimed).exchange(0) != 0) throw_bounds_fault(fault);
}

}  // namespace driver
}  // namespace weft::detail
