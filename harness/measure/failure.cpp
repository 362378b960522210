#include "harness/measure/failure.hpp"

#include "harness/core/error.hpp"

namespace bench {

Outcome attempt(const std::function<void()>& step) {
  try {
    step();
    return {};
  } catch (const Failure& failure) {
    return {failure.status, failure.what()};
  } catch (const Unsupported& cause) {
    return {Status::unsupported, cause.what()};
  } catch (const Unavailable& cause) {
    return {Status::unavailable, cause.what()};
  }
}

}  // namespace bench
