#include "workloads/ragged/cases.hpp"

#include <array>
#include <string>

#include "harness/core/dice.hpp"

namespace bench::ragged {
namespace {

constexpr std::array kIndexTypes{"int32", "int64"};
constexpr std::array kValueTypes{"int64", "float32", "int32", "float64"};

struct Selector {
  std::string slice;
  const char* form = "packed";
};

Params lists(const Selector& selector, std::int64_t rows, const char* pattern,
             std::int64_t unused = 0) {
  return {{"rows", rows},
          {"slice", selector.slice},
          {"form", selector.form},
          {"pattern", pattern},
          {"unused", unused}};
}

Selector random_selector(Dice& dice) {
  const std::string index = std::to_string(dice.between(-3, 2));
  const std::int64_t kind = dice.between(0, 4);
  if (kind == 0) return {":," + index};
  if (kind == 1) return {":," + index, "view"};
  if (kind == 2) return {":,:," + index};
  std::string slice = ":,";
  for (int bound = 0; bound < 2; ++bound) {
    if (dice.between(0, 1) == 1) slice += std::to_string(dice.between(-5, 5));
    slice += ':';
  }
  return {slice + dice.one_of(std::array{"", "1", "2", "3", "-1", "-2"})};
}

}  // namespace

std::vector<Params> awkward_cases() {
  std::vector<Params> cases;
  for (const Selector& selector :
       {Selector{":,0"}, {":,-1", "view"}, {":,:,-1"}, {":,1:"}, {":,::-2"}}) {
    for (const std::int64_t rows : {0, 1, 33, 256, 1025}) {
      cases.push_back(lists(selector, rows, "random"));
    }
    for (const char* index_type : kIndexTypes) {
      for (const char* value_type : {"int64", "float32"}) {
        Params& params = cases.emplace_back(lists(selector, 5003, "random", 3));
        params.update({{"index_type", index_type}, {"value_type", value_type}});
      }
    }
    cases.push_back(lists(selector, 40'009, "skewed"));
    cases.push_back(lists(selector, 4001, "giant"));
  }
  // Indices from either end, and ranges that are clipped, reversed or empty.
  for (const char* slice : {":,-1", ":,2", ":,-3", ":,:,0", ":,:,2", ":,:", ":,:-1", ":,-2:",
                            ":,-9:9:2", ":,2:0:-1", ":,::-1", ":,9:", ":,2:1", ":,::5000000000"}) {
    cases.push_back(lists({slice}, 777, "random", 1));
  }
  // Enough rows that a scan spans many blocks.
  for (const char* slice : {":,0", ":,::-1"}) cases.push_back(lists({slice}, 300'007, "repeated"));
  return cases;
}

Params random_case(std::uint64_t seed) {
  Dice dice(seed);
  const Selector selector = random_selector(dice);
  const std::int64_t rows = dice.size(0, 100'000);
  const char* const pattern = dice.one_of(std::array{"random", "random", "skewed", "giant"});
  Params params = lists(selector, rows, pattern, dice.size(0, 9));
  params.set("index_type", dice.one_of(kIndexTypes));
  params.set("value_type", dice.one_of(kValueTypes));
  params.set("seed", dice.between(0, 999));
  return params;
}

}  // namespace bench::ragged
