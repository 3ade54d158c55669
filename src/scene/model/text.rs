//! Lines and numbers of the text formats.

use std::borrow::Cow;
use std::str::FromStr;

use glam::{DVec3, Vec3};

use super::builder::Builder;
use crate::scene::files::invalid;
use crate::{Error, Result};

/// The text of an OBJ or MTL file. Names in it are only compared, and may be in any code page, so a
/// byte that is not UTF-8 becomes the character of its own number. Different names then stay different.
pub(super) fn decode<'a>(bytes: &'a [u8], builder: &Builder) -> Cow<'a, str> {
    let (text, encoding, is_garbled) = encoding_rs::UTF_8.decode(bytes);
    if !is_garbled || encoding != encoding_rs::UTF_8 || builder.is_legacy {
        return text;
    }
    let chunks = bytes.utf8_chunks();
    let chars =
        chunks.flat_map(|it| it.valid().chars().chain(it.invalid().iter().map(|&b| b.into())));
    chars.skip_while(|&first| first == '\u{feff}').collect()
}

/// The lines of a text, whether LF, CRLF or CR ends them.
pub(super) fn lines(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let Some(end) = memchr::memchr2(b'\n', b'\r', text.as_bytes()) else { return Some(text) };
        rest = Some(text[end..].strip_prefix("\r\n").unwrap_or(&text[end + 1..]));
        Some(&text[..end])
    })
}

/// Calls `statement` with the keyword and the rest of each line of an OBJ or MTL file. A line
/// that ends in a backslash goes on in the next.
pub(super) fn statements(
    text: &str,
    mut statement: impl FnMut(&str, &str) -> Result<()>,
) -> Result<()> {
    let mut lines = (1..).zip(lines(text));
    while let Some((number, line)) = lines.next() {
        let mut line = Cow::from(line.trim_ascii());
        while line.ends_with('\\') && !line.starts_with('#') {
            let joined = line.to_mut();
            joined.pop();
            joined.push(' ');
            joined.push_str(lines.next().map_or("", |(_, next)| next.trim_ascii()));
        }
        let (keyword, rest) = first_word(&line);
        statement(keyword, rest).map_err(|cause| invalid(format!("line {number}: {cause}")))?;
    }
    Ok(())
}

/// The first word of a trimmed text, and the rest.
pub(super) fn first_word(text: &str) -> (&str, &str) {
    let end = text.bytes().position(|byte| byte.is_ascii_whitespace());
    let (word, rest) = text.split_at(end.unwrap_or(text.len()));
    (word, rest.trim_ascii_start())
}

/// The words of a line, up to a comment.
pub(super) fn words(line: &str) -> impl Iterator<Item = &str> + Clone {
    line[..memchr::memchr(b'#', line.as_bytes()).unwrap_or(line.len())].split_ascii_whitespace()
}

/// The next word, as a finite number.
pub(super) fn number<'a, N>(words: &mut impl Iterator<Item = &'a str>) -> Result<N>
where
    N: FromStr + Into<f64> + Copy,
{
    let word = words.next().ok_or_else(|| invalid("a number is missing"))?;
    let value = word.parse().ok().filter(|&value: &N| value.into().is_finite());
    value.ok_or_else(|| Error::Invalid(format!("`{word:.40}` is not a finite number")))
}

/// The next three words, as a vector.
pub(super) fn vector<'a>(words: &mut impl Iterator<Item = &'a str>) -> Result<Vec3> {
    Ok(Vec3::new(number(words)?, number(words)?, number(words)?))
}

/// The next three words as a position, relative to the `origin` if there is one.
pub(super) fn position<'a>(
    words: &mut impl Iterator<Item = &'a str>,
    origin: Option<DVec3>,
) -> Result<Vec3> {
    let Some(origin) = origin else { return vector(words) };
    Ok((DVec3::new(number(words)?, number(words)?, number(words)?) - origin).as_vec3())
}
