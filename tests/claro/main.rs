//! The tests that run real kernels or the real program. They are one binary, because linking is slow.

mod animation;
mod api;
mod batch;
mod common;
mod device;
mod docs;
mod drivers;
mod farm;
mod faults;
mod finish;
mod import;
mod long;
mod overwriting;
mod packaging;
mod released;
mod shot;
mod structure;
mod window;
