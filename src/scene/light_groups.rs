//! The groups that a scene's light is kept apart in, to be mixed again or composited.

use super::{Light, Material, Scene};

/// In the order of the film's planes.
#[derive(Clone, Debug, PartialEq)]
pub struct LightGroups(Vec<String>);

impl LightGroups {
    pub const MOST: usize = 16;
    /// The first group. It has the background too.
    pub const ENVIRONMENT: &str = "environment";
    /// The last group of a scene that has too many.
    pub const OTHER: &str = "other";

    pub fn of(scene: &Scene) -> Self {
        let shines = |it: &&Material| {
            it.chain()
                .any(|it| it.emits() || it.unlit || it.medium_emission.max_element() > 0.0)
        };
        let lights = scene.lights().iter().map(Light::group_name);
        let materials = scene.materials().iter().filter(shines);
        let mut names = vec![Self::ENVIRONMENT.to_owned()];
        for name in lights.chain(materials.map(|it| named(&it.name))) {
            if names.iter().any(|it| it == name) {
                continue;
            } else if names.len() == Self::MOST {
                names.pop();
                names.retain(|it| it != Self::OTHER);
                names.push(Self::OTHER.into());
                break;
            }
            names.push(name.into());
        }
        Self(names)
    }

    pub fn names(&self) -> &[String] {
        &self.0
    }

    /// The group of a lamp or a glowing material that goes by this name.
    pub fn index(&self, name: &str) -> u32 {
        let place = self.0.iter().position(|it| it == named(name));
        place.unwrap_or(self.0.len() - 1) as u32
    }
}

fn named(name: &str) -> &str {
    if name.is_empty() { "lamp" } else { name }
}

impl Light {
    #[doc(hidden)]
    pub fn group_name(&self) -> &str {
        named(self.group.as_deref().unwrap_or(&self.name))
    }
}
