/* A processor as steps for a shader. OpenColorIO writes the GLSL of its formulas. Its LUTs become tables that
 * fx/ocio_*.glsl interpolate, since the library's shaders leave that to a sampler, whose weights may have
 * only 8 bits, and replace an inverse LUT with an approximation. */
#pragma once

#include "request.h"
#include "table.h"

/* Where a table lies among the program's texels. */
struct Span {
  size_t first = 0;
  size_t size = 0; /* its entries; for a cube, along one side */
};

struct Step {
  std::string function; /* of GLSL */

  /* Of a formula: the text that defines the function, and the tables that it samples, by sampler. */
  std::string glsl;
  std::map<std::string, Span> samplers;

  /* Of a LUT, whose function is Weft's. */
  Span table;
  bool keeps_hue = false;
};

struct Program {
  std::vector<Step> steps;
  Table texels;
};

/* Throws a Refusal, or the library's own exceptions. */
Program program_of(const OCIO::Processor &processor);
