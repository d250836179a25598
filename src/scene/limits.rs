//! The largest scene. `docs/formats.md` states the same numbers.

use super::error::{Result, bail};

pub struct Limit {
    pub most: u64,
    unit: &'static str,
}

pub const fn limit(most: u64, unit: &'static str) -> Limit {
    Limit { most, unit }
}

pub const TRIANGLES: Limit = limit(250_000_000, "triangles, not counting instances");
pub const VERTICES: Limit = limit(750_000_000, "vertices in one mesh");
pub const INSTANCES: Limit = limit(10_000_000, "instances");
pub const BLENDED: Limit = limit(16, "materials in one blend");
pub const IMAGE_SIDE: Limit = limit(32_768, "texels along one side");
pub const IMAGE_TEXELS: Limit = limit(16_384 * 16_384, "texels in one image");
pub const SEGMENTS: Limit = limit(250_000_000, "segments of curves");
pub const GRID_SIDE: Limit = limit(8192, "voxels along one side of a grid");
pub const GRID_PLACE: Limit = limit(4_000_000, "voxels between a grid and its origin");
pub const VOXELS: Limit = limit(1 << 30, "voxels in one grid");
pub const MOTION_KEYS: Limit = limit(1024, "keys of motion");
pub const BLADES: Limit = limit(64, "blades in an aperture");

/// Gives the voxels of a dense grid.
pub fn check_grid(size: [u64; 3]) -> Result<usize> {
    size.into_iter().try_for_each(|it| GRID_SIDE.check(it))?;
    let count: u64 = size.iter().product();
    VOXELS.check(count).map(|()| count as usize)
}

/// The largest coordinate, and the largest radiance or intensity. Their products stay finite.
pub const MAGNITUDE: f32 = 1e12;

impl Limit {
    pub fn check(&self, count: impl TryInto<u64>) -> Result<()> {
        let count = count.try_into().unwrap_or(u64::MAX);
        if count > self.most {
            bail!("it has {count} {}; the limit is {}", self.unit, self.most);
        }
        Ok(())
    }
}
