// What C can ask of a back end. It is linked with other.c, which LLVM compiles, so calls cross between the
// two.
#include <math.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "other.h"

static volatile int one = 1;  // keeps clang from working the results out
static _Thread_local short local = -3;
static const char* const words[] = {"zero", "none" + 1, 0};
static struct {
  char tag;
  long double real;
  __int128 wide;
  int (*print)(const char*);
  const char* const* end;
} mixed = {'m', -1.5L, (__int128)-5 << 70, puts, words + 2};
extern int absent __attribute__((weak));
int old_style();

__attribute__((weak)) int replaced(void) { return 1; }
int target(int x) { return x + 40; }
int weak_name(int x) __attribute__((weak, alias("target")));
int strong_name(int x) __attribute__((alias("target")));
__attribute__((constructor(300))) static void second(void) { puts("second"); }
__attribute__((constructor(200))) static void first(void) { puts("first"); }
__attribute__((destructor)) static void last(void) { puts("last"); }

static void print_wide(unsigned __int128 x) { printf("%llx %llx\n", (long long)(x >> 64), (long long)x); }

signed char our_narrow(signed char a, unsigned short b, _Bool c) { return a / 3 + b + c; }
__int128 our_wide(int a, __int128 b) { return b * a - (b >> 67); }
struct Record our_record(struct Record r) { return r.numbers[2] += r.tag++, r; }

double our_sum(const char* kinds, ...) {
  va_list list, again;
  va_start(list, kinds);
  va_copy(again, list);
  double sum = va_arg(again, int);
  for (; *kinds; kinds++) {
    if (*kinds == 'i') sum += va_arg(list, int);
    if (*kinds == 'l') sum += va_arg(list, long long);
    if (*kinds == 'd') sum += va_arg(list, double);
    if (*kinds == 'L') sum += va_arg(list, long double);
    if (*kinds == 'r') sum += va_arg(list, struct Record).numbers[2];
  }
  return sum;
}

static void calls(void) {
  struct Record r = {'a', {1, 2, 3}};
  const struct Record changed = their_record(r);
  printf("%d %d %d\n", r.tag, changed.tag, (int)changed.numbers[2]);
  printf("%d %g\n", their_narrow(-100 * one, 65535, one),
         their_sum("idrLil", 1, 2.5, r, 4.25L, (char)-one, 1LL << 40));
  print_wide(their_wide(-7, mixed.wide + one));
  call_back();
  printf("%d %d %d %d %d\n", replaced(), weak_name(1), strong_name(2), old_style(4, 5), &absent == 0);
}

static int interpret(const unsigned char* code) {
  static void* const labels[] = {&&add, &&twice, &&done};
  static const int distances[] = {0, &&done - &&twice};
  int x = 0;
  goto* labels[*code++];
add:
  x += 3;
  goto* labels[*code++];
twice:
  x *= 2;
  goto*(&&twice + distances[x > 20]);
done:
  return x;
}

static void memory(int n) {
  for (int round = 0; round < 3000; round++) {  // The stack has no room for them all at once.
    int row[n + round % 7];
    for (int i = 0; i < n; i++) row[i] = i * round;
    if (round == 2999) printf("%d %d\n", row[n - 1], (int)sizeof row);
  }
  _Alignas(64) char fixed[70];
  char* grown = __builtin_alloca_with_align(n, 1024);
  printf("%d %d\n", low_bits(fixed) % 64, low_bits(grown) % 128);
  for (int i = 0; i < 70; i++) fixed[i] = 'A' + i % 26 * one;
  memmove(fixed + 1, fixed, 23);
  memmove(fixed + 30, fixed + 33, 15);
  memset(fixed + 50, '-' * one, 7);
  memset(fixed + 58, '+', 11);
  printf("%.70s\n", fixed);

  struct __attribute__((packed)) {
    signed a : 3;
    unsigned long long b : 50;
    signed c : 19;
  } bits = {-one, one, -9};
  bits.b -= 2, bits.c *= 1000, bits.a--;
  printf("%d %llx %d\n", bits.a, (unsigned long long)bits.b, bits.c);

  _Atomic short counter = 5;
  short expected = 12;
  atomic_fetch_add(&counter, 7 * one);
  const int exchanged = atomic_compare_exchange_strong(&counter, &expected, -1);
  printf("%d %d %d %d\n", exchanged, atomic_exchange(&counter, 0), local += one,
         ((size_t)&local ^ 1) % 2 == 1);
}

#define FLOATS(T, name, suffix)                                                                      \
  static void name(T a, T b) {                                                                       \
    printf("%d%d%d%d%d%d", a < b, a <= b, a == b, a != b, !(a > b), !(a >= b));                      \
    printf(" %d%d%d%d%d%d", islessgreater(a, b), isunordered(a, b), !!isinf(a), !!isnormal(a),       \
           !!isfinite(b), !!signbit(a));                                                             \
    if (a != a || b != b || isinf(a)) return (void)puts("");                                         \
    int exponent;                                                                                    \
    const T results[] = {a + b,                                                                      \
                         a - b,                                                                      \
                         a * b + 1,                                                                  \
                         a / b,                                                                      \
                         -a,                                                                         \
                         fabs##suffix(a),                                                            \
                         copysign##suffix(b, a),                                                     \
                         floor##suffix(a),                                                           \
                         rint##suffix(a),                                                            \
                         fmin##suffix(a, b),                                                         \
                         fmod##suffix(a, b),                                                         \
                         (float)a,                                                                   \
                         (double)a,                                                                  \
                         (signed char)b,                                                             \
                         (unsigned)b,                                                                \
                         (long long)a,                                                               \
                         (__int128)(a * 1e20f),                                                      \
                         (unsigned long long)b,                                                      \
                         round##suffix(a),                                                           \
                         frexp##suffix(a, &exponent)};                                               \
    for (size_t i = 0; i < sizeof results / sizeof(T); i++) printf(" %La", (long double)results[i]); \
    printf(" %d\n", exponent);                                                                       \
  }
FLOATS(float, floats, f)
FLOATS(double, doubles, )
FLOATS(long double, long_doubles, l)

int main(void) {
  calls();
  printf("%d\n", interpret((const unsigned char[]){0, 0, one}));
  memory(100 * one);
  mixed.print(mixed.end[-one]);
  printf("%c %Lg\n", mixed.tag, mixed.real * one);
  switch (mixed.wide * one) {
    case 0: puts("zero"); break;
    case (__int128)-5 << 70: puts("wide"); break;
    case 7: puts("seven");
  }
  const double values[] = {-7.3, 2.5, -0.0, 1e-40, INFINITY, NAN};
  for (int i = 0; i < 6 * one; i++) {
    floats(values[i], 2.5), doubles(values[i], 2.5), long_doubles(values[i] / 3.0L, 2.5);
  }
  return 0;
}
