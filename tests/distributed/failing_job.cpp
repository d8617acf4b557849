// Fails in the way that its argument names, for failure_test.py.
#include <weft/core/error.hpp>
#include <weft/distributed/halo.hpp>
#include <weft/distributed/job.hpp>
#include <weft/distributed/npy.hpp>

using namespace weft;

int main(int argc, char** argv) {
  return distributed::run(argc, argv, [&](const distributed::communicator& world) {
    const std::string how = argc > 1 ? argv[1] : "";
    const distributed::partition<1> blocks(world, shape(40));
    distributed::array<double, 1> u(blocks, 1), v(blocks, 1);
    u = 0;
    v = 0;
    if (how == "in_exchange") {
      if (world.rank() != 2) world.barrier();
      const auto pending = start_exchange(u);
      u.view(blocks.domain());
    }
    if (how == "status" && world.rank() == 1) return 3;
    if (how == "before_save") {
      if (world.rank() == 2) throw weft::error("no field to save");
      save_npy(argv[2], u);
    }
    if (how == "all") load_npy("no such file.npy", u);
    exchange_halos(u, v);
    if (how == "old_mismatch") exchange_halos(u);
    if (how.ends_with("mismatch") && world.rank() == 0) {
      exchange_halos(u);
    } else {
      exchange_halos(u, v);
    }
    world.barrier();
    return 0;
  });
}
