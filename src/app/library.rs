//! The library of materials, which is the scene `scenes/library.ron`.

use crate::formats::ron::{self, material::Material, schema::Shape};
use std::sync::LazyLock;

pub struct Preset {
    pub name: String,
    pub material: Material,
}

/// Each row with its title. The swatches lie in the same rows.
pub static LIBRARY: LazyLock<Vec<(String, Vec<Preset>)>> = LazyLock::new(|| {
    let file =
        ron::parse(include_str!("../../scenes/library.ron")).expect("a test reads the library");
    let materials = file.materials.map(|it| it.0).unwrap_or_default();
    let preset = |member: &ron::schema::Object| {
        let (name, material) = materials
            .iter()
            .find(|it| Some(&it.0) == member.material.as_ref())?;
        Some(Preset {
            name: name.text.clone(),
            material: material.clone(),
        })
    };
    let row = |object: ron::schema::Object| match object.shape {
        Shape::Group(members) => Some((object.name?, members.iter().filter_map(preset).collect())),
        _ => None,
    };
    file.objects.into_iter().flatten().filter_map(row).collect()
});

/// A row of the library, and a place in it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PresetId(pub usize, pub usize);

impl PresetId {
    pub fn get(self) -> &'static Preset {
        &LIBRARY[self.0].1[self.1]
    }
}
