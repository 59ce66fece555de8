weft_room(plan weft_graph)
file(GLOB more CONFIGURE_DEPENDS check/*.c predict/*.c split/*.c)
target_sources(weft_plan PRIVATE ${more})
