//! The arguments of `check` and `preview`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use sinew::{
    PreviewOptions, Progress,
    files::{self, FirstFrameJob, PlayJob, UntangleJob},
};

use crate::{args::count, collision::SolverArgs, face::ViewArgs};

const FACE_VIEWS: [&str; 5] = ["face", "shapes", "parts", "contours", "capture"];

#[derive(Debug, Args)]
pub struct CheckArgs {
    /// A mesh, with or without a rig
    pub input: PathBuf,
    /// Fail on warnings as well as on errors
    #[arg(long)]
    pub strict: bool,
    /// A JSON file whose "face" corrects the landmarks that the shapes are measured by
    #[arg(long, value_name = "FILE")]
    pub edits: Option<PathBuf>,
}

#[derive(Debug, Args)]
#[command(group = ArgGroup::new("solving").args(SolverArgs::ids().into_iter().filter(|id| id != "clip")).multiple(true).requires("untangle"))]
#[command(group = ArgGroup::new("moving").args(["untangle", "play", "strips"]), mut_arg("clip", |clip| clip.requires("moving")))]
pub struct PreviewArgs {
    /// A mesh, with or without a rig
    pub input: PathBuf,
    /// The PNG file to write
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// The side of each view [default: 400, or 960 for a first frame]
    #[arg(long, value_name = "PIXELS")]
    #[arg(value_parser = count(*PreviewOptions::TILE_SIZES.start(), *PreviewOptions::TILE_SIZES.end()))]
    size: Option<usize>,
    /// Play the file's clips side by side, as an animated PNG
    #[arg(long, conflicts_with_all = FACE_VIEWS, help_heading = "Clips")]
    play: bool,
    /// Draw each clip as a strip of frames
    #[arg(long, conflicts_with_all = FACE_VIEWS, help_heading = "Clips")]
    strips: bool,
    /// Draw the character at rest and in colour on white, for a video generator to start from
    #[arg(long, conflicts_with = "moving", conflicts_with_all = FACE_VIEWS, help_heading = "Video")]
    first_frame: bool,
    /// Also write that picture's camera as JSON, for `sinew follow`
    #[arg(long, value_name = "FILE", requires = "first_frame", help_heading = "Video")]
    camera: Option<PathBuf>,
    /// Degrees from the character's front towards its left [default: 45]
    #[arg(
        long,
        value_name = "DEGREES",
        requires = "first_frame",
        allow_negative_numbers = true,
        help_heading = "Video"
    )]
    yaw: Option<f32>,
    /// Degrees above the level [default: 15]
    #[arg(
        long,
        value_name = "DEGREES",
        requires = "first_frame",
        allow_negative_numbers = true,
        help_heading = "Video"
    )]
    pitch: Option<f32>,
    /// Draw the clip that crosses most, before and after untangling, with its crossings marked
    #[arg(long)]
    untangle: bool,
    /// Make that picture an animated PNG
    #[arg(long, requires = "untangle")]
    animate: bool,
    #[command(flatten)]
    view: ViewArgs,
    #[command(flatten)]
    solver: SolverArgs,
}

impl PreviewArgs {
    /// Draws anything but an untangled clip, and gives the warnings.
    pub fn draw(&self, progress: &Progress) -> sinew::Result<Vec<String>> {
        if self.first_frame {
            let mut job = FirstFrameJob::new(&self.input, &self.output);
            job.view = [self.yaw.unwrap_or(job.view[0]), self.pitch.unwrap_or(job.view[1])];
            (job.camera, job.size) = (self.camera.clone(), self.size.unwrap_or(job.size));
            files::first_frame(&job, progress)
        } else if self.play || self.strips {
            let mut job = PlayJob::default();
            (job.input, job.output, job.clips) = (self.input.clone(), self.output.clone(), self.solver.clip.clone());
            (job.animate, job.picture) = (self.play, self.options());
            files::play(&job, progress)
        } else if let Some(mut job) = self.view.job(&self.input, &self.output) {
            job.picture = self.options();
            files::preview_face(&job, progress)
        } else {
            files::preview(&self.input, &self.output, &self.options(), progress).map(|()| Vec::new())
        }
    }

    /// The job that draws before and after, if that is what is wanted.
    pub fn untangle_job(&self) -> Option<UntangleJob> {
        let mut job = self.untangle.then(|| self.solver.job(&self.input))?;
        (job.preview, job.animate, job.picture) = (Some(self.output.clone()), self.animate, self.options());
        Some(job)
    }

    fn options(&self) -> PreviewOptions {
        let mut options = PreviewOptions::default();
        options.tile_size = self.size.unwrap_or(options.tile_size);
        options
    }
}
