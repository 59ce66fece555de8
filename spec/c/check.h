/* The C tests' harness: CHECK notes a failure and goes on, and main returns check_summary(). */
#ifndef WEFT_SPEC_CHECK_H
#define WEFT_SPEC_CHECK_H

#include <stdbool.h>
#include <stdio.h>

static int checks_passed, checks_failed;

static inline bool check_that(bool holds, const char *text, const char *file, int line) {
  if (!holds)
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
  *(holds ? &checks_passed : &checks_failed) += 1;
  return holds;
}

#define CHECK(condition) check_that((condition), #condition, __FILE__, __LINE__)

static inline int check_summary(void) {
  printf("%d passed, %d failed\n", checks_passed, checks_failed);
  return checks_failed > 0 || checks_passed == 0;
}

#endif
