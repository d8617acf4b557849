// Reductions of random views over random sets of axes, against plain loops in long double.
#include <cmath>

#include "property/random_views.hpp"

namespace test {
namespace {

using namespace weft;
using terms_t = std::vector<long double>;

long double total(const terms_t& terms) { return std::accumulate(terms.begin(), terms.end(), 0.0L); }

long double variance(const terms_t& terms) {
  const long double centre = total(terms) / static_cast<long double>(terms.size());
  long double squares = 0;
  for (const long double term : terms) squares += (term - centre) * (term - centre);
  return squares / static_cast<long double>(terms.size());
}

long double log_of_exponentials(const terms_t& terms) {
  double sum = 0;
  for (const long double term : terms) sum += std::exp(static_cast<double>(term));
  return std::log(sum);
}

long double first_largest(const terms_t& terms) {
  return static_cast<long double>(std::max_element(terms.begin(), terms.end()) - terms.begin());
}

struct extent_of_values {
  struct state {
    int low, high;
  };

  WEFT_FN state identity() const { return {1000, -1000}; }
  WEFT_FN state lift(int term) const { return {term, term}; }
  WEFT_FN state combine(state a, state b) const {
    return {a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high};
  }
  WEFT_FN int finish(state range, index_t /*count*/) const { return range.high - range.low; }
};

struct expectation {
  long double (*plain)(const terms_t&);
  double tolerance = 0;
  bool takes_nothing = true;
  bool multiplies = false;  ///< The terms are `a * b`, and not `a`.
};

template <class T, class Out, class Reduce>
void check(int seed, const Reduce& run, const expectation& expected) {
  generator random(seed);
  const extents_t extents = random.extents();
  const extents_t kept = random.collapsed(extents, random.one_in(8) ? 1 : 2);
  const placement a = random.place(extents, random.one_in(2));
  const placement b =
      random.place(random.collapsed(extents, 4), random.one_in(2)).shifted(detail::round_up(a.end, 16));
  const placement out = random.place(kept, random.one_in(2));
  SCOPED_TRACE("seed " + std::to_string(seed) + ": " + a.text() + b.text() + "into " + out.text());
  if (!expected.takes_nothing && detail::product(extents) == 0) return;

  mirrored<T> input(b.end, [&] { return static_cast<T>(random.below(41) - 20); });
  mirrored<Out> output(out.end, [] { return Out{99}; });
  std::vector<terms_t> terms(static_cast<std::size_t>(out.end));
  for_each_index(extents, [&](const extents_t& index) {
    const auto factor = static_cast<long double>(expected.multiplies ? input.old(b, index) : T{1});
    terms[static_cast<std::size_t>(out.offset(index))].push_back(
        static_cast<long double>(input.old(a, index)) * factor);
  });
  terms_t wanted(terms.size(), 99);
  for_each_index(kept, [&](const extents_t& index) {
    const auto place = static_cast<std::size_t>(out.offset(index));
    wanted[place] = expected.plain(terms[place]);
  });

  run(output.at(out), input.at(a), input.at(b));
  const auto actual = output.buffer.template to<host>();
  for (std::size_t place = 0; place < wanted.size(); ++place) {
    const auto value = static_cast<long double>(actual(place));
    if (value == wanted[place] || (std::isnan(value) && std::isnan(wanted[place]))) continue;
    ASSERT_LE(std::abs(value - wanted[place]), expected.tolerance * (1 + std::abs(wanted[place])))
        << value << " for " << wanted[place] << " at " << place;
  }
}

class Reductions : public property_test {
 protected:
  template <class T, class Out, class Reduce>
  void check_all(const Reduce& run, const expectation& expected) {
    for (int seed = 0; seed < 400 && !HasFailure(); ++seed) {
      vary_thresholds(seed);
      check<T, Out>(seed, run, expected);
    }
    expect_reached({strategy::reduce_all, strategy::reduce_long_inner, strategy::reduce_short_inner,
                    strategy::reduce_outer, strategy::reduce_split});
  }

  template <class T, class Out, class Reducer>
  void check_reducer(const Reducer& reducer, const expectation& expected) {
    check_all<T, Out>([&](auto out, auto a, auto) { reduce_into(out, a, reducer); }, expected);
  }
};

TEST_F(Reductions, SumOfFloats) { check_reducer<float, float>(reducers::sum{}, {total}); }

TEST_F(Reductions, SumOfBytes) { check_reducer<std::int8_t, index_t>(reducers::sum{}, {total}); }

TEST_F(Reductions, SumOfAnExpression) {
  check_all<double, double>([](auto out, auto a, auto b) { reduce_into(out, a * b, reducers::sum{}); },
                            {total, 0, true, true});
}

TEST_F(Reductions, Variance) { check_reducer<float, float>(reducers::var{}, {variance, 2e-6}); }

TEST_F(Reductions, LogSumExp) {
  check_reducer<float, float>(reducers::logsumexp{}, {log_of_exponentials, 1e-6});
  check_reducer<double, double>(reducers::logsumexp{}, {log_of_exponentials, 1e-12});
}

TEST_F(Reductions, ArgmaxTakesTheFirstOfEquals) {
  check_reducer<float, index_t>(reducers::argmax{}, {first_largest, 0, false});
}

TEST_F(Reductions, AUsersReducer) {
  const auto plain = [](const terms_t& terms) {
    return *std::max_element(terms.begin(), terms.end()) - *std::min_element(terms.begin(), terms.end());
  };
  check_reducer<int, int>(extent_of_values{}, {plain, 0, false});
}

TEST_F(Reductions, ReachTheirSpecialPlans) {
  for (int seed = 0; seed < 400 && !HasFailure(); ++seed) {
    vary_thresholds(seed);
    check<float, float>(seed + 1000, [](auto out, auto a, auto) { reduce_into(out, a, reducers::sum{}); },
                        {total});
  }
  if (runs_kernels()) {
    expect_reached({strategy::reduce_few, strategy::pieces, strategy::reduce_rounds});
  } else {
    expect_reached(
        {strategy::reduce_few, strategy::reduce_folded, strategy::reduce_widened, strategy::threaded});
  }
}

TEST_F(Reductions, RepeatBitForBitOnAnyNumberOfThreads) {
  for (int seed = 1; seed < 200; seed += 2) {
    vary_thresholds(seed);
    generator random(seed);
    const extents_t extents = random.extents();
    const placement a = random.place(extents, random.one_in(2));
    mirrored<double> input(a.end, [&] { return static_cast<double>(random.below(1 << 30)) / 7; });
    array<double, max_rank, space> sums(random.collapsed(extents, 2));
    const auto with_threads = [&](int threads) {
      set_thread_count(threads);
      reduce_into(sums, input.at(a) * input.at(a), reducers::sum{});
      return sums.to<host>();
    };
    const auto alone = with_threads(1);
    for (const int threads : {2, 5}) {
      ASSERT_TRUE(std::equal(alone.begin(), alone.end(), with_threads(threads).begin())) << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace test
