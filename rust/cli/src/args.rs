//! The command line, and its translation into jobs.

use std::path::PathBuf;

use clap::{
    Args, Parser, Subcommand,
    builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser},
};
use sinew::{
    Axis, BodyPlan, Convention, MAX_INFLUENCES, MAX_THREADS, Method, PreviewOptions,
    files::{ExistingRig, RigJob, SkinJob, WeightSource},
};

/// Gives a static character mesh a named skeleton and skin weights.
#[derive(Debug, Parser)]
#[command(name = "sinew", version, after_help = "Example:\n  sinew rig character.glb -o rigged.glb --preview bend.png")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Print the full report as JSON on stdout, in place of the summary
    #[arg(long, global = true, help_heading = "General")]
    pub json: bool,
    /// Print only warnings and errors
    #[arg(short, long, global = true, help_heading = "General")]
    pub quiet: bool,
    /// Worker threads; the result is the same for any number [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = count(1, MAX_THREADS), help_heading = "General")]
    pub threads: Option<usize>,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Fit a skeleton to a mesh and skin it
    Rig(RigArgs),
    /// Compute weights for a file's own skeleton, or copy them from another mesh
    Skin(SkinArgs),
    /// Report what is wrong with a mesh or a rig, and what to do
    Check(CheckArgs),
    /// Draw the skeleton, the weights and bent poses as a PNG sheet
    Preview(PreviewArgs),
}

/// What `rig` and `skin` have in common.
#[derive(Debug, Args)]
pub struct Common {
    /// A GLB, glTF, VRM, FBX, OBJ or STL file, or a ZIP of one
    pub input: PathBuf,
    /// The GLB file to write
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// Also draw the result as a PNG sheet
    #[arg(long, value_name = "FILE")]
    pub preview: Option<PathBuf>,
    /// A JSON file of pinned joints, added or dropped chains, and rigid, cloth or locked regions
    #[arg(long, value_name = "FILE")]
    pub edits: Option<PathBuf>,
    /// The most joints that may move one vertex, from 1 to 8
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = count(1, MAX_INFLUENCES))]
    pub influences: usize,
}

#[derive(Debug, Args)]
pub struct RigArgs {
    #[command(flatten)]
    pub common: Common,
    /// Discard the rig that the file already has
    #[arg(long, conflicts_with = "keep_rig")]
    replace: bool,
    /// Keep the file's rig, and add only the chains that it lacks
    #[arg(long, conflicts_with = "skeleton")]
    keep_rig: bool,

    /// The body plan [default: detected]
    #[arg(long, value_parser = one_of(&BodyPlan::ALL), ignore_case = true, help_heading = "Body")]
    plan: Option<BodyPlan>,
    /// The axis that points away from the floor, such as +y or z [default: detected]
    #[arg(long, value_name = "AXIS", allow_hyphen_values = true, help_heading = "Body")]
    up: Option<Axis>,
    /// The axis that the character faces, such as +z or -y [default: detected]
    #[arg(long, value_name = "AXIS", allow_hyphen_values = true, help_heading = "Body")]
    forward: Option<Axis>,

    /// How the skeleton is found
    #[arg(long, default_value_t, value_parser = one_of(&Method::ALL), ignore_case = true, help_heading = "Skeleton")]
    method: Method,
    /// The convention for joint names, hierarchy and axes
    #[arg(long, default_value_t, value_parser = one_of(&Convention::ALL), ignore_case = true)]
    #[arg(conflicts_with = "skeleton", help_heading = "Skeleton")]
    names: Convention,
    /// Fit this file's skeleton to the mesh, keeping its names and parents
    #[arg(long, value_name = "FILE", help_heading = "Skeleton")]
    skeleton: Option<PathBuf>,
    /// Add twist joints to a humanoid's arms and legs
    #[arg(long, help_heading = "Skeleton")]
    twist: bool,
    /// Leave out joints for hair, capes, skirts, jaw, eyes and shoulder plates
    #[arg(long, help_heading = "Skeleton")]
    no_attachments: bool,
    /// The most joints that the skeleton may have
    #[arg(long, value_name = "N", help_heading = "Skeleton")]
    max_bones: Option<usize>,
}

impl RigArgs {
    pub fn job(&self) -> RigJob {
        let common = &self.common;
        let mut job = RigJob::new(&common.input, &common.output);
        (job.preview, job.edits, job.skeleton) = (common.preview.clone(), common.edits.clone(), self.skeleton.clone());
        job.existing = match (self.replace, self.keep_rig) {
            (true, _) => ExistingRig::Replace,
            (_, true) => ExistingRig::Keep,
            _ => ExistingRig::Refuse,
        };
        let options = &mut job.options;
        (options.plan, options.up, options.forward) = (self.plan, self.up, self.forward);
        (options.method, options.names, options.twist) = (self.method, self.names, self.twist);
        (options.max_bones, options.influences) = (self.max_bones, common.influences);
        options.attachments = !self.no_attachments;
        job
    }
}

#[derive(Debug, Args)]
pub struct SkinArgs {
    #[command(flatten)]
    pub common: Common,
    /// Copy the skeleton and the weights from this rigged file, as for an LOD or a garment
    #[arg(long, value_name = "FILE", conflicts_with = "from_part")]
    from: Option<PathBuf>,
    /// Copy the weights from the input's mesh of this name to its other meshes
    #[arg(long, value_name = "NAME")]
    from_part: Option<String>,
}

impl SkinArgs {
    pub fn job(&self) -> SkinJob {
        let common = &self.common;
        let mut job = SkinJob::new(&common.input, &common.output);
        (job.preview, job.edits) = (common.preview.clone(), common.edits.clone());
        let source = self.from.clone().map(WeightSource::File).or(self.from_part.clone().map(WeightSource::Part));
        job.source = source.unwrap_or_default();
        job.options.influences = common.influences;
        job
    }
}

#[derive(Debug, Args)]
pub struct CheckArgs {
    /// A mesh, with or without a rig
    pub input: PathBuf,
    /// Fail on warnings as well as on errors
    #[arg(long)]
    pub strict: bool,
}

#[derive(Debug, Args)]
pub struct PreviewArgs {
    /// A mesh, with or without a rig
    pub input: PathBuf,
    /// The PNG file to write
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// The side of each view on the sheet
    #[arg(long, value_name = "PIXELS", default_value_t = PreviewOptions::default().tile_size)]
    #[arg(value_parser = count(*PreviewOptions::TILE_SIZES.start(), *PreviewOptions::TILE_SIZES.end()))]
    size: usize,
}

impl PreviewArgs {
    pub fn options(&self) -> PreviewOptions {
        let mut options = PreviewOptions::default();
        options.tile_size = self.size;
        options
    }
}

fn count(least: usize, most: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(least as u64..=most as u64)
}

/// Parses one of the library's enums, and lists its values in the help.
fn one_of<T>(values: &[T]) -> impl TypedValueParser<Value = T> + use<T>
where
    T: std::str::FromStr<Err = sinew::Error> + ToString + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(values.iter().map(T::to_string)).try_map(|text| text.parse::<T>())
}
