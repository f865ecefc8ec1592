//! The retarget, gaits and follow jobs.

use std::{ffi::CString, path::PathBuf};

use engine::{
    Actor, Animated, Camera, FollowOptions, GaitOptions, Mesh, Motion, Progress, RetargetOptions, Skeleton, Skin,
    Transform, Video,
    files::{VideoSource, read_clip_files},
};
use glam::{Mat3, Quat, Vec3};

use super::{
    clips,
    codes::{PLANS, decode},
    collision::{rigged, untangle_options},
    input, output,
    space::Space,
};
use crate::{
    collision::SinewClip,
    jobs::Work,
    memory::{self, read_text},
    motion::{MotionRequest, OwnedClip, SinewFollowOptions, SinewGaitOptions, SinewRetargetOptions, SinewVideo},
    results::{Output, SinewSummary},
    status::{Failure, Result},
    types::SinewMesh,
};

type Making = Box<dyn FnOnce(Actor, &Progress) -> Result<Animated> + Send>;

pub(super) unsafe fn prepare(space: Space, mesh: *const SinewMesh, request: MotionRequest) -> Result<Work> {
    let (mesh, skeleton, skin): (Mesh, Skeleton, Skin) = unsafe { rigged(space, mesh) }?;
    let making = unsafe {
        match request {
            MotionRequest::Retarget(clips, count, options) => retarget(space, &skeleton, clips, count, options),
            MotionRequest::Gaits(options) => gaits(space, options),
            MotionRequest::Follow(video, options) => follow(space, video, options),
        }
    }?;
    Ok(Box::new(move |progress| {
        let Animated { motions, mut report, .. } = making(Actor::new(&mesh, &skeleton, &skin), progress)?;
        let clips: Vec<OwnedClip> = motions.into_iter().map(|motion| owned(space.inverse(), motion)).collect();
        report.clips.iter_mut().zip(&clips).for_each(|(reported, own)| reported.velocity = own.velocity);
        let summary =
            SinewSummary { joint_count: skeleton.joints.len(), clip_count: clips.len(), ..SinewSummary::default() };
        Ok(Output { new_clips: Some(clips), ..output::reported(&report, &report.warnings, summary)? })
    }))
}

fn owned(outwards: Space, Motion { clip, loops, velocity, .. }: Motion) -> OwnedClip {
    let converted = |own: &Transform| {
        Transform { translation: outwards.point(own.translation), rotation: outwards.rotation(own.rotation), ..*own }
            .into()
    };
    OwnedClip {
        name: CString::new(clip.name.replace('\0', " ")).unwrap_or_default(),
        poses: clip.poses.iter().flatten().map(converted).collect(),
        times: clip.times,
        loops,
        velocity: outwards.point(velocity).into(),
    }
}

unsafe fn retarget(
    space: Space,
    skeleton: &Skeleton,
    first: *const SinewClip,
    count: usize,
    source: *const SinewRetargetOptions,
) -> Result<Making> {
    let source = unsafe { memory::read_or_default(source) }?;
    let (file, only) = unsafe { (read_text(source.file, "file")?.map(PathBuf::from), read_text(source.only, "only")?) };
    if file.is_none() && (count == 0 || only.is_some()) {
        return Err(Failure::argument("a retarget job takes clips or a file, and `only` is for the file"));
    }
    let untangle =
        (!source.untangle.is_null()).then(|| unsafe { untangle_options(skeleton, source.untangle) }).transpose()?;
    let untangle = match untangle {
        Some((_, Some(_))) => {
            return Err(Failure::argument("a retarget job takes no blob: untangle its clips afterwards"));
        }
        other => other.map(|own| own.0),
    };
    let mut options = RetargetOptions::default();
    (options.in_place, options.plant_feet) = (source.in_place != 0, source.free_feet == 0);
    let given = unsafe { clips::read_foreign(space, first, count) }?;
    Ok(Box::new(move |actor, progress| {
        let converted: Vec<_> =
            given.iter().map(|(skeleton, clip)| clip.to_clip(space, skeleton)).collect::<Result<_>>()?;
        let files = read_clip_files(file.as_slice(), only.as_slice(), progress)?;
        let from_files = files.iter().flat_map(|file| file.clips.iter().map(|clip| (&file.skeleton, clip)));
        let sources: Vec<_> = given.iter().map(|own| &own.0).zip(&converted).chain(from_files).collect();
        Ok(engine::retarget(&actor, &sources, &options, untangle.as_ref(), progress)?)
    }))
}

pub(super) unsafe fn gait_options(
    space: Space,
    source: *const SinewGaitOptions,
) -> Result<(GaitOptions, Option<engine::Frame>)> {
    let (source, mut options) = (unsafe { memory::read_or_default(source) }?, GaitOptions::default());
    (options.plan, options.root_motion) = (decode(&PLANS, source.plan, "plan")?, source.root_motion != 0);
    Ok((options, input::frame(space, source.up, source.forward)?))
}

unsafe fn gaits(space: Space, source: *const SinewGaitOptions) -> Result<Making> {
    let (options, frame) = unsafe { gait_options(space, source) }?;
    Ok(Box::new(move |mut actor, progress| {
        actor.frame = frame;
        Ok(engine::animate(&actor, &options, progress)?)
    }))
}

unsafe fn follow(space: Space, video: *const SinewVideo, source: *const SinewFollowOptions) -> Result<Making> {
    let (video, source) = unsafe { (memory::read(video)?, memory::read_or_default(source)?) };
    let mut options = FollowOptions::default();
    (options.smoothing, options.camera) =
        (source.smoothing, (source.field_of_view != 0.0).then(|| camera(space, &source)));
    options.validate()?;
    let name = unsafe { read_text(source.name, "name") }?.unwrap_or_else(|| "video".into());
    let rate = Some(video.frames_per_second).filter(|&rate| rate != 0.0);
    type Reader = Box<dyn FnOnce(&Progress) -> engine::Result<Video> + Send>;
    let read: Reader = match unsafe { read_text(video.path, "path") }? {
        Some(_) if !video.pixels.is_null() => return Err(Failure::argument("a video has a path or pixels, not both")),
        Some(path) => {
            let mut file = VideoSource::new(path);
            (file.rate, file.ffmpeg) = (rate, unsafe { read_text(video.ffmpeg, "ffmpeg") }?.map(Into::into));
            Box::new(move |progress| file.read(progress))
        }
        None => {
            memory::require(video.pixels, "the video's pixels")?;
            Video::check_length(video.frame_count)?;
            let mut frames = Video::new(video.width, video.height, rate.unwrap_or(30.0))?;
            let pixels = video.width * video.height;
            for frame in 0..video.frame_count {
                frames.push(&unsafe {
                    memory::read_array(video.pixels.cast::<[u8; 3]>().add(frame * pixels), pixels, "pixels")
                }?)?;
            }
            Box::new(|_| Ok(frames))
        }
    };
    Ok(Box::new(move |actor, progress| {
        Ok(engine::follow(&actor, &read(&progress.span(0.0, 0.1))?, &name, &options, &progress.span(0.1, 1.0))?)
    }))
}

/// Directions, unlike a rotation, mean the same in a space of either hand. Ones that are zero or parallel fail later.
fn camera(space: Space, source: &SinewFollowOptions) -> Camera {
    let [position, forward, up] =
        [source.camera_position, source.camera_forward, source.camera_up].map(|own| space.point(Vec3::from(own)));
    let (back, right) = (-forward.normalize(), forward.cross(up).normalize());
    let rotation = Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back));
    Camera { position, rotation, field_of_view: source.field_of_view }
}
