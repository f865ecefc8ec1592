//! Motion capture files.

use glam::{Vec3, vec3};
use sinew_core::{Clip, Result, Skeleton};
use sinew_formats::{Sampling, read_clips};

use crate::fixtures::{assert_close, folder};

const CAPTURE: &str = "HIERARCHY
ROOT Hips
{
	OFFSET 0 0 0
	CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
	JOINT Upper Body
	{
		OFFSET 0 2 0
		CHANNELS 3 Zrotation Xrotation Yrotation
		End Site
		{
			OFFSET 0 1 0
		}
	}
}
MOTION
Frames: 2
Frame Time: .5
0 0 0 0 0 0 0 0 0
1 2 3 90 90 0 0 0 0
";

fn read(text: &str) -> Result<(Skeleton, Clip)> {
    let folder = folder(&[("take.BVH", text.as_bytes())]);
    read_clips(folder.path().join("take.BVH"), Sampling::Dense)
        .map(|(skeleton, mut clips, _)| (skeleton, clips.remove(0)))
}

#[test]
fn channels_apply_in_their_order_however_the_file_was_saved() {
    let saved = [
        CAPTURE.replace('\n', "\r\n"),
        format!("\u{feff}{CAPTURE}\n\n"),
        CAPTURE.replace("\n\t{", " {").replace('\t', "  "),
        CAPTURE.replace("\n\t{\n\t\t", "{").replace("Y\nR", "Y R").replace("End Site", "End Effector"),
        CAPTURE.replace(" Zrot", "\nZrot").replace("1 2 3 ", "1 2 3\n"),
    ];
    for text in saved.iter().map(String::as_str).chain([CAPTURE, CAPTURE.trim_end()]) {
        let (skeleton, clip) = read(text).unwrap();
        let upper = &skeleton.joints[1];
        assert_eq!(
            (upper.name.as_str(), upper.tail, &clip.times[..]),
            ("Upper Body", Some(3.0 * Vec3::Y), &[0.0, 0.5][..])
        );
        // The last channel turns first: X takes up to +Z, which the turn about Z then leaves.
        assert_close(&[skeleton.world(&clip.poses[1])[1].translation.into()], &[vec3(1.0, 2.0, 5.0)]);
    }
}

#[test]
fn position_channels_that_stay_at_zero_leave_a_bone_its_length() {
    let text = CAPTURE.replace("3 Zrotation Xrotation Yrotation\n\t\tEnd", "3 Xposition Yposition Zposition\n\t\tEnd");
    assert_ne!(text, CAPTURE);
    assert_eq!(read(&text).unwrap().1.poses[1][1].translation, 2.0 * Vec3::Y);
}

#[test]
fn a_damaged_capture_is_refused_with_the_cause() {
    for (from, to, cause) in [
        ("Frames: 2", "Frames: 3", "2 of its 3 frames"),
        ("Frames: 2", "Frames: 4000000000", "frames"),
        ("Time: .5", "Time: 0", "frame time"),
        ("90 90", "90 nan", "frame 1"),
        ("90 90", "90 90 90", "more numbers"),
        (".5\n0 0", ".5\n0", "frame 0: it has fewer"),
        ("Xposition", "Xscale", "Xscale"),
        ("}\nMOTION", "MOTION", "brace"),
        ("HIERARCHY", "solid", "not BVH"),
    ] {
        let message = read(&CAPTURE.replace(from, to)).unwrap_err().to_string();
        assert!(message.contains("take.BVH") && message.contains(cause), "{message}");
    }
    assert!((0..CAPTURE.len() - 2).all(|length| read(&CAPTURE[..length]).is_err()));
}
