//! The limits of scenes and their files. Past one, the error names it.

/// The largest scene file, in bytes. Parsing takes some fifty times as much memory.
pub const MAX_SCENE_BYTES: u64 = 16 << 20;
/// The largest other file that is read, in bytes.
pub const MAX_FILE_BYTES: u64 = 1 << 30;
/// The longest side of an image that is read, in pixels.
pub const MAX_IMAGE_SIDE: u32 = 8192;
/// The most bytes of a model's buffers and decoded images together, and of all a scene's images.
pub const MAX_DECODED_BYTES: u64 = 2 << 30;
/// The most corners of a face in an OBJ file. Ear cutting takes the square of that.
pub const MAX_FACE_CORNERS: u64 = 1 << 14;
/// The most elements that are read from a glTF file, each counted as often as it is used.
pub const MAX_GLTF_ELEMENTS: u64 = 1 << 29;
/// The most objects in a scene.
pub const MAX_OBJECTS: u64 = 100_000;
/// The most triangles in a scene's meshes together. A mesh that objects share counts once.
pub const MAX_STORED_TRIANGLES: u64 = 1 << 25;
/// The most triangles in a scene's objects together.
pub const MAX_DRAWN_TRIANGLES: u64 = 1 << 30;
/// The most texels in a scene's inks and covers together. Ink on vertices counts one a vertex.
pub const MAX_TEXELS: u64 = 1 << 30;
/// The most planes that slice one object.
pub const MAX_SLICE_PLANES: u64 = 256;
/// The most pieces that they slice it into.
pub const MAX_PIECES: u64 = 1 << 17;
/// The most characters in the `text` primitive.
pub const MAX_TEXT_LENGTH: u64 = 256;
/// The most splats, strokes and shots that can fall due at once.
pub const MAX_EVENTS: u64 = 1 << 20;
/// The most shots that can fall due at once, times the objects that move or have their own ink.
pub const MAX_SHOT_TESTS: u64 = 1 << 27;
