// Which values an effect may pass from one pixel to another.
#pragma once

bool is_finite(vec4 v) { return !any(isnan(v)) && !any(isinf(v)); }
