//! A tiled film on disk, from which a render goes on. docs/long-renders.md gives the format.

use super::channels::{self, CHANNELS};
use super::{Error, Fingerprint, Result, Samples, Tile, TiledFilm, replace};
use crate::render::compositing::{Compositing, CompositingLayout};
use crate::render::{Aovs, Film, Region};
use bytemuck::Pod;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::Path;

const MAGIC: &str = "claro checkpoint ";
const VERSION: u32 = 1;
/// Far more than the header of a picture with a tile for every row.
const LONGEST_LINE: u64 = 1 << 26;
const ADVICE: &str = "It was left as it is: delete it to start again, or name another --checkpoint";

const _: () = assert!(
    cfg!(target_endian = "little"),
    "arrays are saved as they lie in memory"
);

#[derive(Serialize, Deserialize)]
struct Header {
    render: Fingerprint,
    /// The names of the planes that follow each tile's sums and counts.
    channels: Vec<String>,
    /// That of the vectors after those.
    #[serde(default)]
    compositing: CompositingLayout,
    tiles: Vec<TileHeader>,
}

#[derive(Serialize, Deserialize)]
struct TileHeader {
    origin: [u32; 2],
    size: [u32; 2],
    samples: Samples,
    dropped: u64,
}

pub fn save(path: &Path, render: &Fingerprint, tiled: &TiledFilm) -> Result<()> {
    // A cluster's file system may not carry a lock from one node to another.
    if let Ok((old, _)) = super::ordinary_length(path)
        .map_err(|e| e.to_string())
        .and_then(|_| open(path))
    {
        let rows = tiled
            .tiles
            .iter()
            .map(|it| (it.region.size[1], &it.samples));
        if old.render.difference(render).is_some() || old.spp() > mean_samples(rows) {
            return Err(Error::refused(path, "has been written by another render"));
        }
    }
    let tiles = tiled.tiles.iter().map(|tile| TileHeader {
        origin: tile.region.origin,
        size: tile.region.size,
        samples: tile.samples.clone(),
        dropped: tile.film.as_ref().map_or(0, |film| film.dropped),
    });
    let films = || tiled.tiles.iter().flat_map(|tile| &tile.film);
    let has_aovs = films().any(|film| film.aovs.is_some());
    let channels = if has_aovs { CHANNELS.as_slice() } else { &[] };
    let header = Header {
        render: render.clone(),
        channels: channels.iter().map(|channel| channel.name.into()).collect(),
        compositing: films()
            .next()
            .map(|it| it.compositing.layout.clone())
            .unwrap_or_default(),
        tiles: tiles.collect(),
    };
    replace(path, |file| {
        let mut hasher = blake3::Hasher::new();
        let mut put = |bytes: &[u8]| {
            hasher.update(bytes);
            file.write_all(bytes)
        };
        let header = serde_json::to_string(&header)?;
        put(format!("{MAGIC}{VERSION}\n{header}\n").as_bytes())?;
        for film in films() {
            put(bytemuck::cast_slice(&film.sums))?;
            put(bytemuck::cast_slice(&film.counts))?;
            for channel in channels {
                let plane: Vec<f32> = film.aovs.iter().flatten().map(channel.get).collect();
                put(bytemuck::cast_slice(&plane))?;
            }
            put(bytemuck::cast_slice(&film.compositing.values))?;
        }
        file.write_all(hasher.finalize().as_bytes())
    })
}

/// The tiled film of this render of this region: what the file holds, or nothing yet if there is no file.
pub fn load(path: &Path, render: &Fingerprint, region: Region) -> Result<TiledFilm> {
    if !path.exists() {
        return Ok(TiledFilm::new(region));
    }
    super::ordinary_length(path)?;
    let refuse = |reason: String| Error::refused(path, format!("{reason}. {ADVICE}"));
    let (header, mut file) = open(path).map_err(refuse)?;
    verify(&mut file).map_err(|cause| refuse(damaged(cause)))?;
    if let Some(difference) = header.render.difference(render) {
        return Err(refuse(format!("is of another render: {difference}")));
    }
    read_tiles(&mut file, header, region).map_err(|cause| refuse(damaged(cause)))
}

/// The mean number of samples of a pixel, from the header alone.
pub fn peek(path: &Path) -> Option<f64> {
    Some(open(path).ok()?.0.spp())
}

/// Which render it is of, likewise.
pub fn render_of(path: &Path) -> Option<Fingerprint> {
    super::ordinary_length(path).ok()?;
    Some(open(path).ok()?.0.render)
}

impl Header {
    fn spp(&self) -> f64 {
        mean_samples(self.tiles.iter().map(|it| (it.size[1], &it.samples)))
    }
}

/// Of tiles with so many rows.
fn mean_samples<'a>(tiles: impl Iterator<Item = (u32, &'a Samples)>) -> f64 {
    let each = tiles
        .map(|(rows, samples)| f64::from(rows) * glam::DVec2::new(samples.count().into(), 1.0));
    let sums: glam::DVec2 = each.sum();
    sums.x / sums.y
}

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("is damaged: {cause}")
}

fn open(path: &Path) -> std::result::Result<(Header, BufReader<File>), String> {
    let file = File::open(path).map_err(|cause| format!("cannot be read: {cause}"))?;
    let mut file = BufReader::new(file);
    let mut line = || {
        let mut line = String::new();
        (&mut file)
            .take(LONGEST_LINE)
            .read_line(&mut line)
            .map(|_| line)
    };
    let first = line().unwrap_or_default();
    let version = first
        .strip_prefix(MAGIC)
        .and_then(|n| n.trim_end().parse().ok());
    match version {
        Some(VERSION) => {}
        Some(other @ 2..) => return Err(format!("has format {other}, which needs a newer claro")),
        _ => return Err("is not a checkpoint, or its start is damaged".into()),
    }
    let header = serde_json::from_str(&line().map_err(damaged)?).map_err(damaged)?;
    Ok((header, file))
}

/// Checks the hash at the end of the file, and comes back to where it was.
fn verify(file: &mut BufReader<File>) -> io::Result<()> {
    let (position, length) = (file.stream_position()?, file.get_ref().metadata()?.len());
    let (mut hasher, mut hash) = (blake3::Hasher::new(), [0; blake3::OUT_LEN]);
    file.rewind()?;
    hasher.update_reader(file.take(length.saturating_sub(hash.len() as u64)))?;
    file.read_exact(&mut hash)?;
    if hasher.finalize() != hash {
        return Err(io::Error::other("it was cut short or changed"));
    }
    file.seek(io::SeekFrom::Start(position)).map(drop)
}

fn read_tiles(file: &mut impl Read, header: Header, region: Region) -> io::Result<TiledFilm> {
    let misfit = || io::Error::other("its tiles do not make up the picture");
    let (mut top, bottom) = (region.origin[1], region.origin[1] + region.size[1]);
    let mut tiles = Vec::new();
    if header.compositing.groups.len() > crate::scene::LightGroups::MOST {
        return Err(io::Error::other("it has too many light groups"));
    }
    for TileHeader {
        origin,
        size,
        samples,
        dropped,
    } in header.tiles
    {
        let placed = origin == [region.origin[0], top] && size[0] == region.size[0];
        if !placed || !(1..=bottom - top).contains(&size[1]) {
            return Err(misfit());
        }
        top += size[1];
        let pixels = size[0] as usize * size[1] as usize;
        let film = match samples.count() {
            0 => None,
            _ => Some(Film {
                size,
                sums: read_array(file, pixels)?,
                counts: read_array(file, pixels)?,
                aovs: read_layers(file, &header.channels, pixels)?,
                compositing: Compositing {
                    values: read_array(file, pixels * header.compositing.stride())?,
                    layout: header.compositing.clone(),
                    manifests: None,
                },
                dropped,
            }),
        };
        let region = Region { origin, size };
        tiles.push(Tile {
            region,
            samples,
            film,
        });
    }
    (top == bottom)
        .then_some(TiledFilm { tiles })
        .ok_or_else(misfit)
}

fn read_layers(
    file: &mut impl Read,
    names: &[String],
    pixels: usize,
) -> io::Result<Option<Vec<Aovs>>> {
    let mut aovs = None;
    for name in names {
        let aovs = aovs.get_or_insert_with(|| bytemuck::zeroed_vec(pixels));
        let plane = read_array::<f32>(file, pixels)?;
        if let Some(channel) = channels::named(name) {
            let pairs = aovs.iter_mut().zip(plane);
            pairs.for_each(|(pixel, value)| (channel.set)(pixel, value));
        }
    }
    Ok(aovs)
}

fn read_array<T: Pod>(file: &mut impl Read, len: usize) -> io::Result<Vec<T>> {
    let mut array = bytemuck::zeroed_vec(len);
    file.read_exact(bytemuck::cast_slice_mut(&mut array))?;
    Ok(array)
}
