// A small module: one function to call, and two loops to trace.
int mix(int a, int b) { return a * b + 7; }

unsigned hash(int n) {
  unsigned h = 2166136261;
  for (int i = 0; i < n; i++)
    h = (h ^ i) * 16777619;
  return h;
}

void smooth(float *restrict y, const float *restrict x, int n, int rounds) {
  for (int round = 0; round < rounds; round++)
    for (int i = 1; i < n - 1; i++)
      y[i] = 0.25f * (x[i - 1] + x[i + 1]) + 0.5f * y[i];
}
