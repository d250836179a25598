//! The tests that run real kernels or the real program. They are one binary, because linking is slow.

mod common;
mod device;
