//! A glTF's JSON becomes its [`Root`].

use super::schema::{Asset, Root};
use crate::formats::common::limits::INSTANCES;
use crate::formats::common::words::unpadded;
use crate::scene::error::{Result, bail, fault};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;

/// `has_lines` says whether the text is a file of its own, in which an error can be placed.
pub fn parse(text: &str, has_lines: bool) -> Result<Root> {
    let text = unpadded(text);
    if text.len() as u64 > INSTANCES.most * r#"{"mesh":0}"#.len() as u64 {
        INSTANCES.check(nodes_with_meshes(text))?;
    }
    let invalid = |e: serde_json::Error| {
        let whole = e.to_string().replace("expected f32", "expected a number");
        let whole = whole.replace("expected f64", "expected a number");
        let whole = whole.replace("expected usize", "expected a whole number from 0");
        let cause = whole
            .rsplit_once(" at line ")
            .map_or(&*whole, |(cause, _)| cause);
        match has_lines {
            true => fault!("it is not valid glTF: {cause}").at(e.line(), Some(e.column())),
            false => fault!("its JSON chunk is not valid glTF: {whole}"),
        }
    };
    let mut root = match serde_json::from_str::<Root>(text) {
        Ok(root) => root,
        // The slower way through a tree also lets the last of two equal keys win, as glTF asks.
        Err(mismatch) => {
            let mut tree = serde_json::from_str(text).map_err(invalid)?;
            make_plain(&mut tree);
            // glTF 1 has another layout, and its version says more than the first mismatch.
            Asset::deserialize(&tree["asset"]).map_or(Ok(()), |asset| check_version(&asset))?;
            Root::deserialize(tree).map_err(|_| invalid(mismatch))?
        }
    };
    check_version(&root.asset)?;
    root.materials.iter_mut().for_each(make_plain);
    Ok(root)
}

/// Counts them without keeping them, which takes a fraction of the time and memory.
fn nodes_with_meshes(text: &str) -> usize {
    #[derive(Deserialize)]
    struct Outline {
        nodes: Vec<Node>,
    }
    #[derive(Deserialize)]
    struct Node {
        mesh: Option<IgnoredAny>,
    }
    let nodes = serde_json::from_str(text).map_or(Vec::new(), |it: Outline| it.nodes);
    nodes.iter().filter(|node| node.mesh.is_some()).count()
}

fn check_version(asset: &Asset) -> Result<()> {
    match (asset.version.split('.').next(), &asset.min_version) {
        (Some(""), _) => bail!("it is not glTF: it has no asset version"),
        (Some("2"), Some(least)) if !["2", "2.0"].contains(&least.as_str()) => {
            bail!("it needs a reader of glTF {least}; only glTF 2.0 is read")
        }
        (Some("2"), _) => Ok(()),
        _ => bail!("it is glTF {}; only glTF 2 is read", asset.version),
    }
}

/// glTF lets an integer be written as `1.0` or `1e2`, and exporters write `null` for what is absent.
fn make_plain(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_plain),
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(make_plain);
        }
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) = number.as_f64().filter(|&x| x as u64 as f64 == x) {
                *number = (whole as u64).into();
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_nodes_with_meshes_count_as_instances() {
        let text = r#"{"scenes": [{"nodes": [0, 1]}],
            "nodes": [{"mesh": 0}, {"name": "mesh"}, {"mesh": null}, {"children": [2], "mesh": 1.0}]}"#;
        assert_eq!(super::nodes_with_meshes(text), 2);
    }
}
