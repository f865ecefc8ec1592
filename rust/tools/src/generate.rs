//! Writes the generator's presets to files.

use std::path::PathBuf;

use sinew::{Progress, SkinOptions, formats};
use sinew_generator::{Character, Detail, Preset};

use crate::Result;

#[derive(clap::Args)]
pub struct Args {
    /// The presets to write [default: all]
    presets: Vec<Preset>,
    /// The folder for PRESET.glb
    #[arg(short, long, value_name = "FOLDER")]
    output: PathBuf,
    /// About this many triangles each
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(500..=5_000_000))]
    triangles: Option<u32>,
    /// Include the skeleton that the shape was built around, with Sinew's weights
    #[arg(long)]
    rigged: bool,
}

pub fn run(args: &Args) -> Result<()> {
    std::fs::create_dir_all(&args.output).map_err(|error| format!("{}: {error}", args.output.display()))?;
    let detail = args.triangles.map_or(Detail::Draft, |triangles| Detail::Triangles(triangles as usize));
    for preset in if args.presets.is_empty() { Preset::ALL } else { &args.presets } {
        let character = preset.design().generate(detail);
        let path = args.output.join(format!("{preset}.glb"));
        formats::write_atomically(&path, &to_glb(&character, args.rigged)?)?;
        println!("{}: {} triangles", path.display(), character.mesh.triangles.len());
    }
    Ok(())
}

pub fn to_glb(character: &Character, rigged: bool) -> Result<Vec<u8>> {
    let Character { mesh, skeleton, .. } = character;
    let skin =
        rigged.then(|| sinew::skin(mesh, skeleton, &SkinOptions::default(), &Progress::default())).transpose()?;
    Ok(formats::write_glb(mesh, Some(&character.vertex_colours()), skin.as_ref().map(|skin| (skeleton, skin)))?)
}
