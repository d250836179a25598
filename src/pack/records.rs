//! The records of a scene's tables, as kernels read them.

use super::declare::{shared_constants, shared_structs};
use glam::{UVec4, Vec4};

shared_constants! {
    /// An index of nothing.
    NONE: u32 = u32::MAX;
    /// Marks a node as the way into an instance.
    INSTANCE_NODE: u32 = u32::MAX;

    PRIMITIVE_TRIANGLE: u32 = 0;
    PRIMITIVE_SPHERE: u32 = 1;
    PRIMITIVE_CURVE: u32 = 2;
    /// The `c.w` of a curve's segment, and of the box that a deforming triangle sweeps.
    CURVE_MARK: f32 = -1.0;
    DEFORMING_MARK: f32 = -2.0;
    /// In the word of a segment.
    CURVE_FLAT: u32 = 1;
    CURVE_LAST: u32 = 1 << 16;
    /// The bit of an instance's precedence that a hit on its front sets.
    PRECEDENCE_FRONT: u32 = 1 << 29;

    /// Below this roughness a surface is a mirror.
    SMOOTH_ROUGHNESS: f32 = 0.03;

    TEXTURE_FLOATS: u32 = 1;
    TEXTURE_SRGB: u32 = 1 << 1;
    TEXTURE_NEAREST: u32 = 1 << 2;
    TEXTURE_SECOND_UV: u32 = 1 << 3;
    TEXTURE_SHORTS: u32 = 1 << 4;
    TEXTURE_GREY: u32 = 1 << 5;
    /// For a background: two colours in place of its transform and its texels; and a map of directions.
    TEXTURE_GRADIENT: u32 = 1 << 6;
    TEXTURE_BY_DIRECTION: u32 = 1 << 7;
    WRAP_REPEAT: u32 = 0;
    WRAP_CLAMP: u32 = 1;
    WRAP_MIRROR: u32 = 2;

    LIGHT_PARALLELOGRAM: u32 = 1;
    LIGHT_SPHERE: u32 = 1 << 1;
    LIGHT_POINT: u32 = 1 << 2;
    LIGHT_DOUBLE_SIDED: u32 = 1 << 3;
    /// Its radiance varies over it, by a texture, an opacity or a clear coat.
    LIGHT_PATTERNED: u32 = 1 << 4;
    /// A spot's falloff, unless that is quadratic.
    LIGHT_QUARTIC: u32 = 1 << 5;
    LIGHT_SMOOTHSTEP: u32 = 1 << 6;
    LIGHT_LINEAR: u32 = 1 << 7;
    LIGHT_PROFILE: u32 = 1 << 8;
    /// Its instance has a motion.
    LIGHT_MOVES: u32 = 1 << 9;
    /// A sun that the camera sees.
    LIGHT_VISIBLE: u32 = 1 << 10;
    /// Where a light's flags have its light group.
    LIGHT_GROUP_SHIFT: u32 = 28;
    LIGHT_GROUP_BITS: u32 = 15 << LIGHT_GROUP_SHIFT;
    /// Marks a child in the light tree as a light.
    LIGHT_LEAF: u32 = 1 << 31;
    /// The share of a cluster's squared radius that is added to its squared distance.
    LIGHT_SOFTENING: f32 = 0.3;

    /// The entries along each side of a slice of albedos. The slices' order follows.
    ALBEDO_SIDE: u32 = 32;
    ALBEDO_GLOSS: u32 = 0;
    ALBEDO_SHEEN: u32 = 1;
    ALBEDO_BRUSHED: u32 = 2;
    ALBEDO_BEARINGS: u32 = 5;
    ALBEDO_STRENGTHS: u32 = 6;
    ALBEDO_GLASS: u32 = ALBEDO_BRUSHED + ALBEDO_BEARINGS * ALBEDO_STRENGTHS;
    ALBEDO_INDICES: u32 = 12;
    /// A layer has a slice of transmittances for each index, and then one of its underside.
    ALBEDO_GGX_LAYER: u32 = ALBEDO_GLASS + 2 * ALBEDO_INDICES;
    ALBEDO_BECKMANN_LAYER: u32 = ALBEDO_GGX_LAYER + ALBEDO_INDICES + 1;
    ALBEDO_EXACT_GLOSS: u32 = ALBEDO_BECKMANN_LAYER + ALBEDO_INDICES + 1;
    ALBEDO_SLICES: u32 = ALBEDO_EXACT_GLOSS + ALBEDO_INDICES;

    FILTER_STEPS: u32 = 256;

    /// The cells along the side of a grid's brick, and the bricks along that of a block.
    BRICK: u32 = 8;
    VOXEL_STEPS: f32 = 65535.0;
    /// The order of a medium's grids.
    DENSITY_GRID: u32 = 0;
    ALBEDO_GRID: u32 = 1;
    EMISSION_GRID: u32 = 2;
}

shared_structs! {
    /// Eight boxes on a grid of 256 steps a side. An instance node holds instead its instance's translation
    /// in `corner`, with the size of that in its own units; its tree's root and its number in `links`; and
    /// `to_object` in `planes`.
    struct Node {
        /// The grid's corner. W has the top halves of the floats that are its X and Y steps.
        corner: Vec4,
        /// The first child, the first primitive, the contents, and the Z step or `INSTANCE_NODE`. The
        /// contents have a bit for each box that is a child, then three for each box's primitives.
        links: UVec4,
        /// For each axis, eight low sides and then eight high sides.
        planes: [UVec4; 3],
    }

    /// A triangle, or a sphere about `a` whose radius is `c.w`; or by its mark, a segment or a box from `a` to `b`.
    /// The bits of `a.w` are its instance, unless it is behind an instance node, and those of `b.w` are its number in its mesh.
    struct Primitive {
        a: Vec4,
        b: Vec4,
        c: Vec4,
    }

    /// From `indices` to `positions` are places among the attributes, or `NONE`.
    struct Instance {
        material: u32,
        /// -1 where it mirrors, and otherwise 1.
        handedness: f32,
        /// Where its triangles begin in `light_of_primitive`.
        lights: u32,
        indices: u32,
        normals: u32,
        tangents: u32,
        uvs: [u32; 2],
        colors: u32,
        /// Of a mesh that deforms.
        positions: u32,
        /// Its first key among the motions, or `NONE`.
        motion: u32,
        /// Decides which of two surfaces that touch is seen.
        precedence: u32,
        /// Rows, with the translation in W.
        to_world: [Vec4; 3],
        to_object: [Vec4; 3],
    }

    struct Scalar {
        factor: f32,
        texture: u32,
    }

    struct Texture {
        transform: [Vec4; 2],
        first_word: u32,
        flags: u32,
        size: [u32; 2],
        wrap: [u32; 2],
        channel: u32,
        padding: u32,
    }

    /// `pack/grids.rs` describes its words.
    struct Grid {
        /// Rows, with the place of its first block's corner in W.
        to_grid: [Vec4; 3],
        /// Its box, in voxels from there.
        low: Vec4,
        high: Vec4,
        blocks: [u32; 3],
        root: u32,
        /// 0 where the medium has no such grid.
        channels: u32,
        padding: [u32; 3],
    }

    /// `kernels/light/local.cl` says what each kind keeps where.
    struct Light {
        origin: Vec4,
        u: Vec4,
        v: Vec4,
        normal: Vec4,
        emission: Vec4,
        flags: u32,
        instance: u32,
        triangle: u32,
        /// Four times its node's index, plus its place there.
        parent: u32,
    }

    /// Four clusters of lights, one in each lane.
    struct LightNode {
        center: [Vec4; 3],
        /// Half the size of the box.
        half_size: [Vec4; 3],
        /// The mean direction of the light, and how far the cosine can exceed the one from it.
        axis: [Vec4; 3],
        spread: Vec4,
        power: Vec4,
        children: [u32; 4],
        parent: u32,
        padding: [u32; 3],
    }

    /// One step of a distribution.
    struct CdfEntry {
        below: f32,
        /// The step that holds this entry's index over the number of steps.
        guide: u32,
    }

    struct LightParams {
        environment_color: Vec4,
        /// Rows that take a direction to where the map is upright, and has only its rotation.
        environment_tilt: [Vec4; 3],
        environment_size: [u32; 2],
        /// In whole turns.
        environment_rotation: f32,
        /// How often a far sample goes to the environment's map, and not to a distant light.
        environment_pmf: f32,
        /// About the irradiance from both.
        infinite_irradiance: f32,
        /// The lights in the tree, and the distant ones that follow them.
        lights: u32,
        distant_lights: u32,
        /// Its record among the textures, or `NONE`.
        background: u32,
    }
}
