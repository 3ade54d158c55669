//! Where the Vulkan loader is on each platform, and what to advise if something is missing.

use std::path::{Path, PathBuf};

pub(super) const DRIVER_REMEDY: &str = if cfg!(windows) {
    "Install the newest driver from your GPU's maker"
} else if cfg!(target_os = "macos") {
    "Install the Vulkan SDK, which has MoltenVK (with Homebrew: brew install vulkan-loader molten-vk)"
} else {
    "Install your GPU's Vulkan driver, or a software one \
     (on Debian or Ubuntu: apt install libvulkan1 mesa-vulkan-drivers)"
};

pub(super) const LAYER_REMEDY: &str = if cfg!(windows) {
    "Install the Vulkan SDK"
} else if cfg!(target_os = "macos") {
    "Install the Vulkan SDK (with Homebrew: brew install vulkan-validationlayers)"
} else {
    "Install the Vulkan SDK (on Debian or Ubuntu: apt install vulkan-validationlayers)"
};

/// Loads the system's loader. The error is that of the usual search.
pub(super) fn load() -> Result<ash::Entry, ash::LoadingError> {
    // SAFETY: a library of that name is trusted to be a Vulkan loader.
    unsafe {
        ash::Entry::load().or_else(|error| {
            if !cfg!(target_os = "macos") {
                return Err(error);
            }
            let paths = macos_paths(|name| std::env::var_os(name).map(PathBuf::from));
            paths.iter().find_map(|path| ash::Entry::load_from(path).ok()).ok_or(error)
        })
    }
}

/// Where installers put the loader on macOS, whose linker looks in none of these by itself.
fn macos_paths(variable: impl Fn(&str) -> Option<PathBuf>) -> Vec<PathBuf> {
    let named = |name| variable(name).filter(|folder| folder.has_root());
    // The SDK's installer makes a folder for each version in the home folder.
    let versions = named("HOME").and_then(|home| home.join("VulkanSDK").read_dir().ok());
    let mut versions: Vec<_> = versions.into_iter().flatten().flatten().map(|e| e.path()).collect();
    versions.sort_by_cached_key(|folder| std::cmp::Reverse(version_of(folder)));

    let chosen = ["VULKAN_SDK", "HOMEBREW_PREFIX"].into_iter().filter_map(named);
    let usual = ["/usr/local", "/opt/homebrew"].map(PathBuf::from);
    let prefixes = chosen.chain(usual).chain(versions.iter().map(|folder| folder.join("macOS")));
    prefixes.map(|prefix| prefix.join("lib/libvulkan.1.dylib")).collect()
}

fn version_of(folder: &Path) -> Vec<u32> {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    name.split('.').filter_map(|part| part.parse().ok()).collect()
}

#[cfg(all(test, feature = "scene"))]
mod tests {
    use super::*;

    #[test]
    fn macos_tries_the_chosen_sdk_then_the_system_then_the_newest_sdk_at_home() {
        let home = tempfile::tempdir().unwrap();
        let sdk = |version| home.path().join("VulkanSDK").join(version).join("macOS");
        for version in ["1.4.99.0", "1.4.309.0"] {
            std::fs::create_dir_all(sdk(version)).unwrap();
        }
        let paths = macos_paths(|name| match name {
            "VULKAN_SDK" => Some("/sdk".into()),
            "HOME" => Some(home.path().into()),
            _ => Some("".into()),
        });
        let fixed = ["/sdk", "/usr/local", "/opt/homebrew"].map(PathBuf::from);
        let expected = fixed.into_iter().chain([sdk("1.4.309.0"), sdk("1.4.99.0")]);
        let expected: Vec<_> =
            expected.map(|prefix| prefix.join("lib/libvulkan.1.dylib")).collect();
        assert_eq!(paths, expected);
    }
}
