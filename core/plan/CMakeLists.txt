weft_room(plan weft_graph)
target_sources(weft_plan PRIVATE check/check.c check/contents.c check/hazards.c check/rules.c check/shape.c
  check/tenancy.c check/timeline.c check/waits.c)
