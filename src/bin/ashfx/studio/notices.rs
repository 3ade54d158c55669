//! The messages that the window shows: news, warnings and errors.

use std::time::Instant;

use anyhow::Result;

/// The one message that the window shows.
#[derive(Default)]
pub struct Notices(pub Option<Notice>);

pub struct Notice {
    pub text: String,
    pub kind: Kind,
    pub since: Instant,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    /// It goes by itself.
    News,
    /// It stays until it is clicked.
    Reminder,
    /// It stays until it is clicked, or a change succeeds.
    Error,
}

impl Notices {
    pub fn say(&mut self, text: impl Into<String>) {
        self.show(Kind::News, text.into());
    }

    pub fn show(&mut self, kind: Kind, text: String) {
        self.0 = Some(Notice { text, kind, since: Instant::now() });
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
        self.show(Kind::Error, text);
        Ok(())
    }
}
