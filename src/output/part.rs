//! Parts of one render, and adding them up.

use super::radiance::read_part;
use super::{Content, Error, Fingerprint, Radiance, Result, Samples, read_radiance};
use crate::render::{Film, Picture};
use crate::scene::{Scene, SceneLook};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

const VERSION: u32 = 1;

/// Which samples of which render a picture is the mean of.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Part {
    version: u32,
    pub render: Fingerprint,
    /// Empty if it is no plain mean of the same samples all over, and so cannot be merged.
    pub samples: Samples,
    /// The scene's own exposure and look, so that merged parts are shown as a single render would be.
    pub exposure: Option<f32>,
    #[serde(default)]
    pub look: SceneLook,
}

impl Part {
    pub fn new(render: Fingerprint, samples: Samples, scene: &Scene) -> Self {
        Self {
            version: VERSION,
            render,
            samples,
            exposure: scene.exposure(),
            look: scene.look().clone(),
        }
    }

    /// The error continues a sentence about the file.
    pub(super) fn parse(json: &[u8]) -> std::result::Result<Self, String> {
        let damaged = |cause| format!("has a damaged `claro` attribute: {cause}");
        let value: serde_json::Value = serde_json::from_slice(json).map_err(damaged)?;
        match value["version"].as_u64() {
            Some(n) if n > VERSION.into() => {
                Err(format!("has format {n}, which needs a newer claro"))
            }
            _ => serde_json::from_value(value).map_err(damaged),
        }
    }
}

/// EXR files that are known, from their headers, to be distinct parts of one render.
pub struct Parts {
    /// In the order of their samples, so that the sum does not depend on the order given.
    files: Vec<(PathBuf, Part)>,
    /// What their sum is.
    pub whole: Part,
}

impl Parts {
    pub fn open(paths: &[PathBuf]) -> Result<Self> {
        let mut files: Vec<(PathBuf, Part)> = Vec::new();
        for path in paths {
            let part = read_part(path)?.filter(|part| part.samples.count() > 0);
            let unusable = "does not say which samples it holds. A part is an EXR that `claro \
                render` wrote, without --denoise or --noise, in 32 bits and without loss, unmixed, and not stopped between two tiles";
            let part = part.ok_or_else(|| Error::refused(path, unusable))?;
            files.push((path.clone(), part));
        }
        // The one that says most is the one to hold the others to.
        let first = files.first().ok_or(Error::NoParts)?;
        let (other, whole) = files
            .iter()
            .find(|(_, it)| it.render.has_names())
            .unwrap_or(first);
        for (path, part) in &files {
            if let Some(difference) = part.render.difference(&whole.render) {
                let reason = format!(
                    "is of another render than {}: {difference}",
                    other.display()
                );
                return Err(Error::refused(path, reason));
            }
        }
        let ranges = files
            .iter()
            .flat_map(|file| file.1.samples.ranges().iter().map(move |it| (it, file)));
        let mut ranges: Vec<_> = ranges.collect();
        ranges.sort_by_key(|(range, _)| range.start);
        if let Some(pair) = ranges
            .windows(2)
            .find(|pair| pair[1].0.start < pair[0].0.end)
        {
            let [(other, theirs), (path, part)] = [pair[0].1, pair[1].1];
            let (other, common) = (other.display(), part.samples.common(&theirs.samples));
            let reason = format!(
                "overlaps {other}: both hold samples {common}. Give each part its own --first-sample"
            );
            return Err(Error::refused(path, reason));
        }
        let whole = Part {
            samples: ranges.into_iter().map(|(range, _)| range.clone()).collect(),
            ..whole.clone()
        };
        files.sort_by_key(|(_, part)| part.samples.ranges()[0].start);
        Ok(Self { files, whole })
    }

    /// The samples that no part holds, from 0 to the last.
    pub fn gaps(&self) -> Samples {
        let samples = &self.whole.samples;
        samples.missing(0..samples.ranges().last().map_or(0, |range| range.end))
    }

    /// The mean of all their samples, with the AOVs that all of them have.
    pub fn merge(&self) -> Result<Radiance> {
        let (mut sum, mut content, mut within) = (None::<Film>, Content::Aovs, None);
        let mut camera = Default::default();
        for (path, part) in &self.files {
            let radiance = read_radiance(path)?;
            camera = radiance.camera;
            let mut film = film(radiance.picture, part.samples.count());
            match &mut sum {
                None => sum = Some(film),
                Some(sum) if sum.size != film.size => {
                    return Err(Error::refused(
                        path,
                        "has another size than the other parts",
                    ));
                }
                Some(sum) => {
                    if radiance.content != content
                        || film.compositing.layout != sum.compositing.layout
                    {
                        log::warn!(
                            "{} has other layers than the parts before it: only the common ones are kept",
                            path.display()
                        );
                    }
                    if content.min(radiance.content) == Content::Color {
                        (sum.aovs, film.aovs) = (None, None);
                    }
                    sum.add(&film);
                }
            }
            (content, within) = (content.min(radiance.content), radiance.within);
        }
        let picture = sum.ok_or(Error::NoParts)?.picture();
        Ok(Radiance {
            picture,
            content,
            within,
            part: Some(self.whole.clone()),
            stamp: None,
            camera,
        })
    }
}

/// The sums that a picture of this many samples is the mean of.
fn film(
    Picture {
        size,
        pixels,
        mut aovs,
        compositing,
    }: Picture,
    spp: u32,
) -> Film {
    // A part that holds only alpha has no counts to weigh it by.
    aovs.iter_mut()
        .flatten()
        .for_each(|pixel| pixel.samples = spp);
    let sums = pixels
        .iter()
        .map(|pixel| pixel.map(|mean| f64::from(mean) * f64::from(spp)));
    Film {
        size,
        sums: sums.collect(),
        counts: vec![spp; pixels.len()],
        dropped: 0,
        aovs,
        compositing,
    }
}
