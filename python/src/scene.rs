//! `claro.Scene`.

use crate::arrays::{ANY, Array, to_array};
use crate::camera::Camera;
use crate::errors::{about, detached, error, scene_error};
use crate::fields::{Any, Fields, Keywords, argument};
use crate::handle::{Settings, Thing, id_of, shape_of};
use crate::owner::Owner;
use crate::{environment, light, material, mesh, settings, texture};
use claro::glam::{Affine3A, Vec3};
use claro::output::SceneFiles;
use claro::{Instance, Mesh, Table};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use std::path::PathBuf;

/// Everything that a picture shows. A new one is empty and dark.
///
/// Each `add_` method gives a handle to edit the thing by. A change that is refused leaves the scene as it was.
#[pyclass(frozen, module = "claro")]
pub struct Scene(pub Owner);

impl Scene {
    pub fn of(scene: claro::Scene) -> Self {
        Self(Owner::new(scene))
    }

    fn handles<'py, T: Thing>(
        &self,
        py: Python<'py>,
        table: fn(&claro::Scene) -> &Table<T>,
    ) -> PyResult<Vec<Any<'py>>> {
        let ids = table(&self.0.scene()).ids().to_vec();
        ids.into_iter()
            .map(|id| T::handle(py, &self.0, id))
            .collect()
    }
}

#[pymethods]
impl Scene {
    #[new]
    fn new() -> PyResult<Self> {
        let mut scene = claro::Scene::new();
        scene.set_exposure(Some(0.0)).map_err(scene_error)?;
        Ok(Self::of(scene))
    }

    /// Another scene with the same contents, and handles of its own. It shares the meshes and images, so it costs little.
    fn copy(&self) -> Self {
        Self(self.0.copy())
    }

    /// Adds triangles, anticlockwise from the front: `positions` is (n, 3), and `triangles` (m, 3) indices of them.
    ///
    /// The attributes have a row for each position: `normals` (3), `tangents` (3 or 4), `colors` (3 or 4), and `uvs` and `second_uvs` (2),
    /// whose (0, 0) is an image's top left. `end_positions` (3) blur its motion. Without normals it is flat-shaded.
    #[pyo3(signature = (positions, triangles, **attributes))]
    fn add_mesh<'py>(
        &self,
        py: Python<'py>,
        positions: Any,
        triangles: Any,
        attributes: Option<&Keywords>,
    ) -> PyResult<Any<'py>> {
        Mesh::new(
            argument("positions", &positions)?,
            argument("triangles", &triangles)?,
        )
        .add(py, &self.0, attributes)
    }

    /// Adds a mesh of strands: `positions` is (n, 3), `radii` (n,), and `counts` has the number of points of each strand.
    ///
    /// With `flat=True` they are ribbons that face each ray. `colors` and `uvs` are as for `add_mesh`.
    #[pyo3(signature = (positions, radii, counts, **attributes))]
    fn add_curves<'py>(
        &self,
        py: Python<'py>,
        positions: Any,
        radii: Any,
        counts: Any,
        attributes: Option<&Keywords>,
    ) -> PyResult<Any<'py>> {
        let mut curves = Mesh::new(argument("positions", &positions)?, Vec::new());
        let counts = Array::new(&counts, &[&[ANY]]).and_then(|it| it.indices());
        curves.curves.segments = mesh::segments(
            &counts.map_err(|it| about(py, "counts", it))?,
            curves.positions.len(),
        )?;
        curves.curves.radii = argument("radii", &radii)?;
        curves.add(py, &self.0, attributes)
    }

    /// Adds a mesh of the cube of side 1 about the origin, or of what a 4x4 transform makes of it.
    #[pyo3(signature = (transform=None))]
    fn add_box<'py>(&self, py: Python<'py>, transform: Option<Any>) -> PyResult<Any<'py>> {
        let transform: Affine3A =
            transform.map_or(Ok(Affine3A::IDENTITY), |it| argument("transform", &it))?;
        let mut cube = Mesh::cube();
        cube.positions
            .iter_mut()
            .for_each(|it| *it = transform.transform_point3(*it));
        if transform.matrix3.determinant() < 0.0 {
            cube.triangles.iter_mut().for_each(|it| it.reverse());
        }
        cube.add(py, &self.0, None)
    }

    /// Adds a texture from an image file; from an array of (height, width) or (height, width, 3 or 4), top row first; or of
    /// another texture's image, which they then share.
    ///
    /// uint8 and uint16 are sRGB, and floats linear, unless `srgb` says otherwise; clear it for data such as normals. The other
    /// settings are `channel` (0 to 3, for a number), `uv_set`, `transform` (2x3), `nearest`, and `wrap_u` and `wrap_v`
    /// ("repeat", "clamp" or "mirror").
    #[pyo3(signature = (source, **settings))]
    fn add_texture<'py>(
        &self,
        py: Python<'py>,
        source: Any,
        settings: Option<&Keywords>,
    ) -> PyResult<Any<'py>> {
        let start = match source.is_instance_of::<crate::handle::Handle>() {
            true => self
                .0
                .scene()
                .get(id_of(&self.0, &source)?)
                .cloned()
                .map_err(scene_error)?,
            false => texture::read(&source)?,
        };
        start.add(py, &self.0, settings)
    }

    /// Adds a material that starts as "diffuse", "plastic", "metal", "glass", "light", "volume", "hair", "skin", "marble", "wax",
    /// "milk", "shadow_catcher", "conductor", "dielectric" or "coated_diffuse".
    ///
    /// Its settings are `name` and the parameters of a scene file, such as `color`, `roughness` and `emission`. Those that end in
    /// `_map` take a texture, and those in `_grid` a `Grid`. `second` takes a material, of which a copy is blended in by `blend`.
    #[pyo3(signature = (kind="diffuse", **settings))]
    fn add_material<'py>(
        &self,
        py: Python<'py>,
        kind: &str,
        settings: Option<&Keywords>,
    ) -> PyResult<Any<'py>> {
        material::of_kind(kind, settings)?.add(py, &self.0, settings)
    }

    /// Places a mesh, or the "sphere" of radius 1. Its settings are `name`, `transform` (4x4, on columns), `shape` and `material`.
    #[pyo3(signature = (shape, material, **settings))]
    fn add_instance<'py>(
        &self,
        py: Python<'py>,
        shape: Any,
        material: Any,
        settings: Option<&Keywords>,
    ) -> PyResult<Any<'py>> {
        let shape = shape_of(&self.0, &shape).map_err(|it| about(py, "shape", it))?;
        let material = id_of(&self.0, &material).map_err(|it| about(py, "material", it))?;
        Instance::new(shape, material, Affine3A::IDENTITY).add(py, &self.0, settings)
    }

    /// Adds a "point", "spot", "directional", "ies", "rectangle", "disc" or "sphere" light.
    ///
    /// `intensity` is RGB or one number: candela for a point or a spot, lux for a directional light, and nits for one with an area.
    /// As far as its kind has them, the other settings are `name`, `group`, `position`, `direction`, `across`, `inner`, `outer`,
    /// `falloff`, `angle`, `size`, `radius`, `spread`, `visible`, and `profile`, which is the path of an IES file.
    #[pyo3(signature = (kind, **settings))]
    fn add_light<'py>(
        &self,
        py: Python<'py>,
        kind: &str,
        settings: Option<&Keywords>,
    ) -> PyResult<Any<'py>> {
        light::of_kind(kind)?.add(py, &self.0, settings)
    }

    /// Sets the light around the scene: "none", "studio", "sky", "sky:ELEVATION,AZIMUTH", a colour, or an equirectangular map as a path
    /// or an array. `strength` is RGB or one number. `rotation` is degrees about +Y, or a 4x4 transform.
    #[pyo3(signature = (source, *, strength=None, rotation=None))]
    fn set_environment(
        &self,
        py: Python,
        source: Any,
        strength: Option<Any>,
        rotation: Option<Any>,
    ) -> PyResult<()> {
        let mut new = environment::read(&source)?;
        new.color *= strength.map_or(Ok(Vec3::ONE), |it| argument("strength", &it))?;
        if let Some(rotation) = rotation {
            new = environment::turned(new, &rotation).map_err(|it| about(py, "rotation", it))?;
        }
        self.0.edit(|it| it.set_environment(new))
    }

    /// Fills all space with a material's medium, or with `None`, with nothing.
    fn set_fog(&self, material: Option<Any>) -> PyResult<()> {
        let id = material.map(|it| id_of(&self.0, &it)).transpose()?;
        self.0.edit(|it| it.set_fog(id))
    }

    /// The camera that it is seen through.
    #[getter]
    fn camera(&self) -> Camera {
        Camera(self.0.camera())
    }

    #[setter]
    fn set_camera(&self, camera: &Camera) -> PyResult<()> {
        self.0.set_camera(camera.0)
    }

    /// The cameras of its file, by name.
    #[getter]
    fn cameras<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let scene = self.0.scene();
        pyo3::types::IntoPyDict::into_py_dict(
            scene
                .cameras()
                .iter()
                .map(|it| (&it.name, Camera(it.camera))),
            py,
        )
    }

    /// The stops by which pictures are brightened for a screen. `None` takes them from each picture.
    #[getter]
    fn exposure(&self) -> Option<f32> {
        self.0.scene().exposure()
    }

    #[setter]
    fn set_exposure(&self, stops: Option<f32>) -> PyResult<()> {
        self.0.edit(|it| it.set_exposure(stops))
    }

    /// The least and the greatest corner of its instances, as (2, 3).
    #[getter]
    fn bounds<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        let bounds = self.0.scene().bounds();
        to_array(py, &[bounds.min, bounds.max], "float32", &[2, 3])
    }

    /// What its file's coordinates have more than its own. It is zero unless they lie far from the origin.
    #[getter]
    fn offset(&self) -> (f64, f64, f64) {
        self.0.scene().offset().into()
    }

    /// Its meshes, in the order that they were added.
    #[getter]
    fn meshes<'py>(&self, py: Python<'py>) -> PyResult<Vec<Any<'py>>> {
        self.handles(py, claro::Scene::meshes)
    }

    /// Its textures.
    #[getter]
    fn textures<'py>(&self, py: Python<'py>) -> PyResult<Vec<Any<'py>>> {
        self.handles(py, claro::Scene::textures)
    }

    /// Its materials.
    #[getter]
    fn materials<'py>(&self, py: Python<'py>) -> PyResult<Vec<Any<'py>>> {
        self.handles(py, claro::Scene::materials)
    }

    /// Its instances. The layer "id" counts them from 1.
    #[getter]
    fn instances<'py>(&self, py: Python<'py>) -> PyResult<Vec<Any<'py>>> {
        self.handles(py, claro::Scene::instances)
    }

    /// Its lights.
    #[getter]
    fn lights<'py>(&self, py: Python<'py>) -> PyResult<Vec<Any<'py>>> {
        self.handles(py, claro::Scene::lights)
    }

    /// Saves it as NAME.ron, with its meshes and images in the folder NAME-files, for `claro render` and `claro farm`.
    ///
    /// The file holds these settings of `Renderer.render`: `size`, `spp`, `max_bounces`, `filter`, `clamp`, `noise`, `cull`, `caustics`
    /// and `transparent`.
    #[pyo3(signature = (path, **settings))]
    fn save(&self, py: Python, path: PathBuf, settings: Option<&Keywords>) -> PyResult<()> {
        let mut scene = claro::Scene::clone(&self.0.scene());
        scene.set_render_defaults(settings::defaults(
            py,
            &scene,
            settings,
            Fields(Vec::new()),
        )?);
        scene.set_camera(self.0.camera()).map_err(scene_error)?;
        scene.make_names_unique("object");
        detached(py, || {
            let files = SceneFiles::new(&scene, &path);
            files
                .map_err(|it| scene_error(format!("{}: {it}", path.display())))?
                .write()
                .map_err(error)
        })
    }

    fn __repr__(&self) -> String {
        let scene = self.0.scene();
        let (instances, lights) = (scene.instances().len(), scene.lights().len());
        format!(
            "<claro.Scene: {instances} instances, {} triangles, {lights} lights>",
            scene.triangles()
        )
    }
}
