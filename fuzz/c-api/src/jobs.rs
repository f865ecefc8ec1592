//! Every job on arrays, on a figure of a few tetrahedra. Paths are left null, so that no file is touched.

use std::{mem::zeroed, ptr};

use glam::Vec3;
use sinew_api::{
    bones::*, collision::*, face::capture::*, face::*, humanoid::*, jobs::*, motion::*, options::*, remesh::*,
    results::*, start::*, status::SinewStatus, types::*,
};

use crate::caller::Caller;

/// Each joint's role, parent and place.
const JOINTS: [(&str, i32, [f32; 3]); 15] = [
    ("hips", -1, [0.0, 1.0, 0.0]),
    ("spine", 0, [0.0, 1.2, 0.0]),
    ("head", 1, [0.0, 1.6, 0.0]),
    ("left_upper_arm", 1, [0.2, 1.4, 0.0]),
    ("left_lower_arm", 3, [0.45, 1.4, 0.0]),
    ("left_hand", 4, [0.7, 1.4, 0.0]),
    ("right_upper_arm", 1, [-0.2, 1.4, 0.0]),
    ("right_lower_arm", 6, [-0.45, 1.4, 0.0]),
    ("right_hand", 7, [-0.7, 1.4, 0.0]),
    ("left_upper_leg", 0, [0.15, 0.9, 0.0]),
    ("left_lower_leg", 9, [0.15, 0.5, 0.02]),
    ("left_foot", 10, [0.15, 0.1, 0.0]),
    ("right_upper_leg", 0, [-0.15, 0.9, 0.0]),
    ("right_lower_leg", 12, [-0.15, 0.5, 0.02]),
    ("right_foot", 13, [-0.15, 0.1, 0.0]),
];
const VERTICES: usize = 4 * JOINTS.len();
const EDITS: &str = r#"{"version": 1, "pins": [{"joint": "head", "position": [0, 1.6, 0]}]}"#;

fn joints(c: &mut Caller) -> *const SinewJoint {
    let joint = |&(role, parent, position): &(&str, i32, [f32; 3])| {
        let name = c.buffer([role.as_bytes(), &[0]].concat()).cast();
        SinewJoint { name, role: name, parent, position, ..unsafe { zeroed() } }
    };
    let joints = JOINTS.iter().map(joint).collect();
    c.structs(joints, |c, own| {
        let role =
            ["hips", "spine.2", "left_hand", "tail", "hair", "left_upper_arm_twist", "left_leg1.3", ""][c.below(8)];
        own.role = if c.any() { c.text(role) } else { own.role };
        own.name = if c.any() { c.text(role) } else { own.name };
        own.parent = c.code(own.parent as u32) as i32;
        [own.kind, own.weightless, own.has_tail] = [(); 3].map(|()| c.code(0));
        (own.position, own.rotation, own.tail) = (c.numbers(own.position), c.numbers([0.0; 4]), c.numbers([0.0; 3]));
    })
}

fn mesh(c: &mut Caller, is_rigged: bool) -> *const SinewMesh {
    let corners = [Vec3::ONE, Vec3::new(1.0, -1.0, -1.0), Vec3::new(-1.0, 1.0, -1.0), Vec3::new(-1.0, -1.0, 1.0)];
    let positions = JOINTS.iter().flat_map(|own| corners.map(|corner| (Vec3::from(own.2) + corner * 0.1).to_array()));
    let positions = c.changed(positions.collect(), |c, own| *own = c.numbers(*own));
    let indices =
        (0..VERTICES as u32).step_by(4).flat_map(|at| [0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2].map(|own| at + own));
    let indices = c.changed(indices.collect(), |c, own| *own = c.code(*own));
    let slots =
        c.changed((0..VERTICES as u16).map(|at| at / 4).collect(), |c, own| *own = c.code((*own).into()) as u16);
    let weights = c.changed(vec![1.0; VERTICES], |c, own| *own = c.number(*own));
    let (first_vertex, vertex_count, triangle_count) = (c.code(0) as usize, c.count(VERTICES), c.count(VERTICES));
    let part = SinewPart { name: c.text("Body"), first_vertex, vertex_count, triangle_count, ..unsafe { zeroed() } };
    let mut mesh = SinewMesh {
        positions: c.array(positions).cast(),
        position_stride: [0, 12, 3, usize::MAX][c.code(0) as usize % 4],
        vertex_count: c.count(VERTICES),
        indices: c.array(indices),
        triangle_count: c.count(VERTICES),
        parts: c.one(part),
        part_count: c.count(1),
        ..unsafe { zeroed() }
    };
    if is_rigged {
        (mesh.joints, mesh.joint_count, mesh.influences) = (joints(c), c.count(JOINTS.len()), c.count(1));
        (mesh.weight_joints, mesh.weights) = (c.array(slots), c.array(weights));
    }
    c.one(mesh)
}

fn clip(c: &mut Caller) -> *const SinewClip {
    const FRAMES: usize = 3;
    let turn = f32::from(c.any::<i8>()) / 100.0;
    let local = |frame: usize, &(_, parent, position): &(&str, i32, [f32; 3])| {
        let origin = JOINTS.get(parent as usize).map_or(Vec3::ZERO, |own| own.2.into());
        let position = (Vec3::from(position) - origin).into();
        SinewTransform { position, rotation: [0.0, 0.0, turn * frame as f32, 1.0], scale: [1.0; 3] }
    };
    let poses = (0..FRAMES).flat_map(|frame| JOINTS.iter().map(move |own| local(frame, own)));
    let (poses, times) = (c.changed(poses.collect(), Caller::transform), c.numbers([0.0, 0.03, 0.06]));
    let bones = JOINTS.iter().map(|own| SinewBone { size: 0, name: c.text(own.0), parent: own.1, rest: local(0, own) });
    let bones = bones.collect();
    let clip = SinewClip {
        name: c.text("wave"),
        times: c.array(times.into()),
        frame_count: c.count(FRAMES),
        poses: c.array(poses),
        bones: c.structs(bones, |c, own| c.transform(&mut own.rest)),
        bone_count: c.count(JOINTS.len()),
        ..unsafe { zeroed() }
    };
    c.one(clip)
}

fn rig_options(c: &mut Caller) -> *const SinewRigOptions {
    // The published networks would look for their files.
    let method = [1, 0, 4, 99][c.code(0) as usize % 4];
    let (name, has_skeleton) = (c.text("Hips"), c.any::<bool>());
    let options = SinewRigOptions {
        method,
        skin_method: method,
        plan: c.code(0),
        up: c.code(0),
        forward: c.code(0),
        names: c.code(0),
        existing_rig: c.code(1),
        twist: c.code(0),
        attachments: c.code(1),
        max_bones: c.code(0),
        influences: c.code(4),
        edits: if c.any() { c.text(EDITS) } else { ptr::null() },
        skeleton: if has_skeleton { joints(c) } else { ptr::null() },
        skeleton_joint_count: c.count(JOINTS.len() * usize::from(has_skeleton)),
        reserved_names: c.array(vec![name]),
        reserved_name_count: c.count(1),
        ..unsafe { zeroed() }
    };
    c.one(options)
}

fn skin_options(c: &mut Caller, method: u32) -> *const SinewSkinOptions {
    let options =
        SinewSkinOptions { size: 0, influences: c.code(4), edits: c.text(EDITS), networks: ptr::null(), method };
    c.one(options)
}

fn bake_options(c: &mut Caller) -> *const SinewBakeOptions {
    let left_out = vec![c.code(5), c.code(0)];
    let (count, left_out) = (c.below(3), c.array(left_out));
    let options = SinewBakeOptions {
        crease: c.number(0.25),
        left_out_joints: left_out,
        left_out_joint_count: c.count(count),
        left_out_parts: left_out,
        left_out_part_count: c.code(0) as usize % 3,
        spring_method: c.code(0),
        ..unsafe { zeroed() }
    };
    c.one(options)
}

fn untangle_options(c: &mut Caller) -> *const SinewUntangleOptions {
    let (controls, control_count) = c.controls();
    let options = SinewUntangleOptions {
        // The field solver would train for a minute.
        solver: [0, 1, 99][c.code(0) as usize % 3],
        margin: c.number(0.0),
        independent_frames: c.code(0),
        free_contacts: c.code(0),
        controls,
        control_count,
        bake: bake_options(c),
        ..unsafe { zeroed() }
    };
    c.one(options)
}

fn morph(c: &mut Caller) -> *const SinewMorph {
    let (offsets, vertices) = (c.numbers([0.01; 6]), vec![c.code(8), c.code(9)]);
    let morph = SinewMorph {
        size: 0,
        name: c.text("eyeBlinkLeft"),
        offsets: c.array(offsets.into()),
        count: c.count(2),
        vertices: c.array(vertices),
        first_vertex: c.count(0).wrapping_mul(3),
        normals: std::ptr::null(),
    };
    c.one(morph)
}

fn surface(c: &mut Caller) -> *const SinewSurface {
    let mut rows = |width: usize| {
        let values = (0..width * VERTICES).map(|at| (at % 7) as f32 / 7.0).collect();
        let values = c.changed(values, |c, own| *own = c.number(*own));
        c.array(values)
    };
    let (normals, uvs, colours) = (rows(3), rows(2), rows(3));
    let (width, height, channels) = (c.count(8) as u32, c.count(8) as u32, c.count(4) as u32);
    let (pixels, colour) = (c.array((0..=255).collect()), c.numbers([1.0; 3]));
    let materials = c.one(SinewMaterial { size: 0, pixels, width, height, channels, colour, roughness: 0.0 });
    let surface = SinewSurface { size: 0, normals, uvs, colours, morphs: morph(c), morph_count: c.count(1), materials };
    c.one(surface)
}

fn lod_options(c: &mut Caller) -> *const SinewLodOptions {
    let level = |triangle_count| SinewLevel { triangle_count, ..unsafe { zeroed() } };
    let levels = c.structs(vec![level(59), level(40)], |c, own| {
        own.triangle_count = c.code(own.triangle_count as u32) as usize;
        [own.influences, own.drop_fingers, own.drop_twist, own.drop_face] = [(); 4].map(|()| c.code(0));
    });
    let options = SinewLodOptions { size: 0, levels, level_count: c.count(2), split_head: c.code(0) };
    c.one(options)
}

fn face_options(c: &mut Caller) -> *const SinewFaceOptions {
    let strengths = c.changed(vec![1.0; 52], |c, own| *own = c.number(*own));
    let options = SinewFaceOptions {
        morphs: morph(c),
        morph_count: c.count(1),
        strengths: c.array(strengths),
        up: c.code(0),
        forward: c.code(0),
        reuse: c.code(1),
        turn_normals: c.code(0),
        visemes: c.code(0),
        device: SinewDevice::Cpu as u32,
        ..unsafe { zeroed() }
    };
    c.one(options)
}

fn preview_options(c: &mut Caller) -> *const SinewPreviewOptions {
    let (tile_size, up, forward, title) = (c.code(128), c.code(0), c.code(0), c.text("a"));
    c.one(SinewPreviewOptions { size: 0, tile_size, up, forward, title })
}

fn video(c: &mut Caller) -> (*const SinewVideo, *const SinewFollowOptions) {
    const SIDE: usize = 32;
    let is_figure = |pixel: usize| (12..20).contains(&(pixel % SIDE)) && (4..28).contains(&(pixel / SIDE % SIDE));
    let pixels = (0..2 * SIDE * SIDE * 4).map(|byte| if is_figure(byte / 4) { 200 } else { 30 }).collect();
    let video = SinewVideo {
        pixels: c.array(pixels),
        width: c.count(SIDE),
        height: c.count(SIDE),
        frame_count: c.count(2),
        frames_per_second: c.number(30.0),
        ..unsafe { zeroed() }
    };
    let options = SinewFollowOptions {
        size: 0,
        name: c.text("found"),
        smoothing: c.number(1.0),
        field_of_view: c.number(40.0),
        camera_position: c.numbers([0.0, 1.0, 3.0]),
        camera_forward: c.numbers([0.0, 0.0, -1.0]),
        camera_up: c.numbers([0.0, 1.0, 0.0]),
    };
    (c.one(video), c.one(options))
}

unsafe fn start(c: &mut Caller, job: *mut SinewJob) -> SinewStatus {
    let (context, kind, is_rigged) = (c.context, c.any::<u8>() % 18, c.code(0) == 0);
    let body = mesh(c, is_rigged);
    unsafe {
        match kind {
            0 => sinew_check_start(context, body, job),
            1 => sinew_rig_start(context, body, rig_options(c), job),
            2 => sinew_skin_start(context, body, skin_options(c, 1), job),
            3 => sinew_transfer_start(context, body, mesh(c, false), skin_options(c, 0), job),
            4 => sinew_preview_start(context, body, preview_options(c), job),
            5 => sinew_bake_start(context, body, bake_options(c), job),
            6 => sinew_untangle_start(context, body, clip(c), c.count(1), untangle_options(c), job),
            7 => {
                let options = SinewRetargetOptions { in_place: c.code(0), free_feet: c.code(0), ..zeroed() };
                sinew_retarget_start(context, body, clip(c), c.count(1), c.one(options), job)
            }
            8 => {
                let [plan, up, forward, root_motion] = [(); 4].map(|()| c.code(0));
                sinew_gaits_start(
                    context,
                    body,
                    c.one(SinewGaitOptions { size: 0, plan, up, forward, root_motion }),
                    job,
                )
            }
            9 => {
                let (video, options) = video(c);
                sinew_follow_start(context, body, video, options, job)
            }
            10 => sinew_face_start(context, body, face_options(c), job),
            11 => sinew_face_check_start(context, body, face_options(c), job),
            12 => sinew_face_preview_start(context, body, face_options(c), c.code(0), preview_options(c), job),
            13 => {
                let take = b"Timecode,JawOpen\n10:00:00:29,0\n";
                sinew_capture_start(context, c.array(take.into()), c.count(take.len()), job)
            }
            14 => sinew_lods_start(context, body, surface(c), lod_options(c), job),
            15 => sinew_face_open_start(context, body, surface(c), face_options(c), job),
            16 => sinew_face_find_sealed_start(context, body, surface(c), face_options(c), job),
            _ => {
                let (posed, count) = c.room(JOINTS.len());
                let (count, size) = (count.min(JOINTS.len()), size_of::<SinewHumanJoint>());
                sinew_humanoid_pose(context, joints(c), count, c.code(0), c.code(0), posed, size)
            }
        }
    }
}

pub unsafe fn run(c: &mut Caller) {
    /// A job that takes longer is cancelled, and the context's end then waits for it.
    const MILLISECONDS: u32 = 3000;
    let (mut job, mut length) = (SinewJob { id: 0 }, 0);
    unsafe {
        let status = start(c, &mut job);
        c.worked(status);
        if c.code(0) == 1 {
            sinew_job_cancel(job);
        }
        c.worked(sinew_job_wait(job, MILLISECONDS));
        let (progress, summary) = (c.one(zeroed()), c.one(zeroed()));
        c.worked(sinew_job_poll(job, progress));
        c.worked(sinew_job_get_summary(job, summary));
        let (joints, capacity) = c.room(100);
        c.worked(sinew_job_get_joints(job, joints, capacity, size_of::<SinewJoint>()));
        let ((slots, most), (weights, capacity)) = (c.room(8 * VERTICES), c.room(8 * VERTICES));
        c.worked(sinew_job_get_weights(job, slots, weights, capacity.min(most)));
        for text in [sinew_job_get_message, sinew_job_get_report, sinew_job_get_warnings, sinew_job_get_fallback] {
            let (buffer, capacity) = c.room(200);
            c.worked(text(job, buffer, capacity, &mut length));
        }
        for bytes in [sinew_job_get_png, sinew_job_get_blob] {
            let (buffer, capacity) = c.room(2000);
            c.worked(bytes(job, buffer, capacity, &mut length));
        }
        let ((poses, capacity), index, clip) = (c.room(3 * JOINTS.len()), c.below(3), c.one(zeroed()));
        c.worked(sinew_job_get_clip(job, index, poses, capacity));
        c.worked(sinew_job_get_new_clip(job, index, clip));
        let copy = c.one(zeroed());
        c.worked(sinew_job_get_copy(job, index, copy));
        let (times, capacity) = c.room(1);
        c.worked(sinew_job_get_capture(job, times, ptr::null_mut(), ptr::null_mut(), capacity, &mut length));
    }
}
