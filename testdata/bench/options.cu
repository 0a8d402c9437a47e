// Heavy maths from libdevice: Black and Scholes's price of a call and a put, in double precision.

// BENCH: options --grid 16384 --block 256 f64[4194304] f64[4194304] f64[4194304] f64=0.02 f64=0.3

extern "C" __device__ double __nv_exp(double), __nv_log(double), __nv_sqrt(double), __nv_erfc(double);

__device__ double normal_cdf(double x) { return 0.5 * __nv_erfc(-0.7071067811865476 * x); }

// The prices replace the spots and the strikes.
KERNEL options(double *spots, double *strikes, const double *years, double rate, double volatility) {
  u32 at = thread_index();
  double spot = spots[at], spread = volatility * __nv_sqrt(years[at]), strike = strikes[at] * __nv_exp(-rate * years[at]);
  double upper = __nv_log(spot / strike) / spread + spread / 2;
  spots[at] = spot * normal_cdf(upper) - strike * normal_cdf(upper - spread);
  strikes[at] = spots[at] - spot + strike;
}
