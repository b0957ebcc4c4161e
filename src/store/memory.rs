//! How much memory the server may use, from which the store's size limit follows.

use std::path::Path;
use std::{fs, io};

use rustix::fs::{XattrFlags, getxattr, setxattr};

/// An extended attribute of the data directory. A file would go into backups, and so to other hosts.
const ATTRIBUTE: &str = "user.design-mcp.memory";

/// Notes the server's memory for commands, which run outside its control group.
pub fn record(data_dir: &Path, bytes: u64) -> io::Result<()> {
    let digits = bytes.to_string();
    setxattr(data_dir, ATTRIBUTE, digits.as_bytes(), XattrFlags::empty())?;
    Ok(())
}

/// What the store's server had at its last start.
pub fn recorded(data_dir: &Path) -> Option<u64> {
    let mut digits = [0; 20];
    let len = getxattr(data_dir, ATTRIBUTE, &mut digits[..]).ok()?;
    str::from_utf8(&digits[..len]).ok()?.parse().ok()
}

/// The bytes that this process may use.
pub fn available() -> u64 {
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    cgroup_limit(&groups, Path::new("/sys/fs/cgroup")).min(physical())
}

/// From `sysinfo`, since the systemd unit hides `/proc/meminfo`.
#[cfg(target_os = "linux")]
fn physical() -> u64 {
    let info = rustix::system::sysinfo();
    u64::from(info.mem_unit).saturating_mul(info.totalram as _)
}

#[cfg(not(target_os = "linux"))]
fn physical() -> u64 {
    u64::MAX
}

/// The lowest limit of the process's control group and those above it, in cgroup v2 or v1.
fn cgroup_limit(groups: &str, mount: &Path) -> u64 {
    let mut lowest = u64::MAX;
    for line in groups.lines() {
        let (root, group, file) = match Vec::from_iter(line.splitn(3, ':'))[..] {
            [_, "", group] => (mount.to_owned(), group, "memory.max"),
            [_, "memory", group] => (mount.join("memory"), group, "memory.limit_in_bytes"),
            _ => continue,
        };
        for group in Path::new(group.trim_start_matches('/')).ancestors() {
            let text = fs::read_to_string(root.join(group).join(file)).unwrap_or_default();
            lowest = lowest.min(text.trim().parse().unwrap_or(u64::MAX));
        }
    }
    lowest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lowest_limit_on_the_way_up_counts() {
        let mount = tempfile::tempdir().unwrap();
        for (file, limit) in [
            ("system.slice/memory.max", "900\n"),
            ("system.slice/a.service/memory.max", "512\n"),
            ("system.slice/b.service/memory.max", "max\n"),
            ("memory/memory.limit_in_bytes", "256\n"),
        ] {
            let path = mount.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, limit).unwrap();
        }
        let limit = |groups| cgroup_limit(groups, mount.path());
        assert_eq!(limit("0::/system.slice/a.service\n"), 512);
        assert_eq!(limit("0::/system.slice/b.service\n"), 900);
        assert_eq!(limit("1:cpu:/\n4:memory:/docker/1f\n0::/\n"), 256);
        assert_eq!(limit("0::/user.slice\n"), u64::MAX);
    }
}
