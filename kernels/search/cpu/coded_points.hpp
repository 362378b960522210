// The memory that holds codes, in the two layouts that the filter reads.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/cpu/memory.hpp"
#include "kernels/search/cpu/codes.hpp"
#include "kernels/search/cpu/filter.hpp"

namespace bench::search::cpu {

/// One thread's means to encode.
template <class T>
struct Coder {
  explicit Coder(std::int64_t dim)
      : scratch(encoder_scratch(dim)), words(encoder_scratch(dim)), gained(kGroupSize * dim) {}

  Encoder<T> encode = choose_encoder<T>();
  bench::cpu::Buffer<float> scratch;
  bench::cpu::Buffer<Word> words;
  bench::cpu::Buffer<T> gained;
};

class CodedRows {
 public:
  CodedRows(const Filter& filter, std::int64_t count, std::int64_t dim)
      : coding_(filter.rows),
        count_(count),
        word_count_(coding_.words(dim)),
        words_((groups() + 1) * kGroupSize * word_count_),  // A filter may read one group ahead.
        terms_(groups() * kGroupSize) {}

  std::int64_t groups() const { return ceil_div(count_, kGroupSize); }

  template <class T>
  void encode(std::int64_t group, const Points<T>& rows, const Frame<T>& frame, Coder<T>& coder) {
    const std::int64_t first = group * kGroupSize;
    Terms* const terms = &terms_[first];
    coder.encode(rows, {first, std::min<std::int64_t>(kGroupSize, count_ - first)}, frame, coding_,
                 coder.scratch.data(), &words_[first * word_count_], terms);
    for (int i = 1; i < kGroupSize; ++i) terms->slack = std::max(terms->slack, terms[i].slack);
  }

  /// `rows` starts with a group.
  Chunk chunk(Range rows) const {
    return {.words = &words_[rows.first * word_count_],
            .terms = &terms_[rows.first],
            .rows = static_cast<int>(round_up(rows.count, kGroupSize))};
  }

  /// Set by whoever has encoded every group.
  bool is_encoded = false;

 private:
  Coding coding_;
  std::int64_t count_;
  std::int64_t word_count_;
  bench::cpu::Buffer<Word> words_;
  bench::cpu::Buffer<Terms> terms_;
};

template <class T>
class CodedQueries {
 public:
  CodedQueries(const Filter& filter, std::int64_t capacity, std::int64_t dim)
      : coding_(filter.queries),
        width_(filter.panel_width),
        word_count_(coding_.words(dim)),
        panels_(ceil_div(capacity, width_)),
        words_(panels_.size() * width_ * word_count_),
        gains_(panels_.size() * width_) {}

  /// Lanes beyond `range` are absent.
  void encode(std::int64_t index, const Points<T>& queries, Range range, const Frame<T>& frame,
              Coder<T>& coder) {
    Panel& panel = panels_[index];
    Word* const words = &words_[index * width_ * word_count_];
    panel.words = words;
    for (int first = 0; first < width_; first += kGroupSize) {
      const int lanes = std::min(kGroupSize, width_ - first);
      const Range group = {range.first + first,
                           std::clamp<std::int64_t>(range.count - first, 0, lanes)};
      Terms terms[kGroupSize];
      T* const gains = &gains_[index * width_ + first];
      std::fill_n(gains, lanes, 1);
      const Points<T> points =
          frame.by_product ? gained(queries, group, frame, gains, coder) : queries;
      coder.encode(points, {frame.by_product ? 0 : group.first, group.count}, frame, coding_,
                   coder.scratch.data(), coder.words.data(), terms);
      for (int i = 0; i < lanes; ++i) {
        panel.bias[first + i] = terms[i].bias;
        panel.slack[first + i] = terms[i].slack;
        panel.step[first + i] = terms[i].step;
      }
      transpose(coder.words.data(), lanes, words + first);
    }
  }

  const Panel& operator[](std::int64_t index) const { return panels_[index]; }
  /// By lane: what a query was multiplied by before it was encoded, and so must its distances be.
  const T* gains(std::int64_t index) const { return &gains_[index * width_]; }

 private:
  static Points<T> gained(const Points<T>& queries, Range group, const Frame<T>& frame, T* gains,
                          Coder<T>& coder) {
    for (std::int64_t i = 0; i < group.count; ++i) {
      const T* const query = queries[group.first + i];
      const T gain = gains[i] = frame.gain_of(query);
      std::transform(query, query + queries.dim, &coder.gained[i * queries.dim],
                     [gain](T value) { return value * gain; });
    }
    return {coder.gained.data(), queries.dim};
  }

  void transpose(const Word* points, int lanes, Word* target) const {
    for (std::int64_t word = 0, width = width_; word < word_count_; ++word, target += width) {
      for (int i = 0; i < kGroupSize && i < lanes; ++i) target[i] = points[i * word_count_ + word];
    }
  }

  Coding coding_;
  int width_;
  std::int64_t word_count_;
  bench::cpu::Buffer<Panel> panels_;
  bench::cpu::Buffer<Word> words_;
  bench::cpu::Buffer<T> gains_;
};

}  // namespace bench::search::cpu
