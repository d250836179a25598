//! The kernels are portable OpenCL C: clang takes them without a warning, for other vendors' targets too.

use crate::post;
use crate::render::variant::{Dialect, Variant};
use crate::render::{Design, program};
use crate::scene::Features;
use std::process::Command;

fn clang(text: &str, options: &str) {
    let file = tempfile::Builder::new().suffix(".cl").tempfile().unwrap();
    std::fs::write(&file, text).unwrap();
    let output = Command::new("clang")
        .args([
            "-Wall",
            "-Wextra",
            "-Wno-unused-parameter",
            "-Werror",
            "-Wdouble-promotion",
            "-o",
            "/dev/null",
        ])
        // Clang has no use for this option on some targets, and says so.
        .args(
            options
                .split_whitespace()
                .filter(|it| *it != "-cl-denorms-are-zero"),
        )
        .arg(file.path())
        .output()
        .expect("clang is needed: scripts/test installs it");
    assert!(
        output.status.success(),
        "{options}\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
}

/// Each design in a dialect, with these features.
fn tracers(dialect: Dialect, features: Features) -> [(String, String); 2] {
    [Design::Megakernel, Design::Wavefront].map(|design| {
        let variant = Variant {
            dialect,
            features,
            stack: Variant::USUAL_STACK,
            design,
            fast_fma: dialect != Dialect::Gpu,
        };
        (program::text(&variant), variant.options())
    })
}

#[test]
fn clang_compiles_every_program_for_each_version_and_target() {
    let programs = |dialect: Dialect| {
        let chain = (post::source(), dialect.options());
        let most = if dialect == Dialect::Cpu {
            Features::all()
        } else {
            Features::LIGHTS | Features::AOVS | Features::MOTION
        };
        let ([one, _], [_, waves]) = (tracers(dialect, most), tracers(dialect, Features::all()));
        [one, waves, chain].into_iter()
    };
    let builds = [
        (Dialect::Cpu, "-cl-std=CL1.2 --target=spir64 -fsyntax-only"),
        (Dialect::Gpu, "-cl-std=CL2.0 --target=spir64 -fsyntax-only"),
        (Dialect::Gpu, "-cl-std=CL3.0 --target=spir64 -fsyntax-only"),
        (
            Dialect::Gpu,
            "-cl-std=CL1.2 --target=spir -O0 -emit-llvm -c",
        ),
        (
            Dialect::Gpu,
            "-cl-std=CL1.2 --target=amdgcn-amd-amdhsa -mcpu=gfx1030 -nogpulib -O1 -S",
        ),
        (
            Dialect::Nvidia,
            "-cl-std=CL1.2 --target=nvptx64-nvidia-nvcl -Xclang -cl-ext=+cl_khr_fp16 -O0 -emit-llvm -c",
        ),
    ];
    builds.iter().for_each(|(dialect, build)| {
        programs(*dialect).for_each(|(text, options)| clang(&text, &format!("{build} {options}")));
    });
}

/// Any two features meet in each of their four states, as far as one does not imply the other.
#[test]
fn clang_takes_every_pair_of_features() {
    let codes: Vec<u32> = (0..32u32)
        .map(|code| code << 1 | 1)
        .filter(|code| code.count_ones() == 3)
        .chain([0b1110, 0b10110, 0b11010, 0b11100])
        .collect();
    (0..8).for_each(|round| {
        let on = |feature: usize| round == 7 || codes[feature] >> round & 1 == 1;
        let chosen = Features::all()
            .iter()
            .enumerate()
            .filter(|(bit, _)| on(*bit));
        let mut features: Features = chosen.map(|(_, it)| it).collect();
        features.extend(
            features
                .intersects(Features::GLASS | Features::COATS)
                .then_some(Features::SPECULAR),
        );
        features.extend(
            features
                .contains(Features::ENVIRONMENT_MAP)
                .then_some(Features::INFINITE_LIGHTS),
        );
        for (text, options) in tracers(Dialect::Gpu, features) {
            clang(
                &text,
                &format!("-cl-std=CL1.2 --target=spir64 -fsyntax-only {options}"),
            );
        }
    });
}
