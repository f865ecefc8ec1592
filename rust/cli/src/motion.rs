//! The arguments and summaries of `retarget` and `follow`.

use std::path::PathBuf;

use clap::Args;
use sinew::{
    MotionClipReport, MotionReport, UntangleOptions,
    files::{FollowJob, MotionFiles, RetargetJob, VideoSource},
    glam::Vec3,
};

use crate::summary::counted;

#[derive(Debug, Args)]
struct FileArgs {
    /// A rigged character
    input: PathBuf,
    /// The GLB, VRM or FBX file to write, with the input's own clips and the new ones
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Also draw the result as a PNG
    #[arg(long, value_name = "FILE")]
    preview: Option<PathBuf>,
    /// Make that PNG an animation
    #[arg(long, requires = "preview")]
    animate: bool,
}

impl FileArgs {
    fn files(&self) -> MotionFiles {
        let mut files = MotionFiles::new(&self.input, &self.output);
        (files.preview, files.animate) = (self.preview.clone(), self.animate);
        files
    }
}

#[derive(Debug, Args)]
pub struct RetargetArgs {
    #[command(flatten)]
    files: FileArgs,
    /// GLB, glTF, VRM, FBX or BVH files with clips of the same body plan
    #[arg(long, value_name = "FILE", required = true, num_args = 1..)]
    clip: Vec<PathBuf>,
    /// Take only the clip of this name; may be repeated [default: all]
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Remove the root motion
    #[arg(long)]
    in_place: bool,
    /// Leave feet where the legs put them, without planting them
    #[arg(long)]
    free_feet: bool,
    /// Also take out self-collision, with the exact solver
    #[arg(long)]
    untangle: bool,
}

impl RetargetArgs {
    pub fn job(&self) -> RetargetJob {
        let mut job = RetargetJob::default();
        (job.files, job.sources, job.only) = (self.files.files(), self.clip.clone(), self.only.clone());
        (job.options.in_place, job.options.plant_feet) = (self.in_place, !self.free_feet);
        job.untangle = self.untangle.then(UntangleOptions::default);
        job
    }
}

#[derive(Debug, Args)]
pub struct FollowArgs {
    #[command(flatten)]
    files: FileArgs,
    /// A folder of frames, or a file that ffmpeg reads; the camera is fixed, and the first frame shows the rest pose
    #[arg(long, value_name = "PATH")]
    video: PathBuf,
    /// The camera's JSON file, as `sinew preview --first-frame` writes it [default: estimated]
    #[arg(long, value_name = "FILE")]
    camera: Option<PathBuf>,
    /// Frames a second [default: the file's own, or 30 for a folder]
    #[arg(long, value_name = "N")]
    fps: Option<f32>,
    /// Scales how much the motion is smoothed, from 0 to 100
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0)]
    smoothing: f32,
    /// The clip's name [default: the video's]
    #[arg(long)]
    name: Option<String>,
    /// The ffmpeg program [default: the one on the PATH]
    #[arg(long, value_name = "FILE")]
    ffmpeg: Option<PathBuf>,
}

impl FollowArgs {
    pub fn job(&self) -> FollowJob {
        let mut job = FollowJob::default();
        (job.files, job.video) = (self.files.files(), VideoSource::new(&self.video));
        (job.video.rate, job.video.ffmpeg) = (self.fps, self.ffmpeg.clone());
        (job.camera, job.name, job.options.smoothing) = (self.camera.clone(), self.name.clone(), self.smoothing);
        job
    }
}

pub fn clip_line(clip: &MotionClipReport) -> String {
    let (speed, loops) = (Vec3::from(clip.velocity).length(), if clip.loops { ", loops" } else { "" });
    let pace = if speed > 0.0 { format!(", in place at {speed:.2} units a second") } else { String::new() };
    format!("  clip      {:?}: {:.2} s{loops}{pace}", clip.name, clip.seconds)
}

pub fn summary(files: &MotionFiles, report: &MotionReport) -> Vec<String> {
    let mut lines = vec![format!("{}: {}", files.input.display(), counted(report.clips.len(), "new clip"))];
    lines.extend(report.clips.iter().map(clip_line));
    if let Some(untangled) = &report.untangled {
        let [before, after] = [0, 1].map(|side| {
            untangled.clips.iter().map(|clip| [clip.crossed_frames_before, clip.crossed_frames_after][side]).sum()
        });
        lines.push(format!("  untangled {} crossed, and {after} still do", counted(before, "frame")));
    }
    lines.extend(report.fit.iter().map(|fit| {
        format!(
            "  overlap   {:.2} with the video's silhouette, and {:.2} at worst",
            fit.mean_overlap, fit.least_overlap
        )
    }));
    let written: Vec<String> =
        [&files.output].into_iter().chain(&files.preview).map(|own| own.display().to_string()).collect();
    lines.push(format!("wrote {}", written.join(" and ")));
    lines
}
