//! What a scene uses. The kernels are compiled with only that, which makes them smaller and faster.

bitflags::bitflags! {
    /// In a kernel each of these is defined by its name, as 0 or 1.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Features: u32 {
        /// Instances that keep a BVH of their own.
        const INSTANCES = 1;
        const SPHERES = 1 << 1;
        /// Normals or colours at vertices.
        const SMOOTH = 1 << 2;
        const TEXTURES = 1 << 3;
        /// Surfaces that let some rays pass.
        const CUTOUTS = 1 << 4;
        /// Any lobe but Lambert's.
        const SPECULAR = 1 << 5;
        const GLASS = 1 << 6;
        /// Clear coat, sheen, anisotropy or iridescence.
        const COATS = 1 << 7;
        /// Lights at a finite distance.
        const LIGHTS = 1 << 8;
        const ENVIRONMENT_MAP = 1 << 9;
        /// A map or a distant light.
        const INFINITE_LIGHTS = 1 << 10;
        /// The film keeps AOVs.
        const AOVS = 1 << 11;
        /// Something moves while the shutter is open, so rays differ in their time.
        const MOTION = 1 << 12;
        /// The BVH or the texels lie in several allocations.
        const BANKS = 1 << 13;
    }
}
