#include "harness/inspect/kernel_name.hpp"
#include "harness/inspect/ptx.hpp"
#include "tests/fuzz/fuzz.hpp"

using namespace bench;

void fuzz(std::string_view bytes) {
  for (const inspect::PtxKernel& kernel : inspect::read_ptx(bytes)) {
    require(kernel.local_bytes >= 0);
    const inspect::KernelName name = inspect::demangle(kernel.symbol);
    name.brief();
    name.precision();
  }
}
