//! Values that a host has set and the audio has not yet picked up. Any thread; no lock, and only `new` allocates.
//!
//! While processing is on, nice-plug ignores a value that is set on the controller, because the host sends it again
//! with the next block. A host that reads the value back before then must still get what it set.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use atomic_float::AtomicF64;

struct Edit {
    id: u32,
    value: AtomicF64,
    generation: AtomicU64,
}

pub(super) struct Edits {
    edits: Vec<Edit>,
    /// An edit counts while it has this generation.
    generation: AtomicU64,
}

impl Edits {
    pub fn new(ids: impl Iterator<Item = u32>) -> Self {
        let edits = ids.map(|id| Edit { id, value: AtomicF64::new(0.0), generation: AtomicU64::new(0) }).collect();
        Self { edits, generation: AtomicU64::new(1) }
    }

    pub fn set(&self, id: u32, value: f64) {
        if let Some(edit) = self.edits.iter().find(|edit| edit.id == id && value.is_finite()) {
            edit.value.store(value.clamp(0.0, 1.0), SeqCst);
            edit.generation.store(self.generation.load(SeqCst), SeqCst);
        }
    }

    pub fn get(&self, id: u32) -> Option<f64> {
        let edit = self.edits.iter().find(|edit| edit.id == id)?;
        (edit.generation.load(SeqCst) == self.generation.load(SeqCst)).then(|| edit.value.load(SeqCst))
    }

    /// Call when the framework's values are the truth again.
    pub fn expire(&self) {
        self.generation.fetch_add(1, SeqCst);
    }
}
