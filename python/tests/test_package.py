"""`import claro`, as installed from the wheel."""

import os
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import claro
import numpy as np
import OpenEXR
import pytest
from PIL import Image

ROOT = Path(__file__).parents[2]
SMALL = {"size": (32, 24), "spp": 8}
TRIANGLE = {"positions": [(0, 0, 0), (1, 0, 0), (0, 1, 0)], "triangles": [(0, 1, 2)]}


@pytest.fixture(scope="module")
def renderer():
    return claro.Renderer()


def moved(x, y, z):
    return np.column_stack([np.eye(3), (x, y, z)])


def wall():
    """It fills the picture, two units away, under an even white light."""
    scene = claro.Scene()
    mesh = scene.add_mesh([(-9, -9, 0), (9, -9, 0), (9, 9, 0), (-9, 9, 0)], [(0, 1, 2), (0, 2, 3)])
    scene.add_instance(mesh, scene.add_material(color=(0.2, 0.4, 0.6)), name="wall")
    scene.set_environment(1)
    scene.camera = claro.Camera((0, 0, 2), (0, 0, 0))
    return scene


def channels(path):
    return {name: it.pixels for name, it in OpenEXR.File(str(path), separate_channels=True).channels().items()}


def rgb(path):
    return np.dstack([channels(path)[it] for it in "RGB"])


def test_it_gives_the_command_lines_pictures(renderer, program, tmp_path):
    path = ROOT / "scenes/cornell.ron"
    picture = renderer.render(claro.load(path, size=(32, 24)), spp=8, seed=3, layers=True)
    for name, flags in (("a.exr", ["--layers"]), ("a.png", ["--denoise=neural"])):
        subprocess.run([program, "render", path, "--size=32x24", "--spp=8", "--seed=3", *flags, "-o", tmp_path / name], check=True)
    picture.save(tmp_path / "b.exr")
    ours, theirs = channels(tmp_path / "b.exr"), channels(tmp_path / "a.exr")
    assert ours.keys() == theirs.keys()
    for name, values in ours.items():
        np.testing.assert_array_equal(values, theirs[name], name)
    np.testing.assert_array_equal(np.asarray(picture), rgb(tmp_path / "a.exr"))
    np.testing.assert_array_equal(picture.denoise().tone_map()[..., :3], np.asarray(Image.open(tmp_path / "a.png")))


def test_each_layer_is_an_array_of_the_right_values(renderer):
    picture = renderer.render(wall(), **SMALL, passes=True, light_groups=True)
    color = (0.2, 0.4, 0.6)
    wanted = {"color": color, "albedo": color, "direct": color, "diffuse": color, "light_environment": color, "normal": (0, 0, 1), "alpha": 1, "depth": 2, "id": 1, "samples": 8}
    for name, value in (wanted | {"indirect": (0, 0, 0), "specular": (0, 0, 0), "variance": 0}).items():
        np.testing.assert_allclose(picture[name], np.broadcast_to(value, (24, 32, *np.shape(value))), atol=1e-4, err_msg=name)
    assert picture["position"][0, 0, 0] < 0 < picture["position"][0, 0, 1]
    assert (picture["CryptoObject"][:, :, 0, 0].view(np.uint32) == picture.manifests["CryptoObject"]["wall"]).all()
    assert picture._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(KeyError, match="layers"):
        renderer.render(wall(), **SMALL)["depth"]


def test_edits_by_handle_show_and_removed_things_are_gone(renderer):
    scene = wall()
    (instance,), (material,), (mesh,) = scene.instances, scene.materials, scene.meshes
    before = scene.copy()
    material.color, instance.transform = 0.5, moved(0, 0, -1)
    mesh.positions = mesh.positions - (0, 0, 1)
    picture = renderer.render(scene, **SMALL, layers=True)
    assert np.allclose(picture["color"], 0.5) and np.allclose(picture["depth"], 4)
    assert instance.material == material and instance.transform[2, 3] == -1
    with pytest.raises(claro.SceneError, match="still in use"):
        mesh.remove()
    instance.remove()
    assert np.allclose(renderer.render(scene, **SMALL, layers=True), 1)
    with pytest.raises(claro.SceneError, match="removed"):
        instance.name = "gone"
    assert np.allclose(renderer.render(before, **SMALL, layers=True), (0.2, 0.4, 0.6))


def test_a_new_camera_brings_its_clipping(renderer):
    scene = wall()
    assert np.allclose(renderer.render(scene, **SMALL), (0.2, 0.4, 0.6))
    scene.camera = scene.camera.replace(far_clip=1)
    assert np.allclose(renderer.render(scene, **SMALL), 1)


def test_a_render_goes_on_from_the_last_or_begins_again(renderer):
    scene, shares = claro.load(size=(32, 24)), []
    four, eight = renderer.render(scene, spp=4), renderer.render(scene, spp=8)
    np.testing.assert_array_equal(renderer.render(scene, spp=8, progress=shares.append), eight)
    assert not shares
    np.testing.assert_array_equal(renderer.render(scene, spp=4, progress=shares.append), four)
    assert shares[-1] == 1
    np.testing.assert_allclose(renderer.render(scene, spp=8, region=(4, 2, 8, 6)), eight["color"][2:8, 4:12], rtol=1e-5)
    renderer.clear()
    assert renderer.memory == 0


def test_a_saved_scene_gives_the_same_picture(renderer, program, tmp_path):
    scene = wall()
    scene.meshes[0].uvs = [(0, 0), (4, 0), (4, 4), (0, 4)]
    scene.materials[0].edit(color_map=scene.add_texture(np.uint8([[[255, 0, 0], [0, 255, 99]]])), second=scene.add_material(color=0.9))
    scene.add_instance(scene.add_curves([(0, -1, 1), (0, 1, 1)], [0.05, 0.1], [2]), scene.add_material())
    smoke = claro.Grid(np.arange(8).reshape(2, 2, 2))
    scene.add_instance(scene.add_box(smoke.box), scene.add_material("volume", density_grid=smoke), transform=moved(0.6, 0, 0.6))
    scene.add_light("disc", position=(0, 2, 2), direction=(0, -1, -1), intensity=9)
    scene.set_environment(np.linspace(0, 1, 24).reshape(2, 4, 3), rotation=30)
    scene.save(tmp_path / "a.ron", size=(32, 24), spp=64)
    subprocess.run([program, "render", tmp_path / "a.ron", "-o", tmp_path / "a.exr"], check=True)
    np.testing.assert_allclose(renderer.render(scene, size=(32, 24), spp=64)["color"].mean(0), rgb(tmp_path / "a.exr").mean(0), rtol=0.03)


def test_arrays_of_any_layout_are_taken():
    scene, positions = claro.Scene(), np.arange(36).reshape(3, 12)
    for given in (np.asfortranarray(positions)[:, :3], positions.astype(">f8")[::-1, ::4], positions.astype(np.float16)[:, :3], positions[:, :3].tolist()):
        np.testing.assert_array_equal(scene.add_mesh(given, np.uint8([[0, 1, 2]])).positions, given)


MISTAKES = [
    (lambda it: it.add_mesh(np.zeros((3, 2)), [(0, 1, 2)]), ValueError, r"positions: expected the shape \(n, 3\), but got \(3, 2\)"),
    (lambda it: it.add_mesh(np.zeros((3, 3), complex), [(0, 1, 2)]), TypeError, "positions: .*complex"),
    (lambda it: it.add_mesh("abc", [(0, 1, 2)]), TypeError, "positions: expected numbers"),
    (lambda it: it.add_mesh(np.broadcast_to(0.0, (1 << 40, 3)), []), ValueError, "past the limit"),
    (lambda it: it.add_mesh(np.full((3, 3), np.nan), [(0, 1, 2)]), claro.SceneError, "NaN"),
    (lambda it: it.add_mesh(np.eye(3), [(0, 1, 2.0)]), TypeError, "triangles: expected integers"),
    (lambda it: it.add_mesh(np.eye(3), [(0, 1, -1)]), ValueError, "triangles: -1 is out of range"),
    (lambda it: it.add_mesh(np.eye(3), [(0, 1, 1 << 32)]), ValueError, "4294967296 is out of range"),
    (lambda it: it.add_mesh(np.eye(3), [(0, 1, 3)]), claro.SceneError, "vertex 3, but there are only 3"),
    (lambda it: it.add_mesh(**TRIANGLE, normals=np.ones((2, 3))), claro.SceneError, "2 normals for 3 vertices"),
    (lambda it: it.add_mesh(**TRIANGLE, normals=np.ones((3, 3)), tangents=np.ones((2, 3))), claro.SceneError, "2 tangents for 3 normals"),
    (lambda it: it.add_curves(np.eye(3), [1, 1, 1], [2, 2]), ValueError, "add up to 4"),
    (lambda it: it.add_curves(np.eye(3), [1], [3]), claro.SceneError, "radius"),
    (lambda it: it.add_texture(np.zeros((0, 0, 3))), claro.SceneError, "0x0"),
    (lambda it: it.add_texture(np.zeros((2, 2, 3), int)), TypeError, "uint8"),
    (lambda it: it.add_texture(np.zeros((2, 2)), channel=4), claro.SceneError, "channel"),
    (lambda it: it.add_texture("missing.png"), claro.SceneError, "missing.png"),
    (lambda it: it.add_material("gold"), ValueError, "plastic"),
    (lambda it: it.add_material(colour=1), TypeError, 'unknown setting "colour"'),
    (lambda it: it.add_material(roughness=2), ValueError, "roughness: expected a number from 0 to 1"),
    (lambda it: it.add_material(color_map=it.materials[0]), TypeError, "color_map: expected a claro.Texture, but got Material"),
    (lambda it: it.add_instance("sphere", wall().materials[0]), ValueError, "another scene"),
    (lambda it: it.instances[0].edit(name="new", transform=np.ones((4, 4))), ValueError, "transposed"),
    (lambda it: it.add_light("point", radius=1), TypeError, "radius"),
    (lambda it: it.add_light("point", intensity=-1), claro.SceneError, "below 0"),
    (lambda it: it.camera.replace(fov=180), claro.SceneError, "field of view"),
    (lambda it: it.camera.replace(blades=-1), ValueError, "blades: -1 is out of range"),
    (lambda it: it.save("scene.txt"), claro.SceneError, "scene.txt.*RON"),
    (lambda _: claro.Grid(np.zeros((2, 2))), ValueError, "shape"),
    (lambda _: claro.load("missing.glb"), claro.SceneError, "missing.glb"),
    (lambda _: claro.Renderer("no such device"), claro.DeviceError, "no such device"),
    (lambda it: claro.Renderer().render(it, size=(0, 4)), ValueError, "size"),
    (lambda it: claro.Renderer().render(it, spp=0), ValueError, "spp"),
    (lambda it: claro.Renderer().render(it, **SMALL, region=(30, 0, 8, 8)), ValueError, "region"),
    (lambda it: claro.Renderer().render(it, **SMALL).denoise(), ValueError, "layers=True"),
    (lambda it: claro.Renderer().render(it, **SMALL).save("missing/a.png"), claro.Error, "missing"),
]


@pytest.mark.parametrize(("mistake", "kind", "message"), MISTAKES)
def test_a_mistake_names_its_cause_and_changes_nothing(mistake, kind, message):
    scene = wall()
    with pytest.raises(kind, match=message):
        mistake(scene)
    assert [it.name for it in scene.instances] == ["wall"]
    assert [len(it) for it in (scene.meshes, scene.materials, scene.textures, scene.lights)] == [1, 1, 0, 0]


def test_what_a_file_lacks_is_a_warning(tmp_path):
    (tmp_path / "a.obj").write_text("mtllib missing.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    with pytest.warns(claro.Warning, match="missing.mtl"):
        claro.load(tmp_path / "a.obj")


def test_other_threads_run_and_ctrl_c_stops_a_render_with_its_bar(renderer, capsys):
    scene = claro.load(size=(32, 24))
    renderer.render(scene, spp=1)

    def interrupt():
        time.sleep(1.5)
        with pytest.raises(claro.Error, match="busy"):
            renderer.clear()
        os.kill(os.getpid(), signal.SIGINT)

    # A shell's background job starts with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        renderer.render(scene, spp=1 << 30, guiding=False, progress=True)
    assert "s left" in capsys.readouterr().err
    assert renderer.render(scene, spp=1 << 30, guiding=False, progress=lambda _: False)["color"].mean() > 0.05


def test_without_a_driver_the_error_says_so(tmp_path):
    done = subprocess.run([sys.executable, "-c", "import claro; claro.Renderer()"], env=os.environ | {"OCL_ICD_VENDORS": str(tmp_path)}, capture_output=True, text=True, check=False)
    assert done.returncode == 1 and re.search("DeviceError: .*driver", done.stderr)


def test_the_docs_and_the_examples_run(tmp_path):
    for page in ("README.md", "docs/python.md"):
        blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
        assert blocks
        subprocess.run([sys.executable, "-c", "\n".join(blocks)], cwd=tmp_path, check=True)
    subprocess.run([sys.executable, ROOT / "python/examples/from_arrays.py"], cwd=tmp_path, check=True)
    glass, gold = (np.asarray(Image.open(tmp_path / f"{it}.png"))[100:160, 210:270].mean((0, 1)) for it in ("glass", "gold"))
    assert gold[0] - gold[2] > 30 > glass[0] - glass[2]
    subprocess.run([sys.executable, ROOT / "python/examples/data_set.py", ROOT / "scenes/cornell.ron", "views", "--views=5", "--side=16", "--spp=2"], cwd=tmp_path, check=True)
    for view in (np.load(tmp_path / f"views/{it:04}.npz") for it in range(5)):
        assert view["color"].shape == view["normal"].shape == (16, 16, 3) and view["mask"].any()
        np.testing.assert_array_equal(view["depth"] > 0, view["mask"] > 0)


def test_all_that_is_public_has_a_docstring():
    for owner in (getattr(claro, it) for it in claro.__all__ if it != "__version__"):
        members = [it for name, it in vars(owner).items() if not name.startswith("_")] if isinstance(owner, type) else []
        assert all(it.__doc__ for it in [owner, *members]), owner
