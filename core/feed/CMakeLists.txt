weft_room(feed weft_gpu weft_media)
file(GLOB parts CONFIGURE_DEPENDS readers/*.c transfers/*.c)
target_sources(weft_feed PRIVATE ${parts})
