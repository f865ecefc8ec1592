//! Pictures of skeletons, weights and bent poses, drawn on the CPU.
//!
//! [`sheet`] lays out everything worth seeing of one character. [`Tile`] draws a single view, and
//! [`Image::grid`] joins views into a contact sheet.

mod animation;
mod bones;
mod camera;
mod comparison;
mod director;
mod image;
mod page;
mod palette;
mod raster;
mod reel;
mod shade;
mod sheet;
mod tile;

pub use animation::animate;
pub use camera::Camera;
pub use comparison::{Comparison, Posed};
pub use image::Image;
pub use page::page;
pub use palette::{Colour, joint_colour, weight_colours};
pub use reel::Reel;
pub use sheet::{Options, sheet, try_sheet};
pub use tile::Tile;
