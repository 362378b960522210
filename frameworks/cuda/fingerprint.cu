// Each 8-byte word is scrambled together with its position, and the results are added up. Addition
// does not depend on the order in which threads finish, and since scrambling is one-to-one, a
// change to any single word always changes the sum.
#include <algorithm>

#include "frameworks/cuda/fingerprint.hpp"
#include "harness/data/random.hpp"
#include "kernels/cuda/warp.cuh"
#include "kernels/math.hpp"

namespace bench::cuda {
namespace {

using Word = unsigned long long;

constexpr int kThreads = 256;
constexpr int kBlocksPerMultiprocessor = 8;

__device__ Word scrambled(Word word, Word position) { return Random(word).bits(position); }

__global__ void __launch_bounds__(kThreads)
    add_scrambled_words(const Word* words, std::int64_t bytes, Word first_position, Word* total) {
  const std::int64_t whole_words = bytes / sizeof(Word);
  const std::int64_t thread = std::int64_t{blockIdx.x} * kThreads + threadIdx.x;
  Word sum = 0;
#pragma unroll 4
  for (std::int64_t i = thread; i < whole_words; i += std::int64_t{gridDim.x} * kThreads) {
    sum += scrambled(words[i], first_position + i);
  }
  if (thread == 0) {
    Word rest = 0;
    memcpy(&rest, words + whole_words, bytes % sizeof(Word));
    sum += scrambled(rest, first_position + whole_words);
  }
  sum = warp_sum(sum);
  if (lane_index() == 0) atomicAdd(total, sum);
}

}  // namespace

std::uint64_t Fingerprinter::of(const ArrayViews& arrays, cudaStream_t stream) const {
  sum_.fill_bytes(0, stream);
  const std::int64_t most_blocks = properties().multiProcessorCount * kBlocksPerMultiprocessor;
  Word position = 0;
  for (const auto& [name, array] : arrays) {
    const std::int64_t words = array.bytes() / sizeof(Word) + 1;
    add_scrambled_words<<<std::min(ceil_div(words, kThreads), most_blocks), kThreads, 0, stream>>>(
        static_cast<const Word*>(array.data), array.bytes(), position, sum_.data());
    position += words;
  }
  check(cudaGetLastError(), "hashing the outputs");
  Word hash = 0;
  check(cudaMemcpyAsync(&hash, sum_.data(), sizeof hash, cudaMemcpyDeviceToHost, stream),
        "hashing the outputs");
  check(cudaStreamSynchronize(stream), "hashing the outputs");
  return hash;
}

}  // namespace bench::cuda
