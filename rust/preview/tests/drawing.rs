//! What the pictures show, pixel by pixel.

use glam::{Vec3, vec3};
use sinew_core::{Bone, Frame, Joint, Mesh, Role, Side, Skeleton, Skin};
use sinew_preview::{Camera, Image, Options, Tile, sheet};

const SIZE: usize = 128;

/// A square that faces +Z, cut into strips.
fn square(strips: u32) -> Mesh {
    let positions = (0..=strips).flat_map(|i| [-1.0, 1.0].map(|y| vec3(2.0 * i as f32 / strips as f32 - 1.0, y, 0.0)));
    let triangles = (0..strips).flat_map(|i| [[0, 2, 1], [1, 2, 3]].map(|triangle| triangle.map(|v| v + 2 * i)));
    Mesh::new(positions.collect(), triangles.collect())
}

fn front(mesh: &Mesh) -> Tile<'_> {
    Tile::new(&mesh.positions, &mesh.triangles, Camera::front(Frame::CANONICAL))
}

fn pixel(image: &Image, x: usize, y: usize) -> [u8; 3] {
    image.pixels()[y * image.width() + x]
}

fn arms() -> Skeleton {
    let mut skeleton = Skeleton::default();
    let hips = Some(skeleton.push(Joint::with_role(Role::centre(Bone::Hips), None, Vec3::ZERO, Vec3::Y)));
    for side in Side::BOTH {
        let out = Vec3::X * side.sign();
        skeleton.push(Joint::with_role(Role::new(Bone::Wing, side), hips, out * 0.3, out));
    }
    skeleton
}

#[test]
fn winding_and_thin_triangles_leave_no_trace() {
    let whole = front(&square(1)).draw(SIZE, SIZE);
    let mut shredded = square(997);
    shredded.triangles.iter_mut().step_by(3).for_each(|triangle| triangle.reverse());
    let shredded = front(&shredded).draw(SIZE, SIZE);
    assert!(pixel(&whole, 64, 72)[0] > 120 && pixel(&whole, 1, 72)[0] < 60);
    let channels = whole.pixels().as_flattened().iter().zip(shredded.pixels().as_flattened());
    assert!(channels.into_iter().all(|(a, b)| a.abs_diff(*b) <= 1));
}

#[test]
fn the_nearer_surface_hides_the_farther_in_either_order() {
    let mut mesh = square(1);
    mesh.positions.extend(square(1).positions.iter().map(|&point| point + Vec3::Z));
    mesh.triangles.extend([[4, 6, 5], [5, 6, 7]]);
    let colours = [[Vec3::X; 4], [Vec3::Y; 4]].concat();
    for _ in 0..2 {
        let mut tile = front(&mesh);
        tile.colours = Some(&colours);
        assert!(matches!(pixel(&tile.draw(SIZE, SIZE), 50, 70), [0, 100..=255, 0]));
        tile.camera = Camera::orbit(Frame::CANONICAL, 180.0, 0.0);
        assert!(matches!(pixel(&tile.draw(SIZE, SIZE), 50, 70), [100..=255, 0, 0]));
        mesh.triangles.reverse();
    }
}

#[test]
fn a_slanted_edge_is_anti_aliased() {
    let mesh = Mesh::new(vec![Vec3::ZERO, Vec3::X, vec3(0.37, 1.0, 0.0)], vec![[0, 1, 2]]);
    let image = front(&mesh).draw(SIZE, SIZE);
    assert!(image.pixels().iter().filter(|pixel| (65..130).contains(&pixel[0])).count() > 50);
}

#[test]
fn the_left_side_is_blue_and_on_the_viewers_right() {
    let (mesh, skeleton) = (square(1), arms());
    let mut tile = front(&mesh);
    tile.skeleton = Some(&skeleton);
    let image = tile.draw(SIZE, SIZE);
    let ([left_red, _, left_blue], [right_red, _, right_blue]) = (pixel(&image, 86, 72), pixel(&image, 42, 72));
    assert!(left_blue / 2 > left_red && right_red / 2 > right_blue);
}

#[test]
fn a_sheet_is_the_same_on_any_thread_count_and_survives_png() {
    let (mesh, skeleton) = (square(4), arms());
    let skin = Skin { influences: 1, joints: vec![2, 2, 2, 2, 0, 0, 1, 1, 1, 1], weights: vec![1.0; 10] };
    let mut options = Options::default();
    (options.tile_size, options.title) = (SIZE, "héros 勇者\n".repeat(40));
    let draw = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| sheet(&mesh, Some((&skeleton, Some(&skin))), Frame::CANONICAL, &options))
    };
    let image = draw(1);
    assert!(image == draw(3));
    assert!(image.height() > sheet(&mesh, None, Frame::CANONICAL, &options).height());

    let mut reader = png::Decoder::new(std::io::Cursor::new(image.to_png())).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    assert_eq!(reader.next_frame(&mut bytes).unwrap().width as usize, image.width());
    assert!(bytes == image.pixels().as_flattened());
}

#[test]
fn degenerate_geometry_draws_only_the_backdrop() {
    let backdrop = front(&Mesh::default()).draw(SIZE, SIZE);
    for point in [Vec3::ZERO, Vec3::MAX, Vec3::NAN] {
        let mesh = Mesh::new(vec![point, -point, point], vec![[0, 1, 2]]);
        assert!(front(&mesh).draw(SIZE, SIZE) == backdrop);
    }
}
