//! Opens a face that is only painted on a closed skin.
//!
//! [`Survey::new`] finds its lids and lips in pictures of its colour and depth. [`Survey::open`] cuts along them, and
//! builds eyes, lids and a mouth behind the cuts. Lengths are in eye distances.

mod build;
mod find;
mod outline;
mod plate;
mod recall;
mod shot;

pub use build::Opened;
pub use find::{Contours, Survey};
pub use recall::recall;
