// Debian's libhdf5 loads some thirty other libraries, so its reader is a module that is opened
// only when an HDF5 file is met.

#include <dlfcn.h>
#include <fmt/core.h>

#include "harness/core/error.hpp"
#include "harness/core/host.hpp"
#include "harness/data/formats/hdf5/module.hpp"
#include "harness/data/formats/readers.hpp"

namespace bench::formats {

Array read_hdf5(const Source& source) {
  const std::filesystem::path file = install_prefix() / "lib/bench/libbench_hdf5.so";
  if (!std::filesystem::exists(file)) {
    throw UsageError(
        "this bench was built without HDF5; install it (apt install libhdf5-dev) and build again, "
        "or save the array with numpy.save");
  }
  // It stays open: the array's deleter and any exception's type are its code.
  void* const handle = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const entry = handle != nullptr ? dlsym(handle, "bench_read_hdf5") : nullptr;
  if (entry == nullptr) {
    throw UsageError(
        fmt::format("reading HDF5 needs its library ({}); install it (apt install "
                    "libhdf5-dev), or save the array with numpy.save",
                    dlerror()));
  }
  std::optional<Array> array;
  reinterpret_cast<decltype(&bench_read_hdf5)>(entry)(source, array);
  return *array;
}

}  // namespace bench::formats
