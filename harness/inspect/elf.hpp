#pragma once

#include <elf.h>

#include <cstdint>
#include <cstring>
#include <string_view>

namespace bench::inspect {

/// The part of `bytes` at `offset`. Throws Unsupported if they end too soon.
std::string_view part_of(std::string_view bytes, std::uint64_t offset, std::uint64_t size);

template <class T>
T read_at(std::string_view bytes, std::uint64_t offset) {
  T value;
  const std::string_view part = part_of(bytes, offset, sizeof(T));
  std::memcpy(&value, part.data(), part.size());
  return value;
}

/// A 64-bit ELF file in memory: a program, a shared library or a GPU's machine code.
class Elf {
 public:
  explicit Elf(std::string_view bytes);

  /// Empty if there is none of that name.
  std::string_view section(std::string_view name) const;
  std::string_view symbol_name(std::uint32_t index) const;

 private:
  Elf64_Shdr section_header(std::uint64_t index) const;
  std::string_view contents(const Elf64_Shdr& section) const;

  std::string_view bytes_;
  Elf64_Ehdr header_;
};

}  // namespace bench::inspect
