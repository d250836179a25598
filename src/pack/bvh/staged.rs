//! A BVH that may be a quick one, which serves until the good one has been built in the background.

use super::Bvh;
use crate::pack::records::Primitive;
use std::sync::{Arc, OnceLock};

/// Clones share their memory, and the work. That stops when the last is dropped.
#[derive(Clone)]
pub struct StagedBvh {
    pub bvh: Arc<Bvh>,
    stage: Stage,
}

#[derive(Clone)]
enum Stage {
    Quick,
    Building(Arc<OnceLock<Arc<Bvh>>>),
    Good,
}

impl StagedBvh {
    pub fn new(primitives: &[Primitive], quick: bool) -> Self {
        let (bvh, stage) = match quick {
            true => (Bvh::quick(primitives), Stage::Quick),
            false => (Bvh::good(primitives), Stage::Good),
        };
        Self {
            bvh: Arc::new(bvh),
            stage,
        }
    }

    pub fn needs_building(&self) -> bool {
        matches!(self.stage, Stage::Quick)
    }

    pub fn is_building(&self) -> bool {
        matches!(self.stage, Stage::Building(_))
    }

    /// Has the pool build the good one.
    pub fn begin_building(&mut self, pool: &rayon::ThreadPool) {
        let result = Arc::new(OnceLock::new());
        let (quick, wanted) = (self.bvh.clone(), Arc::downgrade(&result));
        self.stage = Stage::Building(result);
        pool.spawn(move || {
            let good = Bvh::good_unless(&quick.primitives, &|| wanted.strong_count() == 0);
            if let Some((good, result)) = good.zip(wanted.upgrade()) {
                result.get_or_init(|| Arc::new(good));
            }
        });
    }

    /// The best that there will be without more work, or `None` while that is being built.
    pub fn built(&self, wait: bool) -> Option<Self> {
        let Stage::Building(result) = &self.stage else {
            return Some(self.clone());
        };
        let good = if wait { result.wait() } else { result.get()? };
        Some(Self {
            bvh: good.clone(),
            stage: Stage::Good,
        })
    }

    /// Stays with the one that it has.
    pub fn settle(&mut self) {
        self.stage = Stage::Good;
    }
}
