#pragma once

#include <weft/core/config.hpp>

namespace weft::track {

/// The best few of the items that are offered, in order by their `precedes`, whatever the order of the
/// offers.
template <class T, int Capacity>
class short_list {
 public:
  WEFT_INLINE void offer(const T& item) {
    int place = size();
    ++offered_;
    for (; place > 0 && item.precedes(items_[place - 1]); --place) {
      if (place < Capacity) items_[place] = items_[place - 1];
    }
    if (place < Capacity) items_[place] = item;
  }

  WEFT_INLINE int offered() const { return offered_; }
  WEFT_INLINE int size() const { return offered_ < Capacity ? offered_ : Capacity; }
  WEFT_INLINE const T& operator[](int i) const { return items_[i]; }

 private:
  T items_[static_cast<unsigned>(Capacity)];
  int offered_ = 0;
};

}  // namespace weft::track
