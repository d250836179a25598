"""Random scenes in RON: objects on a floor or in a room, with several views of each."""

from collections.abc import Iterable

import numpy as np
from assets import COUNT, Array, log_uniform
from numpy.random import Generator

# A room reaches this far from the middle, and the objects this far.
ROOM, HEIGHT, SPREAD = 5.0, 4.0, 2.8


def ron(value: object) -> str:
    """Strings are RON already. A list is a list, and a tuple or an array is a tuple."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, dict):
        return "{" + ", ".join(f'"{name}": {ron(it)}' for name, it in value.items()) + "}"
    if isinstance(value, Iterable):
        items = ", ".join(map(ron, value))
        return f"[{items}]" if isinstance(value, list) else f"({items})"
    return f"{value:.5g}"


def struct(kind: str = "", **fields: object) -> str:
    return kind + "(" + ", ".join(f"{name}: {ron(it)}" for name, it in fields.items() if it is not None) + ")"


class RandomScene:
    """One that is `costly` has fog, hair or wax, which take a second program."""

    def __init__(self, rng: Generator, costly: bool) -> None:
        self.rng, self.costly = rng, costly
        self.materials: dict[str, str] = {}
        self.objects: list[str] = []
        self.lamps: list[str] = []
        self.targets: list[Array] = []
        self.textured = rng.choice([0.1, 0.6, 0.9])
        self.is_room = self.chance(0.4)
        self.has_lamps = self.chance(0.8 if self.is_room else 0.4)
        self.add_surroundings()
        for _ in range(int(log_uniform(rng, 12, 70))):
            self.add_object()
        if costly and self.chance(0.5):
            fog = struct("Volume", density=log_uniform(rng, 0.01, 0.12), phase_anisotropy=rng.uniform(0, 0.7))
            self.add("Box()", fog, scale=(2.2 * ROOM, 2.2 * HEIGHT, 2.2 * ROOM))
        if self.has_lamps:
            self.add_lamps()
        self.add_every_feature()

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def size(self, low: float, high: float) -> float:
        return log_uniform(self.rng, low, high)

    def color(self) -> Array:
        hue = self.rng.uniform(0, 1, 3)
        return np.asarray((hue / hue.max()) ** self.size(0.05, 2.5))

    def file(self, kind: str, extension: str, number: int | None = None) -> str:
        return f'"../assets/{kind}{self.rng.integers(COUNT) if number is None else number}.{extension}"'

    def add(self, shape: str, material: str, **placement: object) -> None:
        name = f"m{len(self.materials)}"
        self.materials[name] = material
        self.objects.append(struct("", shape=shape, material=f'"{name}"', **placement))

    def material(self, repeats: float, is_plain: bool = False) -> str:
        rng = self.rng
        kind = rng.choice(["Diffuse", "Plastic", "Metal", "Glass"], p=[0.5, 0.45, 0.05, 0] if is_plain else [0.25, 0.35, 0.25, 0.15])
        fields: dict[str, object] = {"color": self.color() * min(self.size(0.08, 2), 0.85)}
        if kind != "Diffuse":
            fields["roughness"] = 0 if self.chance(0.6 if kind == "Glass" else 0.15) else rng.uniform(0.04, 0.8)
        if kind in ("Metal", "Glass"):
            fields["color"] = self.color() ** 0.5 * rng.uniform(0.7, 1)
        if kind == "Glass":
            return struct(kind, ior=rng.uniform(1.2, 1.9), solid=self.chance(0.85), **fields)
        if self.chance(self.textured):
            number, scale = int(rng.integers(COUNT)), np.full(2, repeats * self.size(0.4, 3))

            def texture(name: str, **more: object) -> str:
                return struct("", file=self.file(name, "png", number if self.chance(0.8) else None), scale=scale, **more)

            if self.chance(0.85):
                fields |= {"color": min(self.size(0.3, 3), 1), "color_map": texture("color")}
            if self.chance(0.5):
                fields["normal_map"] = texture("grey", bump=self.size(0.0005, 0.012))
            if kind != "Diffuse" and self.chance(0.5):
                fields["roughness_map"] = texture("grey")
            if kind == "Metal" and self.chance(0.3):
                fields["metallic_map"] = texture("grey")
            if not is_plain and self.chance(0.06):
                fields |= {"opacity_map": texture("grey"), "alpha": "Mask(0.5)"}
            if not is_plain and self.chance(0.04):
                fields |= {"emission": self.color() * self.size(0.2, 5), "emission_map": texture("grey")}
        if self.chance(0.12):
            fields |= {"clearcoat": 1} if self.chance(0.6) else {"sheen_color": self.color(), "sheen_roughness": rng.uniform(0.2, 0.8)}
        return struct(kind, **fields)

    def add_surroundings(self) -> None:
        rng = self.rng
        side = 2 * ROOM if self.is_room else self.size(6, 60)
        self.add("Quad()", self.material(side / 3, True), scale=side)
        if not self.is_room:
            return
        wall = self.material(3, True)
        # Each wall is four quads around an opening. The last is the ceiling.
        turns = [(0, 90 * it, 0) for it in range(4)]
        for turn in [*turns, None]:
            high = HEIGHT if turn else 2 * ROOM
            (left, right), (bottom, top) = 2 * ROOM * rng.uniform((0, 0.55), (0.45, 1)), high * rng.uniform((0, 0.55), (0.45, 1))
            right = right if self.chance(0.4 if self.has_lamps else 0.8) else left
            spans = [(0, left, 0, high), (right, 2 * ROOM, 0, high), (left, right, 0, bottom), (left, right, top, high)]
            corner, up = (np.array([-ROOM, 0, -ROOM]), np.array([0, 1, 0])) if turn else (np.array([-ROOM, HEIGHT, -ROOM]), np.array([0, 0, 1]))
            quads = [struct("Quad", corner=corner + (a, 0, 0) + c * up, u=(b - a, 0, 0), v=(d - c) * up) for a, b, c, d in spans if b > a]
            self.add(f"Group({ron([struct(shape=it) for it in quads])})", wall if self.chance(0.7) else self.material(3, True), rotation=turn)

    def hair(self) -> str:
        rng, count = self.rng, int(self.size(300, 2500))
        roots = rng.normal(size=(count, 1, 3))
        roots /= np.linalg.norm(roots, axis=-1, keepdims=True)
        along = np.linspace(0, 1, 4)[:, None]
        strands = roots * (0.4 + 0.6 * along) + along**2 * (self.size(0.02, 0.2) * rng.normal(size=(count, 1, 3)) + (0, -0.4, 0))
        return struct("Curves", strands=[list(it) for it in strands], radius=self.size(0.002, 0.012))

    def add_object(self) -> None:
        rng, radius = self.rng, self.size(0.08, 0.8)
        position = np.array([rng.uniform(-SPREAD, SPREAD), radius * rng.uniform(0.3, 1.1), rng.uniform(-SPREAD, SPREAD)])
        position[1] += rng.uniform(0, 2.5) * self.chance(0.25)
        outward = rng.normal(size=3)
        self.targets.append(position + 0.7 * radius * np.array([outward[0], abs(outward[1]), outward[2]]) / np.linalg.norm(outward))
        place: dict[str, object] = {"position": position, "scale": radius, "rotation": rng.uniform(0, 360, 3) * ((1, 1, 1) if self.chance(0.5) else (0, 1, 0))}
        kind, material = rng.choice(["sphere", "box", "lathe", "mesh", "bars"], p=[0.15, 0.2, 0.15, 0.4, 0.1]), self.material(1)
        if self.costly and self.chance(0.06):
            return self.add(self.hair(), struct("Hair", melanin=self.size(0.2, 6)), **place)
        if self.costly and kind == "sphere" and self.chance(0.5):
            material = struct("Wax", color=0.8 * self.color(), subsurface_scale=self.size(2, 30))
        if kind == "sphere":
            shape = "Sphere()"
        elif kind == "box":
            shape = struct("Box", size=2 * rng.uniform(0.1, 1.1, 3) ** 1.5)
        elif kind == "lathe":
            profile = [(0, -1), *((rng.uniform(0.1, 0.8), it) for it in np.linspace(-1, 1, rng.integers(2, 12))), (0, 1)]
            shape = struct("Lathe", profile=profile, segments=32, smooth=rng.integers(3))
        elif kind == "mesh":
            shape = struct("Model", file=self.file("mesh", "obj"))
            place["smooth_angle"] = 80 if self.chance(0.8) else None
        else:
            thickness = self.size(0.01, 0.15)
            shape = struct("Box", size=(thickness, rng.uniform(1, 5), thickness * self.size(1, 8)))
            place["repeat"] = struct(count=rng.integers(4, 25), position=(radius * thickness * self.size(1.5, 6), 0, 0))
        return self.add(shape, material, **place)

    def add_lamps(self) -> None:
        rng, count = self.rng, int(self.rng.choice([1, 1, 2, 3, 8, 40, 300]))
        for _ in range(count):
            position = rng.uniform((-4.5, 0.1 if count > 3 else 1.5, -4.5), (4.5, HEIGHT - 0.1, 4.5))
            fields = {"position": position, "color": self.color() ** (1 if count > 8 else 0.4), "lumens": 400 * self.size(0.3, 3) / count}
            direction, side = self.targets[rng.integers(len(self.targets))] - position, self.size(0.1, 2) / count**0.4
            kinds = [
                struct("Rectangle", direction=direction, size=side * rng.uniform(0.3, 1.5, 2), **fields),
                struct("Sphere", radius=side / 3, **fields),
                struct("Point", **fields),
                struct("Spot", direction=direction, inner=15, outer=rng.uniform(16, 60), **fields),
            ]
            self.lamps.append(kinds[rng.choice(4, p=[0.45, 0.35, 0.1, 0.1])])

    def add_every_feature(self) -> None:
        """Specks under the floor, so that all scenes share two programs."""
        texture = self.file("grey", "png")
        specks = [
            ("Sphere()", struct("Plastic", clearcoat=1, emission=1e-6, opacity=0.5, color_map=texture, roughness_map=texture)),
            (struct("Lathe", profile=[(1, 0), (1, 1)], segments=4), "Glass(solid: false)"),
            ("Sphere()", "Glass()"),
        ]
        if self.costly:
            specks += [("Sphere()", "Wax()"), ("Sphere()", "Volume()"), ("Curves(strands: [[(0, 0, 0), (0, 1, 0)]])", "Hair()")]
        for number, (shape, material) in enumerate(specks):
            self.add(shape, material, position=(0.1 * number, -0.1, 0), scale=0.01)

    def view(self, side: int) -> str:
        """A piece of a picture that has from 120 to 1,200 pixels to its 40 degrees."""
        rng, turn = self.rng, self.rng.uniform(0, 2 * np.pi)
        eye = np.array([np.sin(turn), 0, np.cos(turn)]) * rng.uniform(3.8, 4.9) + (0, rng.uniform(0.2, HEIGHT - 0.3), 0)
        target = self.targets[rng.integers(len(self.targets))] + self.chance(0.25) * rng.normal(size=3) * (1, 0.4, 1)
        aperture = self.size(0.01, 0.15) if self.chance(0.15) else 0
        focus = float(np.linalg.norm(target - eye)) * self.size(0.7, 1.4)
        return struct(eye=eye, target=target, fov=min(side * 40 / self.size(120, 1200), 100), aperture=aperture, focus=focus)

    def text(self, views: int, side: int) -> str:
        rng = self.rng
        light = {"strength": self.size(0.003, 2) if self.has_lamps else 1, "rotation": rng.uniform(0, 360)}
        environments = [
            struct("Map", file=self.file("environment", "exr"), **light),
            struct("Sky", elevation=rng.uniform(5, 80), turbidity=rng.uniform(2, 8), **light),
            struct("Studio", **light),
        ]
        return struct(
            "Scene",
            version=1,
            size=(side, side),
            max_bounces=rng.choice([4, 8, 8, 16]),
            filter=rng.choice(["BlackmanHarris", "Box", "Tent", "Gaussian"], p=[0.7, 0.1, 0.1, 0.1]),
            environment=environments[rng.choice(3, p=[0.55, 0.3, 0.15])],
            views={f"v{it}": self.view(side) for it in range(views)},
            materials=self.materials,
            lamps=self.lamps,
            objects=self.objects,
        )
