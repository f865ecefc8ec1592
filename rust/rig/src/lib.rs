//! The finishing that every method's skeleton passes through, and the reading of other people's skeletons.

mod recognise;
mod twist;

pub use recognise::{implied_frame, recognise_roles};
