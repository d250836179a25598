//! The sums of a render so far, on the host, and which samples are in them.
//!
//! A picture is cut into tiles of whole rows, which keeps each tile's memory in one piece.

use super::Samples;
use crate::render::compositing::Compositing;
use crate::render::{Film, Picture, Region};
use std::ops::Range;

pub struct TiledFilm {
    /// From top to bottom. There is at least one.
    pub tiles: Vec<Tile>,
}

pub struct Tile {
    pub region: Region,
    pub samples: Samples,
    /// `None` until it has a sample.
    pub film: Option<Film>,
}

impl TiledFilm {
    /// An empty tiled film of one tile.
    pub fn new(region: Region) -> Self {
        let (samples, film) = (Samples::default(), None);
        let tiles = vec![Tile {
            region,
            samples,
            film,
        }];
        Self { tiles }
    }

    /// The part of the picture that it covers.
    pub fn region(&self) -> Region {
        let mut region = self.tiles[0].region;
        region.size[1] = self.tiles.iter().map(|tile| tile.region.size[1]).sum();
        region
    }

    /// Cuts the tiles that have more than this many rows.
    pub fn split(self, most_rows: u32) -> Self {
        let each = self
            .tiles
            .into_iter()
            .flat_map(|tile| tile.split(most_rows));
        let tiles = each.collect();
        Self { tiles }
    }

    /// The fewest samples that any tile has.
    pub fn spp(&self) -> u32 {
        let counts = self.tiles.iter().map(|tile| tile.samples.count());
        counts.min().unwrap_or(0)
    }

    pub fn is_empty(&self) -> bool {
        self.tiles.iter().all(|tile| tile.film.is_none())
    }

    /// The samples that it holds, if they are the same in every tile.
    pub fn samples(&self) -> Option<&Samples> {
        let first = &self.tiles[0].samples;
        self.tiles
            .iter()
            .all(|t| t.samples == *first)
            .then_some(first)
    }

    /// The number of samples of single pixels that it lacks.
    pub fn lacks(&self, wanted: &Range<u32>) -> u64 {
        let missing = |tile: &Tile| u64::from(tile.samples.missing(wanted.clone()).count());
        self.tiles.iter().map(|t| t.pixels() * missing(t)).sum()
    }

    /// The samples that were left out for not being finite.
    pub fn dropped(&self) -> u64 {
        self.tiles
            .iter()
            .flat_map(|t| &t.film)
            .map(|f| f.dropped)
            .sum()
    }

    /// The mean number of samples that a pixel really has. Adaptive sampling stops some early.
    pub fn mean_count(&self) -> f64 {
        let films = self.tiles.iter().flat_map(|tile| &tile.film);
        let pixels: u64 = self.tiles.iter().map(Tile::pixels).sum();
        films.map(traced).sum::<u64>() as f64 / pixels as f64
    }

    /// The means. Tiles without samples are black.
    pub fn into_picture(self) -> Picture {
        let size = self.region().size;
        let has_aovs = self
            .tiles
            .iter()
            .flat_map(|t| &t.film)
            .any(|f| f.aovs.is_some());
        let any = self.tiles.iter().find_map(|it| it.film.as_ref());
        let layout = any
            .map(|it| it.compositing.layout.clone())
            .unwrap_or_default();
        let each = self.tiles.into_iter().map(|tile| match &tile.film {
            Some(film) => film.picture(),
            None => Picture {
                size: tile.region.size,
                pixels: bytemuck::zeroed_vec(tile.pixels() as usize),
                aovs: has_aovs.then(|| bytemuck::zeroed_vec(tile.pixels() as usize)),
                compositing: Compositing::zeroed(layout.clone(), tile.pixels() as usize),
            },
        });
        let whole = each.reduce(|mut whole, below| {
            whole.pixels.extend(below.pixels);
            whole.compositing.values.extend(below.compositing.values);
            if let Some((aovs, more)) = whole.aovs.as_mut().zip(below.aovs) {
                aovs.extend(more);
            }
            whole
        });
        Picture {
            size,
            ..whole.expect("a tally has a tile")
        }
    }
}

/// The samples of single pixels in a film.
pub fn traced(film: &Film) -> u64 {
    film.counts.iter().map(|&count| u64::from(count)).sum()
}

impl Tile {
    pub fn pixels(&self) -> u64 {
        self.region.size.map(u64::from).iter().product()
    }

    /// Adds a film that holds these samples of this tile.
    pub fn add(&mut self, samples: Range<u32>, film: Film) {
        self.samples.insert(samples);
        match &mut self.film {
            Some(sum) => sum.add(&film),
            None => self.film = Some(film),
        }
    }

    fn split(self, most_rows: u32) -> Vec<Self> {
        let Region {
            origin: [x, y],
            size: [width, height],
        } = self.region;
        if height <= most_rows {
            return vec![self];
        }
        let rows = height.div_ceil(height.div_ceil(most_rows));
        let each = (0..height).step_by(rows as usize).map(|top| {
            let (origin, size) = ([x, y + top], [width, rows.min(height - top)]);
            let pixels = (top * width) as usize..((top + size[1]) * width) as usize;
            let film = self.film.as_ref().map(|film| Film {
                size,
                sums: film.sums[pixels.clone()].to_vec(),
                counts: film.counts[pixels.clone()].to_vec(),
                compositing: film.compositing.part(pixels.clone()),
                aovs: film.aovs.as_ref().map(|aovs| aovs[pixels].to_vec()),
                dropped: if top == 0 { film.dropped } else { 0 },
            });
            let (region, samples) = (Region { origin, size }, self.samples.clone());
            Self {
                region,
                samples,
                film,
            }
        });
        each.collect()
    }
}
