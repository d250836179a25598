//! Refuses a layer whose inherits and specializes form a cycle, in which openusd would recurse without end.

use super::crate_file::MAGIC;
use crate::formats::common::limits;
use crate::scene::error::{Result, bail};
use openusd::sdf::{AbstractData, Path, Value};
use openusd::{usda, usdc};
use std::collections::HashMap;

/// A layer that cannot be parsed is left to the stage.
pub fn check(layer: &[u8]) -> Result<()> {
    if layer.starts_with(MAGIC) {
        let data = usdc::CrateData::open(std::io::Cursor::new(layer), true);
        return data.map_or(Ok(()), |it| check_data(&it));
    }
    let text = str::from_utf8(layer).ok();
    let text = text.filter(|it| it.contains("inherits") || it.contains("specializes"));
    text.and_then(|it| usda::parse(it).ok())
        .map_or(Ok(()), |it| check_data(&it))
}

fn check_data(data: &dyn AbstractData) -> Result<()> {
    let (mut arcs, mut sources) = (HashMap::<Path, Vec<Path>>::new(), Vec::new());
    for path in data.spec_paths() {
        for field in ["inheritPaths", "specializes"] {
            if let Some(Value::PathListOp(list)) =
                data.try_field(&path, field).ok().flatten().as_deref()
            {
                let source = path.strip_all_variant_selections();
                let targets = list
                    .flatten()
                    .into_iter()
                    .map(|it| source.make_absolute(&it));
                arcs.entry(source.clone()).or_default().extend(targets);
                sources.push(source);
            }
        }
    }
    let mut is_done = HashMap::new();
    sources
        .iter()
        .try_for_each(|it| visit(it, &arcs, &mut is_done, 0))
}

/// A prim depends on its own classes, and on its parent's.
fn visit(
    prim: &Path,
    arcs: &HashMap<Path, Vec<Path>>,
    is_done: &mut HashMap<Path, bool>,
    depth: usize,
) -> Result<()> {
    limits::NESTING.check(depth)?;
    match is_done.get(prim) {
        Some(true) => return Ok(()),
        Some(false) => bail!("{prim} is in a cycle of inherits or specializes"),
        None => is_done.insert(prim.clone(), false),
    };
    let classes = prim.ancestors().take(2).filter_map(|it| arcs.get(&it));
    classes
        .flatten()
        .try_for_each(|it| visit(it, arcs, is_done, depth + 1))?;
    is_done.insert(prim.clone(), true);
    Ok(())
}
