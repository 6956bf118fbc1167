//! On Windows, `canonicalize` gives verbatim paths such as `\\?\C:\k`. They stay so while they are compared, and become
//! ordinary where they leave: Make, Ninja and Microsoft's tools do not all take them, and no user has written one.

use std::path::{Path, PathBuf};

/// The path as it is usually spelled.
pub fn ordinary(path: &Path) -> PathBuf {
    let rest = path.to_str().and_then(|text| text.strip_prefix(r"\\?\")).unwrap_or_default();
    match (rest.strip_prefix(r"UNC\"), rest.get(1..3)) {
        (Some(share), _) => format!(r"\\{share}").into(),
        (None, Some(r":\")) => rest.into(),
        _ => path.to_owned(),
    }
}

#[cfg(test)]
#[test]
fn a_drive_and_a_share_lose_the_prefix_and_a_volume_keeps_it() {
    let spelled = |text: &str| ordinary(text.as_ref()).into_os_string();
    assert_eq!(spelled(r"\\?\C:\k\a.cl"), r"C:\k\a.cl");
    assert_eq!(spelled(r"\\?\UNC\server\share\a.cl"), r"\\server\share\a.cl");
    for text in [r"\\?\Volume{1}\a.cl", r"\\server\share", r"C:\k", "/k/a.cl", ""] {
        assert_eq!(spelled(text), text);
    }
}
