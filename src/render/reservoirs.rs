//! The light samples that one frame of a moving camera hands to the next, for `kernels/integrator/restir.cl`.

use super::records::{LAUNCH_ORTHOGRAPHIC, LastFrame, LaunchParams, Reservoir};
use crate::device::{Buffer, Device, Result, kernel_arguments};
use std::sync::Arc;

kernel_arguments! {
    /// Clones share their memory.
    #[derive(Clone)]
    struct ReservoirTables as "RESERVOIR" {
        reservoirs: Arc<Buffer<Reservoir>> = "global Reservoir *restrict",
        last_reservoirs: Arc<Buffer<Reservoir>> = "global const Reservoir *restrict",
        last_frame: Arc<Buffer<LastFrame>> = "global const LastFrame *restrict",
    }
}

#[derive(Clone)]
pub struct Reservoirs {
    pub tables: ReservoirTables,
    /// The frame that fills `reservoirs`.
    frame: LastFrame,
}

impl Reservoirs {
    pub fn none(device: &Device) -> Result<Self> {
        let tables = ReservoirTables {
            reservoirs: device.zeroed(0)?.into(),
            last_reservoirs: device.zeroed(0)?.into(),
            last_frame: device.zeroed(1)?.into(),
        };
        Ok(Self {
            tables,
            frame: LastFrame::default(),
        })
    }

    /// Makes this frame's the last one's, and empties the others for a launch of these parameters.
    pub fn next_frame(&mut self, params: &LaunchParams) -> Result<()> {
        let ReservoirTables {
            reservoirs,
            last_reservoirs,
            last_frame,
        } = &mut self.tables;
        let pixels = params.size[0] as usize * params.size[1] as usize;
        if last_reservoirs.len() < pixels {
            *last_reservoirs = last_frame.device().zeroed(pixels)?.into();
        }
        last_reservoirs.clear()?;
        last_frame.write(0, &[self.frame])?;
        std::mem::swap(reservoirs, last_reservoirs);
        self.frame = LastFrame {
            view: params.views[0],
            size: params.size,
            is_orthographic: params.flags & LAUNCH_ORTHOGRAPHIC,
            number: self.frame.number.wrapping_add(0x9e37_79b9),
        };
        Ok(())
    }
}
