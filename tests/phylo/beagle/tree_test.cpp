// Likelihoods and gradients of trees, computed with the calls that phylogenetic programs make.
#include <future>

#include "phylo/beagle/chain.hpp"

namespace beagle_test {
namespace {

constexpr long complex = BEAGLE_FLAG_EIGEN_COMPLEX, log_scalers = BEAGLE_FLAG_SCALERS_LOG,
               transposed_inverse = BEAGLE_FLAG_INVEVEC_TRANSPOSED, threaded = BEAGLE_FLAG_THREADING_CPP;

const shape shapes[] = {{2, 1, 1},
                        {2, 101, 3, 9, log_scalers},
                        {3, 2, 2, 6, complex},
                        {3, 99, 5, 7, complex | transposed_inverse},
                        {4, 1, 4},
                        {4, 3, 1, 2},
                        {4, 7, 5, 5, transposed_inverse},
                        {4, 103, 4, 12, log_scalers},
                        {4, 64, 2, 5, complex},
                        {5, 7, 3, 6, complex | log_scalers},
                        {5, 97, 1},
                        {16, 3, 2, 6, complex},
                        {16, 40, 1},
                        {17, 1, 1, 12, complex},
                        {17, 37, 3, 5, complex},
                        {20, 2, 4},
                        {20, 100, 2, 5, log_scalers},
                        {20, 29, 8, 4},
                        {33, 7, 2, 4, complex},
                        {32, 1030, 1, 3},
                        {61, 3, 1, 3},
                        {61, 19, 4, 4},
                        {61, 70, 1, 4, complex}};

using Trees = in_every_setting;
using LargeTrees = in_every_setting;
using Rings = in_every_setting;
using Matrices = in_every_setting;
using Threads = in_every_setting;
RUN_IN_EVERY_SETTING(Trees);
RUN_IN_EVERY_SETTING(LargeTrees);
RUN_IN_EVERY_SETTING(Rings);
RUN_IN_EVERY_SETTING(Matrices);
RUN_IN_EVERY_SETTING(Threads);

void check_likelihood(chain& c, const setting& where, scaling mode = scaling::off) {
  const double found = c.evaluate(mode), wanted = c.expected_likelihood();
  EXPECT_NEAR(found, wanted, where.likelihood_tolerance() * std::abs(wanted));
}

void check_all_calls(const setting& where, const shape& form) {
  SCOPED_TRACE(form);
  chain c(where, form);
  check_likelihood(c, where);
  c.mark_all();
  check_likelihood(c, where, scaling::write_then_accumulate);
  const list<branch> branches = c.run_pre_order(form.patterns % 2 == 1);
  c.instance.edge_derivatives(branches, 0);
  c.instance.cross_products(branches, 0, 0);
  for (int n = 0; n < c.root(); ++n) {
    c.instance.check_matrix(c.matrix(n));
    c.instance.check_partials(c.post(n));
    c.instance.check_partials(c.pre(n));
    if (n >= form.tips) c.instance.check_scales(c.scale(n));
  }
  c.instance.check_scales(c.cumulative());
  c.instance.check_partials(c.post(c.root()), c.cumulative());
}

/// Of the reference's likelihood, while `move(h)` shifts something by h from where it began.
template <class Move>
double central_difference(chain& c, const Move& move) {
  constexpr double step = 1e-5;
  double difference = 0;
  for (const double sign : {1, -1, 0}) {
    move(sign * step);
    c.evaluate();
    difference += sign * c.expected_likelihood();
  }
  return difference / (2 * step);
}

void check_gradients(chain& c, const setting& where) {
  check_likelihood(c, where);
  const list<branch> branches = c.run_pre_order();
  const numbers gradient = c.instance.edge_derivatives(branches, 0);
  const numbers cross = c.instance.cross_products(branches, 0, 0);

  double largest = 0, along_lengths = 0, along_rates = 0;
  for (const double slope : gradient) largest = std::max(largest, std::abs(slope));
  const double tolerance = (where.is_single ? 1e-3 : 1e-7) * largest;
  for (int n = 0; n < branches.count(); ++n) {
    const double slope = central_difference(c, [&](double h) { c.set_length(n, branches[n].length + h); });
    EXPECT_NEAR(gradient[n], slope, tolerance) << "branch " << n;
    along_lengths += branches[n].length * slope;
  }
  // The first-order gradient in Q is exact in the direction of Q, which stretches every branch.
  for (int k = 0; k < cross.count(); ++k) along_rates += cross[k] * c.instance.expected.rate_matrices[0][k];
  EXPECT_NEAR(along_rates, along_lengths, tolerance * branches.count());
}

TEST_P(Trees, MatchTheFormulaOfJukesAndCantor) {
  checked_instance instance(GetParam(), {2, 3, 4, 3, 1, 1, 2, 0}, 0);
  instance.set_tip_states(0, {0, 1, 2});
  instance.set_tip_states(1, {0, 3, 4});
  instance.set_pattern_weights({5, 2, 1});
  instance.set_model(0, circulant_model({0, 1.0 / 3, 1.0 / 3, 1.0 / 3}));
  instance.set_frequencies(0, numbers(4, 0.25));
  instance.set_weights(0, {1});
  instance.set_rates(0, {1});
  instance.update_matrices({{0, 0.1}, {1, 0.2}});
  instance.update({{2, none, none, 0, 0, 1, 1, none, none}});
  const double decay = std::exp(-4 * 0.3 / 3);
  const double wanted = 5 * std::log((1 + 3 * decay) / 16) + 2 * std::log((1 - decay) / 16) + std::log(0.25);
  EXPECT_NEAR(instance.likelihood({{2}})[0], wanted, GetParam().likelihood_tolerance() * -wanted);
}

TEST_P(Trees, OfEveryShapeMatchTheReference) {
  for (const shape& form : shapes) check_all_calls(GetParam(), form);
}

TEST_P(LargeTrees, OfManyPatternsMatchTheReference) {
  check_all_calls(GetParam(), {4, 2503, 4, 8, threaded});
  check_all_calls(GetParam(), {3, 2500, 1, 5, complex | log_scalers, 3});
  check_all_calls(GetParam(), {17, 2049, 1, 4, complex | threaded});
}

TEST_P(Trees, FollowAChainUnderEveryKindOfScaling) {
  for (const scaling mode :
       {scaling::off, scaling::write_then_accumulate, scaling::read, scaling::remove_then_write}) {
    for (const shape& form :
         {shape{4, 120, 4, 11}, {4, 50, 1, 5, log_scalers}, {20, 12, 2, 5}, {17, 1, 1, 9, complex}}) {
      SCOPED_TRACE(testing::Message() << form << ", scaling " << static_cast<int>(mode));
      chain(GetParam(), form).run(25, mode);
    }
  }
}

TEST_P(LargeTrees, FollowAChainWithManyPatterns) {
  chain(GetParam(), {4, 2500, 2, 11, threaded}).run(10, scaling::read);
  chain(GetParam(), {4, 2500, 1, 9, log_scalers, 2}).run(10, scaling::remove_then_write);
}

TEST_P(Trees, WithScatteredPartitionsMatchTheReference) {
  for (const bool is_first : {false, true}) {
    // Some of the partitions of three patterns are empty.
    for (const shape& form : {shape{4, 90, 3, 7, 0, 3, is_first},
                              {4, 3, 2, 4, log_scalers, 5, is_first},
                              {20, 21, 1, 5, complex, 2, is_first}}) {
      check_all_calls(GetParam(), form);
      for (const scaling mode : {scaling::read, scaling::remove_then_write})
        chain(GetParam(), form).run(10, mode);
    }
  }
}

TEST_P(Trees, KeepTheSitesOfOtherPartitions) {
  chain c(GetParam(), {4, 30, 2, 5, 0, 3});
  c.evaluate();
  numbers before(30), after(30);
  SUCCEED_IN(beagleGetSiteLogLikelihoods(c.instance.id, before.data()));
  c.instance.likelihood({{c.post(c.root()), 3, 3}}, {1});
  SUCCEED_IN(beagleGetSiteLogLikelihoods(c.instance.id, after.data()));
  for (int p = 0; p < 30; ++p)
    EXPECT_EQ(after[p] != before[p], c.instance.expected.partition_of[p] == 1) << p;
}

TEST_P(Trees, HaveDerivativesAcrossAnEdge) {
  for (const shape& form : {shape{4, 50, 4}, {17, 9, 2, 6, complex}}) {
    chain c(GetParam(), form);
    c.evaluate(scaling::write_then_accumulate);
    // Tip states, tip partials and an inner node.
    for (const int child : {0, 2, c.post(form.tips)}) {
      const auto at_length = [&](double length) {
        c.instance.update_matrices({{0, length, 1, 2}});
        const term edge{c.post(c.root()), 0, 0, c.cumulative(), child, 0, 1, 2};
        return std::pair(c.instance.likelihood({edge}), c.instance.expected.likelihood({edge}, none));
      };
      constexpr double step = 1e-5;
      const orders above = at_length(0.4 + step).second, below = at_length(0.4 - step).second,
                   found = at_length(0.4).first;
      for (std::size_t order = 1; order < 3; ++order) {
        EXPECT_NEAR(found[order], (above[order - 1] - below[order - 1]) / (2 * step),
                    (GetParam().is_single ? 1e-3 : 1e-6) * form.patterns);
      }
      orders again{};
      SUCCEED_IN(beagleGetLogLikelihood(c.instance.id, &again[0]));
      SUCCEED_IN(beagleGetDerivatives(c.instance.id, &again[1], &again[2]));
      EXPECT_EQ(again, found);
    }
  }
}

TEST_P(Trees, AreMixedBeforeTheLogarithm) {
  chain c(GetParam(), {4, 40, 2, 6});
  const auto scaled_root = [&](int index) {
    c.mark_all();
    c.evaluate(scaling::write_then_accumulate);
    return term{c.post(c.root()), index, index, c.cumulative()};
  };
  list<term> terms{scaled_root(0)};
  set_random_model(c.instance, 0, false, c.random);
  terms.push_back(scaled_root(1));
  c.instance.likelihood(terms);

  c.instance.update_matrices({{0, 0.3, none, none, 0}, {1, 0.5, none, none, 1}});
  for (int i = 0; i < 2; ++i) {
    terms[i].child = 0;
    terms[i].matrix = i;
  }
  c.instance.likelihood(terms);
}

TEST_P(Trees, UnderflowToMinusInfinityUntilTheyAreRescaled) {
  // Each operation takes in the tip once more, and a factor of less than 1/2.
  constexpr int depth = 1200;
  checked_instance instance(GetParam(), {2, 4, 4, 2, 2, 1, 1, 2}, 0);
  dice random(1);
  set_random_model(instance, 0, false, random);
  instance.set_tip_states(0, {0, 1});
  instance.set_tip_states(1, {2, 1});
  instance.set_pattern_weights({1, 1});
  instance.update_matrices({{0, 10}});
  const auto climb = [&](int scale_write) {
    instance.reset(1);
    for (int i = 0; i < depth; ++i)
      instance.queue({2 + i % 2, scale_write, none, i == 0 ? 1 : 3 - i % 2, 0, 0, 0, none, 1});
    instance.submit();
  };
  const int root = 3, zero = 0, cumulative = 1;
  double sum = 0;
  climb(none);
  EXPECT_EQ(beagleCalculateRootLogLikelihoods(instance.id, &root, &zero, &zero, &cumulative, 1, &sum),
            BEAGLE_SUCCESS);
  EXPECT_EQ(sum, -std::numeric_limits<double>::infinity());

  climb(0);
  const double wanted = instance.expected.likelihood({{root, 0, 0, cumulative}}, none)[0];
  EXPECT_EQ(beagleCalculateRootLogLikelihoods(instance.id, &root, &zero, &zero, &cumulative, 1, &sum),
            BEAGLE_SUCCESS);
  EXPECT_NEAR(sum, wanted, GetParam().likelihood_tolerance() * -wanted);
}

TEST_P(Trees, ReportANanAndRecover) {
  chain c(GetParam(), {4, 9, 2});
  c.evaluate();
  const int root = c.post(c.root()), zero = 0, one = 1;
  double sum = 0;
  c.instance.set_frequencies(1, numbers(4, unwritten));
  EXPECT_EQ(beagleCalculateRootLogLikelihoods(c.instance.id, &root, &zero, &one, &none, 1, &sum),
            BEAGLE_ERROR_FLOATING_POINT);
  EXPECT_TRUE(std::isnan(sum));
  c.root_likelihood(scaling::off);
}

TEST_P(Trees, GiveTheSameBitsEveryTime) {
  const auto history = [&] {
    chain c(GetParam(), {4, 300, 4, 9, threaded});
    c.run(8, scaling::write_then_accumulate);
    const list<branch> branches = c.run_pre_order();
    c.instance.edge_derivatives(branches, 0);
    c.instance.cross_products(branches, 0, 0);
    return c.instance.history;
  };
  EXPECT_TRUE(history() == history());
}

TEST_P(Rings, HaveTheRightLikelihoodAndGradients) {
  for (const int states : {4, 16, 17}) {
    for (const shape& form : {shape{states, 1, 1, 7, complex}, {states, 25, 2, 5, complex}}) {
      SCOPED_TRACE(form);
      chain c(GetParam(), form);
      c.instance.set_model(0, ring_model(states, 1, 0.5));
      check_gradients(c, GetParam());
    }
  }
}

TEST_P(Rings, ThatAreRealNeedNoImaginaryParts) {
  chain c(GetParam(), {17, 5, 2, 5, BEAGLE_FLAG_EIGEN_REAL});
  c.instance.set_model(0, ring_model(17, 1, 1));
  check_gradients(c, GetParam());
}

TEST_P(Rings, LeaveNoTraceOfAComplexDecomposition) {
  chain c(GetParam(), {17, 5, 2, 6, complex});
  const auto results_with = [&](double backward) {
    c.instance.history.clear();
    c.instance.set_model(0, ring_model(17, 1, backward));
    c.mark_all();
    c.evaluate();
    c.instance.edge_derivatives(c.run_pre_order(), 0);
    return c.instance.history;
  };
  const numbers first = results_with(1), second = results_with(0.5), third = results_with(1);
  EXPECT_TRUE(first == third);
  EXPECT_FALSE(first == second);
}

TEST_P(Rings, MayBeRealOnOneChildAndComplexOnTheOther) {
  for (const int states : {4, 16, 17}) {
    chain c(GetParam(), {states, 7, 2, 6, complex});
    c.evaluate();
    c.instance.set_model(0, ring_model(states, 1, 1));
    c.instance.set_model(1, ring_model(states, 1, 0.5));
    c.instance.update_matrices({{0, 0.7, none, none, 0}, {1, 0.9, none, none, 1}});
    const indices children{0, 1, 2, c.post(6), c.post(7)};
    const int target = c.pre(0);
    for (const int real_child : children) {
      for (const int complex_child : children) {
        c.instance.update({{target, none, none, real_child, 0, complex_child, 1, none, none},
                           {target + 1, none, none, complex_child, 1, real_child, 0, none, none}});
        c.instance.check_partials(target);
        c.instance.check_partials(target + 1);
      }
    }
  }
}

TEST_P(Matrices, OfLengthZeroAreExactlyTheIdentity) {
  for (const shape& form : {shape{4, 20, 2}, {17, 3, 2, 6, complex}, {61, 2, 1, 6}}) {
    chain c(GetParam(), form);
    c.instance.update_matrices({{0, 0.0}});
    c.instance.update({{c.pre(0), none, none, 0, 0, 2, 0, none, none}});
    EXPECT_EQ(c.instance.check_partials(c.pre(0)), c.instance.expected.partials[c.pre(0)]);
    EXPECT_EQ(c.instance.check_matrix(0), c.instance.expected.matrices[0].entries);
  }
}

TEST_P(Matrices, OfLengthZeroMakeADifferenceImpossible) {
  chain c(GetParam(), {4, 2, 2});
  c.instance.set_tip_states(0, {1, 2});
  c.instance.set_tip_states(1, {1, 3});
  c.instance.update_matrices({{0, 0.0}});
  c.instance.reset(1);
  c.instance.update({{c.pre(0), 0, none, 0, 0, 1, 0, none, 1}});
  c.instance.check_scales(0);
  EXPECT_EQ(c.instance.likelihood({{c.pre(0), 0, 0, 1}})[0], -std::numeric_limits<double>::infinity());
}

TEST_P(Matrices, KeepTheModelAndRatesOfTheirTime) {
  for (const shape& form : {shape{4, 20, 3, 6, complex}, {20, 3, 2, 6, complex}}) {
    chain c(GetParam(), form);
    for (int i = 0; i < 2; ++i) {
      c.instance.update_matrices({{3 * i, 0.5, 3 * i + 1, 3 * i + 2}});
      set_random_model(c.instance, 0, i == 1, c.random);
    }
    c.instance.update({{c.pre(0), none, none, 0, 0, 2, 3, none, none}});
    c.instance.likelihood({{c.pre(0), 0, 0, none, 5, 0, 1, 2}});
    for (int matrix = 0; matrix < 6; ++matrix) c.instance.check_matrix(matrix);
  }
}

TEST_P(Matrices, GiveTheirPaddingToAMissingState) {
  chain c(GetParam(), {5, 3, 2});
  c.instance.set_tip_states(0, {5, 2, 99});
  c.instance.set_matrices({0, 1}, {{c.random.several(50, 0, 1), 0.25}, {c.random.several(50, 0, 1), 3}});
  c.instance.add(0, 1, 2);
  c.instance.transpose(2, 2);
  c.instance.convolve(2, 0, 3);
  for (int matrix = 0; matrix < 4; ++matrix) {
    c.instance.update({{c.pre(0), none, none, 0, matrix, 5, 1, none, none}});
    c.instance.check_partials(c.pre(0));
    c.instance.check_matrix(matrix);
  }
}

TEST_P(Threads, EachRunTheirOwnInstances) {
  const auto histories = [where = GetParam()](int seed) {
    list<numbers> result;
    for (int round = 0; round < 4; ++round) {
      chain c(where, {seed % 2 ? 4 : 17, 30, 2, 6, complex}, seed);
      c.run(5, scaling::write_then_accumulate);
      result.push_back(c.instance.history);
    }
    return result;
  };
  std::vector<std::future<list<numbers>>> runs(4);
  int seed = 0;
  for (auto& run : runs) run = std::async(std::launch::async, histories, seed++);
  seed = 0;
  for (auto& run : runs) EXPECT_TRUE(run.get() == histories(seed++));
}

TEST_P(Threads, MayPassAnInstanceOn) {
  chain c(GetParam(), {4, 50, 2});
  for (int turn = 0; turn < 3; ++turn) {
    // The operations may still be pending when the thread ends.
    std::async(std::launch::async, [&] {
      c.instance.update_matrices({{0, 0.1 * (turn + 1)}});
      c.instance.update({{c.pre(0), none, none, 0, 0, 2, 0, none, none}});
    }).get();
    c.instance.likelihood({{c.pre(0)}});
  }
}

TEST_P(LargeTrees, DoNotDependOnTheThreadCount) {
  chain c(GetParam(), {4, 2500, 4, 8});
  for (const int count : {1, 3, 2}) {
    SUCCEED_IN(beagleSetCPUThreadCount(c.instance.id, count));
    c.mark_all();
    check_likelihood(c, GetParam(), scaling::write_then_accumulate);
  }
}

}  // namespace
}  // namespace beagle_test
