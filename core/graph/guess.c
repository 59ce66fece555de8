/* "Did you mean": the nearest name by edit distance, ignoring case. */
#include "graph/declare.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST = 64 };

static bool same_letter(char a, char b) {
  return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Swapping two neighbours counts as one edit. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
  uint8_t cost[LONGEST + 1][LONGEST + 1];
  for (size_t i = 0; i <= a_length; i++)
    for (size_t j = 0; j <= b_length; j++) {
      if (i == 0 || j == 0) {
        cost[i][j] = (uint8_t)(i + j);
        continue;
      }
      int best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
      best = MIN(best, cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
      if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
        best = MIN(best, cost[i - 2][j - 2] + 1);
      cost[i][j] = (uint8_t)best;
    }
  return cost[a_length][b_length];
}

void guess_consider(name_guess *guess, const char *candidate) {
  size_t wanted_length = strlen(guess->wanted), length = strlen(candidate);
  if (length == 0 || length > LONGEST || wanted_length > LONGEST)
    return;
  size_t distance = edit_distance(guess->wanted, wanted_length, candidate, length);
  if (distance * 3 <= MAX(length, wanted_length) && (!guess->best || distance < guess->distance)) {
    guess->best = candidate;
    guess->distance = distance;
  }
}
