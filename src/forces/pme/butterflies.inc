// Forward Fourier transforms of a few complex numbers. With a literal length, they run in registers.
// Vector code includes this once for each instruction set.

enum { max_butterfly = 16 };

// The cosine and sine of 2 pi j/n for j from 1 to n/2, for each n named.
TABLE float butterfly_roots[] = {
    // 3
    -0.500000000f,
    0.866025404f,
    // 5
    0.309016994f,
    0.951056516f,
    -0.809016994f,
    0.587785252f,
    // 7
    0.623489802f,
    0.781831482f,
    -0.222520934f,
    0.974927912f,
    -0.900968868f,
    0.433883739f,
    // 9
    0.766044443f,
    0.642787610f,
    0.173648178f,
    0.984807753f,
    -0.500000000f,
    0.866025404f,
    -0.939692621f,
    0.342020143f,
    // 11
    0.841253533f,
    0.540640817f,
    0.415415013f,
    0.909631995f,
    -0.142314838f,
    0.989821442f,
    -0.654860734f,
    0.755749574f,
    -0.959492974f,
    0.281732557f,
    // 13
    0.885456026f,
    0.464723172f,
    0.568064747f,
    0.822983866f,
    0.120536680f,
    0.992708874f,
    -0.354604887f,
    0.935016243f,
    -0.748510748f,
    0.663122658f,
    -0.970941817f,
    0.239315664f,
    // 16
    0.923879533f,
    0.382683432f,
    0.707106781f,
    0.707106781f,
    0.382683432f,
    0.923879533f,
    0.0f,
    1.000000000f,
    -0.382683432f,
    0.923879533f,
    -0.707106781f,
    0.707106781f,
    -0.923879533f,
    0.382683432f,
    -1.000000000f,
    0.000000000f,
};

// exp(-2 pi i j/n), for j from 1 to n - 1.
INLINE float2 butterfly_root(int n, int j) {
  const int row = n == 16 ? 21 : (n - 3) * (n - 1) / 8;
  const int at = 2 * (row + min(j, n - j) - 1);
  return make_float2(butterfly_roots[at], 2 * j < n ? -butterfly_roots[at + 1] : butterfly_roots[at + 1]);
}

INLINE float2 plus(float2 a, float2 b) { return make_float2(a.x + b.x, a.y + b.y); }
INLINE float2 minus(float2 a, float2 b) { return make_float2(a.x - b.x, a.y - b.y); }
INLINE float2 times(float2 a, float2 b) { return make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
INLINE float2 times_i(float2 a) { return make_float2(-a.y, a.x); }
INLINE float2 scaled(float2 a, real s) { return make_float2(a.x * s, a.y * s); }
INLINE float2 plus_scaled(float2 a, float2 b, real s) { return make_float2(a.x + b.x * s, a.y + b.y * s); }
INLINE float2 conjugate(float2 a) { return make_float2(a.x, -a.y); }

// Elements j and n - j share a cosine and a sine, and so do the results k and n - k.
INLINE void odd_butterfly(int n, float2* v, int stride) {
  float2 sums[max_butterfly / 2], differences[max_butterfly / 2];
  const float2 first = v[0];
  UNROLL
  for (int j = 1; j <= n / 2; ++j) {
    sums[j] = plus(v[j * stride], v[(n - j) * stride]);
    differences[j] = minus(v[j * stride], v[(n - j) * stride]);
    v[0] = plus(v[0], sums[j]);
  }
  UNROLL
  for (int k = 1; k <= n / 2; ++k) {
    float2 even = plus_scaled(first, sums[1], butterfly_root(n, k).x);
    float2 odd = scaled(differences[1], butterfly_root(n, k).y);
    UNROLL
    for (int j = 2; j <= n / 2; ++j) {
      const float2 root = butterfly_root(n, j * k % n);
      even = plus_scaled(even, sums[j], root.x);
      odd = plus_scaled(odd, differences[j], root.y);
    }
    v[k * stride] = plus(even, times_i(odd));
    v[(n - k) * stride] = minus(even, times_i(odd));
  }
}

// For n of 1, 2, 4 or an odd prime up to 13.
INLINE void simple_butterfly(int n, float2* v, int stride) {
  if (n == 2) {
    const float2 difference = minus(v[0], v[stride]);
    v[0] = plus(v[0], v[stride]);
    v[stride] = difference;
  } else if (n == 4) {
    const float2 even_sum = plus(v[0], v[2 * stride]);
    const float2 even_difference = minus(v[0], v[2 * stride]);
    const float2 odd_sum = plus(v[stride], v[3 * stride]);
    const float2 odd_difference = times_i(minus(v[stride], v[3 * stride]));
    v[0] = plus(even_sum, odd_sum);
    v[stride] = minus(even_difference, odd_difference);
    v[2 * stride] = minus(even_sum, odd_sum);
    v[3 * stride] = plus(even_difference, odd_difference);
  } else if (n > 1) {
    odd_butterfly(n, v, stride);
  }
}

// For any n up to max_butterfly, as a by b simple ones. If a and b are coprime, Good's index map needs no twiddles.
INLINE void butterfly(int n, float2* v) {
  const int a = n % 4 == 0 ? 4 : n % 2 == 0 ? 2 : n % 3 == 0 ? 3 : 1;
  const int b = n / a;
  const int coprime = n != 8 && n != 9 && n != 16;
  float2 t[max_butterfly];
  UNROLL
  for (int j = 0; j < b; ++j) {
    UNROLL
    for (int i = 0; i < a; ++i) t[j * a + i] = v[coprime ? (b * i + a * j) % n : b * i + j];
    simple_butterfly(a, t + j * a, 1);
  }
  if (!coprime) {
    UNROLL
    for (int at = 0; at < n; ++at) {
      const int turn = (at / a) * (at % a);
      if (4 * turn == n) {
        t[at] = scaled(times_i(t[at]), -1.0f);
      } else if (turn > 0) {
        t[at] = times(t[at], n == 8 ? butterfly_root(16, 2 * turn) : butterfly_root(n, turn));
      }
    }
  }
  UNROLL
  for (int i = 0; i < a; ++i) simple_butterfly(b, t + i, a);
  UNROLL
  for (int k = 0; k < n; ++k) v[k] = t[(coprime ? k % b : k / a) * a + k % a];
}
