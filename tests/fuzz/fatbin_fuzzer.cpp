#include "harness/inspect/fatbin.hpp"
#include "tests/fuzz/fuzz.hpp"

using namespace bench;

/// The bytes are read as a host binary and as a GPU's machine code, which are both ELF.
void fuzz(std::string_view bytes) {
  try {
    for (const inspect::DeviceCode& code : inspect::device_code_in(bytes, 90)) {
      require(!code.ptx.empty() && code.ptx.end() <= bytes.end());
    }
    inspect::resources_in(bytes);
  } catch (const Unsupported& error) {
    throw UsageError(error.what());
  }
}
