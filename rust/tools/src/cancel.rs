//! How long a job can take to notice that it is cancelled.
//!
//! Each job runs on one thread and is timed by that thread's own clock, so other work on the machine does not count.
//! More threads only shorten the gaps.

use std::{
    collections::BTreeMap,
    panic::Location,
    path::Path,
    sync::{Arc, Mutex},
};

use sinew::{files, formats, glam::Vec3, *};
use sinew_generator::{Detail, Preset};

use crate::Result;

/// Each job is also cancelled at these shares of its checks, and timed until it returns.
const CANCELS: [f64; 3] = [0.1, 0.4, 0.8];

#[derive(clap::Args)]
pub struct Args {
    /// The jobs to time [default: all]. On a million triangles, field and untangle take many minutes
    jobs: Vec<String>,
    /// About this many triangles
    #[arg(long, value_name = "N", default_value_t = 50_000)]
    triangles: usize,
    /// Say where in the source each gap of more milliseconds than this is
    #[arg(long, value_name = "MS", default_value_t = 100.0)]
    over: f64,
    /// Only measure the gaps, which takes one run of each job
    #[arg(long)]
    gaps_only: bool,
}

type Job<'a> = &'a (dyn Fn(&Progress) -> sinew::Result<()> + Sync);

#[derive(Default)]
struct Watch {
    checks: usize,
    /// When and where the last check was.
    last: (f64, Option<&'static Location<'static>>),
    /// The longest gap between each two places.
    gaps: BTreeMap<[Option<&'static Location<'static>>; 2], f64>,
    cancelled_at: Option<f64>,
    stopping: f64,
}

impl Watch {
    fn pass(&mut self, place: Option<&'static Location<'static>>) {
        let now = thread_milliseconds();
        let gap = self.gaps.entry([self.last.1, place]).or_default();
        *gap = gap.max(now - self.last.0);
        self.last = (now, place);
    }

    fn of(job: Job, cancel_at: Option<usize>) -> Result<Self> {
        let shared = Arc::new(Mutex::new(Self::default()));
        let watch = shared.clone();
        let progress = Progress::watched(move |progress, place| {
            let mut watch = watch.lock().unwrap();
            watch.pass(Some(place));
            watch.checks += 1;
            if Some(watch.checks) == cancel_at {
                watch.cancelled_at = Some(watch.last.0);
                progress.cancel();
            }
        });
        Ok(with_threads(1, || {
            shared.lock().unwrap().last.0 = thread_milliseconds();
            let outcome = job(&progress);
            let mut watch = std::mem::take(&mut *shared.lock().unwrap());
            watch.pass(None);
            watch.stopping = watch.cancelled_at.map_or(0.0, |start| watch.last.0 - start);
            if let Err(Error::Cancelled) = outcome { Ok(watch) } else { outcome.map(|()| watch) }
        })?)
    }
}

#[cfg(target_os = "linux")]
fn thread_milliseconds() -> f64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is valid for writing.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    time.tv_sec as f64 * 1e3 + time.tv_nsec as f64 * 1e-6
}

#[cfg(not(target_os = "linux"))]
fn thread_milliseconds() -> f64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64() * 1e3
}

fn measure(args: &Args, name: &str, job: Job) -> Result<()> {
    let whole = Watch::of(job, None)?;
    let mut stopping = 0_f64;
    for share in CANCELS.into_iter().filter(|_| !args.gaps_only) {
        stopping = stopping.max(Watch::of(job, Some(1 + (share * whole.checks as f64) as usize))?.stopping);
    }
    println!("| {name} | {:.0} | {stopping:.0} |", whole.gaps.values().fold(0.0, |most, gap| gap.max(most)));
    for ([from, to], gap) in whole.gaps.iter().filter(|(_, gap)| **gap > args.over) {
        let named = |place: &Option<&Location>, end: &str| place.map_or(end.into(), ToString::to_string);
        eprintln!("  {gap:.0} ms from {} to {}", named(from, "the start"), named(to, "the end"));
    }
    Ok(())
}

fn write_sources(mesh: &Mesh, folder: &Path) -> Result<()> {
    let points = mesh.positions.iter().map(|Vec3 { x, y, z }| format!("v {x} {y} {z}\n"));
    let faces = mesh.triangles.iter().map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1));
    std::fs::write(folder.join("a.obj"), points.chain(faces).collect::<String>())?;
    Ok(std::fs::write(folder.join("a.glb"), formats::write_glb(mesh, None, None)?)?)
}

pub fn run(args: &Args) -> Result<()> {
    let (mesh, idle) = (&Preset::Hero.design().generate(Detail::Triangles(args.triangles)).mesh, Progress::default());
    let Rig { skeleton, skin: weights, .. } = &rig(mesh, &RigOptions::default(), &idle)?;
    let (actor, folder) = (Actor::new(mesh, skeleton, weights), tempfile::tempdir()?);
    let path = |name: &str| folder.path().join(name);
    write_sources(mesh, folder.path())?;

    let mut clip = animate(&actor, &GaitOptions::default(), &idle)?.clips().pop().ok_or("there is no gait")?;
    clip.times.truncate(4);
    clip.poses.truncate(4);
    let (camera, side) = (Camera::orbit(&mesh.positions, Frame::CANONICAL, [40.0, 10.0], 40.0, 0.7), 512);
    let mut video = Video::new(side, side, 30.0)?;
    let picture = still((&mesh.positions, &[], &mesh.triangles), |_, _| Vec3::X, &camera, [side; 2]);
    (0..3).try_for_each(|_| video.push(&picture))?;
    let baking = |effort: Option<f32>, progress: &Progress| {
        let mut options = BakeOptions::default();
        options.field = options.field.zip(effort).map(|(mut field, effort)| {
            field.effort = effort;
            field
        });
        bake(mesh, skeleton, weights, &[], &options, progress).map(drop)
    };
    let reading = |name: &str, progress: &Progress| formats::Reader::new(progress).document(&path(name)).map(drop);
    let (clips, rigged) = (std::slice::from_ref(&clip), Some((skeleton, Some(weights))));
    let mut model = Model::new(mesh);
    (model.skeleton, model.skin) = (Some(skeleton), Some(weights));

    let jobs: [(&str, Job); 17] = [
        ("rig", &|progress| rig(mesh, &RigOptions::default(), progress).map(drop)),
        ("keep-rig", &|progress| extend_rig(mesh, skeleton, weights, &RigOptions::default(), progress).map(drop)),
        ("skin", &|progress| skin(mesh, skeleton, &SkinOptions::default(), progress).map(drop)),
        ("transfer", &|progress| transfer(mesh, weights, mesh, &SkinOptions::default(), progress).map(drop)),
        ("check", &|progress| check(mesh, Some((skeleton, weights)), progress).map(drop)),
        ("preview", &|progress| preview(mesh, rigged, None, &PreviewOptions::default(), progress).map(drop)),
        ("face", &|progress| face(&Head::new(mesh), &FaceOptions::default(), progress).map(drop)),
        ("lods", &|progress| lods(&model, &LodOptions::new(&[args.triangles / 4]), progress).map(drop)),
        ("bake", &|progress| baking(None, progress)),
        ("field", &|progress| baking(Some(0.01), progress)),
        ("untangle", &|progress| {
            untangle(mesh, skeleton, weights, clips, None, &Default::default(), progress).map(drop)
        }),
        ("retarget", &|progress| retarget(&actor, &[(skeleton, &clip)], &Default::default(), None, progress).map(drop)),
        ("gaits", &|progress| animate(&actor, &GaitOptions::default(), progress).map(drop)),
        ("follow", &|progress| follow(&actor, &video, "", &FollowOptions::default(), progress).map(drop)),
        ("read-glb", &|progress| reading("a.glb", progress)),
        ("read-obj", &|progress| reading("a.obj", progress)),
        ("rig-file", &|progress| files::rig(&files::RigJob::new(path("a.glb"), path("b.glb")), progress).map(drop)),
    ];
    if let Some(unknown) = args.jobs.iter().find(|name| jobs.iter().all(|job| job.0 != *name)) {
        return Err(format!("{unknown} is not one of {}", jobs.map(|job| job.0).join(", ")).into());
    }
    println!("{} triangles\n\n| Job | Longest gap, ms | Longest stop, ms |\n|---|---|---|", mesh.triangles.len());
    let is_wanted = |name: &str| args.jobs.is_empty() || args.jobs.iter().any(|own| own == name);
    jobs.into_iter().filter(|job| is_wanted(job.0)).try_for_each(|(name, job)| measure(args, name, job))
}
