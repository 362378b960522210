#include <gmock/gmock.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <random>

#include "harness/core/error.hpp"
#include "harness/data/array_file.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

template <class... Numbers>
std::string bytes_of(Numbers... numbers) {
  return (std::string(reinterpret_cast<const char*>(&numbers), sizeof numbers) + ...);
}

std::string npy(const std::string& descr, const std::string& shape, const std::string& data) {
  const std::string dict =
      "{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + "}";
  return "\x93NUMPY\x02" + bytes_of('\0', static_cast<std::uint32_t>(dict.size())) + dict + data;
}

template <class T>
std::vector<T> values(const Array& array) {
  return {array.as<T>(), array.as<T>() + array.size()};
}

class ArrayFile : public testing::Test {
 protected:
  void SetUp() override { fs::create_directories(folder_); }
  void TearDown() override { fs::remove_all(folder_); }

  std::string save(const std::string& name, const std::string& content) {
    std::ofstream(folder_ / name, std::ios::binary) << content;
    return folder_ / name;
  }

  static Array read(const std::string& source) { return read_input("x", source).at("x"); }

  static std::string refusal(const std::string& source, const std::string& input = "x") {
    try {
      read_input(input, source);
    } catch (const UsageError& error) {
      return error.what();
    }
    return "nothing was refused";
  }

  const fs::path folder_ =
      fs::path(testing::TempDir()) / ("bench-files-" + std::to_string(getpid()));
};

TEST_F(ArrayFile, SeededArraysSurviveARoundTrip) {
  std::mt19937 random(1);
  const fs::path file = folder_ / "new" / "a:b.NPY";
  for (int round = 0; round < 200; ++round) {
    Shape shape(random() % 5);
    for (std::int64_t& extent : shape) extent = random() % 6;
    const Array saved(static_cast<DType>(random() % 10), shape);
    std::generate_n(static_cast<unsigned char*>(saved.data), saved.bytes(), std::ref(random));
    write_npy(file, saved);
    const Array loaded = read(file);
    ASSERT_EQ(loaded.dtype, saved.dtype);
    ASSERT_EQ(loaded.shape, saved.shape);
    ASSERT_EQ(std::memcmp(loaded.data, saved.data, saved.bytes()), 0);
  }
}

TEST_F(ArrayFile, EveryTruncationIsRefused) {
  for (const auto& [name, whole] :
       Named<std::string>{{"a.npy", npy("'<i4'", "(2L,)", bytes_of(7, 8))},
                          {"a.ivecs", bytes_of(2, 7, 8)},
                          {"a.ibin", bytes_of(1, 2, 7, 8)},
                          {"a.json", "[7, 8]"}}) {
    EXPECT_EQ(read(save(name, whole)).element_text(1), "8");
    for (std::size_t size = 0; size < whole.size(); ++size) {
      EXPECT_THAT(refusal(save(name, whole.substr(0, size))), HasSubstr(name + ": ")) << size;
    }
  }
}

TEST_F(ArrayFile, AClaimIsCheckedBeforeMemoryIsTaken) {
  EXPECT_THAT(refusal(save("a.npy", npy("'<f8'", "(100000000, 100000)", "1234"))),
              HasSubstr("cut short: its header promises [100000000, 100000]"));
  EXPECT_THAT(refusal(save("a.npy", npy("'<f8'", "(4294967296, 4294967296)", ""))),
              HasSubstr("no array can have the shape"));
  EXPECT_THAT(refusal(save("a.fbin", bytes_of(1'000'000'000, 2, 1.F, 2.F))),
              HasSubstr("write 1 into its first four bytes"));
  EXPECT_THAT(refusal(save("a.fvecs", bytes_of(2'000'000'000, 1.F))),
              HasSubstr("cut short in row 1"));
}

TEST_F(ArrayFile, WhatIsNoPlainArrayIsNamed) {
  const auto of = [&](const std::string& content) { return refusal(save("a.npy", content)); };
  EXPECT_THAT(of(npy("'|O'", "(1,)", "x")), HasSubstr("pickled"));
  EXPECT_THAT(of(npy("[('a', '<i4')]", "(0,)", "")), HasSubstr("named fields"));
  EXPECT_THAT(of(npy("'<c32'", "(0,)", "")), HasSubstr("'<c32'"));
  EXPECT_THAT(of(npy("'|S1'", "(1,)", "x")), HasSubstr("only labels"));
  EXPECT_THAT(of(npy("'|u1'", "(-1,)", "")), HasSubstr("'shape'"));
  EXPECT_THAT(of(npy("'|u1'", "(1,)", "xy")), HasSubstr("more than one array"));
  EXPECT_THAT(of("PK\3\4"), HasSubstr("name it .npz"));
  EXPECT_THAT(refusal(save("a.ivecs", bytes_of(1, 5, 2, 5))), HasSubstr("row 2 claims 2"));
}

TEST_F(ArrayFile, ABadNameIsExplained) {
  EXPECT_THAT(refusal(folder_ / "absent.npz:x"), HasSubstr("absent.npz:x: No such file"));
  EXPECT_THAT(refusal(folder_), HasSubstr("a folder"));
  EXPECT_THAT(refusal(save("a.xlsx", "PK")), HasSubstr("save the sheet as CSV"));
  EXPECT_THAT(refusal(save("a.csv.gz", "x")), HasSubstr("unpack"));
  EXPECT_THAT(refusal(save("a.mat", "x")), HasSubstr(".npy .npz .csv"));
  EXPECT_THAT(refusal(save("a.csv", "1"), "lists"), HasSubstr(".npz .json .parquet"));
  EXPECT_THAT(refusal(save("a.fbin", bytes_of(0, 0)) + ":x"), HasSubstr("drop :x"));
}

TEST_F(ArrayFile, AFailedWriteLeavesNothingBehind) {
  const Array array(DType::f32, {1});
  EXPECT_THROW(write_npy(fs::path(save("plain", "x")) / "a.npy", array), UsageError);
  fs::create_directory(folder_ / "taken.npy");
  EXPECT_THROW(write_npy(folder_ / "taken.npy", array), UsageError);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder_), {}), 2);
}

TEST_F(ArrayFile, JsonGivesArraysAndLabels) {
  const std::string file =
      save("a.json", R"({"x": [[1, 2], [3.5, 4]], "labels": ["b", "a", "b"]})");
  EXPECT_THAT(read(file).shape, ElementsAre(2, 2));
  EXPECT_THAT(values<double>(read(file)), ElementsAre(1, 2, 3.5, 4));
  EXPECT_THAT(values<std::int64_t>(read_input("labels", file).at("labels")), ElementsAre(1, 0, 1));
  EXPECT_THAT(refusal(file + ":labels"), HasSubstr("element [0] is '\"b\"', where a number"));
  EXPECT_THAT(refusal(file, "y"), HasSubstr("it holds labels, x; pick one"));
  EXPECT_THAT(refusal(save("a.json", "[[1, 2], [3]]")),
              HasSubstr("[1] is a list of 1, where a list of 2"));
  EXPECT_THAT(refusal(save("a.json", "[1,\n NaN]")), HasSubstr("line 2, column 2"));
  EXPECT_THAT(refusal(save("a.json", std::string(100'000, '[') + std::string(100'000, ']'))),
              HasSubstr("limit of 32"));
}

TEST_F(ArrayFile, JsonGivesNestedLists) {
  const Arrays parts = read_input("lists", save("a.json", "\xEF\xBB\xBF[[[1, 2], []], [], [[3]]]"));
  EXPECT_THAT(values<std::int64_t>(parts.at("outer")), ElementsAre(0, 2, 2, 3));
  EXPECT_THAT(values<std::int64_t>(parts.at("inner")), ElementsAre(0, 2, 2, 3));
  EXPECT_THAT(values<std::int64_t>(parts.at("values")), ElementsAre(1, 2, 3));
  EXPECT_THAT(refusal(save("a.json", "[[1], [2]]"), "lists"),
              HasSubstr("[0, 0] is '1', where a list"));
  EXPECT_THAT(refusal(save("a.json", "[[[1, null]]]"), "lists"), HasSubstr("[0, 0, 1] is 'null'"));
}

}  // namespace
}  // namespace bench
