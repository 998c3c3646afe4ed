#include "other.h"

#include <stdarg.h>
#include <stdio.h>

int replaced(void) { return 2; }
int weak_name(int x) { return -x; }
int old_style(int a, int b) { return a * b; }
int low_bits(void* address) { return (size_t)address % 4096; }

signed char their_narrow(signed char a, unsigned short b, _Bool c) { return a / 3 + b / 1000 + c; }
__int128 their_wide(int a, __int128 b) { return b / a; }
struct Record their_record(struct Record r) { return r.numbers[2] *= r.tag++, r; }

double their_sum(const char* kinds, ...) {
  va_list list;
  va_start(list, kinds);
  double sum = 0;
  for (; *kinds; kinds++) {
    if (*kinds == 'i') sum += va_arg(list, int);
    if (*kinds == 'l') sum += va_arg(list, long long) >> 35;
    if (*kinds == 'd') sum += va_arg(list, double);
    if (*kinds == 'L') sum += va_arg(list, long double);
    if (*kinds == 'r') sum += va_arg(list, struct Record).numbers[2];
  }
  return sum;
}

void call_back(void) {
  const struct Record r = {'b', {4, 5, 6}};
  printf("%d %lld", our_narrow(-90, 65500, 1), (long long)(our_wide(-3, (__int128)9 << 80) >> 60));
  printf(" %lld %g\n", our_record(r).numbers[2], our_sum("iLrdil", 1, 0.25L, r, 2.5, -4, 9LL));
}
