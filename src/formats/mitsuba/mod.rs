//! Mitsuba's XML, of versions 0.5 to 3. Where they differ in more than syntax, the picture is Mitsuba 3's.

mod bsdf;
mod curves;
mod document;
mod emitter;
mod medium;
mod plugin;
mod sensor;
mod serialized;
mod shape;
mod sunsky;
mod texture;

use super::common::context::ReadContext;
use super::common::input::Input;
use super::common::model::{Choices, Model};
use super::description::MainFile;
use super::description::world::World;
use crate::scene::Result;
use document::Document;
use plugin::Plugin;
use shape::Shapes;
use std::path::Path;

pub fn read(input: Input, path: &Path, choices: &Choices, context: &ReadContext) -> Result<Model> {
    let file = MainFile { path, context };
    let document = Document::read(&input.whole()?, &choices.defines, file)?;
    let plugin = |index| Plugin {
        document: &document,
        file,
        index,
    };
    let images = (0..document.nodes.len())
        .map(plugin)
        .filter(|it| ["bitmap", "envmap"].contains(&it.kind()));
    file.prefetch(
        images
            .flat_map(Plugin::filename)
            .collect::<Vec<_>>()
            .iter()
            .map(String::as_str),
    )?;

    let (root, mut world) = (plugin(0), World::new(file));
    let (max_bounces, has_media) = sensor::integrator(root.first("integrator")?)?;
    world.defaults.max_bounces = Some(max_bounces);
    let mut shapes = Shapes::new(has_media);
    let nodes = (0..document.nodes.len()).map(plugin);
    let interiors = nodes.filter(|it| it.attribute("name") == Some("interior"));
    shapes.interiors = interiors
        .map(|it| Ok(it.target()?.index))
        .collect::<Result<_>>()?;
    if let Some(sensor) = root.first("sensor")? {
        shapes.surround(sensor.first("medium")?, &mut world)?;
    }
    root.all("sensor")?
        .into_iter()
        .try_for_each(|it| sensor::add(it, &mut world))?;
    root.all("shape")?
        .into_iter()
        .try_for_each(|it| shapes.add(it, &mut world))?;
    // An area light that stands alone is there for shapes to refer to.
    let emitters = root
        .all("emitter")?
        .into_iter()
        .filter(|it| it.kind() != "area");
    { emitters }.try_for_each(|it| emitter::add(it, &shapes.bsdfs.textures, &mut world))?;
    root.warn_of_unread();
    Ok(Model {
        parameters: document.parameters.clone(),
        ..world.into_model()?
    })
}
