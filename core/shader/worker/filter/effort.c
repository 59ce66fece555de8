/* Bounds the loops of a filter, and estimates its arithmetic. Only the plain `for (i = a; i < b; i += c)`
 * with constant a, b and c is understood, in the form that glslang gives it. */
#include "shader/worker/filter/filter.h"

#include <math.h>
#include <string.h>

/* Within these, a float counter never stalls, and an integer never wraps. */
#define LARGEST_COUNTER 65536.0
#define SMALLEST_STEP (1.0 / 64)

/* Guesses: for a loop whose bound is not known, and for the factors of a matrix or a dot product. */
enum { LIKELY_TRIPS = 8, MATRIX_SIDE = 4 };

/* The arrays go by id. */
typedef struct counter {
  const module *module;
  uint32_t *writes;            /* of a variable: its uses other than loads */
  const instruction **first;   /* of a variable: the first of those */
  instruction *const **blocks; /* of a label: where its block starts */
  filter_effort **totals;      /* of a function; NULL until it is counted */
} counter;

/* NAN unless it is a small constant. */
static double number_of(const module *module, uint32_t id) {
  uint32_t bits;
  if (!module_constant(module, id, &bits))
    return NAN;
  const instruction *type = module_find(module, module_find(module, id)->type);
  float single;
  memcpy(&single, &bits, sizeof single);
  double number = single;
  if (type->op == SpvOpTypeInt)
    number = type->operands[1] ? (double)(int32_t)bits : (double)bits;
  return fabs(number) <= LARGEST_COUNTER ? number : NAN;
}

/* Whether a block starts by loading `variable` and giving it to `code[2]` as its first operand. */
static bool starts_with_load(instruction *const *code, uint32_t variable) {
  return code[1]->op == SpvOpLoad && code[1]->operands[0] == variable && code[2]->count == 2 &&
         code[2]->operands[0] == code[1]->id;
}

static bool is_upper_limit(SpvOp op) {
  return op == SpvOpSLessThan || op == SpvOpSLessThanEqual || op == SpvOpULessThan ||
         op == SpvOpULessThanEqual || op == SpvOpFOrdLessThan || op == SpvOpFOrdLessThanEqual;
}

/* `loop` points at an OpLoopMerge, after which comes the branch to the block that tests the counter. */
static double count_trips(const counter *self, instruction *const *loop) {
  if (loop[1]->op != SpvOpBranch)
    return INFINITY;
  instruction *const *test = self->blocks[loop[1]->operands[0]];
  instruction *const *next = self->blocks[loop[0]->operands[1]];
  uint32_t variable = test[1]->op == SpvOpLoad ? test[1]->operands[0] : 0;
  if (!starts_with_load(test, variable) || !is_upper_limit(test[2]->op) ||
      test[3]->op != SpvOpBranchConditional || test[3]->operands[0] != test[2]->id ||
      test[3]->operands[2] != loop[0]->operands[0])
    return INFINITY;
  if (!starts_with_load(next, variable) || (next[2]->op != SpvOpIAdd && next[2]->op != SpvOpFAdd) ||
      next[3]->op != SpvOpStore || next[3]->operands[0] != variable || next[3]->operands[1] != next[2]->id)
    return INFINITY;
  if (module_find(self->module, variable)->op != SpvOpVariable || self->writes[variable] != 2 ||
      self->first[variable]->op != SpvOpStore)
    return INFINITY;
  double start = number_of(self->module, self->first[variable]->operands[1]);
  double limit = number_of(self->module, test[2]->operands[1]);
  double step = number_of(self->module, next[2]->operands[1]);
  if (isnan(start + limit) || !(step >= SMALLEST_STEP))
    return INFINITY;
  /* A float counter may round each step down by a quarter of the smallest. */
  double slack = next[2]->op == SpvOpFAdd ? 2 : 1;
  return (limit > start ? slack * (limit - start) / step : 0) + 2;
}

/* How often some code runs: at most, and at a guess. */
typedef struct frequency {
  double most, likely;
} frequency;

typedef struct open_loop {
  uint32_t end;    /* its merge label */
  frequency outer; /* of the code around it */
} open_loop;

/* One for each component that an arithmetic instruction makes, or for each of a matrix that it takes. */
static uint32_t operations_of(const module *module, const instruction *step) {
  if ((step->op < SpvOpFNegate || step->op > SpvOpDot) && step->op != SpvOpExtInst)
    return 0;
  uint32_t count = step->op >= SpvOpVectorTimesMatrix ? MATRIX_SIDE : 1;
  for (const instruction *type = module_find(module, step->type);
       type->op == SpvOpTypeMatrix || type->op == SpvOpTypeVector;
       type = module_find(module, type->operands[0]))
    count *= type->operands[1];
  return count;
}

static filter_effort count_function(const counter *self, const instruction *function) {
  if (self->totals[function->id])
    return *self->totals[function->id];
  LIST(open_loop) open = {0};
  filter_effort total = {0};
  frequency times = {.most = 1, .likely = 1};
  for (instruction *const *at = function->body.items; at != END(function->body); at++) {
    if ((*at)->op == SpvOpLoopMerge) {
      *APPEND(open) = (open_loop){(*at)->operands[0], times};
      double trips = count_trips(self, at);
      times.most *= trips;
      times.likely *= isinf(trips) ? LIKELY_TRIPS : trips;
      total.iterations += times.most;
    } else if (open.count && (*at)->id == open.items[open.count - 1].end) {
      times = open.items[--open.count].outer;
    } else if ((*at)->op == SpvOpFunctionCall) {
      filter_effort inner = count_function(self, module_find(self->module, (*at)->operands[0]));
      total.iterations += inner.iterations > 0 ? times.most * inner.iterations : 0;
      total.operations += times.likely * inner.operations;
    } else {
      total.operations += times.likely * operations_of(self->module, *at);
    }
  }
  self->totals[function->id] = COPY(&total, 1);
  return total;
}

static void survey(const counter *self, const instruction *function) {
  for (instruction *const *at = function->body.items; at != END(function->body); at++) {
    if ((*at)->op == SpvOpLabel)
      self->blocks[(*at)->id] = at;
    for (uint32_t i = 0; (*at)->op != SpvOpLoad && i < (*at)->count; i++)
      if ((*at)->is_id[i] && self->writes[(*at)->operands[i]]++ == 0)
        self->first[(*at)->operands[i]] = *at;
  }
}

filter_effort filter_count_effort(const module *module) {
  uint32_t bound = module->ids.count;
  counter self = {.module = module};
  self.writes = NEW(uint32_t, bound);
  self.first = NEW(const instruction *, bound);
  self.blocks = NEW(instruction *const *, bound);
  self.totals = NEW(filter_effort *, bound);
  FOR_EACH_INSTRUCTION(function, module->functions)
    survey(&self, function);
  return count_function(&self, module->main);
}
