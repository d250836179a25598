//! Which device to use: the one asked for, or else the fastest.

use super::{Error, Info, Result, list};

/// The GPU that draws the window saves a copy of every frame, which is worth this factor in speed.
const WINDOW_BONUS: f64 = 2.0;

/// The device with this index, or the fastest whose name, vendor or driver contains this text;
/// `gpu` and `cpu` name kinds. With none wanted it is the fastest GPU, preferably the one that
/// `gl_renderer` (OpenGL's `GL_RENDERER`) names.
pub fn choose(wanted: Option<&str>, gl_renderer: Option<&str>) -> Result<Info> {
    pick(&list()?, wanted, gl_renderer)
}

/// The devices of `all`, of `gpus` or of a list with commas, fastest first and each once.
pub fn choose_many(wanted: Option<&str>) -> Result<Vec<Info>> {
    pick_many(list()?, wanted)
}

fn pick_many(all: Vec<Info>, wanted: Option<&str>) -> Result<Vec<Info>> {
    let mut chosen = match wanted {
        None => vec![pick(&all, None, None)?],
        Some(text) if text.eq_ignore_ascii_case("all") => all,
        Some(text) if text.eq_ignore_ascii_case("gpus") => {
            pick(&all, Some("gpu"), None)?;
            all.into_iter().filter(|info| info.is_gpu).collect()
        }
        // Some names have commas of their own.
        Some(text) => pick(&all, wanted, None).map(|one| vec![one]).or_else(|_| {
            let each = text.split(',').map(|one| pick(&all, Some(one), None));
            each.collect::<Result<_>>()
        })?,
    };
    chosen.sort_by_key(|info| (std::cmp::Reverse(rank(info, None)), info.index));
    chosen.dedup_by_key(|info| info.index);
    Ok(chosen)
}

fn pick(all: &[Info], wanted: Option<&str>, gl_renderer: Option<&str>) -> Result<Info> {
    let fits = |info: &&Info| wanted.is_none_or(|text| matches(info, text));
    // Reversed, so that the first of equals wins.
    let best = (all.iter().rev().filter(fits)).max_by_key(|info| rank(info, gl_renderer));
    best.cloned().ok_or_else(|| Error::NoMatch {
        wanted: wanted.unwrap_or_default().to_owned(),
        known: (all.iter().map(|i| format!("\n  {}: {}", i.index, i.name))).collect(),
    })
}

fn matches(info: &Info, wanted: &str) -> bool {
    let wanted = wanted.trim().to_lowercase();
    match (wanted.parse::<usize>(), wanted.as_str()) {
        // A model number, such as 4090, is a name.
        (Ok(index), _) if index < 100 => index == info.index,
        (_, "") => false,
        (_, "gpu") => info.is_gpu,
        (_, "cpu") => !info.is_gpu,
        _ => [
            &info.name,
            &info.chip,
            &info.vendor,
            &info.platform,
            &info.version,
        ]
        .iter()
        .any(|text| text.to_lowercase().contains(&wanted)),
    }
}

/// Any GPU comes before any CPU; then by arithmetic a second, as far as OpenCL lets it be guessed.
fn rank(info: &Info, gl_renderer: Option<&str>) -> (bool, u64) {
    let vendor = info.vendor.to_lowercase();
    // The floats that a compute unit works on at once.
    let lanes = match (info.is_gpu, info.nvidia_capability) {
        (_, [3, _]) => 192.0,
        (_, [6 | 8, 0] | [7, _]) => 64.0,
        (true, _) if vendor.contains("nvidia") || vendor.contains("apple") => 128.0,
        (true, _) if vendor.contains("amd") || vendor.contains("advanced micro") => 64.0,
        _ => 8.0,
    };
    let mut speed = lanes * f64::from(info.compute_units) * f64::from(info.megahertz.max(500));
    if info.shares_host_memory {
        speed /= 2.0;
    }
    if gl_renderer.is_some_and(|gl| gl.to_lowercase().contains(&info.name.to_lowercase())) {
        speed *= WINDOW_BONUS;
    }
    (info.is_gpu, speed as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn machine() -> Vec<Info> {
        let devices = [
            ("pthread-EPYC", "AuthenticAMD", false, 256),
            ("Intel(R) Iris(R) Xe Graphics", "Intel", true, 96),
            ("NVIDIA GeForce RTX 4090", "NVIDIA", true, 128),
            ("NVIDIA GeForce RTX 4080", "NVIDIA", true, 76),
            ("Radeon (navi23, LLVM 15)", "AMD", true, 28),
        ];
        let each = devices.into_iter().enumerate();
        each.map(|(index, (name, vendor, is_gpu, compute_units))| Info {
            index,
            name: name.into(),
            vendor: vendor.into(),
            is_gpu,
            compute_units,
            megahertz: 2000,
            ..Info::default()
        })
        .collect()
    }

    #[test]
    fn the_default_is_the_fastest_gpu_unless_the_windows_comes_close() {
        let default = |gl| pick(&machine(), None, gl).unwrap().index;
        assert_eq!(default(None), 2);
        assert_eq!(default(Some("NVIDIA GeForce RTX 4080/PCIe/SSE2")), 3);
        assert_eq!(default(Some("Mesa Intel(R) Iris(R) Xe Graphics")), 2);
    }

    #[test]
    fn devices_are_named_by_index_name_kind_or_list() {
        let chosen = |text| -> Vec<usize> {
            let infos = pick_many(machine(), Some(text)).unwrap();
            infos.iter().map(|info| info.index).collect()
        };
        assert_eq!(chosen("1"), [1]);
        assert_eq!(chosen("4080"), [3]);
        assert_eq!(chosen("iris"), [1]);
        assert_eq!(chosen("cpu, gpu,0"), [2, 0]);
        assert_eq!(chosen("Radeon (navi23, LLVM 15)"), [4]);
        assert_eq!(chosen("all"), [2, 3, 4, 1, 0]);
        assert_eq!(chosen("gpus"), [2, 3, 4, 1]);
        let message = pick_many(machine(), Some("0,8")).unwrap_err().to_string();
        assert!(message.contains("`8`") && message.contains("3: NVIDIA"));
    }
}
