"""The extension, installed from its zip into Blender as the module `bpy`. compare/against_cycles.py judges its pictures."""

import json
import subprocess
import sys

import blender_cases as cases
import in_blender as it
import numpy as np
import OpenImageIO
import pytest
from in_blender import Node, bpy


@pytest.fixture(scope="module")
def extension(request):
    return it.install(request.config.getoption("--extension"))


@pytest.fixture
def scene(extension):
    """A box on a floor, in the sun."""
    scene = it.reset(samples=8)
    cases.stage()
    it.light("SUN", 3)
    scene.render.engine = "CLARO"
    return scene


def layers_of(scene, path):
    """Each channel by its pass and letter, and the metadata."""
    settings = scene.render.image_settings
    if bpy.app.version >= (5, 0):
        settings.media_type, settings.use_exr_interleave = "MULTI_LAYER_IMAGE", True
    settings.file_format, scene.render.filepath = "OPEN_EXR_MULTILAYER", str(path)
    bpy.ops.render.render(write_still=True)
    file = OpenImageIO.ImageBuf(str(path))
    names = [name.partition(".")[2] for name in file.spec().channelnames]
    return dict(zip(names, file.get_pixels().transpose(2, 0, 1), strict=True)), {own.name: own.value for own in file.spec().extra_attribs}


def test_passes_agree_with_cycles_and_add_up(scene, tmp_path):
    layer = scene.view_layers[0]
    it.changed(layer, use_pass_z=True, use_pass_normal=True, use_pass_position=True, use_pass_object_index=True, use_pass_cryptomatte_object=True)
    it.changed(layer.claro, use_pass_albedo=True, use_pass_direct=True, use_pass_lobes=True)
    scene.objects["Cube"].pass_index = 7
    scene.objects["Light"].lightgroup, it.world(0.2).lightgroup = (layer.lightgroups.add(name=name).name for name in ("sun", "sky"))
    ours, metadata = layers_of(scene, tmp_path / "claro.exr")
    scene.render.engine = "CYCLES"
    theirs, their_metadata = layers_of(scene, tmp_path / "cycles.exr")
    for name in ("Depth.Z", *(f"{kind}.{axis}" for kind in ("Normal", "Position") for axis in "XYZ")):
        assert np.median(np.abs(ours[name] - theirs[name])[20:]) < 0.1 and np.abs(ours[name] - theirs[name])[27, 34] < 0.1, name
    assert (ours["Object Index.X"][24, 32], ours["Object Index.X"][45, 32], ours["Depth.Z"][0, 0]) == (7, 0, theirs["Depth.Z"][0, 0])
    assert np.allclose(ours["Albedo.R"][45], 0.6)
    for parts in (("Direct", "Indirect"), ("Diffuse", "Specular", "Transmission", "Emission"), ("Combined_sun", "Combined_sky")):
        np.testing.assert_allclose(sum(ours[f"{part}.G"] for part in parts), ours["Combined.G"], atol=1e-4)
    assert ours["Combined_sun.R"].mean() == pytest.approx(theirs["Combined_sun.R"].mean(), rel=0.02)
    assert ours["CryptoObject00.r"][24, 32] == theirs["CryptoObject00.r"][24, 32]
    own, other = (json.loads(next(text for name, text in each.items() if name.endswith("/manifest"))) for each in (metadata, their_metadata))
    assert own["Cube"] == other["Cube"]


def test_a_border_is_that_part_of_the_whole_and_the_film_can_be_transparent(scene):
    it.world(1)
    scene.render.film_transparent = True
    whole = it.render()
    assert not whole[0].any() and (whole[-1, :, 3] == 1).all()
    it.changed(scene.render, use_border=True, use_crop_to_border=True, border_min_x=0.3, border_max_x=0.9, border_min_y=0.1, border_max_y=0.55)
    np.testing.assert_allclose(it.render(), whole[22:44, 19:57], atol=1e-5)


def test_the_denoiser_brings_a_picture_nearer_to_the_truth(scene):
    it.world(1)
    scene.claro.samples = 256
    truth = it.render()
    scene.claro.samples, scene.claro.seed = 2, 1
    raw, scene.claro.denoiser = it.render(), "NEURAL"
    assert np.square(it.render() - truth).mean() < 0.6 * np.square(raw - truth).mean()


def test_an_animation_follows_its_keys_and_sends_each_mesh_once(scene, extension, tmp_path):
    cube, meshes = scene.objects["Cube"], []
    for frame, x in ((1, -1), (3, 1)):
        it.changed(cube, location=(x, 0, 0)).keyframe_insert("location", frame=frame)
    it.changed(scene, frame_end=3).render.filepath = str(tmp_path / "#")
    bpy.app.handlers.render_post.append(lambda *_: meshes.extend(own.scene.meshes for own in extension.engine.syncs.values()))
    bpy.ops.render.render(animation=True)
    assert len(meshes) == 3 and meshes[0] == meshes[2] and not extension.engine.syncs
    for frame in (1, 3):
        scene.frame_set(frame)
        np.testing.assert_allclose(it.read(tmp_path / f"{frame}.exr"), it.render(), atol=0.02)
    assert np.abs(it.read(tmp_path / "1.exr") - it.read(tmp_path / "3.exr")).max() > 0.2


def test_an_edit_changes_only_what_differs(scene, extension, monkeypatch):
    sync, read, cube = extension.sync.SceneSync(), [], scene.objects["Cube"]
    parts = extension.geometry.Shapes.parts
    monkeypatch.setattr(extension.geometry.Shapes, "parts", lambda own, thing, *more: read.append(thing.name) or parts(own, thing, *more))
    sync.update(bpy.context.evaluated_depsgraph_get())
    bpy.app.handlers.depsgraph_update_post.append(lambda _, graph: sync.update(graph, follows_updates=True))

    def after(change):
        meshes = sync.scene.meshes
        read.clear()
        change()
        bpy.context.view_layer.update()
        return read, len(set(sync.scene.meshes) - set(meshes))

    def instance():
        return next(own for own in sync.scene.instances if own.name == "Cube")

    assert after(lambda: it.changed(cube, location=(0, 0, 2))) == ([], 0) and instance().transform[1, 3] == 2
    assert after(lambda: it.changed(cube.active_material.node_tree.nodes["Diffuse BSDF"].inputs[0], default_value=(1, 0, 0, 1)))[1] == 0
    assert instance().material.color.tolist() == [1, 0, 0]
    assert after(lambda: cube.modifiers.new("", "SUBSURF")) == (["Cube"], 1)
    after(lambda: bpy.data.objects.remove(cube))
    assert [len(own) for own in (sync.scene.instances, sync.scene.meshes, sync.scene.materials, sync.scene.lights)] == [1, 1, 1, 1]


def test_what_is_not_carried_over_is_listed_by_its_owner(scene, extension):
    cube = scene.objects["Cube"]
    cube.active_material = it.material(Node("MixShader", Node("LayerWeight"), Node("BsdfToon"), Node("BsdfDiffuse", Node("TexImage"))), "Odd")
    cube.visible_shadow = False
    it.render()
    listed = {owner: " ".join(texts) for owner, texts in extension.notes.latest.items()}
    assert listed.keys() == {"Material Odd", "Object Cube"}
    assert all(name in listed["Material Odd"] for name in ("Layer Weight", "Toon", "no image")) and "shadow" in listed["Object Cube"]


def test_broken_and_empty_things_do_not_stop_the_rest(scene, extension):
    before = it.render()
    for data in (bpy.data.meshes.new("Mesh"), bpy.data.hair_curves.new("Hair"), bpy.data.volumes.new("Volume"), bpy.data.pointclouds.new("Points")):
        it.add(data)
    it.primitive("cube", it.material(), scale=(1, 1, 1)).scale = (0, 0, 0)
    it.changed(it.primitive("plane"), name="Broken").data.vertices[0].co = (np.inf, 0, 0)
    it.add(it.changed(bpy.data.volumes.new("Missing"), filepath="missing.vdb"))
    np.testing.assert_allclose(it.render(), before, atol=1e-4)
    assert extension.notes.latest.keys() == {"Object Broken", "Object Missing"}


def test_an_error_is_a_message_and_the_next_render_works(scene, extension, monkeypatch):
    scene.claro.device = "no such device"
    with pytest.raises(RuntimeError, match="claro: .*no such device"):
        it.render()
    scene.claro.device = ""
    with monkeypatch.context() as patched, pytest.raises(RuntimeError, match="internal error"):
        patched.setattr(extension.passes, "combined", None)
        it.render()
    assert it.render()[..., :3].mean() > 0.1 and not extension.notes.error


def test_without_a_driver_blender_lives_and_says_so(extension, request, tmp_path, monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", str(tmp_path))
    monkeypatch.setenv("BLENDER_USER_RESOURCES", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(request.config.rootpath.parents[1] / "compare"))
    script = "import sys, in_blender as it\nit.install(it.Path(sys.argv[1])); it.reset(); it.camera()\ntry: it.render()\nexcept RuntimeError as error: print(error)"
    done = subprocess.run([sys.executable, "-c", script, request.config.getoption("--extension")], capture_output=True, text=True, check=False)
    assert done.returncode == 0 and "claro: no OpenCL driver" in done.stdout


def test_the_exported_scene_renders_the_same_on_the_command_line(scene, program, tmp_path):
    scene.objects["Cube"].active_material = it.material(Node("BsdfPrincipled", Node("TexChecker"), Roughness=cases.ramp(), Coat_Weight=1))
    it.world(Node("TexEnvironment", cases.mapped("Generated", Rotation=(0.2, 0, 1)), image=cases.sky_map()))
    scene.claro.samples, scene.render.engine = 32, "CYCLES"
    assert bpy.ops.claro.export_scene(filepath=str(tmp_path / "a b.ron")) == {"FINISHED"} and scene.render.engine == "CYCLES"
    subprocess.run([program, "render", tmp_path / "a b.ron", "-o", tmp_path / "a.exr"], check=True)
    exported, rendered = (own[..., :3].reshape(6, 8, 8, 8, 3).mean((1, 3)) for own in (it.read(tmp_path / "a.exr"), it.render()))
    np.testing.assert_allclose(exported, rendered, rtol=0.03)
    with pytest.raises(RuntimeError, match="missing"):
        bpy.ops.claro.export_scene(filepath=str(tmp_path / "a.exr/missing.ron"))
