#include <gmock/gmock.h>

#include "harness/core/error.hpp"
#include "harness/inspect/fatbin.hpp"
#include "harness/inspect/kernel_name.hpp"
#include "harness/inspect/kernels.hpp"
#include "harness/inspect/warnings.hpp"
#include "reports/inspection.hpp"

namespace bench::inspect {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

constexpr std::string_view kPtx = R"(.version 8.0
.extern .func (.param .b64 func_retval0) malloc
(
.param .b64 malloc_param_0
)
;
.func (.param .b32 func_retval0) helper(
.param .f64 helper_param_0
)
{
.local .align 16 .b8 __local_depot0[80];
.loc 1 2 44
st.local.f32 [%rd2], %f3;
call.uni (retval0),
malloc,
(
param0
);
call.uni (retval0), helper, (param0);
}
.visible .entry mixed(
)
{
.loc 1 9 30
ld.global.f64 %fd1, [%rd1];
mov.f64 %fd2, %fd1;
call.uni (retval0), helper, (param0);
.loc 1 5 39, function_name $L__info_string0, inlined_at 1 9 30
@!%p1 mul.f64 %fd3, %fd2, 0d4000000000000000;
.loc 2 100 2, function_name $L__info_string1, inlined_at 1 5 39
.loc 2 260 2, function_name $L__info_string2, inlined_at 2 100 2
max.f64 %fd5, %fd4, 0d0000000000000000;
.loc 1 10 3
cvt.rn.f32.f64 %f4, %fd8;
}
.visible .entry plain()
{
add.f32 %f3, %f1, %f1;
}
.file 1 "/home/a b/./mine.cu"
.file 2 "/opt/cuda/bin/../include/crt/math_functions.hpp"
)";

SourceLine line(int number) { return {"/home/a b/mine.cu", number}; }

TEST(Ptx, BlamesTheUsersLineForInlinedLibraryCode) {
  EXPECT_EQ(read_ptx(kPtx).at(0).f64_arithmetic, (Sites{{line(5), 2}, {line(10), 1}}));
}

TEST(Ptx, AddsWhatCalleesDoToTheirKernelAlone) {
  const std::vector<PtxKernel> kernels = read_ptx(kPtx);
  ASSERT_EQ(kernels.size(), 2);
  EXPECT_EQ(kernels[0].allocations, (Sites{{line(2), 1}}));
  EXPECT_EQ(kernels[0].local_accesses, (Sites{{line(2), 1}}));
  EXPECT_EQ(kernels[0].local_bytes, 80);
  EXPECT_EQ(kernels[1].symbol, "plain");
  EXPECT_TRUE(warnings_about({.ptx = kernels[1]}, DType::f32).empty());
}

TEST(Ptx, ReadsWhatThereIsOfTextThatIsCutShort) {
  for (std::size_t size = 0; size < kPtx.size(); ++size) {
    EXPECT_LE(read_ptx(kPtx.substr(0, size)).size(), 2);
  }
}

TEST(Ptx, AHugeSizeDoesNotWrapAround) {
  EXPECT_GT(read_ptx(".entry k()\n.local .b8 depot[411111111110];\n").at(0).local_bytes, 0);
}

TEST(Fatbin, RefusesWhatIsNoBinary) {
  EXPECT_THROW(device_code_in("\177ELF", kAnyArchitecture), Unsupported);
  EXPECT_THROW(device_code_in(std::string(999, 'x'), kAnyArchitecture), Unsupported);
}

TEST(KernelName, IsBrief) {
  EXPECT_EQ(demangle("_ZN1a12_GLOBAL__N_15mergeIfNS_3OptEEEvPT_").brief(), "merge<float, Opt>");
  EXPECT_EQ(demangle("f").brief(), "f");
}

TEST(KernelName, KeepsKernelsThatMayRunInThisPrecision) {
  // sum<float>(float*, double), sum<double>(double*, float), mean(double*)
  std::vector<CompiledKernel> kernels = {
      {.ptx = {"_Z3sumIfEvPT_d"}}, {.ptx = {"_Z3sumIdEvPT_f"}}, {.ptx = {"_Z4meanPd"}}};
  keep_precision(kernels, DType::f32);
  ASSERT_EQ(kernels.size(), 2);
  EXPECT_EQ(kernels[0].ptx.symbol, "_Z3sumIfEvPT_d");
  EXPECT_EQ(kernels[1].ptx.symbol, "_Z4meanPd");
}

CallTrace slow_call() {
  return {.launches = {{.name = "slow", .seconds = 0.06}, {.name = "slow", .seconds = 0.09}},
          .copies = {{.kind = "fill", .bytes = 999}, {.kind = "device_to_host", .bytes = 8}}};
}

TEST(Warnings, ALaunchIsLongAgainstTheLimitIfThereIsOne) {
  EXPECT_THAT(warnings_about(slow_call(), {}), ElementsAre(Field(&Warning::kind, "host_copy")));
  EXPECT_THAT(warnings_about(slow_call(), 50),
              ElementsAre(Field(&Warning::message, HasSubstr("took 90")),
                          Field(&Warning::message, HasSubstr("moves 8 B"))));
}

TEST(InspectionText, PutsLikeLaunchesInOneRow) {
  const std::string text = inspection_text({.trace = slow_call()}, "knn S", false);
  EXPECT_THAT(text, HasSubstr("150 ms"));
  EXPECT_THAT(text, HasSubstr("2 launches, the longest 90"));
  EXPECT_THAT(text, HasSubstr("device to host"));
}

}  // namespace
}  // namespace bench::inspect
