from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypeAlias, TypedDict, Unpack, final

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray
from typing_extensions import disjoint_base

__all__ = ["Camera", "Grid", "Handle", "Instance", "Light", "Material", "Mesh", "Picture", "Renderer", "Scene", "Texture", "__version__", "devices", "load"]
__version__: str

_Path: TypeAlias = str | PathLike[str]
_Floats: TypeAlias = NDArray[np.float32]
_Denoiser: TypeAlias = Literal["neural", "fast", "oidn"]
_Projection: TypeAlias = Literal["perspective", "orthographic", "panorama", "fisheye"]

class _Lens(TypedDict, total=False):
    up: ArrayLike
    projection: _Projection
    fov: float
    height: float
    aperture: float
    focus: float | None
    blades: int
    blade_rotation: float
    near_clip: float
    far_clip: float
    shift: ArrayLike
    mirrored: bool

class _View(_Lens, total=False):
    eye: ArrayLike
    target: ArrayLike

class _Attributes(TypedDict, total=False):
    normals: ArrayLike | None
    tangents: ArrayLike | None
    colors: ArrayLike | None
    uvs: ArrayLike | None
    second_uvs: ArrayLike | None
    end_positions: ArrayLike | None
    flat: bool

class _Defaults(TypedDict, total=False):
    size: Sequence[int]
    spp: int
    max_bounces: int
    filter: Literal["box", "tent", "gaussian", "blackman-harris"]
    clamp: float | None
    noise: float | None
    cull: bool
    caustics: bool
    transparent: bool

class _Settings(_Defaults, total=False):
    seed: int
    region: Sequence[int] | None
    layers: bool
    passes: bool
    light_groups: bool
    guiding: bool | None

class _Look(TypedDict, total=False):
    exposure: float
    tone_map: Literal["neutral", "agx", "aces", "none"]
    bloom: float
    white_balance: float | None
    dither: bool
    false_color: bool

class _Options(TypedDict, total=False):
    environment: _Path | ArrayLike | None
    up: Literal["x", "y", "z"]
    floor: bool
    camera: str | None
    variant: str | None
    animation: str | None
    subdivision: int

def devices() -> list[str]: ...
def load(
    path: _Path | None = None,
    *,
    size: Sequence[int] | None = None,
    time: float | None = None,
    defines: Mapping[str, str] | None = None,
    overrides: Mapping[str, str] | None = None,
    **options: Unpack[_Options],
) -> Scene: ...

@final
class Camera:
    def __new__(cls, eye: ArrayLike, target: ArrayLike, **settings: Unpack[_Lens]) -> Camera: ...
    def replace(self, **settings: Unpack[_View]) -> Camera: ...
    @property
    def to_world(self) -> _Floats: ...
    def __getattr__(self, name: str, /) -> Any: ...
    def __eq__(self, other: object, /) -> bool: ...

@final
class Grid:
    def __new__(cls, source: _Path | ArrayLike, *, name: str | None = None, kelvin: float | None = None) -> Grid: ...
    @property
    def box(self) -> _Floats: ...

@disjoint_base
class Handle:
    def edit(self, **settings: Any) -> None: ...
    def remove(self) -> None: ...
    @property
    def settings(self) -> list[str]: ...
    def __getattr__(self, name: str, /) -> Any: ...
    def __setattr__(self, name: str, value: Any, /) -> None: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class Mesh(Handle): ...

@final
class Texture(Handle): ...

@final
class Material(Handle): ...

@final
class Instance(Handle): ...

@final
class Light(Handle): ...

@final
class Scene:
    camera: Camera
    exposure: float | None
    def __new__(cls) -> Scene: ...
    def copy(self) -> Scene: ...
    def add_mesh(self, positions: ArrayLike, triangles: ArrayLike, **attributes: Unpack[_Attributes]) -> Mesh: ...
    def add_curves(self, positions: ArrayLike, radii: ArrayLike, counts: ArrayLike, **attributes: Unpack[_Attributes]) -> Mesh: ...
    def add_box(self, transform: ArrayLike | None = None) -> Mesh: ...
    def add_texture(self, source: _Path | ArrayLike | Texture, **settings: Any) -> Texture: ...
    def add_material(self, kind: str = "diffuse", **settings: Any) -> Material: ...
    def add_instance(self, shape: Mesh | Literal["sphere"], material: Material, **settings: Any) -> Instance: ...
    def add_light(self, kind: Literal["point", "spot", "directional", "ies", "rectangle", "disc", "sphere"], **settings: Any) -> Light: ...
    def set_environment(self, source: _Path | ArrayLike, *, strength: ArrayLike | None = None, rotation: ArrayLike | None = None) -> None: ...
    def set_fog(self, material: Material | None) -> None: ...
    @property
    def cameras(self) -> dict[str, Camera]: ...
    @property
    def bounds(self) -> _Floats: ...
    @property
    def offset(self) -> tuple[float, float, float]: ...
    @property
    def meshes(self) -> list[Mesh]: ...
    @property
    def textures(self) -> list[Texture]: ...
    @property
    def materials(self) -> list[Material]: ...
    @property
    def instances(self) -> list[Instance]: ...
    @property
    def lights(self) -> list[Light]: ...
    def save(self, path: _Path, **settings: Unpack[_Defaults]) -> None: ...

@final
class Renderer:
    def __new__(cls, device: int | str | None = None) -> Renderer: ...
    @property
    def device(self) -> str: ...
    @property
    def memory(self) -> int: ...
    def render(
        self, scene: Scene, *, denoise: _Denoiser | None = None, progress: bool | Callable[[float], bool | None] | None = None, **settings: Unpack[_Settings]
    ) -> Picture: ...
    def clear(self) -> None: ...

@final
class Picture:
    @property
    def size(self) -> tuple[int, int]: ...
    @property
    def layers(self) -> list[str]: ...
    @property
    def manifests(self) -> dict[str, dict[str, int]]: ...
    def __getitem__(self, name: str, /) -> NDArray[Any]: ...
    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]: ...
    def denoise(self, denoiser: _Denoiser = "neural") -> Picture: ...
    def tone_map(self, **look: Unpack[_Look]) -> NDArray[np.uint8]: ...
    def save(self, path: _Path, *, sixteen_bits: bool = False, **look: Unpack[_Look]) -> None: ...
    def _repr_png_(self) -> bytes: ...
