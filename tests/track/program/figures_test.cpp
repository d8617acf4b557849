#include "apps/track/score/figures.hpp"

#include <algorithm>
#include <cmath>

#include <gtest/gtest.h>

#include <weft/algorithm/philox.hpp>
#include <weft/core/error.hpp>

#include "apps/track/detector/physics.hpp"
#include "apps/track/simulate/simulator.hpp"

namespace weft::track {
namespace {

double even_score(const std::vector<int>& tracks, const std::vector<identifier>& labels) {
  return trackml_score(tracks, labels, std::vector<double>(labels.size(), 1));
}

/// Hits on circles from the origin, each on a layer of its own, 50 mm apart in radius.
struct drawn_event {
  std::vector<int> tracks;
  std::vector<identifier> labels;
  std::vector<placed_hit> hits;
  std::vector<particle> particles;

  void add(int track, double pt, const std::vector<identifier>& owners, double z_step = 0) {
    int layer = 0;
    for (const identifier owner : owners) {
      const double r = 50.0 * ++layer, phi = track + std::asin(r * bending / pt);
      tracks.push_back(track);
      labels.push_back(owner);
      hits.push_back({{r * std::cos(phi), r * std::sin(phi), z_step * layer}, 8, layer, 1});
    }
  }

  void add_particle(identifier id, double pt, double vertex_x = 0) {
    particles.push_back({id, {vertex_x, 0, 30}, {0, pt, 5}, 1});
  }

  rates judged() const { return rates_of(tracks, labels, hits, particles); }
};

TEST(Figures, TruthScoresOneAndShuffledTruthAboutZero) {
  const simulated_event event = simulator(small_detector()).run(generate_particles(300, 1), 1);
  const std::vector<identifier> labels = event.particle_of_hit();
  const std::vector<placed_hit> hits = place(event.hits, small_detector());
  std::vector<int> tracks(labels.begin(), labels.end());
  EXPECT_NEAR(trackml_score(tracks, labels, event.weights()), 1, 1e-12);
  const rates perfect = rates_of(tracks, labels, hits, event.particles);
  EXPECT_GT(perfect.counted_tracks, 20);
  EXPECT_EQ(perfect.efficiency, 1);
  EXPECT_EQ(perfect.fake_rate + perfect.duplicate_rate, 0);

  std::shuffle(tracks.begin(), tracks.end(), philox(1, 0));
  EXPECT_LT(trackml_score(tracks, labels, event.weights()), 0.01);
  const rates shuffled = rates_of(tracks, labels, hits, event.particles);
  EXPECT_EQ(shuffled.efficiency, 0);
  EXPECT_GT(shuffled.fake_rate, 0.99);
}

TEST(Figures, ExactlyHalfIsNoMatch) {
  EXPECT_EQ(even_score({1, 1, 2, 2}, {7, 7, 7, 7}), 0);  // of the particle
  EXPECT_EQ(even_score({1, 1, 1, 1}, {7, 7, 8, 8}), 0);  // of the track
  EXPECT_EQ(even_score({1, 1, 1, 2}, {7, 7, 7, 7}), 0.75);
  EXPECT_EQ(even_score({1, 1, 1, 1}, {7, 8, 7, 7}), 0.75);
}

TEST(Figures, TrackZeroNoiseAndUnknownParticlesNeverMatch) {
  EXPECT_EQ(even_score({0, 0, 1, 1, 2, 2, 3, 3}, {7, 7, 0, 0, -1, -1, 8, 8}), 0.25);
  EXPECT_EQ(even_score({}, {}), 0);
  EXPECT_THROW(even_score({1}, {}), shape_error);
}

TEST(Figures, ScoreWeighsEachHit) {
  constexpr identifier large = (identifier{1} << 60) + 1;  // As doubles, it and large + 1 are equal.
  const std::vector<identifier> labels{large, large, large + 1, large};
  EXPECT_EQ(trackml_score(std::vector{5, 5, 5, 0}, labels, std::vector{1.0, 2.0, 4.0, 9.0}), 3.0 / 16);
}

TEST(Figures, EfficiencyIsOverHardPromptParticlesOnFiveLayers) {
  drawn_event event;
  for (int id = 1; id <= 6; ++id) {
    event.add(id == 1 ? 1 : 0, 2, std::vector<identifier>(id == 5 ? 4 : 5, id));
    event.add_particle(id, id == 3 ? 0.99 : 1.01, id == 4 ? 1.1 : 0.9);
  }
  event.hits.back().layer = 4;  // Five hits, but four layers.
  event.add_particle(7, 2);     // No hits.
  const rates result = event.judged();
  EXPECT_EQ(result.efficiency, 0.5);
  EXPECT_EQ(result.missed_particles, std::vector<identifier>{2});
}

TEST(Figures, RatesAreOverTracksAboveOneGeV) {
  drawn_event event;
  event.add(1, 1.01, {1, 1, 1, 1});
  event.add(2, -3, {1, 1, 1, 2});
  event.add(3, 1e30, {3, 3, 4, 4});
  event.add(4, 2, {0, 0, 0, 5});
  event.add(5, 2, {-1, -1, 6, 6});
  event.add(6, 2, {-1, -1, -1, 7});    // left out: mostly unknown
  event.add(7, 0.99, {0, 0, 0, 0});    // too soft
  event.add(8, 2, {0, 0, 0, 0}, 420);  // only two hits at |z| < 1250
  event.add(9, 2, {0, 0, 0});          // and too short:
  event.hits.back().position[0] *= 0.99;
  event.hits.back().position[1] *= 0.99;
  event.add(0, 2, {0, 0, 0, 0});
  const rates result = event.judged();
  EXPECT_EQ(result.fake_tracks, (std::vector{3, 4, 5}));
  EXPECT_EQ(result.fake_rate, 0.6);
  EXPECT_EQ(result.duplicate_rate, 0.2);
}

}  // namespace
}  // namespace weft::track
