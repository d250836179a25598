"""A scene from NumPy's arrays: a rippled sheet and a glass ball. Then an edit, and a second picture."""

import claro
import numpy as np

SIDE = 200

v, u = np.mgrid[0 : 1 : SIDE * 1j, 0 : 1 : SIDE * 1j]
x, z = 6 * u - 3, 6 * v - 3
positions = np.dstack([x, 0.08 * np.cos(7 * np.hypot(x, z)), z]).reshape(-1, 3)
corners = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)[:-1, :-1].reshape(-1, 1, 1)
triangles = (corners + np.array([[0, SIDE, 1], [1, SIDE, SIDE + 1]])).reshape(-1, 3)
checks = np.where(np.indices((12, 12)).sum(0)[..., None] % 2, (0.8, 0.8, 0.8), (0.05, 0.2, 0.5))

scene = claro.Scene()
sheet = scene.add_mesh(positions, triangles, uvs=np.dstack([u, v]).reshape(-1, 2))
scene.add_instance(sheet, scene.add_material("plastic", color_map=scene.add_texture(checks, nearest=True)))
material = scene.add_material("glass")
ball = scene.add_instance("sphere", material, transform=[[0.6, 0, 0, 0], [0, 0.6, 0, 0.68], [0, 0, 0.6, 0]])
scene.add_light("rectangle", position=(-2, 4, 2), direction=(2, -4, -2), size=2, intensity=10)
scene.set_environment("studio", strength=0.5)
scene.camera = claro.Camera(eye=(0, 2.2, 4.5), target=(0, 0.3, 0), fov=35)

renderer = claro.Renderer()
renderer.render(scene, size=(480, 320), spp=16, denoise="neural").save("glass.png")

material.edit(transmission=0, metallic=1, color=(1, 0.77, 0.34), roughness=0.2)
picture = renderer.render(scene, size=(480, 320), spp=16, layers=True)
picture.denoise().save("gold.png")
is_ball = picture["id"] == scene.instances.index(ball) + 1
print(f"The ball covers {is_ball.mean():.1%} of the picture, and is {picture['depth'][is_ball].min():.2f} away.")
