//! The guide's weights, unpacked once and shared by every instance.

use std::sync::LazyLock;

use safetensors::{Dtype, SafeTensors};

use crate::math::PackedMatrix;

/// A linear layer. Its bias repeats along the output, or covers all of it.
pub(super) struct Linear {
    pub matrix: PackedMatrix,
    pub bias: Vec<f32>,
}

/// Every layer, named as in the trainer.
pub struct Weights {
    pub(super) down64: Linear,
    pub(super) down32: Linear,
    pub(super) down16: Linear,
    pub(super) gather: Linear,
    pub(super) norm_scale: Vec<f32>,
    pub(super) norm_bias: Vec<f32>,
    pub(super) lstm_input: Linear,
    pub(super) lstm_recurrent: PackedMatrix,
    pub(super) scatter: Linear,
    pub(super) up32: Linear,
    pub(super) mix32: Linear,
    pub(super) up64: Linear,
    pub(super) mix64: Linear,
    pub(super) out_matrix: Vec<f32>,
    pub(super) out_bias: Vec<f32>,
}

impl Weights {
    /// The embedded weights. The first call allocates.
    pub fn shipped() -> &'static Self {
        static WEIGHTS: LazyLock<Weights> = LazyLock::new(|| {
            let file = SafeTensors::deserialize(include_bytes!("../../models/guide.safetensors"));
            Weights::unpack(&file.expect("the embedded guide is a safetensors file"))
        });
        &WEIGHTS
    }

    fn unpack(file: &SafeTensors) -> Self {
        let bits = |name: &str| {
            let tensor = file.tensor(name).expect("the embedded guide has every layer");
            assert_eq!(tensor.dtype(), Dtype::BF16, "the guide's {name} is stored as bfloat16");
            let bits: Vec<u16> = tensor.data().as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
            (bits, tensor.shape()[tensor.shape().len() - 1])
        };
        let floats = |name: &str| -> Vec<f32> {
            bits(name).0.into_iter().map(|bits| f32::from_bits(u32::from(bits) << 16)).collect()
        };
        let matrix = |name: &str| {
            let (bits, inputs) = bits(name);
            PackedMatrix::new(&bits, inputs)
        };
        let summed = |long: &str, short: &str| -> Vec<f32> {
            floats(long).iter().zip(floats(short).iter().cycle()).map(|(a, b)| a + b).collect()
        };
        let linear =
            |name: &str| Linear { matrix: matrix(&format!("{name}.weight")), bias: floats(&format!("{name}.bias")) };
        Self {
            down64: Linear { matrix: matrix("down64.weight"), bias: summed("place64", "down64.bias") },
            down32: linear("down32"),
            down16: linear("down16"),
            gather: linear("gather"),
            norm_scale: floats("norm.weight"),
            norm_bias: floats("norm.bias"),
            lstm_input: Linear {
                matrix: matrix("lstm.weight_ih_l0"),
                bias: summed("lstm.bias_ih_l0", "lstm.bias_hh_l0"),
            },
            lstm_recurrent: matrix("lstm.weight_hh_l0"),
            scatter: linear("scatter"),
            up32: linear("up32"),
            mix32: linear("mix32"),
            up64: linear("up64"),
            mix64: linear("mix64"),
            out_matrix: floats("out.weight"),
            out_bias: floats("out.bias"),
        }
    }
}
