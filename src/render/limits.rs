//! Telling the user, once each, of the limits that a render has met.

use super::Result;
use super::device_film::DeviceFilm;
use super::records::{COUNT_TOO_DEEP, COUNT_TOO_DENSE, COUNT_TOO_MANY_PASSES, MOST_THIN_PASSES};
use std::sync::Once;

pub struct LimitWarnings([Once; 5]);

impl Default for LimitWarnings {
    fn default() -> Self {
        Self([const { Once::new() }; 5])
    }
}

impl LimitWarnings {
    pub fn camera_media(&self) {
        self.0[0].call_once(|| {
            log::warn!(
                "the camera's lens is partly inside a solid, or inside too many. Its rays are taken to start outside"
            )
        });
    }

    pub fn caustics_in_volumes(&self) {
        self.0[4].call_once(|| {
            log::warn!("a scene with volumes gets no photons; paths alone find its caustics")
        });
    }

    /// Waits for the film's counters.
    pub fn paths(&self, film: &DeviceFilm, medium_bits: u32) -> Result<()> {
        if film.counted(COUNT_TOO_DEEP)? > 0 {
            let most = (u64::BITS - 1) / medium_bits;
            self.cut_short(
                1,
                format_args!("were inside more than {most} solids and volumes at once"),
            );
        }
        if film.counted(COUNT_TOO_MANY_PASSES)? > 0 {
            self.cut_short(
                2,
                format_args!(
                    "passed through more than {MOST_THIN_PASSES} thin walls or boundaries"
                ),
            );
        }
        if film.counted(COUNT_TOO_DENSE)? > 0 {
            self.cut_short(3, format_args!("took too many steps through a dense grid"));
        }
        Ok(())
    }

    fn cut_short(&self, which: usize, why: std::fmt::Arguments) {
        self.0[which].call_once(|| {
            log::warn!("some paths {why}, and were ended, so the picture is too dark there")
        });
    }
}
