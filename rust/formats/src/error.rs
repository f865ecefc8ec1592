use sinew_core::{Error, Mesh, Result};

use crate::limits::MAX_BYTES;

/// A cause may quote a name or a word of any length.
const MOST_CAUSE_CHARS: usize = 500;

pub(crate) fn invalid(cause: impl Into<String>) -> Error {
    Error::InvalidInput(cause.into())
}

/// Puts the file's name before the cause. Causes quote the file, so control characters are blanked.
pub(crate) fn in_file(name: &str, mut error: Error) -> Error {
    if let Error::InvalidInput(cause) | Error::Unsupported(cause) | Error::LimitExceeded(cause) | Error::Io(cause) =
        &mut error
    {
        let (quoted, cut) =
            cause.char_indices().nth(MOST_CAUSE_CHARS).map_or((&cause[..], ""), |(end, _)| (&cause[..end], "..."));
        *cause = one_line(&format!("{name}: {quoted}{cut}"));
    }
    error
}

pub(crate) fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

pub(crate) fn check_size(what: &str, bytes: u64) -> Result<()> {
    if bytes > MAX_BYTES as u64 {
        return Err(Error::LimitExceeded(format!("{what} takes {bytes} bytes; the limit is {MAX_BYTES}")));
    }
    Ok(())
}

pub(crate) fn check_counts(vertices: usize, triangles: usize) -> Result<()> {
    for (count, limit, what) in
        [(vertices, Mesh::MAX_VERTICES, "vertices"), (triangles, Mesh::MAX_TRIANGLES, "triangles")]
    {
        if count > limit {
            return Err(Error::LimitExceeded(format!("the mesh has at least {count} {what}; the limit is {limit}")));
        }
    }
    Ok(())
}
