//! What a control deep in the side panel asks of the whole interface.

use std::path::PathBuf;

use egui::{Context, Id};

use crate::studio::copy::{Effect, Format};

#[derive(Clone)]
pub enum UiRequest {
    /// Let the user pick an image, starting at this path, and leave it in egui's memory under the id.
    Image(Id, PathBuf),
    /// Put an effect of the selected object on the clipboard.
    Copy(Effect, Format),
}

impl UiRequest {
    pub fn send(self, context: &Context) {
        context.data_mut(|data| _ = data.insert_temp(Id::NULL, Some(self)));
    }

    pub fn take(context: &Context) -> Option<Self> {
        context.data_mut(|data| data.remove_temp(Id::NULL)).flatten()
    }
}
