//! The arguments and summaries of `bake` and `untangle`.

use std::path::{Path, PathBuf};

use clap::Args;
use sinew::{
    BakeOptions, Method, Solver, Training, TruthOptions, UntangleReport,
    files::{BakeJob, BakeReport, UntangleJob},
    runtime::Pin,
};

use crate::{args::named, summary::counted};

/// What counts as a collision, and how the field is trained.
#[derive(Debug, Args)]
#[command(next_help_heading = "Collision")]
struct CollisionArgs {
    /// Surface closer than this along the skin may fold into itself, as a share of the height
    #[arg(long, value_name = "SHARE", default_value_t = TruthOptions::default().crease)]
    crease: f32,
    /// A mesh, a material, or a joint with those below it, that collides with nothing; may be repeated
    #[arg(long, value_name = "NAME")]
    leave_out: Vec<String>,
    /// Scales how long the field is trained, from 0.01 to 10
    #[arg(long, value_name = "FACTOR", default_value_t = Training::default().effort)]
    effort: f32,
    /// Picks the poses that the field is trained on
    #[arg(long, value_name = "N", default_value_t)]
    seed: u64,
}

impl CollisionArgs {
    fn options(&self) -> BakeOptions {
        let (mut options, mut training) = (BakeOptions::default(), Training::default());
        (training.effort, training.seed) = (self.effort, self.seed);
        (options.truth.crease, options.field) = (self.crease, Some(training));
        options
    }
}

#[derive(Debug, Args)]
pub struct BakeArgs {
    /// A rigged character
    pub input: PathBuf,
    /// The blob to write, such as hero.sinew
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// Skip the collision field, which takes minutes and which only the field solver needs
    #[arg(long, conflicts_with_all = ["seed_clips", "effort", "seed"])]
    no_field: bool,
    /// A file whose clips the field also learns from; may be repeated
    #[arg(long, value_name = "FILE")]
    seed_clips: Vec<PathBuf>,
    /// What sets the springs; auto takes the geometric rules, unless there are --weights
    #[arg(long, value_name = "METHOD", default_value_t, ignore_case = true)]
    #[arg(value_parser = named(&[Method::Auto, Method::Geometric, Method::Learned], Method::name))]
    spring_method: Method,
    /// Fine-tuned weights for the learned method [default: Sinew's own]
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    #[command(flatten)]
    collision: CollisionArgs,
}

impl BakeArgs {
    pub fn job(&self) -> BakeJob {
        let mut job = BakeJob::new(&self.input, &self.output);
        (job.seed_clips, job.left_out) = (self.seed_clips.clone(), self.collision.leave_out.clone());
        job.options = self.collision.options();
        (job.options.spring_method, job.options.weights) = (self.spring_method, self.weights.clone());
        job.options.field.take_if(|_| self.no_field);
        job
    }

    pub fn summary(&self, report: &BakeReport) -> Vec<String> {
        let field =
            report.field_heads.map_or("no field".into(), |heads| format!("a field of {}", counted(heads, "limb pair")));
        let (joints, shapes) = (counted(report.joints, "joint"), counted(report.shapes, "shape"));
        vec![
            format!("{}: {joints}, {shapes}, {field}", self.input.display()),
            format!("wrote {} ({} KB)", self.output.display(), report.bytes.div_ceil(1000)),
        ]
    }
}

/// How clips are untangled, for `untangle` and `preview`.
#[derive(Debug, Args)]
#[command(next_help_heading = "Untangling")]
pub struct SolverArgs {
    /// exact works offline on the triangles, realtime is what a game runs, and field follows a trained network
    #[arg(long, default_value = Solver::default().name(), value_parser = named(&Solver::ALL, Solver::name))]
    #[arg(ignore_case = true)]
    solver: Solver,
    /// The character's blob from `sinew bake` [default: what the solver needs is baked first]
    #[arg(long, value_name = "FILE")]
    baked: Option<PathBuf>,
    /// Take only this clip; may be repeated [default: all]
    #[arg(long, value_name = "NAME")]
    pub clip: Vec<String>,
    /// Treat each key as an unrelated pose
    #[arg(long)]
    independent_frames: bool,
    /// The room left between surfaces that crossed, as a share of the character's size
    #[arg(long, value_name = "SHARE", default_value_t)]
    margin: f32,
    /// Keep this joint's place and direction; a name or a role such as left_hand; may be repeated
    #[arg(long, value_name = "JOINT")]
    pin: Vec<String>,
    /// Keep this joint's own rotation; may be repeated
    #[arg(long, value_name = "JOINT")]
    lock: Vec<String>,
    /// Keep these joints in place relative to each other, as in a two-handed grip
    #[arg(long, value_names = ["JOINT", "JOINT"])]
    grip: Vec<String>,
    /// Apply only a share of the correction to a limb, as in left_upper_arm=0.5; may be repeated
    #[arg(long, value_name = "JOINT=SHARE", value_parser = fade)]
    fade: Vec<(String, f32)>,
    /// Let the exact solver part hands from what they touch, and move planted feet
    #[arg(long)]
    free_contacts: bool,
    #[command(flatten)]
    collision: CollisionArgs,
}

fn fade(text: &str) -> Result<(String, f32), &'static str> {
    let parsed = text.rsplit_once('=').and_then(|(joint, share)| Some((joint.into(), share.parse().ok()?)));
    parsed.ok_or("it should look like left_upper_arm=0.5")
}

impl SolverArgs {
    /// Every flag here, by its id.
    pub fn ids() -> Vec<clap::Id> {
        Self::augment_args(clap::Command::default()).get_arguments().map(|arg| arg.get_id().clone()).collect()
    }

    pub fn job(&self, input: &Path) -> UntangleJob {
        let mut job = UntangleJob::new(input);
        (job.baked, job.clips, job.left_out) =
            (self.baked.clone(), self.clip.clone(), self.collision.leave_out.clone());
        for (joints, pin) in [(&self.pin, Pin::Place), (&self.lock, Pin::Rotation), (&self.grip, Pin::Together)] {
            job.joints.pins.extend(joints.iter().map(|joint| (joint.clone(), pin)));
        }
        job.joints.fades = self.fade.clone();
        (job.options.solver, job.options.bake) = (self.solver, self.collision.options());
        let repair = &mut job.options.repair;
        (repair.margin, repair.independent_frames) = (self.margin, self.independent_frames);
        repair.keep_contacts = !self.free_contacts;
        job
    }
}

#[derive(Debug, Args)]
pub struct UntangleArgs {
    /// A rigged character with clips
    input: PathBuf,
    /// The GLB, VRM or FBX file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Also draw the clip that crossed most, before and after, as a PNG
    #[arg(long, value_name = "FILE")]
    preview: Option<PathBuf>,
    /// Make that PNG an animation
    #[arg(long, requires = "preview")]
    animate: bool,
    #[command(flatten)]
    solver: SolverArgs,
}

impl UntangleArgs {
    pub fn job(&self) -> UntangleJob {
        let mut job = self.solver.job(&self.input);
        (job.output, job.preview, job.animate) = (Some(self.output.clone()), self.preview.clone(), self.animate);
        job
    }
}

pub fn summary(job: &UntangleJob, report: &UntangleReport) -> Vec<String> {
    let mut lines = vec![format!(
        "{}: {}, {} solver",
        job.input.display(),
        counted(report.clips.len(), "clip"),
        report.solver.name()
    )];
    lines.extend(report.clips.iter().map(|clip| {
        let (name, before, after) = (&clip.name, clip.crossed_frames_before, clip.crossed_frames_after);
        let (frames, moved) = (counted(clip.frames, "frame"), 100.0 * clip.mean_distance);
        format!("  {name:?}: {before} of {frames} crossed and {after} still do; moved {moved:.2}% of the height")
    }));
    let written: Vec<String> = job.output.iter().chain(&job.preview).map(|path| path.display().to_string()).collect();
    lines.push(format!("wrote {}", written.join(" and ")));
    lines
}
