/* Prints how many milliseconds tinygltf takes over a GLB, with its pictures decoded or not. */
#include <chrono>
#include <cstdio>
#include <cstring>
#include <tiny_gltf.h>

static bool skip_picture(tinygltf::Image *, int, std::string *, std::string *, int, int,
                         const unsigned char *, int, void *) {
  return true;
}

int main(int count, char **arguments) {
  if (count != 3) {
    fputs("usage: weft-bench-parsing geometry|whole MODEL.glb\n", stderr);
    return 2;
  }
  tinygltf::TinyGLTF loader;
  tinygltf::Model model;
  std::string errors, warnings;
  if (!strcmp(arguments[1], "geometry"))
    loader.SetImageLoader(skip_picture, nullptr);
  auto start = std::chrono::steady_clock::now();
  bool is_loaded = loader.LoadBinaryFromFile(&model, &errors, &warnings, arguments[2]);
  printf("%f\n", std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  fputs(errors.c_str(), stderr);
  return !is_loaded;
}
