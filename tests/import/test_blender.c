// The route of docs/import.md, through a real Blender where one is installed.
#include "support/blockout.h"

#define LEVEL_SCRIPT \
    "import bpy\n" \
    "ops = bpy.ops\n" \
    "ops.wm.read_factory_settings(use_empty=True)\n" \
    "ops.mesh.primitive_plane_add(size=60)\n" \
    "ops.mesh.primitive_uv_sphere_add(radius=200)\n" \
    "ops.mesh.primitive_cone_add(depth=4, location=(3, 6, 2))\n" \
    "bpy.context.object['wpo.amplitude'] = 0.5\n" \
    "bpy.context.object['nanite'] = False\n" \
    "ops.object.light_add(type='SUN', rotation=(0.5, 0, 0))\n" \
    "ops.object.light_add(type='SPOT', location=(0, -3, 6))\n" \
    "bpy.context.object.data.use_custom_distance = True\n" \
    "bpy.context.object.data.cutoff_distance = 15\n" \
    "ops.object.camera_add(location=(1, -15, 3), rotation=(1.25, 0.25, 0.5))\n" \
    "ops.wm.save_as_mainfile(filepath=__import__('os').path.abspath('level.blend'))\n"

#define EXPORT \
    "blender -b level.blend --python-expr \"import bpy; bpy.ops.export_scene.gltf(filepath='level.glb', " \
    "export_apply=True, export_cameras=True, export_lights=True, export_extras=True)\""

TEST(a_blender_level_arrives_whole) {
    if (shell("command -v blender").status != 0) {
        print_message("skipped: Blender is not installed\n");
        skip();
    }
    scratch_file("level.py", LEVEL_SCRIPT);
    shell_ok("cd $SCRATCH && blender -b --python level.py && " EXPORT);
    Camera exported = play_imported("level.glb", "")->cameras[0];
    assert_vec3(exported.position, 1, 3, 15);
    const Instance *cone = instance_named("scene/Cone");
    assert_vec3(cone->transform.origin, 3, 2, -6);
    assert_true(cone->wind.amplitude == 0.5 && !cone->nanite);
    assert_false(instance_named("scene/Sphere")->cast_shadow);
    assert_near(light_named("scene/Sun")->direction.z, -sin(0.5), 1e-6);
    assert_near(light_named("scene/Spot")->range, 15, 0);

    scratch_file("path.csv", "x,y,z,pitch (rad),roll (rad),yaw (rad)\n1,-15,3,1.25,0.25,0.5\n");
    Camera typed = play_imported("level.glb", "--camera-path path.csv --path-space blender")->cameras[0];
    assert_near(vec3_dot(typed.forward, exported.forward) + vec3_dot(typed.up, exported.up), 2, 1e-9);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_blender_level_arrives_whole)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
