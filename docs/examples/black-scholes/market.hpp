// The formula, for the CPU and the GPU.
#pragma once

#include <bench/plugin.hpp>
#include <cmath>

#ifdef __CUDACC__
#define EVERYWHERE __host__ __device__
#else
#define EVERYWHERE
#endif

template <class T>
struct Market {
  T rate, volatility;
  const T *spot, *strike, *years;
  T *call, *put;

  explicit Market(const bench::plugin::Call& given)
      : rate(given.real("rate")),
        volatility(given.real("volatility")),
        spot(given.input<T>("spot")),
        strike(given.input<T>("strike")),
        years(given.input<T>("years")),
        call(given.output<T>("call")),
        put(given.output<T>("put")) {}

  EVERYWHERE static T normal_cdf(T x) { return std::erfc(-x / std::sqrt(T{2})) / 2; }

  EVERYWHERE void price(std::int64_t i) const {
    const T spread = volatility * std::sqrt(years[i]);
    const T discounted = strike[i] * std::exp(-rate * years[i]);
    const T d1 = std::log(spot[i] / discounted) / spread + spread / 2;
    const T value = spot[i] * normal_cdf(d1) - discounted * normal_cdf(d1 - spread);
    put[i] = value - spot[i] + discounted;
    call[i] = value;
  }
};
