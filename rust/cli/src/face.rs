//! The arguments and summaries of `face`, and of what the other commands do with faces.

use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};
use sinew::{
    Axis, DeviceChoice, FaceCheck, FaceOptions, FaceReport, FaceView, Shape, ShapeSource,
    files::{FaceJob, FacePreviewJob},
};

use crate::{args::named, summary::findings};

/// What is made, for `face` and `rig --face`.
#[derive(Debug, Args)]
#[command(next_help_heading = "Shapes")]
#[group(id = "shaping")]
pub struct ShapeArgs {
    /// Give painted eyes lids and sealed lips a mouth first; this changes the mesh
    #[arg(long)]
    pub open: bool,
    /// Scale a shape or a pair, from 0 to 2, as in jawOpen=0.8 or mouthSmile=1.3; may be repeated
    #[arg(long, value_name = "SHAPE=FACTOR", value_parser = strength)]
    strength: Vec<(Named, f32)>,
    /// Make these shapes again even if the file has them: names or pairs with commas between, or all
    #[arg(long, value_name = "SHAPES", value_delimiter = ',', value_parser = shapes)]
    overwrite: Vec<Named>,
    /// Do not build on the artist's blinks, vowels and brows
    #[arg(long)]
    no_reuse: bool,
    /// Turn the normals with the shapes, except for toon normals
    #[arg(long)]
    normals: bool,
    /// Add the 15 Oculus visemes as shapes
    #[arg(long)]
    visemes: bool,
    /// Add VRM's 18 preset expressions as shapes
    #[arg(long)]
    presets: bool,
}

/// The shapes that one name stands for.
#[derive(Clone, Debug)]
struct Named(Vec<Shape>);

fn shapes(name: &str) -> Result<Named, String> {
    let shapes = if name == "all" { Shape::all().collect() } else { Shape::matching(name.trim()) };
    if shapes.is_empty() {
        return Err(format!("{name:?} is not an ARKit shape such as jawOpen, a pair such as eyeBlink, or all"));
    }
    Ok(Named(shapes))
}

fn strength(text: &str) -> Result<(Named, f32), String> {
    let parsed = text.split_once('=').and_then(|(name, factor)| Some((name, factor.parse().ok()?)));
    let (name, factor) = parsed.ok_or("it should look like jawOpen=0.8")?;
    let Named(mut named) = shapes(name)?;
    // It follows jawOpen already.
    named.retain(|shape| name != "all" || shape.name() != "mouthClose");
    Ok((Named(named), factor))
}

impl ShapeArgs {
    pub fn options(&self) -> FaceOptions {
        let mut options = FaceOptions::default();
        for (Named(shapes), factor) in &self.strength {
            shapes.iter().for_each(|shape| options.strengths[shape.index()] = *factor);
        }
        self.overwrite.iter().flat_map(|named| &named.0).for_each(|shape| options.overwrite[shape.index()] = true);
        (options.reuse, options.normals) = (!self.no_reuse, self.normals);
        (options.visemes, options.presets) = (self.visemes, self.presets);
        options
    }
}

/// How the face is found, for `face` and `preview`.
#[derive(Debug, Args)]
#[command(next_help_heading = "Head")]
#[group(id = "finding")]
struct HeadArgs {
    /// A JSON file whose "face" pins landmarks and says what parts are
    #[arg(long, value_name = "FILE")]
    edits: Option<PathBuf>,
    /// The axis that the face looks along, such as +z or -y [default: detected]
    #[arg(long, value_name = "AXIS", allow_hyphen_values = true)]
    forward: Option<Axis>,
    /// The axis through the top of the head [default: +y, or +z if the face looks along y]
    #[arg(long, value_name = "AXIS", allow_hyphen_values = true, requires = "forward")]
    up: Option<Axis>,
}

impl HeadArgs {
    fn job(&self, input: &Path, output: &Path, options: FaceOptions) -> FaceJob {
        let mut job = FaceJob::new(input, output);
        (job.edits, job.options) = (self.edits.clone(), options);
        (job.options.up, job.options.forward) = (self.up, self.forward);
        job
    }
}

#[derive(Debug, Args)]
pub struct FaceArgs {
    /// A head or a whole character: a GLB, glTF, VRM, FBX, OBJ or STL file, or a ZIP of one
    pub input: PathBuf,
    /// The GLB, VRM or FBX file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Also draw the 52 shapes as a PNG sheet
    #[arg(long, value_name = "FILE")]
    preview: Option<PathBuf>,
    /// Where the networks run; auto falls back from CUDA to the CPU
    #[arg(long, default_value = FaceOptions::default().device.name(), ignore_case = true)]
    #[arg(value_parser = named(&DeviceChoice::ALL, DeviceChoice::name))]
    device: DeviceChoice,
    #[command(flatten)]
    head: HeadArgs,
    #[command(flatten)]
    shapes: ShapeArgs,
}

impl FaceArgs {
    pub fn job(&self) -> FaceJob {
        let mut job = self.head.job(&self.input, &self.output, self.shapes.options());
        (job.preview, job.options.device, job.open) = (self.preview.clone(), self.device, self.shapes.open);
        job
    }

    pub fn summary(&self, report: &FaceReport) -> Vec<String> {
        let (input, FaceReport { vertices, up, forward, .. }) = (self.input.display(), report);
        let preview = self.preview.as_ref().map(|preview| format!(" and {}", preview.display()));
        let first = format!("{input}: {vertices} vertices, up {up}, facing {forward}");
        let last = format!("wrote {}{}", self.output.display(), preview.unwrap_or_default());
        [vec![first], summary(report), vec![last]].concat()
    }
}

/// What `preview` draws of a face.
#[derive(Debug, Args)]
#[command(next_help_heading = "Face")]
#[command(group = ArgGroup::new("view").args(["face", "shapes", "parts", "contours", "capture"]).conflicts_with("untangle"))]
#[command(mut_group("finding", |group| group.requires("view")))]
pub struct ViewArgs {
    /// Draw the 52 shapes; the default for a file that has them and no rig
    #[arg(long)]
    face: bool,
    /// Draw a few shapes or mixes, large, as in eyeBlink,jawOpen=0.5+mouthSmile,viseme_oh
    #[arg(long, value_name = "MIXES", value_delimiter = ',')]
    shapes: Vec<String>,
    /// Draw those shapes in the mesh's own colours
    #[arg(long, requires = "shapes")]
    painted: bool,
    /// Draw the face in its own colours, with the lines along which `face --open` would cut it
    #[arg(long)]
    contours: bool,
    /// Draw the parts and landmarks that are found
    #[arg(long)]
    parts: bool,
    /// Play 20 seconds of a Live Link Face CSV on the face, as an animated PNG
    #[arg(long, value_name = "FILE")]
    capture: Option<PathBuf>,
    /// Where in the take to start
    #[arg(long, value_name = "SECONDS", default_value_t, requires = "capture")]
    start: f32,
    #[command(flatten)]
    head: HeadArgs,
}

impl ViewArgs {
    /// The job that draws the face, if that is what is wanted.
    pub fn job(&self, input: &Path, output: &Path) -> Option<FacePreviewJob> {
        let mut job = FacePreviewJob::new(self.head.job(input, output, FaceOptions::default()));
        job.capture = self.capture.clone().map(|path| (path, self.start));
        job.painted = self.painted || self.contours;
        job.view = match (self.parts, &self.shapes[..]) {
            (true, _) => FaceView::Parts,
            (_, [_, ..]) => FaceView::Mixes(self.shapes.clone()),
            _ => (self.face || self.contours || job.capture.is_some()).then_some(FaceView::Sheet)?,
        };
        Some(job)
    }
}

pub fn summary(report: &FaceReport) -> Vec<String> {
    let [left, right] = report.eyes;
    let eyes = if left == right { left.into() } else { format!("{left} and {right}") };
    let mouth = if report.mouth == "lips" { "lips that part".into() } else { format!("a {} mouth", report.mouth) };
    let of = |source| report.shapes.iter().filter(move |shape| shape.source == source);
    let sources = [
        (ShapeSource::Generated, "generated"),
        (ShapeSource::Reused, "reused"),
        (ShapeSource::Kept, "kept"),
        (ShapeSource::Mixed, "mixed"),
        (ShapeSource::Empty, "empty"),
    ];
    let counts = sources.map(|(source, word)| (of(source).count(), word)).into_iter().filter(|count| count.0 > 0);
    let counts: Vec<String> = counts.map(|(count, word)| format!("{count} {word}")).collect();
    let mut lines = vec![format!("  face      {eyes} eyes, {mouth}"), format!("  shapes    {}", counts.join(", "))];
    let opened = report.opened.iter().flat_map(|own| [(own.eyes, "the eyes"), (own.mouth, "the mouth")]);
    let opened: Vec<&str> = opened.filter(|own| own.0).map(|own| own.1).collect();
    lines.splice(0..0, (!opened.is_empty()).then(|| format!("  opened    {}", opened.join(" and "))));
    let mut used: Vec<&str> = of(ShapeSource::Reused).flat_map(|shape| &shape.from).map(String::as_str).collect();
    used.sort_unstable();
    used.dedup();
    lines.extend((!used.is_empty()).then(|| format!("  reused    {}", used.join(", "))));
    let mut empty: Vec<_> =
        report.shapes.iter().filter_map(|shape| Some((shape.reason?, shape.name.as_str()))).collect();
    empty.sort_by_key(|shape| shape.0);
    for alike in empty.chunk_by(|a, b| a.0 == b.0) {
        let names: Vec<&str> = alike.iter().map(|shape| shape.1).collect();
        lines.push(format!("  empty     {}: {}", names.join(", "), alike[0].0));
    }
    lines
}

pub fn check(face: &FaceCheck) -> Vec<String> {
    let mut lines =
        vec![String::new(), format!("face: {} of {} shapes", Shape::COUNT - face.missing.len(), Shape::COUNT)];
    let measures = [
        (face.closure[0], "of the left eye is shut by its blink"),
        (face.closure[1], "of the right eye is shut by its blink"),
        (face.open_gap, "of the mouth's width opens in jawOpen"),
        (face.sealed_gap, "stays open with mouthClose"),
    ];
    lines.extend(measures.into_iter().filter_map(|(share, what)| Some(format!("  {:6.1}%  {what}", 100.0 * share?))));
    lines.extend(findings(&face.findings));
    lines
}
