//! The shipped dictionaries and gain rules, embedded in the binaries and shared by every instance.

use std::sync::{Arc, LazyLock};

use super::file::{ModelError, Reader, Writer};
use super::{Dictionary, Rule};
use crate::dsp::{BANDS, Bands};

/// Atoms in each of the two speech dictionaries.
pub const SPEECH_ATOMS: usize = 40;
const VERSION: u32 = 1;

/// The speech and noise dictionaries.
#[derive(Clone, Debug)]
pub struct Dictionaries {
    /// Unit-sum atoms of lower voices, and of higher ones.
    pub speech: [Vec<Bands>; 2],
    /// Kinds of noise.
    pub noises: Vec<Dictionary>,
}

impl Dictionaries {
    /// The file's bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut file = Writer::default();
        file.add("speech.lower", self.speech[0].as_flattened(), BANDS);
        file.add("speech.higher", self.speech[1].as_flattened(), BANDS);
        let names = Dictionary::write_all(&self.noises, &mut file);
        file.finish("dictionaries", VERSION, names)
    }

    /// Reads what [`Self::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ModelError> {
        let (file, names) = Reader::open(bytes, "dictionaries", VERSION)?;
        let speech = [file.rows("speech.lower")?, file.rows("speech.higher")?];
        Ok(Self { speech, noises: Dictionary::read_all(names, &file)? })
    }
}

/// The gain rules of Auto, of Repeating, and of the two dictionary methods, in that order.
#[derive(Clone, Debug)]
pub struct Rules {
    /// From the past alone.
    pub live: [Rule; 3],
    /// From the live rule's verdict and the future.
    pub hindsight: [Rule; 3],
}

impl Rules {
    /// The file's bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut file = Writer::default();
        let rules = self.live.iter().chain(&self.hindsight).enumerate();
        let shapes: Vec<_> = rules.map(|(index, rule)| rule.write(&format!("rule.{index}"), &mut file)).collect();
        file.finish("rules", VERSION, shapes)
    }

    /// Reads what [`Self::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ModelError> {
        let (file, shapes) = Reader::open::<[Vec<usize>; 6]>(bytes, "rules", VERSION)?;
        let rule = |index: usize| Rule::read(&format!("rule.{index}"), &shapes[index], &file);
        Ok(Self { live: [rule(0)?, rule(1)?, rule(2)?], hindsight: [rule(3)?, rule(4)?, rule(5)?] })
    }
}

/// Everything that `quietude train` makes.
#[derive(Clone, Debug)]
pub struct Library {
    /// The dictionaries.
    pub dictionaries: Dictionaries,
    /// The gain rules.
    pub rules: Rules,
}

impl Library {
    /// The embedded library. The first call allocates.
    pub fn shipped() -> Arc<Self> {
        static SHIPPED: LazyLock<Arc<Library>> = LazyLock::new(|| {
            let dictionaries = Dictionaries::from_bytes(include_bytes!("../../models/dictionaries.safetensors"));
            let rules = Rules::from_bytes(include_bytes!("../../models/rules.safetensors"));
            Arc::new(Library {
                dictionaries: dictionaries.expect("the embedded dictionaries are whole"),
                rules: rules.expect("the embedded rules are whole"),
            })
        });
        SHIPPED.clone()
    }
}
