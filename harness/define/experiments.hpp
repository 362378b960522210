// The calls of a reference from which bench works out a tolerance.
#pragma once

#include "harness/define/expectation.hpp"
#include "harness/define/question.hpp"

namespace bench {

/// Fills in the evidence of each expectation. `exact` is the exact answer, cut to its lengths.
/// `depths` saves some calls if it is known, and is filled in otherwise. Gives the reference's
/// answer in the working precision.
Arrays gather_evidence(const Question& question, const Arrays& exact, Named<double>& depths,
                       Named<Expectation>& expectations);

}  // namespace bench
