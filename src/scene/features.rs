//! What a scene uses. The kernels are compiled with only that, which makes them smaller and faster.

bitflags::bitflags! {
    /// In a kernel each of these is defined by its name, as 0 or 1.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Features: u64 {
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
        /// Each of the four kinds of `Bsdf`; the first where it is more than diffuse.
        const PRINCIPLED = 1 << 14;
        const CONDUCTORS = 1 << 15;
        const DIELECTRICS = 1 << 16;
        const COATED_DIFFUSE = 1 << 17;
        const BECKMANN = 1 << 18;
        const OREN_NAYAR = 1 << 19;
        const DIFFUSE_TRANSMISSION = 1 << 20;
        /// Materials whose backs are black.
        const ONE_SIDED = 1 << 21;
        /// Materials with a second one.
        const BLENDS = 1 << 22;
        const HEIGHT_MAPS = 1 << 23;
        /// An environment map whose pole is not +Y.
        const TILTED_ENVIRONMENT = 1 << 24;
        /// Spots that fall off in another way than glTF's.
        const SPOT_FALLOFFS = 1 << 25;
        /// A camera with a near or a far plane.
        const CLIPPING = 1 << 26;
        /// Smooth, thin-walled glass, which shadow rays pass.
        const THIN_GLASS = 1 << 27;
        /// Textures of more than the base colour and the opacity.
        const ALL_TEXTURES = 1 << 28;
        /// The BVH may be replaced during a render, so no tie may depend on the order of its hits.
        const STABLE_TIES = 1 << 29;
        /// Paths follow a guide, or train one.
        const GUIDING = 1 << 30;
        /// Smooth surfaces whose caustics photons bring.
        const CAUSTICS = 1 << 31;
        /// So many lights that a moving camera reuses their samples.
        const RESTIR = 1 << 32;
        /// Surfaces that all rays pass: the boundaries of volumes, and lights that the camera does not see.
        const NULL_SURFACES = 1 << 33;
        /// Media that scatter or glow, and those among them that have grids.
        const VOLUMES = 1 << 34;
        const GRIDS = 1 << 35;
        const SUBSURFACE = 1 << 36;
        const DISPERSION = 1 << 37;
        const CURVES = 1 << 38;
        const HAIR = 1 << 39;
        /// Instances that move while the shutter is open, and meshes whose vertices do.
        const MOVING = 1 << 40;
        const DEFORMING = 1 << 41;
        /// Surfaces whose light keeps near their normal.
        const SPREAD = 1 << 42;
        /// Lights with a measured profile.
        const PROFILES = 1 << 43;
        /// Directional lights that have a size.
        const SUNS = 1 << 44;
        /// A panorama, a fisheye, a shifted lens or an aperture with blades.
        const LENSES = 1 << 45;
        /// Textures that are projected along the three axes, and materials that are projected onto others.
        const TRIPLANAR = 1 << 46;
        const DECALS = 1 << 47;
        /// Edges that are shaded as if they were round.
        const BEVEL = 1 << 48;
        /// The camera sees another background than the environment.
        const BACKGROUND = 1 << 49;
        /// Shadow catchers that show a reflection.
        const CATCHER_REFLECTIONS = 1 << 50;
        /// The film keeps light groups, light passes or mattes.
        const COMPOSITING = 1 << 51;
        /// Materials that scatter as Cycles' do.
        const CYCLES_LOBES = 1 << 52;
    }
}

impl Features {
    /// Those that are long to compile, or slow the paths that do not meet them.
    pub const COSTLY: Self = Self::VOLUMES
        .union(Self::GRIDS)
        .union(Self::SUBSURFACE)
        .union(Self::DISPERSION)
        .union(Self::CURVES)
        .union(Self::HAIR)
        .union(Self::MOVING)
        .union(Self::DEFORMING)
        .union(Self::CYCLES_LOBES)
        .union(Self::BEVEL);
}
