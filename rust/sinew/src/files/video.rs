//! Videos, from a folder of frames or through the user's ffmpeg, and the files that describe their cameras.

use std::{
    ffi::OsString,
    io::{BufReader, ErrorKind, Read},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use glam::{Mat3, Vec3};
use sinew_core::{Error, Progress, Result};
use sinew_motion::follow::{Camera, Video};

use super::{about, read_text};

/// ffmpeg's readers of files that hold their own frames.
const CONTAINERS: &str = "mov,matroska,avi,asf,flv,ogg,mpeg,mpegts,mxf,ivf,yuv4mpegpipe,h264,hevc,gif,apng";

/// Where a video comes from.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct VideoSource {
    /// A folder of PNG, JPEG, BMP or TGA frames, in the order of the numbers in their names, or a file that ffmpeg reads.
    pub path: PathBuf,
    /// Frames a second. Without it, a file's own, and 30 for a folder.
    pub rate: Option<f32>,
    /// The ffmpeg program, if it is not on the PATH.
    pub ffmpeg: Option<PathBuf>,
}

impl VideoSource {
    /// A video at its own rate.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }

    /// The files that hold it, in order.
    pub fn files(&self) -> Result<Vec<PathBuf>> {
        let list = || -> std::io::Result<Vec<PathBuf>> {
            if !std::fs::metadata(&self.path)?.is_dir() {
                return Ok(vec![self.path.clone()]);
            }
            let mut frames: Vec<PathBuf> =
                std::fs::read_dir(&self.path)?.map(|own| Ok(own?.path())).collect::<std::io::Result<_>>()?;
            // macOS leaves a hidden "._" twin of each file on other systems' disks.
            frames.retain(|path| {
                image::ImageFormat::from_path(path).is_ok_and(|own| own.reading_enabled())
                    && !name_of(path).starts_with('.')
            });
            frames.sort_by(|a, b| natord::compare(&name_of(a), &name_of(b)));
            Ok(frames)
        };
        list().map_err(|error| Error::Io(format!("{}: cannot read: {error}", self.path.display())))
    }

    /// Reads all of it.
    pub fn read(&self, progress: &Progress) -> Result<Video> {
        let files = self.files()?;
        if self.path.is_dir() {
            self.read_frames(&files, progress)
        } else {
            self.decode(progress).map_err(about(&self.path))
        }
    }

    fn read_frames(&self, files: &[PathBuf], progress: &Progress) -> Result<Video> {
        Video::check_length(files.len()).map_err(about(&self.path))?;
        let mut video = None;
        for (number, path) in files.iter().enumerate() {
            progress.report(number as f32 / files.len() as f32, "reading the video")?;
            let mut add = || {
                let unreadable = |error| Error::InvalidInput(format!("it cannot be read as a picture: {error}"));
                let (width, height) = image::image_dimensions(path).map_err(unreadable)?;
                let empty = Video::new(width as usize, height as usize, self.rate.unwrap_or(30.0))?;
                let frame = image::open(path).map_err(unreadable)?.into_rgba8();
                video.get_or_insert(empty).push(&frame.pixels().map(|pixel| keyed(pixel.0)).collect::<Vec<_>>())
            };
            add().map_err(about(path))?;
        }
        video.ok_or_else(|| {
            about(&self.path)(Error::InvalidInput("the folder holds no PNG, JPEG, BMP or TGA frames".into()))
        })
    }

    fn decode(&self, progress: &Progress) -> Result<Video> {
        let program = self.ffmpeg.as_deref().unwrap_or(Path::new("ffmpeg"));
        // So that no name is taken for an option or an address, and no playlist reaches the network or another file.
        let input: OsString = ["file:".as_ref(), self.path.as_os_str()].into_iter().collect();
        let mut command = Command::new(program);
        command.args(["-nostdin", "-loglevel", "error", "-protocol_whitelist", "file"]);
        command.args(["-format_whitelist", CONTAINERS, "-i"]).arg(input);
        command.args(["-an", "-vf", "scale=iw*sar:ih,setsar=1", "-pix_fmt", "yuv444p", "-f", "yuv4mpegpipe", "-"]);
        let started = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = started.map_err(|error| match error.kind() {
            ErrorKind::NotFound => Error::Unsupported(format!(
                "a video file needs ffmpeg, and {program:?} was not found: install it, or give a folder of frames instead"
            )),
            _ => Error::Io(format!("cannot run {program:?}: {error}")),
        })?;
        let (pixels, errors) = (child.stdout.take(), child.stderr.take());
        std::thread::scope(|scope| {
            let complaints = scope.spawn(|| {
                let mut text = Vec::new();
                errors.map(|mut pipe| pipe.read_to_end(&mut text));
                String::from_utf8_lossy(&text).lines().last().unwrap_or_default().replace(char::is_control, " ")
            });
            let video = pixels.map_or(Ok(None), |pipe| self.read_stream(BufReader::new(pipe), progress));
            if video.is_err() {
                // It may have ended already.
                let _ = child.kill();
            }
            let (worked, complaint) =
                (child.wait().is_ok_and(|status| status.success()), complaints.join().unwrap_or_default());
            video?.filter(|_| worked).ok_or_else(|| Error::InvalidInput(format!("ffmpeg cannot read it: {complaint}")))
        })
    }

    /// `None` if ffmpeg gave no whole stream.
    fn read_stream(&self, stream: impl Read, progress: &Progress) -> Result<Option<Video>> {
        let Ok(mut decoder) = y4m::decode(stream) else { return Ok(None) };
        let own = decoder.get_framerate();
        let mut video = Video::new(
            decoder.get_width(),
            decoder.get_height(),
            self.rate.unwrap_or(own.num as f32 / own.den as f32),
        )?;
        loop {
            progress.report(video.len() as f32 / Video::MAX_FRAMES as f32, "reading the video")?;
            match decoder.read_frame() {
                Ok(frame) => {
                    let pixels = frame.get_y_plane().iter().zip(frame.get_u_plane()).zip(frame.get_v_plane());
                    video.push(&pixels.map(|((&y, &u), &v)| to_rgb([y, u, v])).collect::<Vec<_>>())?;
                }
                Err(y4m::Error::EOF) => return Ok(Some(video)),
                Err(_) => return Ok(None),
            }
        }
    }
}

fn name_of(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// Puts what is transparent in front of a colour that few characters have.
fn keyed([red, green, blue, alpha]: [u8; 4]) -> [u8; 3] {
    const KEY: Vec3 = Vec3::new(255.0, 0.0, 255.0);
    KEY.lerp(Vec3::from([red, green, blue].map(f32::from)), f32::from(alpha) / 255.0)
        .to_array()
        .map(|own| own.round() as u8)
}

/// BT.601, whatever the video's own standard: colours are only compared with each other.
fn to_rgb(yuv: [u8; 3]) -> [u8; 3] {
    const TO_RGB: Mat3 = Mat3::from_cols_array(&[1.164, 1.164, 1.164, 0.0, -0.392, 2.017, 1.596, -0.813, 0.0]);
    (TO_RGB * (Vec3::from(yuv.map(f32::from)) - Vec3::new(16.0, 128.0, 128.0)) + 0.5).to_array().map(|own| own as u8)
}

/// Reads a camera file: see `docs/motion.md`.
pub fn read_camera(path: &Path) -> Result<Camera> {
    let parse = |text: String| {
        serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| Error::InvalidInput(format!("it is not a camera: {error}")))
    };
    read_text(path, "a camera", 1 << 20).and_then(parse).map_err(about(path))
}
