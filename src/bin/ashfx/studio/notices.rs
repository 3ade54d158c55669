//! What the window has to say.

use std::time::Instant;

use anyhow::Result;

/// The one message that the window shows.
#[derive(Default)]
pub struct Notices(pub Option<Notice>);

pub struct Notice {
    pub text: String,
    pub is_error: bool,
    pub since: Instant,
}

impl Notices {
    pub fn say(&mut self, text: impl Into<String>) {
        self.0 = Some(Notice { text: text.into(), is_error: false, since: Instant::now() });
    }

    /// Shows a failure. Only one that the window cannot outlive is passed on.
    pub fn report(&mut self, result: Result<()>) -> Result<()> {
        let Err(error) = result else { return Ok(()) };
        if error.downcast_ref() == Some(&ashfx::Error::DeviceLost) {
            return Err(error);
        }
        let text = format!("{error:#}");
        if self.0.as_ref().is_none_or(|notice| notice.text != text) {
            log::warn!("{text}");
        }
        self.0 = Some(Notice { text, is_error: true, since: Instant::now() });
        Ok(())
    }
}
