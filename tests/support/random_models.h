// The glTF files that random traces name.
#pragma once

// Writes these to random/ in the scratch folder. The clips are "slide" and "bend", in that order.
//   rig.gltf, far.gltf   Solid shapes, with "slide" alone
//   leaves.gltf          Masked, blended, solid and glass parts that stand still
//   flag.gltf            Masked, skinned and morphed
//   sail.gltf            Solid and morphed
//   level.gltf           A scene with the meshes "cart", "flag", "hedge" (instanced) and "blinker", the light "lamp"
//                        and the camera "eye"
void write_random_models(void);
