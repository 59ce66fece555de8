#include "media/scene/gltf/meshes.h"

#include "media/scene/gltf/attributes.h"

namespace gltf {

namespace {

/* Which of a strip's, a loop's or a fan's `count` vertices is at a corner of the plain list. */
uint32_t vertex_at(int mode, uint32_t corner, uint32_t count) {
  uint32_t face = corner / 3, within = corner % 3;
  if (mode == TINYGLTF_MODE_TRIANGLE_STRIP)
    return face + (face % 2 && within ? 3 - within : within);
  if (mode == TINYGLTF_MODE_TRIANGLE_FAN)
    return within == 2 ? 0 : face + 1 + within;
  return (corner + 1) / 2 % count;
}

void unroll(model_primitive &made, int mode) {
  uint32_t count = made.indices ? made.index_count : made.vertex_count;
  uint32_t corners = made.topology == TOPOLOGY_TRIANGLES ? 3 : 2;
  uint32_t faces = count < corners ? 0 : mode == TINYGLTF_MODE_LINE_LOOP ? count : count - (corners - 1);
  if (faces > MOST_VERTICES / corners)
    refuse_triangles();
  uint32_t *indices = MODEL_NEW(uint32_t, faces * corners);
  for (uint32_t i = 0; i < faces * corners; i++)
    indices[i] = made.indices ? made.indices[vertex_at(mode, i, count)] : vertex_at(mode, i, count);
  made.indices = indices;
  made.index_count = faces * corners;
}

void join_vertices(model_primitive &made, int mode, const array<uint32_t> &indices) {
  if (mode > TINYGLTF_MODE_TRIANGLE_FAN)
    refuse("bad-file", "a primitive has the mode %d", mode);
  made.indices = indices.values;
  made.index_count = indices.count;
  made.topology = mode == TINYGLTF_MODE_POINTS     ? TOPOLOGY_POINTS
                  : mode < TINYGLTF_MODE_TRIANGLES ? TOPOLOGY_LINES
                                                   : TOPOLOGY_TRIANGLES;
  if (mode != TINYGLTF_MODE_POINTS && mode != TINYGLTF_MODE_LINE && mode != TINYGLTF_MODE_TRIANGLES)
    unroll(made, mode);
}

void merge_sets(uv_sets &sets, const uv_sets &more) {
  for (size_t place = 0; place < sets.size(); place++)
    if (sets[place] == NONE)
      sets[place] = more[place];
    else if (more[place] != NONE && more[place] != sets[place])
      warn_of("unsupported",
              "a variant gets TEXCOORD_%d in place of TEXCOORD_%d, as a primitive has two sets", sets[place],
              more[place]);
}

} // namespace

meshes::meshes(::model *model, document &file, gltf::accessors &accessors,
               std::vector<uv_sets> sets_by_material)
    : model(model), file(file), accessors(accessors), sets_by_material(std::move(sets_by_material)),
      read(file.json.meshes.size()) {
}

/* Returns the sets of texture coordinates that they use between them. */
uv_sets meshes::choose_materials(model_primitive &made, const tinygltf::Primitive &primitive) {
  uv_sets sets = {NONE, NONE};
  made.material = primitive.material;
  if (made.material != NONE)
    sets = item(sets_by_material, made.material, "material");
  for (const Value &mapping :
       elements(field(extension(primitive.extensions, "KHR_materials_variants"), "mappings"))) {
    int material = integer(field(mapping, "material"), NONE);
    merge_sets(sets, item(sets_by_material, material, "material"));
    for (const Value &variant : elements(field(mapping, "variants"))) {
      check_index(integer(variant, NONE), model->variants.count, "variant");
      *MODEL_ADD(made.mappings) = {(uint32_t)integer(variant, NONE), (uint32_t)material};
    }
  }
  return sets;
}

model_primitive meshes::read_primitive(const tinygltf::Primitive &primitive) {
  model_primitive made = {};
  draco_mesh unpacked = unpack_draco(file, primitive);
  read_attributes(made, primitive, accessors, unpacked, choose_materials(made, primitive));
  if (unpacked.indices.values)
    join_vertices(made, TINYGLTF_MODE_TRIANGLES, unpacked.indices);
  else
    join_vertices(made, primitive.mode,
                  primitive.indices == NONE ? array<uint32_t>{} : accessors.indices(primitive.indices));
  return made;
}

const std::vector<uint32_t> &meshes::primitives_of(int mesh) {
  if (item(read, mesh, "mesh"))
    return *read[mesh];
  std::vector<uint32_t> &indices = read[mesh].emplace();
  for (const tinygltf::Primitive &primitive : file.json.meshes[mesh].primitives)
    if (primitive.attributes.count("POSITION")) {
      model_primitive made = read_primitive(primitive);
      indices.push_back(model->primitives.count);
      *MODEL_ADD(model->primitives) = made;
    } else {
      warn_of("bad-file", "a primitive with no POSITION is left out");
    }
  return indices;
}

} // namespace gltf
