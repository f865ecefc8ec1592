//! Biovision's motion capture files: a skeleton with no mesh, and one clip.

use glam::{Quat, Vec3};
use sinew_core::{Clip, Error, Joint, Progress, Result, Skeleton, Transform};

use crate::{error::invalid, names::Names};

/// Stands for the end of a line among the words of the hierarchy, where it ends a name and means nothing else.
const LINE_END: &str = "\n";

#[derive(Clone, Copy)]
enum Channel {
    Position(usize),
    Rotation(usize),
}

/// The skeleton has every angle at zero, and is in the file's own units and axes. The clip has no name.
pub(crate) fn load(bytes: &[u8], progress: &Progress) -> Result<(Skeleton, Clip)> {
    let text = String::from_utf8_lossy(bytes);
    let mut lines =
        text.trim_start_matches('\u{feff}').split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty());
    let head = lines.by_ref().take_while(|line| !line.eq_ignore_ascii_case("MOTION"));
    let mut words = head.flat_map(|line| words_of(line).chain([LINE_END]));
    if !words.next().is_some_and(|word| word.eq_ignore_ascii_case("HIERARCHY")) {
        return Err(invalid("the file is not BVH in UTF-8: it does not start with HIERARCHY"));
    }
    let (skeleton, channels) = hierarchy(words)?;
    let mut field = |name: &str| {
        let found =
            lines.next().and_then(|line| line.split_once(':')).filter(|(key, _)| key.trim().eq_ignore_ascii_case(name));
        found
            .map(|(_, value)| value.trim())
            .ok_or_else(|| invalid(format!("the file is truncated, or has no {name:?}")))
    };
    let frames: usize = field("Frames")?.parse().map_err(|_| invalid("its number of frames is not a whole number"))?;
    let step = number(Some(field("Frame Time")?))?;
    Clip::check_size("", frames, skeleton.joints.len())?;
    if step <= 0.0 {
        return Err(invalid("its frame time is not above zero"));
    }
    let (rest, mut clip) = (skeleton.rest_pose(), Clip::default());
    for frame in 0..frames {
        progress.check()?;
        let Some(line) = lines.next() else { break };
        let pose = pose(&rest, &channels, line, &mut lines);
        clip.poses.push(pose.map_err(|error| invalid(format!("frame {frame}: {error}")))?);
        clip.times.push(frame as f32 * step);
    }
    if clip.times.len() < frames {
        return Err(invalid(format!("the file is truncated: it has {} of its {frames} frames", clip.times.len())));
    }
    // Some programs give every joint position channels, and leave them at zero.
    for joint in (0..rest.len()).filter(|&joint| skeleton.joints[joint].parent.is_some()) {
        if clip.poses.iter().all(|pose| pose[joint].translation == Vec3::ZERO) {
            clip.poses.iter_mut().for_each(|pose| pose[joint].translation = rest[joint].translation);
        }
    }
    clip.validate(rest.len())?;
    Ok((skeleton, clip))
}

fn number(word: Option<&str>) -> Result<f32> {
    let word = word.ok_or_else(|| invalid("a number is missing"))?;
    word.parse()
        .ok()
        .filter(|value: &f32| value.is_finite())
        .ok_or_else(|| invalid(format!("{word:?} is not a number")))
}

/// A brace is a word of its own, with or without spaces around it.
fn words_of(line: &str) -> impl Iterator<Item = &str> {
    let pieces = line.split_whitespace().flat_map(|word| word.split_inclusive(['{', '}']));
    let parted = pieces.flat_map(|piece| <[&str; 2]>::from(piece.split_at(piece.trim_end_matches(['{', '}']).len())));
    parted.filter(|word| !word.is_empty())
}

fn next<'a>(words: &mut impl Iterator<Item = &'a str>) -> Option<&'a str> {
    words.find(|&word| word != LINE_END)
}

/// A name may have spaces.
fn name<'a>(words: &mut impl Iterator<Item = &'a str>) -> String {
    words.take_while(|word| !["{", LINE_END].contains(word)).collect::<Vec<_>>().join(" ")
}

/// The joints, and each channel in the order of a frame's numbers, with its joint.
fn hierarchy<'a>(mut words: impl Iterator<Item = &'a str>) -> Result<(Skeleton, Vec<(usize, Channel)>)> {
    let (mut skeleton, mut channels) = (Skeleton::default(), Vec::new());
    // The joints whose braces are open, each with whether it is only its end site that is.
    let mut open: Vec<(usize, bool)> = Vec::new();
    while let Some(word) = next(&mut words) {
        let inside = open.last().copied().ok_or_else(|| invalid(format!("{word:?} is outside any joint")));
        match word.to_ascii_uppercase().as_str() {
            "ROOT" | "JOINT" => {
                if skeleton.joints.len() == Skeleton::MAX_JOINTS {
                    return Err(Error::LimitExceeded(format!("it has over {} joints", Skeleton::MAX_JOINTS)));
                }
                let parent = open.last().map(|own| own.0);
                let position = parent.map_or(Vec3::ZERO, |parent| skeleton.joints[parent].position);
                open.push((skeleton.push(Joint::new(name(&mut words), parent, position)), false));
            }
            "END" => {
                name(&mut words);
                open.push((inside?.0, true));
            }
            "OFFSET" => {
                let mut number = || number(next(&mut words));
                let offset = Vec3::new(number()?, number()?, number()?);
                let (joint, is_end) = inside.map(|(joint, is_end)| (&mut skeleton.joints[joint], is_end))?;
                match is_end {
                    true => joint.tail = Some(joint.position + offset).filter(|_| offset != Vec3::ZERO),
                    false => joint.position += offset,
                }
            }
            "CHANNELS" => {
                let joint = inside?.0;
                for _ in 0..number(next(&mut words))? as usize {
                    let word = next(&mut words).ok_or_else(|| invalid("the file is truncated among its channels"))?;
                    channels.push((joint, channel(word)?));
                }
            }
            "}" => drop(inside.map(|_| open.pop())?),
            "{" => {}
            _ => return Err(invalid(format!("its hierarchy has the unknown word {word:?}"))),
        }
    }
    if !open.is_empty() {
        return Err(invalid("the file is truncated, or a joint's brace is not closed"));
    }
    let names = Names::default().claim_all(skeleton.joints.iter().map(|joint| joint.name.as_str()), "joint");
    skeleton.joints.iter_mut().zip(names).for_each(|(joint, name)| joint.name = name);
    skeleton.validate()?;
    Ok((skeleton, channels))
}

fn channel(word: &str) -> Result<Channel> {
    match word.to_ascii_lowercase().as_bytes() {
        [axis @ b'x'..=b'z', kind @ ..] if kind == b"position" => Ok(Channel::Position(usize::from(axis - b'x'))),
        [axis @ b'x'..=b'z', kind @ ..] if kind == b"rotation" => Ok(Channel::Rotation(usize::from(axis - b'x'))),
        _ => Err(Error::Unsupported(format!("the channel {word:?} is neither a position nor a rotation"))),
    }
}

/// A frame starts on a line of its own, and may run on over the next.
fn pose<'a>(
    rest: &[Transform],
    channels: &[(usize, Channel)],
    line: &'a str,
    lines: &mut impl Iterator<Item = &'a str>,
) -> Result<Vec<Transform>> {
    let (mut pose, mut words) = (rest.to_vec(), line.split_whitespace());
    for &(joint, channel) in channels {
        let word = words.next().or_else(|| {
            words = lines.next()?.split_whitespace();
            words.next()
        });
        match (channel, number(word)?) {
            (Channel::Position(axis), value) => pose[joint].translation[axis] = value,
            (Channel::Rotation(axis), value) => {
                pose[joint].rotation *= Quat::from_axis_angle(Vec3::AXES[axis], value.to_radians())
            }
        }
    }
    words.next().map_or(Ok(pose), |_| {
        Err(invalid(format!("it has fewer or more numbers than the {} channels", channels.len())))
    })
}
