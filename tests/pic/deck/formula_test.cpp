#include <numbers>
#include <random>

#include "decks.hpp"

namespace weft::pic {
namespace {

std::string deck_with_function(const std::string& text) {
  return empty_box + R"(particles.E_ext_particle_init_style = parse_E_ext_particle_function
particles.Ey_external_particle_function(x,y,z,t) = 0
particles.Ez_external_particle_function(x,y,z,t) = 0
particles.Ex_external_particle_function(x,y,z,t) = ")" +
         text + "\"\n";
}

formula formula_of(const std::string& text, const lines& overrides = {}) {
  return setup_from_text(deck_with_function(text), overrides)
      .external.e.functions.value_or(std::array<formula, 3>())[0];
}

TEST(Formula, FollowsTheGrammar) {
  const std::pair<const char*, double> cases[] = {
      {"1/2", 0.5},
      {"5. + .5 + 1.e3 + 2E-1", 1005.7},
      {"-2**2", -4},
      {"2**-1", 0.5},
      {"2^3^2", 512},
      {"2^-1^2", 0.5},
      {"2**-1*4", 2},
      {"8/4/2", 1},
      {"8-4-2", 2},
      {"1+2*3", 7},
      {"2*-3", -6},
      {"- -+3", 3},
      {"1 < 0 + 2", 1},
      {"3 > 2 > 1", 0},
      {"0 == 1 < 0", 1},
      {"2 >= 2", 1},
      {"2 <= 1", 0},
      {"2 != 2", 0},
      {"1 or 1 and 0", 1},
      {"2 and 3 == 3", 1},
      {"0 or -7", 1},
      {"1e-999", 0},
      {"if(2, 3, 1/0)", 3},
      {"if(0, 3, 4)", 4},
      {"heaviside(-1, 9) + 10*heaviside(0, .5) + heaviside(3, 9)", 6},
      {"fmod(-7, 3)", -1},
      {"a = 2; a = a*a; b = a == 4; a + b;", 5},
      {"pi = 2*pi; pi", 2 * std::numbers::pi},
      {"x = 3; x", 3},
      {"order = 2; android = 3; order*android", 6}};
  for (const auto& [text, value] : cases) {
    const formula compiled = formula_of(text);
    EXPECT_TRUE(compiled.is_constant()) << text;
    EXPECT_EQ(compiled(), value) << text;
  }
}

TEST(Formula, HasEveryFunction) {
  const double x = 0.3, y = -1.7, z = 2.5, t = 11;
  const std::pair<const char*, double> cases[] = {{"sqrt(x)", std::sqrt(x)},
                                                  {"exp(x)", std::exp(x)},
                                                  {"log(x)", std::log(x)},
                                                  {"log10(x)", std::log10(x)},
                                                  {"sin(x)", std::sin(x)},
                                                  {"cos(x)", std::cos(x)},
                                                  {"tan(x)", std::tan(x)},
                                                  {"asin(x)", std::asin(x)},
                                                  {"acos(x)", std::acos(x)},
                                                  {"atan(x)", std::atan(x)},
                                                  {"sinh(x)", std::sinh(x)},
                                                  {"cosh(x)", std::cosh(x)},
                                                  {"tanh(x)", std::tanh(x)},
                                                  {"erf(x)", std::erf(x)},
                                                  {"abs(y)", 1.7},
                                                  {"floor(y)", -2},
                                                  {"ceil(y)", -1},
                                                  {"atan2(x, y)", std::atan2(x, y)},
                                                  {"pow(z, y)", std::pow(z, y)},
                                                  {"min(x, y)", y},
                                                  {"max(x, y)", x},
                                                  {"fmod(t, z)", 1},
                                                  {"y**2", y * y},
                                                  {"y**3", y * y * y},
                                                  {"y^4", y * y * y * y},
                                                  {"t^5", 161051},
                                                  {"2^t", 2048},
                                                  {"t", t}};
  for (const auto& [text, value] : cases) {
    const formula compiled = formula_of(text);
    EXPECT_FALSE(compiled.is_constant()) << text;
    EXPECT_DOUBLE_EQ(compiled(x, y, z, t), value) << text;
  }
}

TEST(Formula, FoldsConstantsAndDropsWhatIsUnused) {
  EXPECT_EQ(formula_of("unused = exp(y); if(pi > 3, sqrt(4*clight)*x, cos(z))").program.size(),
            formula_of("2*x").program.size());
}

/// Makes expressions along with their values, which it works out directly.
class random_expressions {
 public:
  using term = std::pair<std::string, double>;

  term with_locals() {
    names_ = {{"x", 0.5}, {"y", -2}, {"z", 3}, {"t", 0}};
    std::string text;
    for (std::size_t count = below(6); count > 0; --count) {
      const term local = next(3);
      names_.emplace_back("v" + std::to_string(count), local.second);
      text += names_.back().first + " = " + local.first + "; ";
    }
    const term last = next(5);
    return {text + last.first, last.second};
  }

 private:
  std::size_t below(std::size_t count) { return engine_() % count; }

  term next(int depth) {
    if (depth == 0 || below(5) == 0) {
      const std::size_t number = below(3);
      return below(3) == 0 ? term(std::to_string(number), number) : names_[below(names_.size())];
    }
    const auto [a, p] = next(depth - 1);
    const auto [b, q] = next(depth - 1);
    switch (below(10)) {
      case 0:
        return {"(" + a + "+" + b + ")", p + q};
      case 1:
        return {"(" + a + "-" + b + ")", p - q};
      case 2:
        return {"(" + a + "*" + b + ")", p * q};
      case 3:
        return {"(" + a + "/(1+abs(" + b + ")))", p / (1 + std::abs(q))};
      case 4:
        return {"(" + a + ">" + b + ")", p > q};
      case 5:
        return {"(" + a + "<=" + b + ")", p <= q};
      case 6:
        return {"(-" + a + "^2)", -(p * p)};
      case 7:
        return {"heaviside(" + a + "," + b + ")", p == 0 ? q : static_cast<double>(p > 0)};
      default:
        const auto [c, r] = next(depth - 1);
        return {"if(" + a + "," + b + "," + c + ")", p != 0 ? q : r};
    }
  }

  std::mt19937 engine_{9};
  std::vector<term> names_;
};

TEST(Formula, AgreesWithDirectEvaluation) {
  random_expressions source;
  for (int trial = 0; trial < 3000; ++trial) {
    const auto [text, value] = source.with_locals();
    if (!std::isfinite(value)) continue;
    ASSERT_EQ(formula_of(text)(0.5, -2, 3, 0), value) << text;
  }
}

TEST(Formula, RunsLongChainsInFewSlots) {
  std::string pieces;
  for (int i = 1; i <= 150; ++i) pieces += "if(x < " + std::to_string(i) + ", y*" + std::to_string(i) + ", ";
  EXPECT_EQ(formula_of(pieces + "0" + repeated(")", 150))(41.5, 2), 84);
  EXPECT_EQ(formula_of(repeated("x*y + (", 150) + "z" + repeated(")", 150))(2, 3, 1), 901);
  EXPECT_EQ(formula_of(repeated("x*y + ", 4000) + "z")(2, 3, 1), 24001);
  EXPECT_EQ(formula_of(repeated("1 + ", 100'000) + "x")(2), 100'002);
}

TEST(Formula, RefusesPastItsLimits) {
  const auto each_used_twice = [](int count) {
    std::string locals, sum = "0";
    for (int i = 0; i < count; ++i) {
      locals += "v" + std::to_string(i) + " = x + " + std::to_string(i) + "; ";
      sum += " + v" + std::to_string(i);
    }
    return locals + "(" + sum + ")*(" + sum + ")";
  };
  EXPECT_EQ(formula_of(each_used_twice(25))(1), 325 * 325);
  EXPECT_TRUE(says(problems_in(deck_with_function(each_used_twice(40))), "more than 32 values at once"));
  EXPECT_TRUE(
      says(problems_in(deck_with_function(repeated("x + ", 100'000) + "1")), "more than 20000 instructions"));
  EXPECT_TRUE(
      says(problems_in(deck_with_function(repeated("1 + ", 250'000) + "1")), "more than 1000000 characters"));
  EXPECT_EQ(formula_of(repeated("(", 200) + "x" + repeated(")", 200))(7), 7);
  for (const char* opener : {"(", "-", "sin(", "2^"})
    EXPECT_TRUE(
        says(problems_in(deck_with_function(repeated(opener, 100'000))), "nested more than 200 deep"));
}

TEST(Formula, NamesWhatIsMalformed) {
  const std::pair<const char*, const char*> cases[] = {
      {"", "line 11: particles.Ex_external_particle_function(x,y,z,t): has no value"},
      {"(1 + x", "expected ')' but found the end"},
      {"x)", "expected an operator but found ')'"},
      {"2 x", "found 'x'"},
      {"1 2", "found '2'"},
      {"1.2.3", "found '.3'"},
      {"1e", "found 'e'"},
      {"1 +", "found the end"},
      {"a = 1", "expected ';'"},
      {"a = 1;", "found the end"},
      {"x && y", "found '&'"},
      {"0,5", "decimals with a point"},
      {"\xE2\x88\x92x", "not ASCII"},
      {"sine(x)", "unknown function 'sine'; the nearest known one is sin"},
      {"min(1, 2, 3)", "min takes 2 arguments, not 3"},
      {"1e999", "too large"},
      {"log(-1)", "not a number"},
      {"c_light*x", "unknown name 'c_light' (the nearest constant is clight)"},
      {"if(1, x, nope)", "unknown name 'nope'"}};
  for (const auto& [text, words] : cases) EXPECT_TRUE(says(problems_in(deck_with_function(text)), words));
}

TEST(Constants, StandAnywhereAndAreHiddenByVariables) {
  EXPECT_EQ(formula_of("a + x", {"my_constants.a = (", "my_constants.a = 2 * x", "my_constants.x = 5"})(1),
            11);
  const setup read = setup_from_text(
      plasma_box, {"my_constants.t = 4", "my_constants.m_e = 2", "e.profile = parse_density_function",
                   "e.density_function(x,y,z) = t*m_e"});
  EXPECT_EQ(read.species[0].plasma.value_or(plasma_setup()).density(), 8);
  EXPECT_EQ(read.species[0].mass, si::m_e);
}

TEST(Constants, BuiltInOnesAgreeWithEachOther) {
  EXPECT_NEAR(formula_of("epsilon0*mu0*clight**2")(), 1, 1e-12);
  EXPECT_NEAR(formula_of("4*pi*epsilon0*hbar*clight/q_e**2")(), 137.035999177, 1e-8);
  EXPECT_NEAR(formula_of("m_p/m_e")(), 1836.152673426, 1e-7);
  EXPECT_NEAR(formula_of("m_p/m_u")(), 1.0072764665789, 1e-10);
  EXPECT_NEAR(formula_of("q_e/kb")(), 11604.51812, 1e-5);
}

TEST(Constants, MayFormALongChain) {
  std::string chain = "my_constants.c50000 = 0\n";
  for (int i = 0; i < 50'000; ++i)
    chain += "my_constants.c" + std::to_string(i) + " = 1 + c" + std::to_string(i + 1) + "\n";
  EXPECT_EQ(setup_from_text(empty_box + chain, {"max_step = c0"}).time.max_step, 50'000);
  EXPECT_TRUE(says(problems_in(empty_box + chain, {"my_constants.c50000 = c0"}), "cycle"));
}

TEST(Constants, OfALargeDeckAreSuggestedForTheFirstProblemsOnly) {
  const std::string name(100, 'n');
  std::string deck = empty_box;
  for (int i = 100; i < 400; ++i) deck += "my_constants.c" + std::to_string(i) + " = " + name + "\n";
  deck += "my_constants." + name + "x = 1\n";
  for (int i = 0; i < 3000; ++i) deck += "my_constants.z" + std::to_string(i) + name + " = 1\n";
  const lines problems = problems_in(deck);
  ASSERT_EQ(problems.size(), 300U);
  EXPECT_TRUE(problems.front().ends_with("(the nearest constant is " + name + "x)"));
  EXPECT_TRUE(problems.back().ends_with("unknown name '" + name + "'"));
}

TEST(Constants, AFaultIsReportedOnceWhereItIs) {
  EXPECT_TRUE(says(problems_in(empty_box, {"my_constants.a = b", "my_constants.b = a", "max_step = a"}),
                   "override 2: my_constants.b: is in a cycle: it needs my_constants.a"));
  EXPECT_TRUE(
      says(problems_in(empty_box, {"my_constants.pi = 2*pi"}), "my_constants.pi: is defined by itself"));
  EXPECT_TRUE(says(problems_in(empty_box, {"my_constants.a = b", "my_constants.b = 1 +", "max_step = a"}),
                   "my_constants.b: expected"));
  EXPECT_TRUE(says(problems_in(empty_box, {"my_constants.2a = 1"}), "my_constants.2a: a name is"));
}

}  // namespace
}  // namespace weft::pic
