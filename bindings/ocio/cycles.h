/* The library follows a config's references until its stack overflows, if they go round in a circle. */
#pragma once

#include "request.h"

/* Throws a Refusal if the transform needs a space, a look or a view transform that is defined by way of
 * itself. */
void refuse_cycles(const OCIO::Config &config, const OCIO::Context &context,
                   const OCIO::ConstTransformRcPtr &transform);
