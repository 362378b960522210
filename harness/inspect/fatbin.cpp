#include "harness/inspect/fatbin.hpp"

#include <algorithm>
#include <optional>

#include "harness/inspect/elf.hpp"

namespace bench::inspect {
namespace {

/// One for each source file, followed by its images.
struct ContainerHeader {
  static constexpr std::uint32_t kMagic = 0xBA55ED50;

  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_bytes;
  std::uint64_t bytes;
};

struct ImageHeader {
  enum class Kind : std::uint16_t { ptx = 1, machine_code = 2 };
  /// Marks code for this architecture alone, as sm_90a is.
  static constexpr std::uint64_t kSpecific = 1 << 20;

  Kind kind;
  std::uint16_t version;
  std::uint32_t header_bytes;
  std::uint64_t bytes;
  std::uint32_t compressed_bytes;
  std::uint32_t unused[2];
  std::uint32_t architecture;
  std::uint32_t source_offset;
  std::uint32_t source_bytes;
  std::uint64_t flags;
};

/// By architecture, and whether it is specific.
using Variants = std::map<std::pair<int, bool>, DeviceCode>;

Variants variants_in(std::string_view images) {
  Variants variants;
  while (images.size() >= sizeof(ImageHeader)) {
    const auto header = read_at<ImageHeader>(images, 0);
    const std::string_view image = part_of(images, header.header_bytes, header.bytes);
    if (header.compressed_bytes == 0) {
      const int architecture = static_cast<int>(header.architecture);
      DeviceCode& code = variants[{architecture, (header.flags & ImageHeader::kSpecific) != 0}];
      code.source = part_of(images, header.source_offset, header.source_bytes);
      code.architecture = architecture;
      if (header.kind == ImageHeader::Kind::ptx) code.ptx = image.substr(0, image.find('\0'));
      if (header.kind == ImageHeader::Kind::machine_code) code.machine_code = image;
    }
    images.remove_prefix(std::max(header.header_bytes + header.bytes, sizeof(ImageHeader)));
  }
  return variants;
}

std::optional<DeviceCode> choose(const Variants& variants, int newest) {
  std::optional<DeviceCode> chosen;
  for (const auto& [target, code] : variants) {
    const auto [architecture, is_specific] = target;
    // Where nothing says which GPU is meant, specific code is as good as any.
    const bool runs =
        is_specific && newest != kAnyArchitecture ? architecture == newest : architecture <= newest;
    if (!code.ptx.empty() && (runs || !chosen)) chosen = code;
  }
  return chosen;
}

/// The section .nv.info is a run of these. A value with a size follows its header.
struct AttributeHeader {
  static constexpr std::uint8_t kSized = 4;
  static constexpr std::uint8_t kFrameSize = 0x11;
  static constexpr std::uint8_t kRegisterCount = 0x2F;

  std::uint8_t format;
  std::uint8_t attribute;
  std::uint16_t bytes;
};

struct SymbolValue {
  std::uint32_t symbol;
  std::uint32_t value;
};

}  // namespace

std::vector<DeviceCode> device_code_in(std::string_view binary, int newest) {
  const bool is_fatbin = binary.size() >= sizeof(ContainerHeader) &&
                         read_at<ContainerHeader>(binary, 0).magic == ContainerHeader::kMagic;
  const std::string_view section = is_fatbin ? binary : Elf(binary).section(".nv_fatbin");
  std::vector<DeviceCode> found;
  for (std::uint64_t offset = 0; offset + sizeof(ContainerHeader) <= section.size();) {
    const auto header = read_at<ContainerHeader>(section, offset);
    // The linker may pad between the files.
    if (header.magic != ContainerHeader::kMagic || header.header_bytes < sizeof(header)) {
      offset += alignof(ContainerHeader);
      continue;
    }
    const std::string_view images = part_of(section, offset + header.header_bytes, header.bytes);
    if (const auto code = choose(variants_in(images), newest)) found.push_back(*code);
    offset += header.header_bytes + header.bytes;
  }
  return found;
}

std::map<std::string, Resources> resources_in(std::string_view machine_code) {
  const Elf elf(machine_code);
  const std::string_view info = elf.section(".nv.info");
  std::map<std::string, Resources> resources;
  for (std::uint64_t offset = 0; offset < info.size();) {
    const auto header = read_at<AttributeHeader>(info, offset);
    offset += sizeof(header);
    if (header.format != AttributeHeader::kSized) continue;
    const bool is_frame = header.attribute == AttributeHeader::kFrameSize;
    if (is_frame || header.attribute == AttributeHeader::kRegisterCount) {
      const auto [symbol, value] = read_at<SymbolValue>(info, offset);
      Resources& of_symbol = resources[std::string(elf.symbol_name(symbol))];
      if (is_frame) {
        of_symbol.stack_bytes = value;
      } else {
        of_symbol.registers = static_cast<int>(value);
      }
    }
    offset += header.bytes;
  }
  return resources;
}

}  // namespace bench::inspect
