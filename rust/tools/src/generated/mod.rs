//! Meshes as image-to-3D generators give them, and the scores of what Sinew makes of those.

mod faces;
mod levels;
mod makeup;

use std::path::{Path, PathBuf};

use glam::Vec3;
use serde::{Deserialize, Serialize};
use sinew::{Mesh, Progress, RigOptions, formats};

use crate::{
    Result,
    body::Body,
    evaluate::measures::{self, Scores},
};

#[derive(clap::Subcommand)]
pub enum Job {
    /// Fuse, remesh, roughen, unwrap and bake characters that stand on +Y and face +Z; a plain face is painted first
    Fuse {
        #[arg(required = true)]
        files: Vec<PathBuf>,
        /// The folder for each one's GLB, and for a JSON file of what was true of the original
        #[arg(short, long)]
        output: PathBuf,
        #[arg(long, default_value_t = 500_000)]
        triangles: usize,
        /// The side of the texture
        #[arg(long, default_value_t = 2048)]
        texels: usize,
    },
    /// Open fused faces, and score their contours, blinks, jaws and look at rest
    Faces { files: Vec<PathBuf> },
    /// Score a level's distance in the bend test's poses, beside plain meshoptimizer's
    Levels {
        files: Vec<PathBuf>,
        #[arg(long, default_value_t = 10_000)]
        triangles: usize,
    },
    /// Score the rigs of fused bodies, and of their originals, against the artists'
    Bodies { files: Vec<PathBuf> },
}

/// What is known of a fused mesh.
#[derive(Serialize, Deserialize)]
struct Truth {
    original: PathBuf,
    face: Option<makeup::TrueFace>,
}

impl Truth {
    fn of(fused: &Path) -> Result<Self> {
        Ok(serde_json::from_slice(&std::fs::read(fused.with_extension("json"))?)?)
    }
}

pub fn run(job: &Job) -> Result<()> {
    match job {
        Job::Fuse { files, output, triangles, texels } => table(files, |file| fuse(file, output, *triangles, *texels)),
        Job::Faces { files } => table(files, faces::score),
        Job::Levels { files, triangles } => table(files, |file| levels::score(file, *triangles)),
        Job::Bodies { files } => table(files, bodies),
    }
}

/// A file that fails is shown, and left out of the mean.
fn table(files: &[PathBuf], score: impl Fn(&Path) -> Result<Scores>) -> Result<()> {
    let line = |label: &str, scores: &Scores| {
        let cells: Vec<String> = scores.iter().map(|(name, value)| format!("{name} {value:.4}")).collect();
        println!("{label:32} {}", cells.join("  "));
    };
    let mut rows = Vec::new();
    for file in files {
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        match score(file) {
            Ok(scores) => {
                line(&name, &scores);
                rows.push(scores);
            }
            Err(error) => println!("{name:32} FAILED: {error}"),
        }
    }
    line(&format!("mean of {} of {}", rows.len(), files.len()), &measures::average(&rows));
    Ok(())
}

fn fuse(file: &Path, folder: &Path, triangles: usize, texels: usize) -> Result<Scores> {
    let document = formats::read(file)?;
    let (paint, is_textured) = (document.paint()?, !document.uvs_and_colours()?.0.is_empty());
    let name = file.file_stem().unwrap_or_default().to_string_lossy();
    let makeup =
        makeup::Makeup::new(&document.mesh, name.bytes().fold(0, |sum, byte| sum * 31 % 1_000_003 + u64::from(byte)));
    let fused = match is_textured {
        true => sinew_generator::fuse(&document.mesh, &|at, shares| paint.colour(at, shares), triangles, texels),
        false => sinew_generator::fuse(&makeup.mesh, &|at, shares| makeup.colour(at, shares), triangles, texels),
    };
    let blank = formats::write_glb(&Mesh::new(vec![Vec3::ZERO, Vec3::X, Vec3::Y], vec![[0, 1, 2]]), None, None)?;
    let (output, glb) =
        (folder.join(format!("{name}.glb")), formats::read_bytes("blank.glb", blank)?.with_copy(&fused, None, &[])?);
    std::fs::create_dir_all(folder)?;
    formats::write_atomically(&output, &glb)?;
    let truth = Truth { original: file.canonicalize()?, face: makeup.truth().filter(|_| !is_textured) };
    formats::write_atomically(output.with_extension("json"), &serde_json::to_vec(&truth)?)?;
    Ok(vec![("triangles", fused.mesh.triangles.len() as f64), ("vertices", fused.vertices.len() as f64)])
}

fn bodies(file: &Path) -> Result<Scores> {
    let (mut artist, progress) = (Body::read(&Truth::of(file)?.original)?, Progress::default());
    sinew::recognise_roles(&mut artist.skeleton);
    let score = |truth: &Body| -> Result<Scores> {
        let rig = sinew::rig(&truth.mesh, &RigOptions::default(), &progress)?;
        let scores = measures::skeleton(truth, &Body { skeleton: rig.skeleton, skin: rig.skin, ..truth.clone() })?;
        Ok(scores.into_iter().filter(|score| ["j2j", "repose"].contains(&score.0)).collect())
    };
    let mesh = formats::read(file)?.mesh;
    let skin = sinew::transfer(&artist.mesh, &artist.skin, &mesh, &Default::default(), &progress)?;
    let (clean, fused) = (score(&artist)?, score(&Body { mesh, skin, ..artist.clone() })?);
    Ok(vec![
        ("clean_j2j", clean[0].1),
        ("fused_j2j", fused[0].1),
        ("clean_repose", clean[1].1),
        ("fused_repose", fused[1].1),
    ])
}
