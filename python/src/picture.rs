//! `claro.Picture`.

use crate::arrays::to_array;
use crate::errors::{detached, device_error, error, value_error};
use crate::fields::{Any, Keywords, by_name, fields, named, unknown};
use crate::settings::within;
use claro::Aov;
use claro::device::Device;
use claro::glam::Vec3;
use claro::output::{
    CameraHeader, Content, Encoding, Format, MATTE_LAYERS, PictureWriter, Radiance, Within,
};
use claro::post::{Denoiser, Look, Oidn, ToneMap};
use claro::render::records::{MATTE_RANKS, PASS_MATTES};
use claro::scene::color::luminance;
use claro::session::Request;
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use std::collections::BTreeMap;
use std::path::PathBuf;

named!(ToneMap, ToneMap::NAMES);

/// In the order of their vectors.
const PASSES: [&str; 5] = [
    "diffuse",
    "specular",
    "transmission",
    "emission",
    "position",
];

/// What a render gives: linear light, top row first. `picture[name]` is one of its `layers` as an array, and a notebook shows it.
#[pyclass(frozen, module = "claro")]
pub struct Picture {
    picture: claro::render::Picture,
    about: About,
}

#[derive(Clone)]
struct About {
    content: Content,
    look: Look,
    within: Option<Within>,
    camera: CameraHeader,
    device: Device,
}

enum Layer {
    Aov(Aov),
    Variance,
    /// The place of a pixel's vector.
    Vector(usize),
    /// That of the first of a pixel's ranks.
    Matte(usize),
}

pub fn denoiser(name: &str) -> PyResult<PictureWriter> {
    let denoiser = by_name(
        "denoiser",
        name,
        &[
            ("neural", Some(Denoiser::Neural)),
            ("fast", Some(Denoiser::Fast)),
            ("oidn", None),
        ],
    )?;
    Ok(PictureWriter {
        look: Look {
            denoise: true,
            denoiser,
            ..Look::default()
        },
        oidn: denoiser
            .is_none()
            .then(Oidn::load)
            .transpose()
            .map_err(error)?
            .map(Into::into),
        ..PictureWriter::default()
    })
}

impl Picture {
    pub fn new(
        picture: claro::render::Picture,
        content: Content,
        request: &Request,
        device: &Device,
    ) -> Self {
        let Request {
            scene,
            shutter,
            settings,
            ..
        } = request;
        let about = About {
            content,
            look: Look::of_scene(scene.exposure(), scene.look(), false),
            within: settings.region.map(|it| Within {
                origin: it.origin.map(|n| n as i32),
                whole: settings.size,
            }),
            camera: CameraHeader::of(&shutter[0], scene, settings.size),
            device: device.clone(),
        };
        Self { picture, about }
    }

    pub fn denoised_by(mut self, py: Python, writer: &PictureWriter) -> PyResult<Self> {
        if self.picture.aovs.is_none() && writer.oidn.is_none() {
            return Err(value_error(
                "the denoiser needs a picture that was rendered with layers=True",
            ));
        }
        let About {
            content, device, ..
        } = &self.about;
        detached(py, || {
            writer
                .denoise(&mut self.picture, *content, || Ok(device.clone()))
                .map_err(device_error)
        })?;
        self.about.look.denoise = false;
        Ok(self)
    }

    fn all_layers(&self) -> Vec<(String, Layer)> {
        let (layout, content) = (&self.picture.compositing.layout, self.about.content);
        let is_kept = |aov| {
            aov == Aov::Color
                || content == Content::Aovs
                || aov == Aov::Alpha && content == Content::Alpha
        };
        let aovs = Aov::NAMES.iter().filter(|it| is_kept(it.1));
        let mut all: Vec<_> = aovs
            .map(|(name, aov)| (name.to_string(), Layer::Aov(*aov)))
            .collect();
        all.extend((content == Content::Aovs).then(|| ("variance".into(), Layer::Variance)));
        all.extend(
            layout
                .groups
                .iter()
                .enumerate()
                .map(|(at, name)| (format!("light_{name}"), Layer::Vector(at))),
        );
        if layout.has_passes {
            all.extend(
                (0..)
                    .zip(PASSES)
                    .map(|(pass, name)| (name.into(), Layer::Vector(layout.pass(pass)))),
            );
            let first = |kind| layout.pass(PASS_MATTES + kind * MATTE_RANKS / 2);
            all.extend(
                (0..)
                    .zip(MATTE_LAYERS)
                    .map(|(kind, name)| (name.into(), Layer::Matte(first(kind)))),
            );
        }
        all
    }

    /// For each pixel, these further axes.
    fn shape(&self, more: &[usize]) -> Vec<usize> {
        [&[1, 0].map(|it| self.picture.size[it] as usize), more].concat()
    }

    /// `base` under the keywords.
    fn look(base: &Look, keywords: Option<&Keywords>) -> PyResult<Look> {
        let (mut look, mut exposure) = (base.clone(), None);
        fields!(look; tone_map, bloom, white_balance, dither, false_color; ("exposure", &mut exposure)).set(keywords)?;
        within("exposure", exposure, -64.0..=64.0)?;
        within("bloom", Some(look.bloom), 0.0..=1.0)?;
        within("white_balance", look.white_balance, 1000.0..=15000.0)?;
        if let Some(stops) = exposure {
            (look.exposure, look.auto_exposure) = (stops, false);
        }
        Ok(look)
    }
}

#[pymethods]
impl Picture {
    /// Its width and height.
    #[getter]
    fn size(&self) -> (u32, u32) {
        self.picture.size.into()
    }

    /// The names of its layers.
    #[getter]
    fn layers(&self) -> Vec<String> {
        self.all_layers().into_iter().map(|it| it.0).collect()
    }

    /// For each Cryptomatte layer, the bits of the id of each name.
    #[getter]
    fn manifests(&self) -> BTreeMap<&'static str, BTreeMap<String, u32>> {
        let manifests = self.picture.compositing.manifests.clone();
        MATTE_LAYERS
            .into_iter()
            .zip(manifests.into_iter().flatten())
            .collect()
    }

    fn __getitem__<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Any<'py>> {
        let (all, picture) = (self.all_layers(), &self.picture);
        let Some((_, layer)) = all.iter().find(|it| it.0 == name) else {
            let unknown = unknown("layer", name, all.iter().map(|it| it.0.as_str()));
            return Err(PyKeyError::new_err(format!(
                "{unknown}. Render with layers, passes or light_groups for more"
            )));
        };
        let vectors = || {
            picture
                .compositing
                .values
                .chunks(picture.compositing.layout.stride())
        };
        let (values, more): (Vec<f32>, &[usize]) = match *layer {
            Layer::Aov(aov) => {
                let values = aov.of(picture).unwrap_or_default();
                let is_single = values.len() == picture.pixels.len();
                (values, if is_single { &[] } else { &[3] })
            }
            Layer::Variance => {
                let pairs = picture.aovs.iter().flatten().zip(&picture.pixels);
                let variance = |(it, color): (&claro::render::Aovs, &[f32; 3])| {
                    (it.square - luminance(Vec3::from(*color)).powi(2)).max(0.0)
                        / (it.samples.max(2) - 1) as f32
                };
                (pairs.map(variance).collect(), &[])
            }
            Layer::Vector(at) => (
                vectors()
                    .flat_map(|it| it[at].truncate().to_array())
                    .collect(),
                &[3],
            ),
            Layer::Matte(at) => {
                let ranks = vectors().flat_map(|it| &it[at..][..MATTE_RANKS as usize / 2]);
                (
                    ranks.flat_map(|it| it.to_array()).collect(),
                    &[MATTE_RANKS as usize, 2],
                )
            }
        };
        let array = to_array(py, &values, "float32", &self.shape(more))?;
        match layer {
            Layer::Aov(Aov::Id | Aov::Samples) => array.call_method1("astype", ("uint32",)),
            _ => Ok(array),
        }
    }

    #[pyo3(signature = (dtype=None, copy=None))]
    fn __array__<'py>(
        &self,
        py: Python<'py>,
        dtype: Option<Any<'py>>,
        copy: Option<bool>,
    ) -> PyResult<Any<'py>> {
        if copy == Some(false) {
            return Err(value_error("a picture's array is always a copy"));
        }
        py.import("numpy")?
            .call_method1("asarray", (self.__getitem__(py, "color")?, dtype))
    }

    /// A denoised copy, by "neural", "fast" or "oidn". The first two need a picture with layers.
    #[pyo3(signature = (denoiser="neural"))]
    fn denoise(&self, py: Python, denoiser: &str) -> PyResult<Self> {
        let copy = Self {
            picture: self.picture.clone(),
            about: self.about.clone(),
        };
        copy.denoised_by(py, &self::denoiser(denoiser)?)
    }

    /// The sRGB and alpha that a screen shows, as (height, width, 4) of uint8.
    ///
    /// The look defaults to the scene's: `exposure` in stops, `tone_map` ("neutral", "agx", "aces" or "none"), `bloom`,
    /// `white_balance` in kelvin, `dither` and `false_color`.
    #[pyo3(signature = (**look))]
    fn tone_map<'py>(&self, py: Python<'py>, look: Option<&Keywords>) -> PyResult<Any<'py>> {
        let writer = PictureWriter {
            look: Self::look(&self.about.look, look)?,
            ..PictureWriter::default()
        };
        let pixels = detached(py, || {
            writer
                .pixels(&self.about.device, self.picture.clone())
                .map_err(device_error)
        })?;
        to_array(py, &pixels, "uint8", &self.shape(&[4]))
    }

    /// Saves its light and layers as .exr, or its light as .hdr; or what `tone_map` gives for this look as .png or .jpg.
    ///
    /// `sixteen_bits` gives a PNG finer steps, and an EXR half floats. The file is replaced whole or not at all.
    #[pyo3(signature = (path, *, sixteen_bits=false, **look))]
    fn save(
        &self,
        py: Python,
        path: PathBuf,
        sixteen_bits: bool,
        look: Option<&Keywords>,
    ) -> PyResult<()> {
        let About {
            content,
            within,
            camera,
            device,
            ..
        } = self.about.clone();
        let look = match Format::of(&path).map_err(value_error)?.holds_radiance() {
            true if look.is_some() => {
                return Err(value_error(format!(
                    "{} holds light as it was traced, and takes no look",
                    path.display()
                )));
            }
            true => Look::default(),
            false => Self::look(&self.about.look, look)?,
        };
        let writer = PictureWriter {
            look,
            oidn: None,
            encoding: Encoding {
                sixteen_bits,
                compression: None,
            },
        };
        let radiance = Radiance {
            content,
            within,
            camera,
            ..self.picture.clone().into()
        };
        detached(py, || {
            writer.save(&path, radiance, || Ok(device)).map_err(error)
        })
    }

    fn _repr_png_(&self, py: Python) -> PyResult<Vec<u8>> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("picture.png");
        self.save(py, path.clone(), false, None)?;
        Ok(std::fs::read(path)?)
    }

    fn __repr__(&self) -> String {
        let [width, height] = self.picture.size;
        format!(
            "<claro.Picture of {width}x{height}: {}>",
            self.layers().join(", ")
        )
    }
}
