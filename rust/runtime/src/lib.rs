//! What a game runs each frame, and the baked blob that it reads. Nothing allocates or locks in a frame.
//!
//! A pose is one [`Transform`] for each joint, relative to its parent. Model space is the space of the roots'
//! transforms, and the space in which the mesh was baked.

mod blob;
mod controls;
#[doc(hidden)]
pub mod convex;
mod drivers;
mod field;
pub mod host;
mod instance;
mod realtime;
mod rig;
mod shapes;
mod springs;

pub use blob::Baked;
pub use controls::{Controls, JointControl, Pin};
pub use drivers::Driver;
#[doc(hidden)]
pub use field::{Field, Head, Layer, softplus};
pub use instance::{Character, Instance, Status, Step};
pub use rig::{Limit, Rig, RigJoint};
#[doc(hidden)]
pub use shapes::{Allowance, Crease, Extremity, Hull, Link, Shapes, SkinnedPoint};
pub use sinew_core::Transform;
pub use springs::{Collider, Spring, SpringSettings, Springs, VrmSpring};
