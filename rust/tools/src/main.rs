//! Tools for working on Sinew. They are not shipped.

mod bench;
mod body;
mod cancel;
mod evaluate;
mod face_features;
mod folder;
mod frames;
mod generate;
mod generated;
mod lessons;
mod motion;
mod poses;

use std::process::ExitCode;

use clap::Parser;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Evaluation, benchmarks and sample characters.
#[derive(Parser)]
#[command(name = "sinew-tools", version)]
enum Tool {
    /// Score Sinew against a folder of GLB files that artists rigged
    Evaluate(evaluate::Args),
    /// Time each stage and the whole command, and measure peak memory
    Bench(bench::Args),
    /// Time the run-time solver and the springs, beside plain capsules and VRM's method
    Frames(frames::Args),
    /// Time how long each job can take to notice that it is cancelled
    Cancel(cancel::Args),
    /// Time the face job beside copying shapes by nearest points
    BenchFace(bench::face::Args),
    /// Time the collision solvers on unrelated poses, beside blending towards rest
    Poses(poses::Args),
    /// Score retargeting, gaits and following videos
    #[command(subcommand)]
    Motion(motion::Job),
    /// Make meshes as image-to-3D generators do, and score levels of detail and opened faces on them
    #[command(subcommand)]
    Generated(generated::Job),
    /// Write procedural characters as GLB files
    Generate(generate::Args),
    /// Describe a head for training the face networks
    FaceFeatures(face_features::Args),
    /// Describe rigged characters, and variations of them, for training the learned method
    Lessons(lessons::Args),
    #[command(hide = true)]
    Measure(bench::process::Args),
}

fn main() -> ExitCode {
    let outcome = match Tool::parse() {
        Tool::Evaluate(args) => evaluate::run(&args),
        Tool::Bench(args) => bench::run(&args),
        Tool::Cancel(args) => cancel::run(&args),
        Tool::Frames(args) => frames::run(&args),
        Tool::BenchFace(args) => bench::face::run(&args),
        Tool::Poses(args) => poses::run(&args),
        Tool::Motion(job) => motion::run(&job),
        Tool::Generated(job) => generated::run(&job),
        Tool::Generate(args) => generate::run(&args),
        Tool::FaceFeatures(args) => face_features::run(&args),
        Tool::Lessons(args) => lessons::run(&args),
        Tool::Measure(args) => bench::process::run(&args),
    };
    if let Err(error) = &outcome {
        eprintln!("error: {error}");
    }
    ExitCode::from(u8::from(outcome.is_err()))
}
