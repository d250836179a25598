//! What a scene uses. The program is compiled with only that, which makes it smaller and faster.

use super::materials::flags_of;
use super::records::{MATERIAL_BLEND, MATERIAL_MASK, MATERIAL_THIN};
use crate::scene::{LightKind, Material, Scene};

macro_rules! features {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        pub struct Features { $($(#[$doc])* pub $name: bool,)* }

        impl Features {
            pub const ALL: Self = Self { $($name: true,)* };

            /// Flat Lambert triangles, and lights.
            pub const PLAIN: Self = Self { lights: true, ..Self { $($name: false,)* } };

            pub fn covers(&self, other: &Self) -> bool {
                $((self.$name || !other.$name))&&*
            }

            /// Compiler options that define each, in capitals, as 0 or 1.
            pub fn options(&self) -> String {
                [$(format!("-D{}={}", stringify!($name).to_uppercase(), u8::from(self.$name))),*].join(" ")
            }
        }
    };
}

features! {
    /// Instance nodes in the BVH.
    instances,
    spheres,
    /// Normals or colours at vertices.
    smooth,
    textures,
    /// Surfaces that let some rays pass.
    cutouts,
    /// Anything but Lambert.
    specular,
    glass,
    /// Clear coat, sheen, anisotropy or iridescence.
    coats,
    /// Lights at a finite distance.
    lights,
    environment_map,
    /// A map or a distant light.
    infinite_lights,
}

impl Features {
    pub fn of(scene: &Scene, has_instance_nodes: bool, has_textures: bool) -> Self {
        let any = |has: fn(&Material) -> bool| {
            scene
                .instances
                .iter()
                .any(|i| has(&scene.materials[i.material]))
        };
        let meshes = || scene.instances.iter().map(|i| i.shape.mesh());
        let distant = || {
            scene
                .lights
                .iter()
                .map(|light| matches!(light.kind, LightKind::Directional { .. }))
        };
        let glass = any(|m| m.transmission.factor > 0.0);
        let coats = any(|m| {
            [
                m.clearcoat.factor,
                m.sheen_color.factor.max_element(),
                m.anisotropy.factor,
                m.iridescence.factor,
            ] != [0.0; 4]
        });
        let environment_map = scene.environment.map.is_some();
        Self {
            instances: has_instance_nodes,
            spheres: meshes().any(|mesh| mesh.is_none()),
            smooth: meshes()
                .flatten()
                .any(|mesh| !mesh.normals.is_empty() || !mesh.colors.is_empty()),
            textures: has_textures,
            cutouts: any(|m| flags_of(m) & (MATERIAL_MASK | MATERIAL_BLEND | MATERIAL_THIN) != 0),
            specular: glass || coats || any(|m| m.metallic.factor > 0.0 || m.specular.factor > 0.0),
            glass,
            coats,
            lights: any(Material::emits) || distant().any(|distant| !distant),
            environment_map,
            infinite_lights: environment_map || distant().any(|distant| distant),
        }
    }
}
