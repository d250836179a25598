//! `claro devices`: what `--device` can name.

use super::terminal::{print, print_json};
use crate::device::{self, Bytes};

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> super::Result<()> {
    let default = device::choose(None, None)?.index;
    let all = device::list()?;
    let kind = |info: &device::Info| if info.is_gpu { "GPU" } else { "CPU" };
    if args.json {
        let each = all.iter().map(|info| {
            serde_json::json!({
                "index": info.index,
                "name": info.name,
                "kind": kind(info),
                "default": info.index == default,
                "vendor": info.vendor,
                "platform": info.platform,
                "driver": info.driver,
                "compute_units": info.compute_units,
                "memory_bytes": info.memory,
                "max_allocation_bytes": info.max_alloc,
                "max_image": info.max_image,
            })
        });
        return print_json(&each.collect::<Vec<_>>());
    }
    all.iter().try_for_each(|info| {
        let mark = if info.index == default {
            " (default)"
        } else {
            ""
        };
        print(format_args!("{}: {}{mark}", info.index, info.name))?;
        let (units, memory) = (info.compute_units, Bytes(info.memory));
        let driver = format!("{} {}", info.platform, info.driver);
        print(format_args!(
            "   {}, {units} compute units, {memory}, {driver}",
            kind(info)
        ))
    })
}
