//! A scene made ready to trace: its tables on the device, and the program that they need.

use super::resident::Resident;
use super::source::{Dialect, Variant};
use super::sums::Sums;
use super::tracer::{Compiled, Spare};
use super::{Design, Result, Settings};
use crate::device::Device;
use crate::pack::{Features, Packer};
use crate::scene::Scene;

pub struct Stage {
    pub tables: Resident,
    pub compiled: Compiled,
    pub spare: Spare,
    pub needs: Needs,
    packer: Packer,
}

/// What a scene asks of the program.
#[derive(Clone, Copy)]
pub struct Needs {
    features: Features,
    stack: u32,
    primitives: u64,
    pub catches_shadows: bool,
}

impl Needs {
    fn of(scene: &Scene, features: Features) -> Self {
        let catches_shadows = scene
            .instances
            .iter()
            .any(|i| scene.materials[i.material].shadow_catcher);
        Self {
            features,
            stack: Variant::USUAL_STACK,
            primitives: scene.triangles() + scene.instances.len() as u64,
            catches_shadows,
        }
    }

    fn with_depth(self, depth: u32) -> Self {
        Self {
            stack: self.stack.max(depth.next_power_of_two()),
            ..self
        }
    }

    fn variant(&self, device: &Device, settings: &Settings) -> Variant {
        let dialect = match (Dialect::of(device.info()), settings.design) {
            (Dialect::Cpu, Some(Design::Wavefront)) => Dialect::Gpu,
            (dialect, _) => dialect,
        };
        let features = Features {
            cutouts: self.features.cutouts || settings.cull,
            ..self.features
        };
        Variant {
            dialect,
            features,
            waves: settings
                .design
                .map_or(dialect.takes_waves(&features, self.primitives), |it| {
                    it == Design::Wavefront
                }),
            layers: settings.wants_layers() || self.catches_shadows,
            stack: self.stack,
        }
    }
}

impl Stage {
    /// Builds the tables on all cores while the program compiles.
    pub fn new(device: &Device, scene: &Scene, settings: &Settings) -> Result<Self> {
        let mut packer = Packer::default();
        let survey = packer.survey(scene)?;
        let needs = Needs::of(scene, survey.features);
        let variant = needs.variant(device, settings);
        let film = Sums::sizes(device.info(), settings.area().size, variant.layers);
        let (compiled, packed) = super::alongside(
            || Compiled::new(device, variant),
            || -> Result<_> {
                let (mut resident, tables) = (Resident::new(device)?, packer.pack(survey)?);
                log::debug!("packed the scene");
                device.check_room(&[&tables.sizes()[..], &film].concat())?;
                resident.update(&tables)?;
                Ok((resident, tables.geometry.depth))
            },
        );
        let (tables, depth) = packed?;
        let mut stage = Self {
            tables,
            compiled: compiled?,
            spare: Spare::default(),
            needs: needs.with_depth(depth),
            packer,
        };
        stage.suit(device, settings).map(|()| stage)
    }

    /// Redoes what changed. After an error the last scene is still there.
    pub fn set_scene(&mut self, device: &Device, scene: &Scene, settings: &Settings) -> Result<()> {
        let survey = self.packer.survey(scene)?;
        let needs = Needs::of(scene, survey.features);
        let mut packer = std::mem::take(&mut self.packer);
        let tables = packer.pack(survey)?;
        let needs = needs.with_depth(tables.geometry.depth);
        let other =
            self.other_program(device, needs.variant(device, settings), settings.editing)?;
        device.check_room(&tables.sizes())?;
        self.tables.update(&tables)?;
        (self.packer, self.needs) = (packer, needs);
        self.adopt(other)
    }

    /// Changes the program if these settings need another.
    pub fn suit(&mut self, device: &Device, settings: &Settings) -> Result<()> {
        let other = self.other_program(
            device,
            self.needs.variant(device, settings),
            settings.editing,
        )?;
        self.adopt(other)
    }

    /// While someone edits, any program that will do beats waiting for the best.
    fn other_program(
        &mut self,
        device: &Device,
        wanted: Variant,
        editing: bool,
    ) -> Result<Option<Compiled>> {
        let current = self.compiled.variant;
        if current == wanted || (editing && current.can_run(&wanted)) {
            return Ok(None);
        }
        let spare = self
            .spare
            .take()
            .filter(|spare| spare.variant.can_run(&wanted));
        Ok(Some(
            spare.map_or_else(|| Compiled::new(device, wanted), Ok)?,
        ))
    }

    fn adopt(&mut self, other: Option<Compiled>) -> Result<()> {
        if let Some(other) = other {
            self.compiled = other;
        }
        self.tables
            .tabulate(&self.compiled.program, &self.compiled.variant.features)
    }
}
