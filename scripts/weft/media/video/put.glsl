// Storing the codes of a frame that is to be encoded.
//
// A thread makes four chroma samples in a row and the luma under them, which are whole words of every plane.
// Planes and their rows start on a word. The header and the ends of rows are not written, nor read by anyone.
writeonly buffer Planes { uint words[]; } planes;

const ivec2 SPAN = ivec2(1) << OUT_SHIFT;
const int SAMPLE_BYTES = OUT_DEPTH > 8 ? 2 : 1;
const int MOST_CODE = (1 << OUT_DEPTH) - 1;

// Stores four samples that lie side by side in a plane, from `at.x` samples into its row.
void put(uvec4 part, ivec2 at, ivec4 codes) {
  codes <<= part.w;
  int across = int(part.y) >> 2, word = at.x * SAMPLE_BYTES >> 2;
  int index = (int(part.x) >> 2) + at.y * across + word;
  if (word >= across) return;
#if OUT_DEPTH > 8
  planes.words[index] = codes.x | codes.y << 16;
  if (word + 1 < across) planes.words[index + 1] = codes.z | codes.w << 16;
#else
  planes.words[index] = codes.x | codes.y << 8 | codes.z << 16 | codes.w << 24;
#endif
}

void put_chroma(ivec2 at, ivec4 blue, ivec4 red) {
  if (OUT_PART2.z == 0) return;
  if (OUT_PART2.z == SAMPLE_BYTES) {
    put(OUT_PART2, at, blue);
    put(OUT_PART3, at, red);
    return;
  }
  ivec4 first = OUT_PART2.x < OUT_PART3.x ? blue : red, second = OUT_PART2.x < OUT_PART3.x ? red : blue;
  put(OUT_PART2, ivec2(2 * at.x, at.y), ivec4(first.xy, second.xy).xzyw);
  put(OUT_PART2, ivec2(2 * at.x + 4, at.y), ivec4(first.zw, second.zw).xzyw);
}
