//! The command line, and its translation into jobs.

use std::path::PathBuf;

use clap::{
    Args, Parser, Subcommand, ValueEnum,
    builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser},
};
use sinew::{
    Axis, BodyPlan, Convention, DeviceChoice, MAX_INFLUENCES, MAX_THREADS, Method, NetworkOptions, Precision, Search,
    files::{ExistingRig, RigJob, SkinJob, WeightSource},
};

use crate::{
    collision::{BakeArgs, UntangleArgs},
    completions::CompletionsArgs,
    export::{ExportArgs, VrmArgs},
    face::{FaceArgs, ShapeArgs},
    folder::FolderArgs,
    inspect::{CheckArgs, PreviewArgs},
    lods::{LevelArgs, LodArgs},
    models::ModelsArgs,
    motion::{FollowArgs, RetargetArgs},
};

/// Gives a static character mesh a named skeleton, skin weights and face shapes, and keeps its limbs out of each other.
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
    /// Fit a skeleton to a mesh and skin it, or to every mesh in a folder
    Rig(RigArgs),
    /// Compute weights for a file's own skeleton, or copy them from another mesh
    Skin(SkinArgs),
    /// Make ARKit's 52 face shapes, on a head or a whole character
    Face(FaceArgs),
    /// Make lighter copies that keep the skin, the shapes and the textures
    Lods(LodArgs),
    /// Bake the collision and spring data that a game loads
    Bake(BakeArgs),
    /// Take the self-collision out of a file's clips
    Untangle(UntangleArgs),
    /// Play other skeletons' clips on a rigged character
    Retarget(RetargetArgs),
    /// Make a clip in which a rigged character moves as it does in a video
    Follow(FollowArgs),
    /// Write a character as a VRM, an FBX or a plain GLB
    Export(ExportArgs),
    /// Report what is wrong with a mesh, a rig or its face shapes, and what to do
    Check(CheckArgs),
    /// Draw the skeleton, the weights and bent poses, the face, clips, or a video's first frame, as a PNG
    Preview(PreviewArgs),
    /// List or download the checkpoints that the unirig and puppeteer methods need
    Models(ModelsArgs),
    /// Print a script that makes a shell complete these commands and options
    Completions(CompletionsArgs),
}

/// What `rig` and `skin` have in common.
#[derive(Debug, Args)]
pub struct Common {
    /// A GLB, glTF, VRM, FBX, OBJ or STL file, or a ZIP of one; for rig, also a folder of them
    pub input: PathBuf,
    /// The GLB, VRM or FBX file to write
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

/// How networks run, for `rig` and `skin`.
#[derive(Debug, Args)]
#[command(next_help_heading = "Networks")]
struct NetworkArgs {
    /// The model folder [default: $SINEW_MODELS, or else the user's cache]
    #[arg(long, value_name = "DIR")]
    models: Option<PathBuf>,
    /// Fine-tuned weights for the learned method [default: Sinew's own]
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// Where networks run; auto tries CUDA for unirig and puppeteer, and falls back to the CPU
    #[arg(long, default_value = DeviceChoice::default().name(), ignore_case = true)]
    #[arg(value_parser = named(&DeviceChoice::ALL, DeviceChoice::name))]
    device: DeviceChoice,
    /// How the CPU stores a network's weights
    #[arg(long, default_value = Precision::default().name(), ignore_case = true)]
    #[arg(value_parser = named(&Precision::ALL, Precision::name))]
    precision: Precision,
    /// Picks the points that a network sees, and the draws of a sampled search
    #[arg(long, value_name = "N", default_value_t)]
    seed: u64,
}

impl NetworkArgs {
    fn options(&self) -> NetworkOptions {
        let mut options = NetworkOptions::default();
        (options.models, options.weights, options.seed) = (self.models.clone(), self.weights.clone(), self.seed);
        (options.device, options.precision) = (self.device, self.precision);
        options
    }
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum SearchKind {
    /// As the network's authors do: 15 sampled beams for UniRig, greedy for Puppeteer
    Published,
    /// The likeliest token at each step; the fastest
    Greedy,
    /// Beam search
    Beams,
    /// Beam search with candidates drawn at random
    Sampled,
}

#[derive(Debug, Args)]
#[command(mut_group("shaping", |group| group.requires("face")))]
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

    /// How the weights are found [auto: as the skeleton is]
    #[arg(long, value_name = "METHOD", default_value_t, value_parser = one_of(&Method::ALL), ignore_case = true)]
    #[arg(help_heading = "Networks")]
    skin_method: Method,
    /// Keep the joints of this file's edited skeleton, and let the network generate the rest
    #[arg(long, value_name = "FILE", help_heading = "Networks")]
    prefix: Option<PathBuf>,
    /// How a network's skeleton is searched for [default: published, or beams with --beams]
    #[arg(long, ignore_case = true, help_heading = "Networks")]
    search: Option<SearchKind>,
    /// The number of beams of the beams and sampled searches [default: 4]
    #[arg(long, value_name = "N", value_parser = count(1, Search::MAX_BEAMS), help_heading = "Networks")]
    beams: Option<usize>,
    #[command(flatten)]
    networks: NetworkArgs,

    /// Also make a looping idle, and gaits that suit the body
    #[arg(long, help_heading = "Clips")]
    animate: bool,
    /// Make those gaits travel, instead of staying in place
    #[arg(long, requires = "animate", help_heading = "Clips")]
    root_motion: bool,

    /// Also make ARKit's 52 face shapes
    #[arg(long, help_heading = "Shapes")]
    face: bool,
    #[command(flatten)]
    shapes: ShapeArgs,
    #[command(flatten)]
    levels: LevelArgs,
    #[command(flatten)]
    vrm: VrmArgs,

    #[command(flatten)]
    pub folder: FolderArgs,
}

impl RigArgs {
    fn search(&self) -> sinew::Result<Search> {
        let beams = self.beams.unwrap_or(NetworkOptions::DEFAULT_BEAMS);
        Ok(match (self.search, self.beams) {
            (Some(SearchKind::Published) | None, None) => Search::Published,
            (Some(SearchKind::Greedy), None) => Search::Greedy,
            (Some(SearchKind::Beams) | None, _) => Search::Beam(beams),
            (Some(SearchKind::Sampled), _) => Search::Sample(beams),
            _ => return Err(sinew::Error::InvalidArgument("--beams goes with --search beams or sampled".into())),
        })
    }

    pub fn job(&self) -> sinew::Result<RigJob> {
        let common = &self.common;
        let mut job = RigJob::new(&common.input, &common.output);
        (job.preview, job.edits, job.skeleton) = (common.preview.clone(), common.edits.clone(), self.skeleton.clone());
        job.existing = match (self.replace, self.keep_rig) {
            (true, _) => ExistingRig::Replace,
            (_, true) => ExistingRig::Keep,
            _ => ExistingRig::Refuse,
        };
        (job.prefix, job.face) = (self.prefix.clone(), self.face.then(|| self.shapes.options()));
        (job.open, job.lods) = (self.shapes.open, self.levels.options()?);
        let mut gaits = sinew::GaitOptions::default();
        gaits.root_motion = self.root_motion;
        job.gaits = self.animate.then_some(gaits);
        job.export = self.vrm.options()?;
        let options = &mut job.options;
        (options.plan, options.up, options.forward) = (self.plan, self.up, self.forward);
        (options.method, options.names, options.twist) = (self.method, self.names, self.twist);
        (options.max_bones, options.influences) = (self.max_bones, common.influences);
        options.attachments = !self.no_attachments;
        (options.skin_method, options.networks) = (self.skin_method, self.networks.options());
        options.networks.search = self.search()?;
        Ok(job)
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
    /// How the weights are found
    #[arg(long, default_value_t, value_parser = one_of(&Method::ALL), ignore_case = true)]
    #[arg(conflicts_with_all = ["from", "from_part"])]
    method: Method,
    #[command(flatten)]
    networks: NetworkArgs,
}

impl SkinArgs {
    pub fn job(&self) -> SkinJob {
        let common = &self.common;
        let mut job = SkinJob::new(&common.input, &common.output);
        (job.preview, job.edits) = (common.preview.clone(), common.edits.clone());
        let source = self.from.clone().map(WeightSource::File).or(self.from_part.clone().map(WeightSource::Part));
        job.source = source.unwrap_or_default();
        job.options.influences = common.influences;
        (job.options.method, job.options.networks) = (self.method, self.networks.options());
        job
    }
}

pub fn count(least: usize, most: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(least as u64..=most as u64)
}

/// Parses one of the library's enums, and lists its values in the help.
fn one_of<T>(values: &[T]) -> impl TypedValueParser<Value = T> + use<T>
where
    T: std::str::FromStr<Err = sinew::Error> + ToString + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(values.iter().map(T::to_string)).try_map(|text| text.parse::<T>())
}

/// As [`one_of`], for an enum that has names but does not parse them.
pub fn named<T>(values: &'static [T], name: fn(T) -> &'static str) -> impl TypedValueParser<Value = T>
where
    T: Copy + Send + Sync,
{
    let find = move |text: String| values.iter().copied().find(|&value| name(value).eq_ignore_ascii_case(&text));
    PossibleValuesParser::new(values.iter().copied().map(name))
        .try_map(move |text| find(text).ok_or("it is not listed"))
}
