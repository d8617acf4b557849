// Element-wise statements on random views, against a plain evaluator. The whole buffer is compared, so a
// stray write is caught too.
#include "property/random_views.hpp"

namespace test {
namespace {

using namespace weft;

constexpr int cases = 300;

struct triple {
  std::int32_t a, b, c;
};

template <class T>
T random_element(generator& random) {
  const auto small = [&] { return static_cast<std::int8_t>(random.below(19) - 9); };
  if constexpr (std::is_same_v<T, triple>) {
    return {small(), small(), small()};
  } else if constexpr (detail::is_complex<T>) {
    return {static_cast<typename T::value_type>(small()), static_cast<typename T::value_type>(small())};
  } else {
    return static_cast<T>(small());
  }
}

template <class T>
bool same(const T& a, const T& b) {
  if constexpr (std::is_same_v<T, triple>) {
    return a.a == b.a && a.b == b.b && a.c == b.c;
  } else {
    return a == b;
  }
}

// `statement(out, a, b, c)` must write what `plain(a, b, c, position)` gives. `a` and `b` may overlap `out`.
template <class T, class C, class Statement, class Plain>
void check(int seed, const Statement& statement, const Plain& plain) {
  generator random(seed);
  const extents_t extents = random.extents();
  const bool tidy = random.one_in(4);
  const placement out = random.place(extents, tidy || random.one_in(2));
  placement a = random.place(random.one_in(4) ? random.collapsed(extents, 2) : extents, tidy);
  placement b =
      random.one_in(6) ? out : random.place(random.one_in(3) ? random.collapsed(extents, 2) : extents, tidy);
  const placement c =
      random.place(random.one_in(2) ? random.collapsed(extents, 2) : extents, tidy || random.one_in(2));
  if (!random.one_in(4)) a = a.shifted(detail::round_up(out.end, 16));
  if (random.one_in(8)) {
    b = a;
  } else if (!random.one_in(3)) {
    b = b.shifted(detail::round_up(std::max(out.end, a.end), 16));
  }
  SCOPED_TRACE("seed " + std::to_string(seed) + ": " + out.text() + a.text() + b.text() + c.text());

  mirrored<T> main(std::max({out.end, a.end, b.end}), [&] { return random_element<T>(random); });
  mirrored<C> other(c.end, [&] { return random_element<C>(random); });
  array<T, 1> expected = main.before;
  index_t position = 0;
  for_each_index(extents, [&](const extents_t& index) {
    expected(out.offset(index)) =
        plain(main.old(a, index), main.old(b, index), other.old(c, index), position++);
  });

  statement(main.at(out), main.at(a), main.at(b), other.at(c));
  const array<T, 1> actual = main.buffer.template to<host>();
  const auto wrong = std::mismatch(actual.data(), actual.data() + actual.size(), expected.data(), same<T>);
  ASSERT_EQ(wrong.first - actual.data(), actual.size()) << "is the first wrong element of the buffer";
}

class Statements : public property_test {
 protected:
  template <class T, class C = T, class Statement, class Plain>
  void check_all(const Statement& statement, const Plain& plain, int count = cases) {
    for (int seed = 0; seed < count && !HasFailure(); ++seed) {
      vary_thresholds(seed);
      check<T, C>(seed, statement, plain);
    }
  }

  static void expect_all_strategies() {
    if (runs_kernels()) {
      expect_reached(
          {strategy::temporary, strategy::packed, strategy::strided, strategy::tiled, strategy::pieces});
    } else {
      expect_reached({strategy::temporary, strategy::direct, strategy::staged, strategy::flattened,
                      strategy::transposed, strategy::streamed, strategy::threaded});
    }
  }

  template <class T>
  void check_copies() {
    check_all<T>([](auto out, auto a, auto, auto) { out.view() = a; }, [](T a, T, T, index_t) { return a; });
  }
};

TEST_F(Statements, CopiesOfEverySize) {
  check_copies<std::int8_t>();
  check_copies<float16>();
  check_copies<float>();
  check_copies<double>();
  check_copies<complex<double>>();
  check_copies<triple>();
  expect_all_strategies();
}

TEST_F(Statements, TransposesOfAlignedBytes) {
  for (int seed = 0; seed < 12 && !HasFailure(); ++seed) {
    vary_thresholds(seed);
    generator random(seed);
    const shape_t<3> n = shape(random.pick({128, 144, 400}), random.pick({1, 3}), random.pick({128, 272}));
    array<std::uint8_t, 3> original(n);
    for (std::uint8_t& element : original) element = static_cast<std::uint8_t>(random.below(256));
    const index_t step = random.pick({1, -1});
    array<std::uint8_t, 3, space> turned(shape(n[2], n[1], n[0]));
    turned = transpose(original.to<space>().view(slice(none, none, step)));
    const auto result = turned.to<host>();
    for (index_t position = 0; position < original.size(); ++position) {
      const auto i = unravel_index(position, n);
      ASSERT_EQ(result(i[2], i[1], step > 0 ? i[0] : n[0] - 1 - i[0]), original[i]) << "seed " << seed;
    }
  }
  if (runs_kernels()) expect_reached({strategy::byte_squares});
}

TEST_F(Statements, Fills) {
  check_all<std::int16_t>([](auto out, auto, auto, auto) { out.view() = 77; },
                          [](auto...) { return std::int16_t{77}; });
  check_all<triple>([](auto out, auto, auto, auto) { out.view() = triple{1, 2, 3}; },
                    [](auto...) { return triple{1, 2, 3}; }, 60);
}

TEST_F(Statements, Floats) {
  check_all<float>([](auto out, auto a, auto b, auto c) { out.view() = a * b + 2 * c; },
                   [](float a, float b, float c, index_t) { return a * b + 2 * c; });
  expect_all_strategies();
}

TEST_F(Statements, ManyLeaves) {
  check_all<double>([](auto out, auto a, auto b, auto) { out.view() = a + b + b + b + b * 2; },
                    [](double a, double b, double, index_t) { return a + b + b + b + b * 2; });
  if (runs_kernels()) expect_reached({strategy::shared_strides});
  check_all<double>([](auto out, auto a, auto b, auto c) { out.view() = a + b + c + a + b * 2; },
                    [](double a, double b, double c, index_t) { return a + b + c + a + b * 2; });
}

TEST_F(Statements, StencilsOnPaddedRows) {
  for (const index_t halo : {1, 2, 5}) {
    vary_thresholds(3);
    const auto inside = [&](index_t shift) { return slice(halo + shift, 160 - halo + shift); };
    const array<float, 2, space> u = reshape(arange<float, space>(index_t{160} * 160), shape(160, 160));
    auto v = zeros<float, space>(u.shape());
    const auto at = [&](index_t i, index_t j) { return u.view(inside(i), inside(j)); };
    v.view(inside(0), inside(0)) = at(1, 0) + at(-1, 0) * at(0, 1) - at(0, -1) + at(0, 0) * 2;
    const auto result = v.to<host>();
    for (index_t i = 0; i < 160; ++i) {
      for (index_t j = 0; j < 160; ++j) {
        const auto x = static_cast<double>(160 * i + j);
        const bool written = std::min(i, j) >= halo && std::max(i, j) < 160 - halo;
        const double wanted = written ? x + 160 + (x - 160) * (x + 1) - (x - 1) + 2 * x : 0;
        ASSERT_NEAR(result(i, j), wanted, 1e-6 * wanted) << i << ", " << j;
      }
    }
  }
}

TEST_F(Statements, BytesWithACondition) {
  check_all<std::int8_t, bool>([](auto out, auto a, auto b, auto c) { out.view() = where(c, a, b / a); },
                               [](int a, int b, bool c, index_t) {
                                 return static_cast<std::int8_t>(c ? a : a == 0 ? 0 : b / a);
                               });
}

TEST_F(Statements, MixedTypesWithACounter) {
  check_all<double, std::int16_t>(
      [](auto out, auto a, auto b, auto c) {
        out.view() = a - b * c + reshape(arange<double, space>(out.size()), out.shape());
      },
      [](double a, double b, double c, index_t position) {
        return a - b * c + static_cast<double>(position);
      });
}

TEST_F(Statements, ComplexWithRealCoefficients) {
  using z = complex<float>;
  check_all<z, float>(
      [](auto out, auto a, auto b, auto c) { out.view() = a * c + conj(b); },
      [](z a, z b, float c, index_t) { return z(a.real() * c + b.real(), a.imag() * c - b.imag()); });
}

TEST_F(Statements, ComplexNumbersOffTheirNaturalAlignment) {
  array<double, 1, space> parts = arange<double, space>(41);
  const auto z = adapt<space>(reinterpret_cast<complex<double>*>(parts.data() + 1), shape(2, 10));
  z.view(0) = z.view(1) * 2.0;
  EXPECT_TRUE(sum(z.view(0)) == complex<double>(600, 620));
  const auto result = parts.to<host>();
  for (int i = 0; i < 41; ++i) EXPECT_EQ(result(i), i >= 1 && i <= 20 ? 2 * (i + 20) : i);
  if (runs_kernels()) expect_reached({strategy::realigned});
}

TEST_F(Statements, TransfersBetweenSpaces) {
  for (int seed = 0; seed < cases && !HasFailure(); ++seed) {
    generator random(seed);
    const extents_t extents = random.extents();
    const placement source = random.place(random.one_in(4) ? random.collapsed(extents, 2) : extents, false);
    const placement middle = random.place(extents, false);
    const placement target = random.place(extents, false);
    SCOPED_TRACE("seed " + std::to_string(seed));
    const array<std::int32_t, 1> original = arange<std::int32_t>(source.end);
    mirrored<std::int32_t> far(middle.end, [] { return -1; });
    auto returned = zeros<std::int32_t>(shape(target.end));
    auto expected = returned;
    copy_into(far.at(middle),
              broadcast_to(adapt(original.data() + source.first, source.extents, source.strides), extents));
    copy_into(adapt(returned.data() + target.first, extents, target.strides), far.at(middle));
    for_each_index(extents, [&](const extents_t& index) {
      expected(target.offset(index)) = original(source.offset(index));
    });
    EXPECT_TRUE(std::equal(expected.data(), expected.data() + expected.size(), returned.data()));
  }
}

struct count_visits {
  span<index_t, 3, space> visits;

  WEFT_FN void operator()(index_t i, index_t j, index_t k) const {
    visits(i, j, k) += 1 + i + 1000 * j + 1000000 * k;
  }
};

TEST_F(Statements, LaunchesVisitEachIndexOnce) {
  for (int seed = 0; seed < 100; ++seed) {
    vary_thresholds(seed);
    generator random(seed);
    const auto extent = [&] { return random.pick({1, 2, 3, 17, 33, 64}); };
    auto visits = zeros<index_t, space>(shape(extent(), extent(), extent()));
    launch<space>("count", visits.shape(), count_visits{visits.span()});
    const auto result = visits.to<host>();
    for (index_t position = 0; position < result.size(); ++position) {
      const auto index = unravel_index(position, result.shape());
      ASSERT_EQ(result[index], 1 + index[0] + 1000 * index[1] + 1000000 * index[2]) << "seed " << seed;
    }
  }
  if (runs_kernels()) expect_reached({strategy::pieces});
}

}  // namespace
}  // namespace test
