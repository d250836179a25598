//! A scene made ready to trace: its tables on the device, and the program that they need.

use super::compositing::CompositingLayout;
use super::device_film::DeviceFilm;
use super::device_scene::{self, DeviceScene};
use super::program::{BackgroundProgram, Compiled};
use super::variant::Variant;
use super::{Result, Settings};
use crate::device::Device;
use crate::pack::targets::Targets;
use crate::pack::{Geometry, Packer, Solids};
use crate::scene::Features;
use crate::scene::{LightGroups, Scene};

pub struct PreparedScene {
    pub tables: DeviceScene,
    pub compiled: Compiled,
    /// One that can run any edit of the scene, and one that can follow a guide.
    general: BackgroundProgram,
    guided: BackgroundProgram,
    pub needs: Requirements,
    pub solids: Solids,
    pub targets: Targets,
    pub light_groups: LightGroups,
    packer: Packer,
}

/// What a scene asks of the program.
#[derive(Clone, Copy)]
pub struct Requirements {
    pub features: Features,
    stack: u32,
    primitives: u64,
    pub catches_shadows: bool,
}

impl Requirements {
    fn of(scene: &Scene, features: Features) -> Self {
        let catches_shadows = scene
            .instances()
            .iter()
            .any(|i| scene[i.material].shadow_catcher);
        Self {
            features,
            stack: Variant::USUAL_STACK,
            primitives: scene.triangles() + scene.instances().len() as u64,
            catches_shadows,
        }
    }

    /// With what only the finished tables tell.
    fn with_tables(mut self, geometry: &Geometry, has_banks: bool) -> Self {
        self.stack = self.stack.max(geometry.depth.next_power_of_two());
        self.features.set(Features::BANKS, has_banks);
        self
    }

    fn variant(&self, device: &Device, settings: &Settings) -> Variant {
        let mut features = self.features;
        let hides = self.catches_shadows || features.contains(Features::BACKGROUND);
        features.extend(hides.then_some(Features::AOVS));
        Variant::choose(
            device.info(),
            features,
            self.primitives,
            self.stack,
            settings,
        )
    }
}

impl PreparedScene {
    /// Builds the tables on all cores while the program compiles.
    pub fn new(device: &Device, scene: &Scene, settings: &Settings) -> Result<Self> {
        let mut packer = Packer::default();
        let analysis = packer.analyse(scene, settings.most_awaited)?;
        let needs = Requirements::of(scene, analysis.features);
        let variant = needs.variant(device, settings);
        let light_groups = LightGroups::of(scene);
        let stride = CompositingLayout::of(settings, &light_groups).stride();
        let film = DeviceFilm::sizes(
            device.info(),
            settings.area().size,
            variant.has_aovs(),
            stride,
        );
        let (compiled, packed) = super::alongside(
            || Compiled::new(device, variant),
            || -> Result<_> {
                let (mut device_scene, tables) =
                    (DeviceScene::new(device)?, packer.pack(analysis)?);
                log::debug!("packed the scene");
                let sizes = device_scene::allocations(device.info(), &tables);
                device.check_room(&[&sizes[..], &film].concat())?;
                device_scene.update(&tables)?;
                let needs = needs.with_tables(tables.geometry, device_scene.has_banks());
                Ok((device_scene, needs, tables.solids))
            },
        );
        let (tables, needs, solids) = packed?;
        let mut prepared = Self {
            tables,
            compiled: compiled?,
            general: BackgroundProgram::default(),
            guided: BackgroundProgram::default(),
            needs,
            solids,
            targets: Targets::of(scene),
            light_groups,
            packer,
        };
        prepared.adapt_to(device, settings).map(|()| prepared)
    }

    /// Redoes what changed. After an error the last scene is still there.
    pub fn set_scene(&mut self, device: &Device, scene: &Scene, settings: &Settings) -> Result<()> {
        let analysis = if settings.editing {
            let features = self.compiled.variant.features;
            let has_nodes = features.contains(Features::INSTANCES) || self.general.is_ready();
            self.packer
                .analyse_edit(scene, settings.most_awaited, has_nodes)?
        } else {
            self.packer.analyse(scene, settings.most_awaited)?
        };
        let needs = Requirements::of(scene, analysis.features);
        let mut packer = std::mem::take(&mut self.packer);
        let tables = packer.pack(analysis)?;
        let has_banks = device_scene::needs_banks(device.info(), &tables);
        let needs = needs.with_tables(tables.geometry, has_banks);
        let other =
            self.other_program(device, needs.variant(device, settings), settings.editing)?;
        device.check_room(&device_scene::allocations(device.info(), &tables))?;
        self.tables.update(&tables)?;
        (self.solids, self.needs) = (tables.solids, needs);
        (self.packer, self.targets) = (packer, Targets::of(scene));
        self.light_groups = LightGroups::of(scene);
        self.adopt(other)
    }

    /// Begins building good trees for the quick ones, if there are any.
    pub fn begin_good_trees(&mut self) -> Result<()> {
        Ok(self.packer.begin_good_trees()?)
    }

    /// Puts the good trees in place of the quick ones, if they are built and the device has room for them.
    pub fn take_good_trees(
        &mut self,
        device: &Device,
        settings: &Settings,
        wait: bool,
    ) -> Result<bool> {
        let mut is_taken = false;
        self.packer
            .offer_good_trees(wait, |geometry| -> Result<bool> {
                is_taken = self.tables.replace_trees(geometry)?;
                log::debug!("the good BVH is built; taken: {is_taken}");
                if is_taken {
                    self.needs = self.needs.with_tables(geometry, self.tables.has_banks());
                }
                Ok(is_taken)
            })?;
        if is_taken {
            self.adapt_to(device, settings)?;
        }
        Ok(is_taken)
    }

    /// Begins compiling a program that can run any edit of the scene.
    pub fn expect_edits(&mut self, device: &Device) {
        let current = self.compiled.variant;
        if current.general() != current {
            self.general.begin(device, current.general());
        }
    }

    /// Changes to that program if it is ready, which takes a few milliseconds that an edit then need not.
    pub fn take_general_program(&mut self) -> Result<()> {
        let (general, current) = (self.general.take_if_ready(), self.compiled.variant);
        match general.filter(|it| it.variant.can_run(&current)) {
            None => Ok(()),
            general => self.adopt(general),
        }
    }

    /// Changes to a program that can follow a guide, or back, and says whether it has. While someone edits, it does not wait for one.
    pub fn set_guiding(
        &mut self,
        device: &Device,
        settings: &Settings,
        guiding: bool,
    ) -> Result<bool> {
        let mut needs = self.needs;
        needs.features.set(Features::GUIDING, guiding);
        let wanted = needs.variant(device, settings);
        if settings.editing && !self.compiled.variant.can_run(&wanted) && guiding {
            self.guided.begin(device, wanted);
            let ready = self.guided.take_if_ready();
            let Some(ready) = ready.filter(|it| it.variant.can_run(&wanted)) else {
                return Ok(false);
            };
            self.compiled = ready;
        }
        self.needs = needs;
        self.adapt_to(device, settings).map(|()| true)
    }

    /// Changes the program if these settings need another.
    pub fn adapt_to(&mut self, device: &Device, settings: &Settings) -> Result<()> {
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
        // The general one takes several times as long to compile.
        let general = self.general.take_if_ready();
        let general = general.filter(|general| general.variant.can_run(&wanted));
        Ok(Some(
            general.map_or_else(|| Compiled::new(device, wanted), Ok)?,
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
