void hook() {
  frames += 1.0;
  imageStore(out_image, ivec2(0), vec4(frames, frame, 0, 0));
}

