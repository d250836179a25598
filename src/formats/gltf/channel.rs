//! Animation channels: one property of one node, as a curve through keyframes.

use super::container::File;
use super::nodes::{Local, rotation};
use super::schema::{self, get};
use crate::scene::error::{Result, bail, pick};
use crate::scene::{hermite, validate};
use glam::{Vec3, Vec4};
use std::collections::HashSet;

#[derive(Clone, Copy, PartialEq)]
enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
}

#[derive(Clone, Copy, PartialEq)]
enum Interpolation {
    Step,
    Linear,
    /// Each keyframe holds a slope in, a value and a slope out.
    Cubic,
}

pub struct Channel {
    node: usize,
    property: Property,
    interpolation: Interpolation,
    pub times: Vec<f32>,
    values: Vec<f32>,
    /// The numbers in one value.
    width: usize,
}

/// An animation without a name goes by its number.
pub fn names(file: &File) -> Vec<String> {
    let all = file.root.animations.iter().enumerate();
    all.map(|(i, a)| a.name.clone().unwrap_or(i.to_string()))
        .collect()
}

/// The channels of the wanted animation. By default, of each that leaves alone what earlier ones
/// move: a file holds either one animation for each object, or rival clips for one.
pub fn read(file: &File, wanted: Option<&str>) -> Result<Vec<Channel>> {
    let all = &file.root.animations;
    let names = names(file);
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let wanted = wanted
        .map(|name| pick("animation", name, &names))
        .transpose()?;
    let (mut channels, mut moved) = (Vec::new(), HashSet::new());
    for (index, animation) in all.iter().enumerate() {
        let targets = || {
            animation
                .channels
                .iter()
                .map(|c| (c.target.node, &c.target.path))
        };
        if wanted.map_or_else(
            || !targets().any(|t| moved.contains(&t)),
            |wanted| wanted == index,
        ) {
            moved.extend(targets());
            for channel in &animation.channels {
                let channel = Channel::read(file, animation, channel);
                channels.extend(channel.map_err(|e| e.about(format!("animation {index}")))?);
            }
        }
    }
    Ok(channels)
}

impl Channel {
    fn read(
        file: &File,
        animation: &schema::Animation,
        channel: &schema::Channel,
    ) -> Result<Option<Self>> {
        let (node, property) = match (channel.target.node, channel.target.path.as_str()) {
            (Some(node), "translation") => (node, Property::Translation),
            (Some(node), "rotation") => (node, Property::Rotation),
            (Some(node), "scale") => (node, Property::Scale),
            (Some(node), "weights") => (node, Property::Weights),
            _ => return Ok(None),
        };
        get(&file.root.nodes, node, "node")?;
        let curve = get(&animation.samplers, channel.sampler, "animation sampler")?;
        let (interpolation, per_key) = match curve.interpolation.as_deref().unwrap_or("LINEAR") {
            "STEP" => (Interpolation::Step, 1),
            "LINEAR" => (Interpolation::Linear, 1),
            "CUBICSPLINE" => (Interpolation::Cubic, 3),
            other => bail!("unknown interpolation {other:?}"),
        };
        let times = file
            .floats::<[f32; 1], 1>(curve.input, None)?
            .into_flattened();
        let (values, width) = match property {
            Property::Rotation => (
                file.floats::<[f32; 4], 4>(curve.output, None)?
                    .into_flattened(),
                Some(4),
            ),
            Property::Weights => (
                file.floats::<[f32; 1], 1>(curve.output, None)?
                    .into_flattened(),
                None,
            ),
            _ => (
                file.floats::<[f32; 3], 3>(curve.output, None)?
                    .into_flattened(),
                Some(3),
            ),
        };
        let keys = per_key * times.len();
        let width = width.unwrap_or(values.len() / keys.max(1));
        if keys == 0 || values.len() != keys * width {
            bail!(
                "a channel has {} times and {} numbers, which do not match",
                times.len(),
                values.len()
            );
        } else if !validate::is_in_range(&times) || !validate::is_in_range(&values) {
            bail!("a keyframe is not finite");
        } else if !times.is_sorted() {
            bail!("a channel's times do not increase");
        }
        Ok(Some(Self {
            node,
            property,
            interpolation,
            times,
            values,
            width,
        }))
    }

    pub fn end(&self) -> f32 {
        self.times[self.times.len() - 1]
    }

    /// Before the first keyframe and after the last, the value holds still.
    pub fn apply(&self, seconds: f32, locals: &mut [Local]) {
        let next = self.times.partition_point(|&time| time <= seconds);
        let (from, to) = (next.saturating_sub(1), next.min(self.times.len() - 1));
        let span = self.times[to] - self.times[from];
        let t = if span > 0.0 {
            (seconds - self.times[from]) / span
        } else {
            0.0
        };
        let row = |index: usize| &self.values[index * self.width..][..self.width];
        let mix = |terms: &[(usize, f32)]| -> Vec<f32> {
            let number = |i| {
                terms
                    .iter()
                    .map(|&(index, weight)| weight * row(index)[i])
                    .sum()
            };
            (0..self.width).map(number).collect()
        };
        let value = match self.interpolation {
            Interpolation::Step => row(from).to_vec(),
            Interpolation::Linear if row(from) == row(to) => row(from).to_vec(),
            Interpolation::Linear if self.property == Property::Rotation => {
                let [from, to] = [from, to].map(|key| rotation(Vec4::from_slice(row(key))));
                from.slerp(to, t).to_array().to_vec()
            }
            Interpolation::Linear => mix(&[(from, 1.0 - t), (to, t)]),
            Interpolation::Cubic => {
                let [leave, out, arrive, into] = hermite(t);
                mix(&[
                    (3 * from + 1, leave),
                    (3 * from + 2, span * out),
                    (3 * to + 1, arrive),
                    (3 * to, span * into),
                ])
            }
        };
        let local = &mut locals[self.node];
        match self.property {
            Property::Translation => local.translation = Vec3::from_slice(&value).into(),
            Property::Rotation => local.rotation = rotation(Vec4::from_slice(&value)),
            Property::Scale => local.scale = Vec3::from_slice(&value),
            Property::Weights => local.weights = value,
        }
    }
}
