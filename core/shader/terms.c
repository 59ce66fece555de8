#include "shader/terms.h"

#include "base/number.h"

static uint32_t capped(uint64_t bytes) {
  return (uint32_t)MIN(bytes, UINT32_MAX);
}

uint32_t term_apply(term_kind kind, uint32_t left, uint32_t right) {
  switch (kind) {
  case TERM_NUMBER:
  case TERM_CONSTANT:
    break;
  case TERM_SUM:
    return capped((uint64_t)left + right);
  case TERM_PRODUCT:
    return capped((uint64_t)left * right);
  case TERM_ROUND_UP:
    return capped(round_up(left, right));
  case TERM_LARGER:
    return MAX(left, right);
  case TERM_ADD:
    return left + right;
  case TERM_SUBTRACT:
    return left - right;
  case TERM_MULTIPLY:
    return left * right;
  case TERM_DIVIDE:
    return right ? left / right : 0;
  case TERM_SIGNED_DIVIDE:
    return right ? (uint32_t)((int64_t)(int32_t)left / (int32_t)right) : 0;
  case TERM_REMAINDER:
    return right ? left % right : 0;
  case TERM_SHIFT_LEFT:
    return left << right % 32;
  case TERM_SHIFT_RIGHT:
    return left >> right % 32;
  case TERM_AND:
    return left & right;
  case TERM_OR:
    return left | right;
  case TERM_XOR:
    return left ^ right;
  case TERM_EQUAL:
    return left == right;
  case TERM_LESS:
    return left < right;
  case TERM_SIGNED_LESS:
    return (int32_t)left < (int32_t)right;
  }
  return left;
}
