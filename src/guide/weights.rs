//! The guide's weights, unpacked once and shared by every instance.

use std::sync::LazyLock;

use safetensors::{Dtype, SafeTensors};

use super::layers::{Linear, Recurrence};
use crate::math::PackedMatrix;

/// Channels at each position along frequency.
pub(super) const WIDTH: usize = 32;
/// The size of the LSTM over all bands.
pub(super) const MEMORY: usize = 256;

/// Every layer, named as in the trainer.
pub struct Weights {
    pub(super) down64: Linear,
    pub(super) down32: Linear,
    pub(super) past32: Recurrence<WIDTH>,
    pub(super) down16: Linear,
    pub(super) gather: Linear,
    pub(super) norm_scale: [f32; MEMORY],
    pub(super) norm_bias: [f32; MEMORY],
    pub(super) scatter: Linear,
    pub(super) past: Recurrence<MEMORY>,
    pub(super) future: Recurrence<{ MEMORY / 2 }>,
    pub(super) up32: Linear,
    pub(super) mix32: Linear,
    pub(super) up64: Linear,
    pub(super) past64: Recurrence<WIDTH>,
    pub(super) future64: Recurrence<WIDTH>,
    pub(super) mix64: Linear,
    pub(super) out_matrix: Vec<f32>,
    pub(super) out_bias: [f32; 4],
}

impl Weights {
    /// The embedded weights. The first call allocates.
    pub fn shipped() -> &'static Self {
        static WEIGHTS: LazyLock<Weights> = LazyLock::new(|| {
            let file = SafeTensors::deserialize(include_bytes!("../../models/guide.safetensors"));
            Weights::unpack(&File(file.expect("the embedded guide is a safetensors file")))
        });
        &WEIGHTS
    }

    fn unpack(file: &File) -> Self {
        Self {
            down64: Linear { matrix: file.matrix("down64.weight"), bias: file.floats("place64") },
            down32: file.linear("down32"),
            past32: file.recurrence("past32"),
            down16: file.linear("down16"),
            gather: file.linear("gather"),
            norm_scale: file.array("norm.weight"),
            norm_bias: file.array("norm.bias"),
            scatter: file.linear("scatter"),
            past: file.recurrence("past"),
            future: file.recurrence("future"),
            up32: file.linear("up32"),
            mix32: file.linear("mix32"),
            up64: file.linear("up64"),
            past64: file.recurrence("past64"),
            future64: file.recurrence("future64"),
            mix64: file.linear("mix64"),
            out_matrix: file.floats("out.weight"),
            out_bias: file.array("out.bias"),
        }
    }
}

struct File(SafeTensors<'static>);

impl File {
    /// A tensor's bfloat16 bits, and the length of its rows.
    fn bits(&self, name: &str) -> (Vec<u16>, usize) {
        let tensor = self.0.tensor(name).expect("the embedded guide has every layer");
        assert_eq!(tensor.dtype(), Dtype::BF16, "the guide's {name} is stored as bfloat16");
        let bits = tensor.data().as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
        (bits, tensor.shape()[tensor.shape().len() - 1])
    }

    fn floats(&self, name: &str) -> Vec<f32> {
        self.bits(name).0.into_iter().map(|bits| f32::from_bits(u32::from(bits) << 16)).collect()
    }

    fn array<const N: usize>(&self, name: &str) -> [f32; N] {
        self.floats(name).try_into().expect("the embedded guide has the sizes of the code")
    }

    fn matrix(&self, name: &str) -> PackedMatrix {
        let (bits, inputs) = self.bits(name);
        PackedMatrix::new(&bits, inputs)
    }

    fn linear(&self, name: &str) -> Linear {
        Linear { matrix: self.matrix(&format!("{name}.weight")), bias: self.floats(&format!("{name}.bias")) }
    }

    fn recurrence<const SIZE: usize>(&self, name: &str) -> Recurrence<SIZE> {
        let [first, second] = ["ih", "hh"].map(|side| self.floats(&format!("{name}.lstm.bias_{side}_l0")));
        let bias = first.iter().zip(second).map(|(first, second)| first + second).collect();
        Recurrence {
            input: Linear { matrix: self.matrix(&format!("{name}.lstm.weight_ih_l0")), bias },
            recurrent: self.matrix(&format!("{name}.lstm.weight_hh_l0")),
            tell: self.matrix(&format!("{name}.tell.weight")),
        }
    }
}
