//! The kernels are portable OpenCL C: clang takes them without a warning, for other vendors' targets too.

use crate::post::{self, neural::Arithmetic};
use crate::render::variant::{Dialect, Variant};
use crate::render::{Design, program};
use crate::scene::Features;
use std::process::Command;

/// The exit status of `timeout`.
const TIMED_OUT: i32 = 124;

/// `scripts/test` installs it.
fn clang(text: &str, options: &str) {
    let file = tempfile::Builder::new().suffix(".cl").tempfile().unwrap();
    std::fs::write(&file, text).unwrap();
    let within = |seconds| {
        Command::new("timeout")
            .args([seconds, "clang"])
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
            .unwrap()
    };
    // Clang 14's scheduler for AMD's GPUs can stall on a text that it otherwise compiles in five minutes.
    let first = Some(within("480")).filter(|it| it.status.code() != Some(TIMED_OUT));
    let output = first.unwrap_or_else(|| within("1200"));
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
            streams: dialect == Dialect::Cpu,
            fast_fma: dialect != Dialect::Gpu,
        };
        (program::text(&variant), variant.options())
    })
}

fn compile_every_program(dialect: Dialect, build: &str) {
    let chain = (post::source(), dialect.options());
    let neural = |it| (post::neural::source(dialect, it), dialect.options());
    let matrices = (dialect == Dialect::Nvidia).then(|| neural(Arithmetic::Matrices));
    let most = if dialect == Dialect::Cpu {
        Features::all()
    } else {
        Features::LIGHTS | Features::AOVS | Features::MOTION
    };
    let ([one, _], [_, waves]) = (tracers(dialect, most), tracers(dialect, Features::all()));
    for (text, options) in [one, waves, chain, neural(Arithmetic::Floats)]
        .into_iter()
        .chain(matrices)
    {
        clang(&text, &format!("{build} {options}"));
    }
}

#[test]
#[ignore = "takes minutes"]
fn clang_makes_machine_code_for_a_radeon() {
    compile_every_program(
        Dialect::Gpu,
        "-cl-std=CL1.2 --target=amdgcn-amd-amdhsa -mcpu=gfx1030 -nogpulib -O1 -S",
    );
}

#[test]
fn clang_compiles_every_program_for_each_version_and_target() {
    let builds = [
        (Dialect::Cpu, "-cl-std=CL1.2 --target=spir64 -fsyntax-only"),
        (Dialect::Gpu, "-cl-std=CL2.0 --target=spir64 -fsyntax-only"),
        (Dialect::Gpu, "-cl-std=CL3.0 --target=spir64 -fsyntax-only"),
        (
            Dialect::Gpu,
            "-cl-std=CL1.2 --target=spir -O0 -emit-llvm -c",
        ),
        (Dialect::SubGroups("3.0"), "--target=spir64 -fsyntax-only"),
        (
            Dialect::SubGroups("2.0"),
            "--target=amdgcn-amd-amdhsa -mcpu=gfx906 -nogpulib -O0 -emit-llvm -c",
        ),
        (
            Dialect::Nvidia,
            "-cl-std=CL1.2 --target=nvptx64-nvidia-nvcl -Xclang -cl-ext=+cl_khr_fp16 -O0 -emit-llvm -c",
        ),
    ];
    for (dialect, build) in builds {
        compile_every_program(dialect, build);
    }
}

/// Any two features meet in each of their four states, as far as one does not imply the other.
#[test]
fn clang_takes_every_pair_of_features() {
    use Features as F;
    let lobes =
        F::GLASS | F::COATS | F::PRINCIPLED | F::CONDUCTORS | F::DIELECTRICS | F::COATED_DIFFUSE;
    let lobes = lobes | F::BECKMANN | F::OREN_NAYAR | F::DIFFUSE_TRANSMISSION | F::THIN_GLASS;
    let lobes = lobes | F::SUBSURFACE | F::HAIR | F::DISPERSION | F::CYCLES_LOBES;
    let implications = [
        (lobes, F::SPECULAR),
        (F::DIELECTRICS | F::DISPERSION, F::GLASS),
        (F::GRIDS, F::VOLUMES),
        (F::COMPOSITING | F::BACKGROUND, F::AOVS),
        (F::MOVING | F::DEFORMING, F::MOTION | F::INSTANCES),
        (F::SUNS, F::INFINITE_LIGHTS),
        (F::PROFILES, F::LIGHTS),
        (F::CAUSTICS, F::SPECULAR),
        (F::RESTIR, F::LIGHTS),
        (F::THIN_GLASS, F::GLASS | F::CUTOUTS),
        (F::ALL_TEXTURES, F::TEXTURES),
        (F::ENVIRONMENT_MAP, F::INFINITE_LIGHTS),
    ];
    // A feature is on in the rounds of its code's bits. The last three rounds have all, all but the lobes, and none.
    let codes: Vec<u32> = (1..512u32)
        .step_by(2)
        .filter(|code| code.count_ones() == 4)
        .collect();
    let rounds = (0..9).map(|round| {
        F::all()
            .iter()
            .zip(&codes)
            .filter(|it| it.1 >> round & 1 == 1)
            .map(|it| it.0)
            .collect()
    });
    assert!(codes.len() >= F::all().iter().count());
    rounds
        .chain([F::all(), !(lobes | F::SPECULAR | F::CAUSTICS), F::empty()])
        .for_each(|mut features: Features| {
            for (any, implied) in implications {
                features.extend(features.intersects(any).then_some(implied));
            }
            for (text, options) in tracers(Dialect::Gpu, features) {
                clang(
                    &text,
                    &format!("-cl-std=CL1.2 --target=spir64 -fsyntax-only {options}"),
                );
            }
        });
}
