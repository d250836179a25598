//! Runs the kernels of `probe.cl` on a scene, and checks that kernels lay out structs as Rust does.

use super::DEVICE;
use crate::device::{Arg, Program, Value};
use crate::pack::{self, Packer};
use crate::render::device_scene::DeviceScene;
use crate::render::source;
use crate::render::variant::{Dialect, Variant};
use crate::render::{guide, records};
use crate::scene::Features;
use crate::scene::Scene;
use glam::Vec4;
use std::sync::OnceLock;

pub struct Probe {
    program: &'static Program,
    tables: DeviceScene,
}

impl Probe {
    pub fn new(scene: &Scene) -> Self {
        Self::with(scene, (Dialect::of(DEVICE.info()), pack::MOST_AWAITED))
    }

    pub fn with(scene: &Scene, (dialect, most_awaited): (Dialect, usize)) -> Self {
        static PROGRAMS: [OnceLock<Program>; 2] = [const { OnceLock::new() }; 2];
        let variant = Variant {
            dialect,
            features: Features::all(),
            stack: Variant::USUAL_STACK,
            design: super::Design::Megakernel,
            streams: false,
            // The portable dialect is tried with the twin that a device without `fma` gets.
            fast_fma: dialect != Dialect::Gpu,
        };
        let program = PROGRAMS[usize::from(dialect == Dialect::Gpu)].get_or_init(|| {
            let text = source::library() + include_str!("probe.cl");
            DEVICE.program(&text, &variant.options()).unwrap()
        });
        let (mut packer, mut tables) = (Packer::default(), DeviceScene::new(&DEVICE).unwrap());
        let analysis = packer.analyse(scene, most_awaited).unwrap();
        let features = analysis.features;
        tables.update(&packer.pack(analysis).unwrap()).unwrap();
        tables.tabulate(program, &features).unwrap();
        Self { program, tables }
    }

    /// Two vectors go in, and two come out.
    ///
    /// - `meet`: an origin with its reach, and a direction; the point with its instance, or -1.
    ///   `given.x` asks for any hit.
    /// - `sample_bsdf`: three numbers, and a direction; a sampled direction, and the value and density
    ///   of the one given. `given` is the view, and the ratio of the indices.
    /// - `sample_phase`: the same. `given` is the direction of travel, and the mean cosine.
    /// - `illuminate`: the same, for the lights at the origin. `given` is the normal there.
    pub fn ask(&self, kernel: &str, given: Vec4, questions: &[[Vec4; 2]]) -> Vec<[Vec4; 2]> {
        let (answers, asked) = (
            DEVICE.zeroed(questions.len()).unwrap(),
            DEVICE.upload(questions).unwrap(),
        );
        let own: [&dyn Arg; 3] = [&answers, &asked, &Value(given)];
        let mut kernel = self.program.kernel(kernel).unwrap();
        let arguments = [&own[..], &self.tables.arguments(Features::all())].concat();
        kernel
            .launch(&arguments, &[questions.len()], Some(&[1]))
            .unwrap();
        answers.read().unwrap()
    }
}

#[test]
fn kernels_lay_out_every_struct_as_rust_does() {
    let (mut lines, mut wanted) = (String::new(), Vec::new());
    for layout in pack::records::layouts()
        .into_iter()
        .chain(records::layouts())
        .chain(guide::records::layouts())
        .chain(crate::post::records::layouts())
    {
        lines += &format!("{{ {} s; *out++ = sizeof s;", layout.name);
        wanted.push(layout.size as u32);
        for (field, _, offset) in layout.fields {
            lines += &format!("*out++ = (char *)&s.{field} - (char *)&s;");
            wanted.push(offset as u32);
        }
        lines += "}\n";
    }
    let text = format!(
        "{}kernel void lay_out(global uint *out) {{{lines}}}",
        crate::post::source()
    );
    let program = DEVICE.program(&text, &Dialect::Gpu.options()).unwrap();
    let got = DEVICE.zeroed::<u32>(wanted.len()).unwrap();
    program
        .kernel("lay_out")
        .unwrap()
        .launch(&[&got], &[1], None)
        .unwrap();
    assert_eq!(got.read().unwrap(), wanted);
}
