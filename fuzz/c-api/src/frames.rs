//! What a game calls: loading a character on its own bones, and stepping it.

use std::{mem::zeroed, ptr};

use sinew_api::{bones::*, characters::*, face::names::*, instances::*, shapes::*, springs::*};

use crate::caller::Caller;

const BLOB: &[u8] = include_bytes!("../../../rust/runtime/tests/fixtures/hero-v1.sinew");

type Getter<T> = unsafe extern "C" fn(SinewCharacter, *mut T, usize, usize) -> sinew_api::status::SinewStatus;

unsafe fn get<T: Copy + 'static>(c: &mut Caller, character: SinewCharacter, getter: Getter<T>, count: usize) -> Vec<T> {
    let (buffer, capacity) = c.room::<T>(count);
    unsafe {
        let worked = c.worked(getter(character, buffer, capacity, size_of::<T>())) && !buffer.is_null();
        if worked { std::slice::from_raw_parts(buffer, count).to_vec() } else { Vec::new() }
    }
}

unsafe fn load(c: &mut Caller, options: *const SinewCharacterOptions) -> Option<(SinewCharacter, SinewCharacterInfo)> {
    let (length, mut character) = (c.count(BLOB.len()), SinewCharacter { id: 0 });
    unsafe {
        let mut info = SinewCharacterInfo { size: size_of::<SinewCharacterInfo>(), ..zeroed() };
        c.worked(sinew_character_load(c.context, BLOB.as_ptr(), length, options, &mut character));
        c.worked(sinew_character_get_info(character, &mut info)).then_some((character, info))
    }
}

pub unsafe fn play(c: &mut Caller) {
    unsafe {
        tables(c);
        let Some((plain, info)) = load(c, ptr::null()) else { return };
        let bones = get(c, plain, sinew_character_get_bones, info.bone_count);
        let springs = get(c, plain, sinew_character_get_springs, info.spring_count);
        let colliders = get(c, plain, sinew_character_get_colliders, info.collider_count);
        let rest: Vec<SinewTransform> = bones.iter().map(|bone| bone.rest).collect();
        let options = SinewCharacterOptions {
            size: 0,
            bone_count: c.count(bones.len()),
            spring_count: c.count(springs.len()),
            collider_count: c.count(colliders.len()),
            bones: c.structs(bones, |c, own| {
                own.parent = c.code(own.parent as u32) as i32;
                own.name = if c.code(0) == 0 { own.name } else { c.text("hips") };
                c.transform(&mut own.rest);
            }),
            springs: c.structs(springs, change_spring),
            colliders: c.structs(colliders, |c, own| {
                (own.bone, own.radius) = (c.code(own.bone), c.number(own.radius));
                (own.start, own.end) = (c.numbers(own.start), c.numbers(own.end));
            }),
        };
        let options = c.one(options);
        let (character, info) = load(c, options).unwrap_or((plain, info));
        get(c, character, sinew_character_get_capsules, info.capsule_count);
        get(c, character, sinew_character_get_limits, info.limit_count);
        get(c, character, sinew_character_get_hulls, info.hull_count);
        let (points, capacity) = c.room(3 * info.hull_point_count);
        c.worked(sinew_character_get_hull_points(character, points, capacity));

        let mut instance = SinewInstance { id: 0 };
        c.worked(sinew_instance_create(character, &mut instance));
        for _ in 0..=c.below(4) {
            step(c, instance, &rest);
            match c.code(0) {
                1 => c.worked(sinew_instance_reset(instance)),
                2 => c.worked(sinew_instance_destroy(instance)),
                3 => c.worked(sinew_character_destroy(character)),
                4 => c.worked(sinew_instance_destroy(SinewInstance { id: character.id })),
                _ => true,
            };
        }
    }
}

fn change_spring(c: &mut Caller, own: &mut SinewSpring) {
    (own.bone, own.neighbour) = (c.code(own.bone), c.code(own.neighbour as u32) as i32);
    (own.span, own.gravity, own.sags) = (c.numbers(own.span), c.numbers(own.gravity), c.code(own.sags));
    [own.stiffness, own.drag, own.shelter, own.radius, own.cone] =
        c.numbers([own.stiffness, own.drag, own.shelter, own.radius, own.cone]);
    let spring = c.one(*own);
    unsafe {
        let vrm = SinewVrmSpring { stiffness: c.number(1.0), drag_force: c.number(0.5), ..zeroed() };
        let vrm = c.one(vrm);
        c.worked(sinew_spring_from_vrm(c.context, vrm, spring));
        c.worked(sinew_spring_to_vrm(c.context, spring, vrm));
    }
}

unsafe fn step(c: &mut Caller, instance: SinewInstance, rest: &[SinewTransform]) {
    let (mut pose, turn) = (c.changed(rest.to_vec(), Caller::transform), f32::from(c.any::<i8>()) / 100.0);
    pose.iter_mut().for_each(|own| own.rotation[2] += turn);
    let ((controls, control_count), bone_count) = (c.controls(), c.count(pose.len()).min(pose.len()));
    let pose = c.array(pose);
    let step = SinewStep {
        size: 0,
        instance: SinewInstance { id: instance.id ^ u64::from(c.code(0)) },
        pose,
        bone_count,
        seconds: c.number(0.02),
        flags: c.code(0),
        margin: c.number(0.0),
        fade: c.number(0.0),
        controls,
        control_count,
        world_position: c.numbers([0.0; 3]).map(f64::from),
        world_rotation: c.numbers([0.0; 4]),
        world_scale: c.numbers([1.0; 3]),
        status: 0,
        outcome: 0,
        reserved: 0,
    };
    let count = 1 + c.below(2);
    let steps = if count == 1 { c.one(step) } else { c.structs(vec![step; count], |_, _| ()) };
    unsafe {
        if c.worked(sinew_step_batch(steps, count)) && bone_count > 0 {
            let rotations = std::slice::from_raw_parts(pose, bone_count).iter().flat_map(|own| own.rotation);
            assert!(rotations.into_iter().all(f32::is_finite));
        }
    }
}

unsafe fn tables(c: &mut Caller) {
    let (set, index, name, mut found) = (c.code(0), c.below(60), c.text("jawOpen"), 0);
    let ((buffer, capacity), (values, count)) = (c.room(20), c.room(SINEW_SHAPE_COUNT));
    let shapes = c.array(vec![0.0; SINEW_SHAPE_COUNT]);
    unsafe {
        c.worked(sinew_face_get_name(set, index, buffer, capacity, ptr::null_mut()));
        c.worked(sinew_face_find_shape(name, &mut found));
        c.worked(sinew_face_mix(set, values, count, shapes));
    }
}
