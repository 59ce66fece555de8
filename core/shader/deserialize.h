/* Turning a serialized program (see wire.h) into one that can be used. */
#ifndef WEFT_SHADER_DESERIALIZE_H
#define WEFT_SHADER_DESERIALIZE_H

#include "shader/program.h"

/* A copy with one reference; NULL if the bytes are damaged or memory runs out. */
const program *program_deserialize(const void *serialized, size_t bytes);

/* The memory that it holds. */
size_t program_bytes(const program *program);

#endif
