// The tiles of terms that a reducer is given on the CPU. array/reducer.hpp describes a tile.
#pragma once

#include <weft/core/element.hpp>

namespace weft::detail {

/// Neighbouring terms, folded in lanes of accumulators.
template <class T>
struct run_tile {
  const T* terms;
  int count;
  index_t position, position_step;

  WEFT_INLINE int size() const { return count; }
  WEFT_INLINE T first() const { return load_element(terms); }

  template <class Value, class Map, class Combine>
  WEFT_INLINE Value fold(Value identity, Map map, Combine combine) const {
    return fold_places(identity, [&](int place) { return map(load_element(terms + place)); }, combine);
  }

  template <class Test>
  WEFT_INLINE index_t find(Test test) const {
    const int end = count;
    const int found = fold_places(
        end, [&](int place) { return test(load_element(terms + place)) ? place : end; },
        [](int a, int b) { return b < a ? b : a; });
    return position + found * position_step;
  }

 private:
  template <class Value, class Read, class Combine>
  WEFT_INLINE static void add_to_lane(Value* lanes, int lane, int place, const Read& read,
                                      const Combine& combine) {
    lanes[lane] = combine(lanes[lane], read(place + lane));
  }

  template <int Width, class Value, class Combine>
  WEFT_INLINE static void halve(Value* lanes, const Combine& combine) {
    const auto upper = [&](int lane) { return lanes[lane]; };
    WEFT_SIMD
    for (int lane = 0; lane < Width; ++lane) add_to_lane(lanes, lane, Width, upper, combine);
    if constexpr (Width > 1) halve<Width / 2>(lanes, combine);
  }

  template <class Value, class Read, class Combine>
  WEFT_INLINE Value fold_places(Value identity, Read read, Combine combine) const {
    // Enough vectors to hide the latency of an addition.
    constexpr int width = sizeof(Value) == 1 ? 64 : sizeof(Value) <= 4 ? 32 : sizeof(Value) <= 8 ? 16 : 8;
    Value lanes[static_cast<unsigned>(width)];
    WEFT_SIMD
    for (int lane = 0; lane < width; ++lane) lanes[lane] = identity;
    int place = 0;
    for (; place + width <= count; place += width) {
      WEFT_SIMD
      for (int lane = 0; lane < width; ++lane) add_to_lane(lanes, lane, place, read, combine);
    }
    const int rest = count - place;
    WEFT_SIMD
    for (int lane = 0; lane < rest; ++lane) add_to_lane(lanes, lane, place, read, combine);
    halve<width / 2>(lanes, combine);
    return lanes[0];
  }
};

/// A few evenly spaced terms, folded in straight code, so that the loop around can be vectorised.
template <class T, int Count>
struct column_tile {
  const T* terms;
  index_t stride;
  index_t position, position_step;

  WEFT_INLINE static constexpr int size() { return Count; }
  WEFT_INLINE T first() const { return load_element(terms); }

  template <class Value, class Map, class Combine>
  WEFT_INLINE Value fold(Value /*identity*/, Map map, Combine combine) const {
    return fold_from<0, Count, Value>([&](int place) { return map(load_element(terms + place * stride)); },
                                      combine);
  }

  template <class Test>
  WEFT_INLINE index_t find(Test test) const {
    const int found = fold_from<0, Count, int>(
        [&](int place) { return test(load_element(terms + place * stride)) ? place : Count; },
        [](int a, int b) { return b < a ? b : a; });
    return position + found * position_step;
  }

 private:
  template <int Begin, int End, class Value, class Read, class Combine>
  WEFT_INLINE static Value fold_from(const Read& read, const Combine& combine) {
    if constexpr (End - Begin == 1) {
      return read(Begin);
    } else {
      constexpr int middle = (Begin + End + 1) / 2;
      return combine(fold_from<Begin, middle, Value>(read, combine),
                     fold_from<middle, End, Value>(read, combine));
    }
  }
};

}  // namespace weft::detail
