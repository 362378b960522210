#include "harness/inspect/elf.hpp"

#include "harness/core/error.hpp"

namespace bench::inspect {
namespace {

std::string_view string_at(std::string_view table, std::uint64_t offset) {
  const std::string_view rest = table.substr(part_of(table, 0, offset).size());
  return rest.substr(0, rest.find('\0'));
}

}  // namespace

std::string_view part_of(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) {
    throw Unsupported("its device code is cut short, or in a format that bench does not know");
  }
  return bytes.substr(offset, size);
}

Elf::Elf(std::string_view bytes) : bytes_(bytes), header_(read_at<Elf64_Ehdr>(bytes, 0)) {
  if (!bytes.starts_with(ELFMAG) || header_.e_ident[EI_CLASS] != ELFCLASS64) {
    throw Unsupported("its device code is not in a 64-bit ELF file");
  }
}

std::string_view Elf::section(std::string_view name) const {
  const std::string_view names = contents(section_header(header_.e_shstrndx));
  for (int index = 0; index < header_.e_shnum; ++index) {
    const Elf64_Shdr section = section_header(index);
    if (string_at(names, section.sh_name) == name) return contents(section);
  }
  return {};
}

std::string_view Elf::symbol_name(std::uint32_t index) const {
  const auto symbol = read_at<Elf64_Sym>(section(".symtab"), index * sizeof(Elf64_Sym));
  return string_at(section(".strtab"), symbol.st_name);
}

Elf64_Shdr Elf::section_header(std::uint64_t index) const {
  return read_at<Elf64_Shdr>(bytes_, header_.e_shoff + index * header_.e_shentsize);
}

std::string_view Elf::contents(const Elf64_Shdr& section) const {
  return part_of(bytes_, section.sh_offset, section.sh_size);
}

}  // namespace bench::inspect
