#pragma once

#include <cstdint>
#include <memory>

/// The little that hosting a plug-in asks of CUDA, declared so that it compiles without CUDA too.
namespace bench::gpu {

int current_device();
void wait_for_device();
/// Within the device, in stream order.
void copy(void* target, const void* source, std::int64_t bytes, void* stream);
/// A copy in new memory, made and later freed in stream order.
std::shared_ptr<void> clone(const void* source, std::int64_t bytes, void* stream);

}  // namespace bench::gpu
