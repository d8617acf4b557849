// The library's resources, and the life of an instance.
#include <algorithm>
#include <limits>

#include "apps/phylo/beagle/calls.hpp"
#include "apps/phylo/beagle/resources.hpp"

using namespace weft::phylo;
using namespace weft::phylo::beagle;

namespace {

resource_request request_of(const int* resources, int count, long preferred, long required) {
  return {resources ? list_of(resources, count) : std::span<const int>(), preferred, required};
}

engine_options with_offer(engine_options options, const resource_offer& offer) {
  options.is_single = offer.flags & BEAGLE_FLAG_PRECISION_SINGLE;
  options.allows_complex = offer.flags & BEAGLE_FLAG_EIGEN_COMPLEX;
  options.has_log_scalers = offer.flags & BEAGLE_FLAG_SCALERS_LOG;
  options.device = offer.number == 0 ? absent : offer.number - 1;
  options.threads = is_threaded(offer.flags) ? 0 : 1;
  return options;
}

const char* describe(matrix_form form) {
  if (form == matrix_form::faster) return "weft's engine";
  return form == matrix_form::dense ? "weft's engine, dense form" : "weft's engine, spectral form";
}

int create(int tips, const engine_options& sizes, const resource_offer& offer,
           BeagleInstanceDetails* details) {
  auto instance = std::make_unique<beagle_instance>();
  instance->core = make_engine(with_offer(sizes, offer));
  instance->tips = tips;
  instance->is_inverse_transposed = offer.flags & BEAGLE_FLAG_INVEVEC_TRANSPOSED;
  if (details) {
    *details = {offer.number, find_resource(offer.number)->name, implementation_name(offer.flags),
                c_text(describe(instance->core->options().form)), offer.flags};
  }
  return instances.add(std::move(instance));
}

}  // namespace

// BEAGLE's first version with pre-order calls. BEAST 1.10 ignores a thread count if the second number is 0.
const char* beagleGetVersion() { return "3.2.0"; }

const char* beagleGetCitation() {
  return "Using weft's implementation of the BEAGLE interface, which is described in\n"
         "Ayres et al. (2012) Systematic Biology 61: 170-173 | doi:10.1093/sysbio/syr100\n";
}

BeagleResourceList* beagleGetResourceList() try {
  static BeagleResourceList list{all_resources().data(), static_cast<int>(all_resources().size())};
  return &list;
} catch (...) {
  return nullptr;
}

BeagleBenchmarkedResourceList* beagleGetBenchmarkedResourceList(int, int, int states, int patterns,
                                                                int categories, int* resources,
                                                                int resource_count, long preferred,
                                                                long required, int, int, int, long) try {
  thread_local std::vector<BeagleBenchmarkedResource> ranking;
  thread_local BeagleBenchmarkedResourceList list;
  require(states > 0 && patterns > 0 && categories > 0);
  ranking = resources_by_speed(request_of(resources, resource_count, preferred, required),
                               1.0 * patterns * categories * states * states);
  list = {ranking.data(), static_cast<int>(ranking.size())};
  return ranking.empty() ? nullptr : &list;
} catch (...) {
  return nullptr;
}

int beagleCreateInstance(int tips, int partials_buffers, int compact_buffers, int states, int patterns,
                         int models, int matrices, int categories, int scale_buffers, int* resources,
                         int resource_count, long preferred, long required,
                         BeagleInstanceDetails* details) try {
  require(given(partials_buffers) <= std::numeric_limits<int>::max() - given(compact_buffers));
  const engine_options sizes{.states = states,
                             .patterns = patterns,
                             .categories = categories,
                             .buffers = partials_buffers + compact_buffers,
                             .matrices = matrices,
                             .models = std::max(given(models), 1),
                             .scale_buffers = scale_buffers};
  require(given(tips) <= sizes.buffers);

  int failure = BEAGLE_ERROR_NO_RESOURCE;
  for (const resource_offer& offer :
       offers_by_preference(request_of(resources, resource_count, preferred, required))) {
    try {
      return create(tips, sizes, offer, details);
    } catch (const weft::device_error&) {
      failure = BEAGLE_ERROR_NO_RESOURCE;
    } catch (const weft::out_of_memory&) {
      failure = BEAGLE_ERROR_OUT_OF_MEMORY;
    }
  }
  return failure;
} catch (...) {
  return code_of_exception();
}

int beagleFinalizeInstance(int instance) {
  return instances.remove(instance) ? BEAGLE_SUCCESS : BEAGLE_ERROR_UNINITIALIZED_INSTANCE;
}

int beagleFinalize() {
  instances.clear();
  return BEAGLE_SUCCESS;
}

int beagleSetCPUThreadCount(int instance, int count) {
  return with_engine(instance, [&](engine& core) {
    require(count > 0);
    core.set_threads(count);
  });
}
