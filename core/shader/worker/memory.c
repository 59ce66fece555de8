#include "shader/worker/memory.h"

arena job_memory;
