#include "harness/gate/other_side.hpp"

namespace bench {

Extensions moving_extensions(const GateRequest& request, const MovePath& move) {
  Toolchain toolchain = request.toolchain;
  toolchain.flags = with_paths_moved(toolchain.flags, move);
  Extensions extensions = request.extensions_for(toolchain, request.selection);
  extensions.load_plugin = [move, load = extensions.load_plugin](const std::string& source,
                                                                 const BuildOptions& flags) {
    return load(move(source), with_paths_moved(flags, move));
  };
  return extensions;
}

}  // namespace bench
