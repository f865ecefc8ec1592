//! Makes ARKit's 52 shapes for any head.
//!
//! [`Face::find`] takes any mesh, sorts the head's parts and traces its lids and lips. [`Face::finish`] makes rough
//! shapes right with geometry, and the [`Face`] measures these or anyone else's.

mod ball;
mod blink;
mod clues;
mod contour;
mod cover;
mod displacement;
mod edits;
mod eye;
mod face;
mod finish;
mod gaze;
mod generate;
mod harmonic;
mod hollow;
mod jaw;
mod landmarks;
mod lidless;
mod lids;
mod lips;
mod measure;
mod mirror;
mod mouth;
mod net;
mod normals;
mod pairs;
mod parts;
mod patches;
mod relief;
mod reuse;
mod riders;
mod search;
mod section;
mod shares;
mod sketch;
mod skull;
mod soften;
mod sort;
mod space;
mod stuck_on;
mod teeth;
mod tongue;
mod unweld;

pub use ball::Ball;
pub use contour::Contour;
pub use displacement::Displacement;
pub use edits::{FaceEdits, PartEdit, Pin, Selector};
pub use eye::{Eye, EyeKind};
pub use face::{Face, FaceOptions};
pub use generate::{Group, Lesson};
pub use landmarks::{Landmark, Landmarks};
pub use measure::Piercing;
pub use mouth::{Mouth, MouthKind};
pub use normals::Normals;
pub use parts::{FacePart, PartKind};
pub use reuse::{Artwork, Reused, eyes_from_shapes, mouth_from_shapes};
pub use sinew_morphs::Shape;
pub use space::{Canonical, Space, band, best, ease, ramp, steps};
