#include "apps/bench/extensions.hpp"

namespace bench {

void ExtensionOptions::declare(Options& /*options*/) {}

Extensions ExtensionOptions::activate() const { return {}; }

}  // namespace bench
