include(Embed)
bench_library(reports LINK bench_analysis bench_core bench_diagnose bench_store fmt::fmt
              nlohmann_json::nlohmann_json)

file(GLOB styles CONFIGURE_DEPENDS html/*.css)
file(GLOB scripts CONFIGURE_DEPENDS html/*.js)
bench_embed(bench_reports page.html html/page.html)
bench_embed(bench_reports page.css ${styles})
bench_embed(bench_reports page.js ${scripts})
