/* Sizes that may depend on specialization constants, which a shader is compiled without. A program has a list
 * of terms, each made of earlier ones, and a size is the index of one. */
#ifndef WEFT_SHADER_TERMS_H
#define WEFT_SHADER_TERMS_H

#include <stdint.h>

enum { MOST_TERMS = 1024 };

typedef enum term_kind {
  TERM_NUMBER,   /* its first operand */
  TERM_CONSTANT, /* the operands are its id and its default */
  /* For counts of bytes. They stop at UINT32_MAX. */
  TERM_SUM,
  TERM_PRODUCT,
  TERM_ROUND_UP,
  TERM_LARGER,
  /* As a shader works them out. */
  TERM_ADD,
  TERM_SUBTRACT,
  TERM_MULTIPLY,
  TERM_DIVIDE,
  TERM_SIGNED_DIVIDE,
  TERM_REMAINDER,
  TERM_SHIFT_LEFT,
  TERM_SHIFT_RIGHT,
  TERM_AND,
  TERM_OR,
  TERM_XOR,
  TERM_EQUAL,
  TERM_LESS,
  TERM_SIGNED_LESS,
} term_kind;

typedef struct term {
  term_kind kind;
  uint32_t left, right;
} term;

/* The value of any kind of term but the first two, from those of its operands. */
uint32_t term_apply(term_kind kind, uint32_t left, uint32_t right);

#endif
