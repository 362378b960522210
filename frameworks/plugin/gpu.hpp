#pragma once

#include <cstdint>

/// The little that hosting a plug-in asks of CUDA, declared so that it compiles without CUDA too.
namespace bench::gpu {

int current_device();
void wait_for_device();
/// Within the device, and complete on return.
void copy(void* target, const void* source, std::int64_t bytes, void* stream);

}  // namespace bench::gpu
