#include "frameworks/plugin/signature.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <memory>

#include "harness/core/error.hpp"
#include "harness/core/named.hpp"
#include "harness/core/text.hpp"

namespace bench {
namespace {

std::string demangled(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;  // Or else a kernel named f would be "float".
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : symbol;
}

/// As the demangler writes them.
std::optional<DType> number_named(const std::string& name) {
  using enum DType;
  // clang-format off
  static const Named<DType> types{
      {"char", i8}, {"signed char", i8}, {"unsigned char", u8}, {"short", i16},
      {"unsigned short", u16}, {"int", i32}, {"unsigned int", u32}, {"long", i64},
      {"unsigned long", u64}, {"long long", i64}, {"unsigned long long", u64}, {"float", f32},
      {"double", f64}, {"bool", boolean}, {"__half", f16}, {"__nv_bfloat16", bf16},
      {"__nv_fp8_e4m3", f8e4m3}, {"__nv_fp8_e5m2", f8e5m2}};
  // clang-format on
  return types.contains(name) ? std::optional(types.at(name)) : std::nullopt;
}

/// Also of CUDA's vectors, such as float4, uint2 and __half2.
std::optional<DType> element_named(std::string name) {
  if (const std::optional<DType> plain = number_named(name)) return plain;
  if (name.find_last_of("1234") + 1 != name.size() || name.empty()) return std::nullopt;
  name.pop_back();
  if (name.ends_with("longlong")) name.insert(name.size() - 4, " ");
  return number_named(name.starts_with('u') ? "unsigned " + name.substr(1) : name);
}

KernelParameter parameter_of(const std::string& text) {
  const std::size_t star = text.find('*');
  if (star == std::string::npos) return {.text = text, .type = number_named(text)};
  KernelParameter pointer{.text = text, .is_pointer = true};
  // "float const (*) [4]" points at rows of floats.
  std::vector<std::string> words = split(trim(text.substr(0, text.find_first_of("(*"))), ' ');
  pointer.is_const = std::erase(words, "const") > 0;
  std::erase(words, "volatile");
  pointer.type = element_named(join(words, " "));
  return pointer;
}

/// From "void (float*, Pair<int, int>)".
std::vector<KernelParameter> parameters_of(const std::string& function) {
  std::vector<KernelParameter> parameters;
  std::string text;
  int depth = 0;
  for (const char letter : function.substr(function.find('(') + 1)) {
    if (depth == 0 && (letter == ',' || letter == ')')) {
      if (!text.empty()) parameters.push_back(parameter_of(std::string(trim(text))));
      text.clear();
      continue;
    }
    depth += (letter == '(' || letter == '<') - (letter == ')' || letter == '>');
    text += letter;
  }
  return parameters;
}

struct PtxSymbols {
  std::vector<std::string> kernels;
  /// Demangled.
  std::vector<std::string> probes;

  /// The second template argument of `variable`<index, ...>.
  std::string probed(const std::string& variable, std::size_t index) const {
    const std::string start = variable + "<" + std::to_string(index) + ", ";
    for (const std::string& probe : probes) {
      const std::size_t found = probe.find(start);
      if (found == std::string::npos) continue;
      return probe.substr(found + start.size(), probe.size() - found - start.size() - 1);
    }
    throw UsageError("its fatbin holds no PTX to read the kernel's parameters from; let " +
                     std::string("-arch or -gencode include a compute_ architecture"));
  }
};

PtxSymbols symbols_in(const std::filesystem::path& fatbin) {
  PtxSymbols symbols;
  std::ifstream stream(fatbin, std::ios::binary);
  for (std::string line; std::getline(stream, line);) {
    if (!line.starts_with('.')) continue;
    const std::size_t start = line.rfind(' ') + 1;
    const std::string symbol = line.substr(start, line.find_first_of("(;", start) - start);
    if (line.find(".entry ") != std::string::npos) {
      symbols.kernels.push_back(symbol);
    } else if (symbol.find("bench_") != std::string::npos) {
      symbols.probes.push_back(demangled(symbol));
    }
  }
  return symbols;
}

}  // namespace

std::string signature_probe(const std::filesystem::path& source,
                            const std::vector<std::string>& kernels) {
  std::string text = "#include \"" + std::filesystem::absolute(source).string() + "\"\n" +
                     "template <int, auto&> __device__ char bench_kernel;\n"
                     "template <int, class> __device__ char bench_signature;\n";
  for (std::size_t index = 0; index < kernels.size(); ++index) {
    const std::string start = "<" + std::to_string(index) + ", ";
    text += join({"#line 1 \"the config's kernel\"\n", "template __device__ char bench_kernel",
                  start, kernels[index], ">;\n", "template __device__ char bench_signature", start,
                  "decltype(", kernels[index], ")>;\n"},
                 "");
  }
  return text;
}

std::vector<Signature> read_signatures(const std::filesystem::path& fatbin,
                                       const std::vector<std::string>& kernels) {
  const PtxSymbols symbols = symbols_in(fatbin);
  std::vector<Signature> signatures;
  for (std::size_t index = 0; index < kernels.size(); ++index) {
    const std::string wanted = symbols.probed("bench_kernel", index);
    const auto symbol = std::ranges::find_if(symbols.kernels, [&](const std::string& candidate) {
      // An extern "C" kernel's symbol is its name alone.
      return demangled(candidate) == wanted ||
             ("::" + wanted).find("::" + candidate + "(") != std::string::npos;
    });
    if (symbol == symbols.kernels.end()) {
      throw UsageError(kernels[index] + " is not a __global__ function that this file defines");
    }
    signatures.push_back({*symbol, parameters_of(symbols.probed("bench_signature", index))});
  }
  return signatures;
}

}  // namespace bench
