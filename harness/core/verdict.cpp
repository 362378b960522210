#include "harness/core/verdict.hpp"

namespace bench {

void Verdict::merge(const Verdict& later) {
  if (!first) first = later.first;
  wrong_count += later.wrong_count;
  max_error = std::max(max_error, later.max_error);
  error_ratio = std::max(error_ratio, later.error_ratio);
  error_multiple = std::max(error_multiple, later.error_multiple);
  if (diagnosis.empty()) diagnosis = later.diagnosis;
}

std::string Verdict::message() const {
  if (!first) return ok() ? "" : diagnosis;
  return first->output + shape_text(first->index) + " is " + first->got + ", expected " +
         first->expected + "; " + std::to_string(wrong_count) + " wrong in all" +
         (diagnosis.empty() ? "" : "; " + diagnosis);
}

}  // namespace bench
