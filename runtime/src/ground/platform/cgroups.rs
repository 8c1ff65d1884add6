//! The limits of the process's control groups, of version 1 or 2. A group is bound by those above it.

use std::fs;
use std::path::{Path, PathBuf};

/// For each of two controllers, the folders of the process's group and of its visible ancestors.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Cgroups {
    memory: Vec<PathBuf>,
    cpu: Vec<PathBuf>,
}

impl Cgroups {
    pub(super) fn of_process() -> Option<Self> {
        let read = |path| fs::read(path).map(|it| String::from_utf8_lossy(&it).into_owned()).ok();
        Some(Self::parse(&read("/proc/self/cgroup")?, &read("/proc/self/mountinfo")?))
    }

    fn parse(groups: &str, mounts: &str) -> Self {
        let [memory, cpu] = ["memory", "cpu"].map(|it| folders(it, groups, mounts));
        Self { memory: memory.unwrap_or_default(), cpu: cpu.unwrap_or_default() }
    }

    /// In bytes.
    pub(super) fn memory_limits(&self) -> impl Iterator<Item = u64> {
        self.memory.iter().filter_map(|folder| {
            let limit =
                read(folder, "memory.max").or_else(|| read(folder, "memory.limit_in_bytes"));
            number(&limit?)
        })
    }

    /// In processors, rounded up.
    pub(super) fn processor_limits(&self) -> impl Iterator<Item = u32> {
        self.cpu.iter().filter_map(|folder| {
            let (quota, period) = match read(folder, "cpu.max") {
                Some(both) => both.split_once(' ').and_then(|(a, b)| number(a).zip(number(b)))?,
                None => {
                    let read = |name| number(&read(folder, name)?);
                    (read("cpu.cfs_quota_us")?, read("cpu.cfs_period_us")?)
                }
            };
            quota.div_ceil(period).try_into().ok()
        })
    }
}

fn read(folder: &Path, name: &str) -> Option<String> {
    fs::read_to_string(folder.join(name)).ok()
}

/// No limit is written as `max` or `-1`.
fn number(text: &str) -> Option<u64> {
    text.trim().parse().ok().filter(|&number| number > 0)
}

/// A controller belongs to version 2 unless a hierarchy of version 1 has taken it.
fn folders(controller: &str, groups: &str, mounts: &str) -> Option<Vec<PathBuf>> {
    let lists = |list: &str| list.split(',').any(|name| name == controller);
    let mut groups = groups.lines().filter_map(|line| line.split_once(':')?.1.split_once(':'));
    let old = groups.clone().find(|(controllers, _)| lists(controllers));
    let (_, group) = old.or_else(|| groups.find(|(controllers, _)| controllers.is_empty()))?;
    let mounts = mounts.lines().filter_map(|line| {
        let (mount, file_system) = line.split_once(" - ")?;
        let (ty, options) = (file_system.split(' ').next()?, file_system.split(' ').nth(2)?);
        let is_meant =
            if old.is_some() { ty == "cgroup" && lists(options) } else { ty == "cgroup2" };
        let mut paths = mount.split(' ').skip(3).map(|path| path.replace("\\040", " "));
        is_meant.then(|| paths.next().zip(paths.next()))?
    });
    // A container without a namespace of its own has only its group mounted.
    let place = |(root, point): (String, String)| (Path::new(group).strip_prefix(root).ok(), point);
    let (inner, point) = mounts.map(place).max_by_key(|(inner, _)| inner.is_some())?;
    let ancestors = inner.unwrap_or(Path::new("")).ancestors();
    Some(ancestors.map(|inner| Path::new(&point).join(inner)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folders(paths: &[&str]) -> Vec<PathBuf> {
        paths.iter().map(PathBuf::from).collect()
    }

    #[test]
    fn version_2_has_one_hierarchy() {
        let found = Cgroups::parse("0::/a/b\n", "30 2 0:2 / /cg rw shared:9 - cgroup2 none rw\n");
        assert_eq!(found.memory, folders(&["/cg/a/b", "/cg/a", "/cg"]));
        assert_eq!(found.cpu, found.memory);
    }

    #[test]
    fn version_1_goes_first_and_may_have_only_the_own_group_mounted() {
        let groups = "4:memory:/docker/x:y\n3:cpuset:/s\n2:cpu,cpuacct:/c\n0::/\n";
        let mounts = "1 0 0:1 / /cg/unified rw - cgroup2 cgroup2 rw\n\
                      2 0 0:2 /docker/x:y /cg/memory rw - cgroup cgroup rw,memory\n\
                      3 0 0:3 / /cg/cpuset rw - cgroup cgroup rw,cpuset\n\
                      4 0 0:4 / /cg/c\\040pu rw - cgroup cgroup rw,cpu,cpuacct\n";
        let (memory, cpu) = (folders(&["/cg/memory"]), folders(&["/cg/c pu/c", "/cg/c pu"]));
        assert_eq!(Cgroups::parse(groups, mounts), Cgroups { memory, cpu });
        assert_eq!(Cgroups::parse(groups, ""), Cgroups::default());
    }
}
