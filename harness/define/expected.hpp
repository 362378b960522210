// Where the right answer comes from, and how outputs are held to it.
#pragma once

#include <memory>

#include "harness/core/implementation.hpp"
#include "harness/define/definition.hpp"
#include "harness/measure/worker_pool.hpp"

namespace bench::own {

/// The outputs of the reference plug-in, which computes every "float" array in f64 if it can.
/// Throws UsageError if it fails, and Unavailable if this machine cannot run it.
Arrays run_reference(const Definition& definition, const Implementation& reference,
                     WorkerPool& pool, const Params& params, const Arrays& inputs,
                     const ArraySpecs& outputs);

/// The outputs' files. Throws UsageError.
Arrays read_expected(const Definition& definition, const ArraySpecs& outputs);

/// Holds outputs to `expected` by the config's tolerances. With `refuse_vacuous`, throws
/// UsageError, here or in the check, for a tolerance that zeros would pass.
std::unique_ptr<Reference> compare_with(const Definition& definition, const Params& params,
                                        const ArraySpecs& outputs, const Arrays& expected,
                                        bool refuse_vacuous);

}  // namespace bench::own
