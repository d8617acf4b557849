// Tips, patterns, partial likelihoods and their scale factors.
#include <type_traits>

#include "apps/phylo/beagle/calls.hpp"

using namespace weft::phylo;
using namespace weft::phylo::beagle;

namespace {

enum class traversal : bool { post_order, pre_order };

/// Drops the fields that have no effect, since callers need not set them.
template <class Operation>
int update(int number, traversal order, const Operation* list, int count, int cumulative = absent) {
  return with_instance(number, [&](beagle_instance& instance) {
    auto& operations = instance.operations;
    operations.resize(length_of(count, list));
    for (std::size_t i = 0; i < operations.size(); ++i) {
      const Operation& from = list[i];
      operation& to = operations[i];
      to = {from.destinationPartials,
            from.destinationScaleWrite,
            from.destinationScaleRead,
            given(from.child1Partials),
            given(from.child1TransitionMatrix),
            given(from.child2Partials),
            given(from.child2TransitionMatrix),
            absent,
            cumulative};
      if constexpr (std::is_same_v<Operation, BeagleOperationByPartition>) {
        to.partition = given(from.partition);
        to.cumulative = from.cumulativeScaleIndex;
      }
      if (to.scale_write != absent) to.scale_read = absent;
      if (order == traversal::pre_order) to.scale_read = to.cumulative = absent;
    }
    if (order == traversal::pre_order) {
      instance.core->update_pre_partials(operations);
    } else {
      instance.core->update_partials(operations);
    }
  });
}

}  // namespace

int beagleSetTipStates(int instance, int tip, const int* states) {
  return with_instance(instance, [&](beagle_instance& self) {
    self.core->set_tip_states(below(self.tips, tip), not_null(states));
  });
}

int beagleSetTipPartials(int instance, int tip, const double* partials) {
  return with_instance(instance, [&](beagle_instance& self) {
    self.core->set_tip_partials(below(self.tips, tip), not_null(partials));
  });
}

int beagleSetPartials(int instance, int buffer, const double* partials) {
  return with_engine(instance, [&](engine& core) { core.set_partials(buffer, not_null(partials)); });
}

int beagleGetPartials(int instance, int buffer, int scale_buffer, double* partials) {
  return with_engine(instance,
                     [&](engine& core) { core.get_partials(buffer, scale_buffer, not_null(partials)); });
}

int beagleSetPatternWeights(int instance, const double* weights) {
  return with_engine(instance, [&](engine& core) { core.set_pattern_weights(not_null(weights)); });
}

int beagleSetPatternPartitions(int instance, int count, const int* partition_of_pattern) {
  return with_engine(instance,
                     [&](engine& core) { core.set_partitions(count, not_null(partition_of_pattern)); });
}

int beagleUpdatePartials(int instance, const BeagleOperation* operations, int count, int cumulative) {
  return update(instance, traversal::post_order, operations, count, cumulative);
}

int beagleUpdatePartialsByPartition(int instance, const BeagleOperationByPartition* operations, int count) {
  return update(instance, traversal::post_order, operations, count);
}

int beagleUpdatePrePartials(int instance, const BeagleOperation* operations, int count, int) {
  return update(instance, traversal::pre_order, operations, count);
}

int beagleUpdatePrePartialsByPartition(int instance, const BeagleOperationByPartition* operations,
                                       int count) {
  return update(instance, traversal::pre_order, operations, count);
}

int beagleSetRootPrePartials(int instance, const int* buffers, const int* frequencies, int count) {
  return with_engine(instance, [&](engine& core) {
    for (const int buffer : list_of(buffers, count)) below(core.options().buffers, buffer);
    for (const int index : list_of(frequencies, count)) below(core.options().models, index);
    for (int i = 0; i < count; ++i) core.set_root_pre_partials(buffers[i], frequencies[i]);
  });
}

// Every call that reads a buffer waits for it.
int beagleWaitForPartials(int instance, const int* buffers, int count) {
  return with_engine(instance, [&](engine& core) {
    for (const int buffer : list_of(buffers, count)) below(core.options().buffers, buffer);
  });
}

int beagleAccumulateScaleFactors(int instance, const int* sources, int count, int cumulative) {
  return with_engine(instance, [&](engine& core) {
    core.accumulate_scales(cumulative, list_of(sources, count), 1, absent);
  });
}

int beagleAccumulateScaleFactorsByPartition(int instance, const int* sources, int count, int cumulative,
                                            int partition) {
  return with_engine(instance, [&](engine& core) {
    core.accumulate_scales(cumulative, list_of(sources, count), 1, given(partition));
  });
}

int beagleRemoveScaleFactors(int instance, const int* sources, int count, int cumulative) {
  return with_engine(instance, [&](engine& core) {
    core.accumulate_scales(cumulative, list_of(sources, count), -1, absent);
  });
}

int beagleRemoveScaleFactorsByPartition(int instance, const int* sources, int count, int cumulative,
                                        int partition) {
  return with_engine(instance, [&](engine& core) {
    core.accumulate_scales(cumulative, list_of(sources, count), -1, given(partition));
  });
}

int beagleResetScaleFactors(int instance, int cumulative) {
  return with_engine(instance, [&](engine& core) { core.reset_scales(cumulative, absent); });
}

int beagleResetScaleFactorsByPartition(int instance, int cumulative, int partition) {
  return with_engine(instance, [&](engine& core) { core.reset_scales(cumulative, given(partition)); });
}

int beagleCopyScaleFactors(int instance, int target, int source) {
  return with_engine(instance, [&](engine& core) { core.copy_scales(target, source); });
}

int beagleGetScaleFactors(int instance, int scale_buffer, double* values) {
  return with_engine(instance, [&](engine& core) { core.get_scales(scale_buffer, not_null(values)); });
}
