//! Writes the sample character: `cargo run --release -p sinew-generator --example sample`.

use std::path::Path;

use sinew_generator::{Detail, Preset};

fn main() -> sinew_core::Result<()> {
    let hero = Preset::Hero.design().generate(Detail::Game);
    let bytes = sinew_formats::write_glb(&hero.mesh, Some(&hero.vertex_colours()), None)?;
    sinew_formats::write_atomically(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../samples/character.glb"), &bytes)
}
