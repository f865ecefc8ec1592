use std::sync::LazyLock;

use glam::{IVec2, Vec2, Vec3};

static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| match byte as f32 / 255.0 {
        dark @ ..0.04045 => dark / 12.92,
        light => ((light + 0.055) / 1.055).powf(2.4),
    })
});

/// The linear colour of an sRGB pixel.
pub fn to_linear(pixel: [u8; 3]) -> Vec3 {
    pixel.map(|byte| LINEAR[usize::from(byte)]).into()
}

/// The sRGB pixel of a linear colour.
pub fn to_srgb(colour: Vec3) -> [u8; 3] {
    let encode = |value: f32| if value < 0.003_130_8 { 12.92 * value } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 };
    colour.to_array().map(|value| (255.0 * encode(value) + 0.5) as u8)
}

/// A picture of at least one pixel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Texture {
    /// The pixels in a row.
    pub width: usize,
    /// Whole rows of sRGB, from the top.
    pub pixels: Vec<[u8; 3]>,
}

impl Texture {
    /// The number of rows.
    pub fn height(&self) -> usize {
        self.pixels.len() / self.width
    }

    /// The linear colour at a place from the top left, filtered and repeated as a GPU would.
    pub fn sample(&self, uv: Vec2) -> Vec3 {
        let size = IVec2::new(self.width as i32, self.height() as i32);
        let at = if uv.is_finite() { uv.fract_gl() * size.as_vec2() - 0.5 } else { Vec2::ZERO };
        let texel = |x: i32, y: i32| {
            let at = (at.floor().as_ivec2() + IVec2::new(x, y)).rem_euclid(size);
            to_linear(self.pixels[at.y as usize * self.width + at.x as usize])
        };
        let Vec2 { x, y } = at.fract_gl();
        texel(0, 0).lerp(texel(1, 0), x).lerp(texel(0, 1).lerp(texel(1, 1), x), y)
    }
}
