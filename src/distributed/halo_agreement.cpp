#include "halo_agreement.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include <weft/core/error.hpp>

namespace weft::inline WEFT_ABI::detail {

struct halo_agreement::comparison {
  /// Held until the ranks are known to agree, since MPI may have work or stray messages on it. That keeps the
  /// ledger, and so this, alive.
  std::optional<distributed::communicator> unsettled;
  int earlier_round = 0;
  /// A hash and its complement. A bit in which ranks differ ends as 0 in both.
  std::uint64_t bits[2] = {};
  MPI_Request request = MPI_REQUEST_NULL;
  bool has_failed = false;
};

/// Kept with the communicator, since ranks may differ in the plans and the resized partitions that they hold.
struct halo_agreement::ledger {
  std::map<std::string, std::shared_ptr<comparison>> by_description;
  std::vector<std::shared_ptr<comparison>> failures;
  /// Goes into the tags. A compared exchange has an odd one to itself, so that no later one takes its strays.
  int round = 0;
};

namespace {

std::string describe_halos(const distributed::halo_options& options, std::span<const halo_operand> arrays) {
  std::string text;
  for (const halo_operand& array : arrays) {
    padded_shape widths = array.halo;
    for (index_t& width : widths) width = std::min(width, options.depth);
    text += describe({widths.data(), array.blocks->rank}) + " of " + std::to_string(array.words.bytes()) +
            "-byte elements, ";
  }
  return text + (options.corners ? "with corners" : "without corners");
}

// MPI promises tags up to 32,767.
constexpr int rounds = 16000;

int tag_of(int round, halo_direction direction) {
  return static_cast<int>(message_tag::first_of_halos) + 2 * round + static_cast<int>(direction);
}

/// Whether a message of that round has come that no exchange expects.
bool has_stray(MPI_Comm group, int round) {
  return std::ranges::any_of(
      std::array{halo_direction::exchange, halo_direction::accumulate}, [&](halo_direction direction) {
        int has_come = 0;
        check_mpi(MPI_Iprobe(MPI_ANY_SOURCE, tag_of(round, direction), group, &has_come, MPI_STATUS_IGNORE),
                  "MPI_Iprobe");
        return has_come != 0;
      });
}

}  // namespace

halo_agreement::ledger& halo_agreement::ledger_of(MPI_Comm group) {
  static const int key = [] {
    const auto forget = [](MPI_Comm /*group*/, int /*key*/, void* value, void* /*context*/) -> int {
      delete static_cast<ledger*>(value);
      return MPI_SUCCESS;
    };
    int made = MPI_KEYVAL_INVALID;
    check_mpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &made, nullptr),
              "MPI_Comm_create_keyval");
    return made;
  }();
  void* value = nullptr;
  int is_set = 0;
  check_mpi(MPI_Comm_get_attr(group, key, static_cast<void*>(&value), &is_set), "MPI_Comm_get_attr");
  if (is_set == 0) {
    value = new ledger;
    check_mpi(MPI_Comm_set_attr(group, key, value), "MPI_Comm_set_attr");
  }
  return *static_cast<ledger*>(value);
}

halo_agreement::halo_agreement(const distributed::halo_options& options, std::span<const halo_operand> arrays)
    : ranks_(arrays[0].blocks->ranks),
      description_(describe_halos(options, arrays)),
      ledger_(&ledger_of(ranks_.native_handle())) {}

message_tag halo_agreement::start(halo_direction direction) {
  int round = ledger_->round;
  if (comparison_ == nullptr || comparison_->has_failed) {
    std::shared_ptr<comparison>& known = ledger_->by_description[description_];
    if (known == nullptr) {
      const std::uint64_t hash = std::hash<std::string>()(description_);
      known = std::make_shared<comparison>(comparison{ranks_, round, {hash, ~hash}});
      check_mpi(MPI_Iallreduce(MPI_IN_PLACE, known->bits, 2, MPI_UINT64_T, MPI_BAND, ranks_.native_handle(),
                               &known->request),
                "MPI_Iallreduce");
      ledger_->round = (round + 2) % rounds;
      ++round;
    }
    comparison_ = known;
  }
  return static_cast<message_tag>(tag_of(round, direction));
}

void halo_agreement::finish(const char* operation) {
  comparison& own = *comparison_;
  if (!own.unsettled) return;
  int is_done = 0;
  // A rank that repeats earlier halos never compares, but its message comes in the earlier round.
  while (!own.has_failed && is_done == 0) {
    check_mpi(MPI_Test(&own.request, &is_done, MPI_STATUS_IGNORE), "MPI_Test");
    if (is_done != 0 ? ~(own.bits[0] | own.bits[1]) != 0
                     : has_stray(ranks_.native_handle(), own.earlier_round)) {
      own.has_failed = true;
      ledger_->failures.push_back(comparison_);
      ledger_->by_description.erase(description_);
    }
  }
  if (own.has_failed)
    throw shape_error(operation + (": the ranks give different halos; this one gives " + description_));
  own.unsettled.reset();
}

}  // namespace weft::inline WEFT_ABI::detail
