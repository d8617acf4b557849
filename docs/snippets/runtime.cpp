// The examples of docs/runtime.md and docs/profiling.md.
#include <cstdio>
#include <vector>

#include <weft/weft.hpp>
using namespace weft;

namespace {

bool streams() {
  // begin streams
  const auto input = ones<double, pinned>(shape(1000));
  array<double, 1, device> a(input.shape()), b(input.shape());
  const stream copier;
  {
    const scoped_stream scope(copier);
    copy_async(a, input);  // overlaps the statement below
  }
  const event arrived(copier);
  b = 2;
  stream::current().wait_for(arrived);  // the host goes on
  b += a;
  // end
  return all_of(b == 3);
}

bool devices_and_spaces() {
  // begin managed
  set_device(device_count() - 1);
  array<double, 1, managed> a = {1, 2, 3};
  a *= 2;                    // on the device
  const double last = a(2);  // waits for the stream; 6
  // end
  return last == 6;
}

bool graphs() {
  // begin graph
  auto u = ones<double, device>(shape(100));
  array<double, 0, device> norm(shape());
  const graph step = graph::record("step", [&] {
    u.view(slice(1, none)) += u.view(slice(none, -1));
    reduce_into(norm, u, reducers::l2_norm{});
    u /= norm;
  });
  for (int count = 0; count < 1000; ++count) step.replay();
  // end
  return abs(l2_norm(u) - 1) < 1e-12;
}

bool batches() {
  // begin batches
  auto lengths = zeros<double, device>(shape(500));
  auto matrices = zeros<double, device>(shape(500, 4));
  upload_batch writes;
  writes.write(lengths, shape(17), 0.25);
  writes.write(matrices.view(17), std::vector<double>{1, 2, 3, 4});
  writes.submit();  // one kernel, and no wait

  double length = 0;
  std::vector<double> pair(2);
  download_batch reads;
  reads.read(length, lengths, shape(17));
  reads.read(pair, matrices, shape(17, 2));
  reads.fetch();  // one wait; length is 0.25, and pair is 3 4
  // end
  return length == 0.25 && pair == std::vector<double>{3, 4};
}

bool names() {
  auto u = ones<double, device>(shape(1000));
  const auto s = u.span();
  // begin names
  assign(u, u + 1, "source");  // u.view() = u + 1, with a label
  launch<device>(label("halve", 16 * u.size()), u.shape(), [=] WEFT_FN(index_t i) { s(i) /= 2; });
  const scoped_label scope("diagnostics");
  const double energy = sum(u * u);  // "diagnostics"
  // end
  return energy == 1000;
}

}  // namespace

int main() try {
  if (streams() && devices_and_spaces() && graphs() && batches() && names()) return 0;
  std::puts("an example gave a wrong result");
  return 1;
} catch (const weft::error& failure) {
  std::puts(failure.what());
  return 1;
}
