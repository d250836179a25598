//! `import claro`: scenes, a renderer and pictures, with NumPy's arrays. `claro/_claro.pyi` has the types.

#![deny(unsafe_code)]

mod arrays;
mod camera;
mod environment;
mod errors;
mod fields;
mod grid;
mod handle;
mod light;
mod load;
mod material;
mod mesh;
mod owner;
mod picture;
mod renderer;
mod scene;
mod settings;
mod texture;

#[pyo3::pymodule]
mod _claro {
    #[pymodule_export]
    use super::{
        camera::Camera,
        grid::Grid,
        handle::{Handle, Instance, Light, Material, Mesh, Texture},
        load::load,
        picture::Picture,
        renderer::{Renderer, devices},
        scene::Scene,
    };
    use pyo3::prelude::*;

    #[pymodule_init]
    fn init(module: &Bound<PyModule>) -> PyResult<()> {
        super::errors::gather_warnings();
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }
}
