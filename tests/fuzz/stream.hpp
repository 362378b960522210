#pragma once

#include "harness/data/formats/source.hpp"

inline bench::formats::ByteStream stream_of(std::string_view bytes) {
  return {std::ssize(bytes), [bytes](char* target, std::int64_t count) mutable {
            bytes.remove_prefix(bytes.copy(target, count));
          }};
}
