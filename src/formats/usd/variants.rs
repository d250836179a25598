//! A stage's variants are offered as `set=name`. Choosing one selects it on every prim that has it.

use super::values::{Values, failed};
use crate::scene::error::{Result, pick};
use openusd::sdf::{ChildrenKey, Path, Value};
use openusd::usd::Stage;
use std::collections::BTreeMap;

/// The prims that have each variant.
pub type Variants = BTreeMap<String, Vec<Path>>;

pub fn gather(prim: &Values, variants: &mut Variants) -> Result<()> {
    if prim.prim.is_in_prototype() || prim.prim.is_instance_proxy().map_err(failed)? {
        return Ok(());
    }
    for (layer, path) in prim.prim.prim_stack().map_err(failed)? {
        let Some(layer) = prim.prim.stage().layer(&layer) else {
            continue;
        };
        let children = |path: &Path, key: ChildrenKey| match layer
            .data()
            .try_field(path, key.as_str())
            .ok()
            .flatten()
            .as_deref()
        {
            Some(Value::TokenVec(names)) => names.clone(),
            _ => Vec::new(),
        };
        for set in children(&path, ChildrenKey::VariantSetChildren) {
            for name in children(
                &path.append_variant_selection(&set, ""),
                ChildrenKey::VariantChildren,
            ) {
                variants
                    .entry(format!("{set}={name}"))
                    .or_default()
                    .push(prim.prim.path().clone());
            }
        }
    }
    Ok(())
}

/// The change is made in memory only.
pub fn select(stage: &Stage, variants: &Variants, wanted: &str) -> Result<()> {
    let names: Vec<_> = variants.keys().map(String::as_str).collect();
    let chosen = names[pick("variant", wanted, &names)?];
    let (set, name) = chosen.split_once('=').unwrap_or_default();
    for path in &variants[chosen] {
        let with_it = |old| {
            let mut selections = match old {
                Some(Value::VariantSelectionMap(selections)) => selections,
                _ => Default::default(),
            };
            selections.insert(set.into(), name.into());
            Value::VariantSelectionMap(selections)
        };
        stage
            .prim(path.clone())
            .update_metadata("variantSelection", with_it)
            .map_err(failed)?;
    }
    Ok(())
}
