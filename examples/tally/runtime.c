/* What a Tally program is linked with. */
#include <stdio.h>

int start(void);

/* Tally's `print` does not go through C's buffer, so that must be empty when this returns. */
int show(int number) {
  printf("%d\n", number);
  return fflush(stdout);
}

int main(void) { return start(); }
