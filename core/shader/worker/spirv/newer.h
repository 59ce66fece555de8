/* The parts of SPIR-V that are newer than the oldest SPIRV-Tools and SPIRV-Cross that Weft builds with. Those
 * tools get a copy with stand-ins, and the driver gets the real words. Any other new instruction is refused,
 * so nothing reaches a driver unread. */
#ifndef WEFT_SHADER_WORKER_SPIRV_NEWER_H
#define WEFT_SHADER_WORKER_SPIRV_NEWER_H

#include "shader/worker/spirv/module.h"

/* The words of an instruction after its first. */
typedef struct newer_form {
  bool has_type, has_result;
  uint32_t first_id, id_count; /* among the operands that follow those; the rest are literals */
} newer_form;

/* Whether the instruction is a newer one, and if so its form. */
bool newer_form_of(const uint32_t *instruction, newer_form *form);

typedef enum newer_reader { FOR_VALIDATION, FOR_REFLECTION } newer_reader;

/* A module with the same ids that an older tool can read. A newer instruction that is damaged stays as it is,
 * for the tool to refuse. */
spirv_words newer_stand_in(spirv_words binary, newer_reader reader);

/* The first capability of which neither the tools nor this file know anything; 0 if there is none. */
uint32_t newer_unknown_capability(spirv_words binary);

#endif
