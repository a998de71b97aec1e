//! The library, from its kernels up to whole renders.

mod controls;
mod guide;
mod kernels;
mod layers;
mod learning;
mod profiles;
mod real_time;
mod rig;
mod schedule;
mod sync;
mod training;
mod update_rules;
mod voice;
